from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phonolearn import api
from phonolearn.cli.arguments import Json, Overwrite
from phonolearn.cli.screen import say, show_json, show_problems, working

INTERRUPTED = 130


def induce(
    *files: Annotated[
        Path,
        Parameter(name="FILE", help="A table of paradigms, and any lexicon or theory to keep to."),
    ],
    out: Annotated[
        Path | None, Parameter(help="A folder for the theory, lexicon, words and report.")
    ] = None,
    overwrite: Overwrite = False,
    seed: Annotated[int, Parameter(help="Another seed makes another search.")] = 1,
    sheet: Annotated[str | None, Parameter(help="A workbook's sheet, by name or number.")] = None,
    json: Json = False,
) -> int:
    with working("Inducing (Ctrl-C gives the best so far)") as progress:
        analysis = api.induce(
            *files, out=out, overwrite=overwrite, seed=seed, sheet=sheet, progress=progress
        )
    show_problems(analysis.paradigms.problems)
    if json:
        show_json(analysis.to_json())
    else:
        from phonolearn.cli.blocks import show_blocks
        from phonolearn.results.analyses import summary

        show_blocks(summary(analysis))
    if out:
        say(f"Saved in {out}; open {out / 'report' / 'argument.html'} in a browser.", errors=True)
    return INTERRUPTED * analysis.stopped
