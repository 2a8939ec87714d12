from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phonolearn.cli.arguments import Overwrite, Saved
from phonolearn.cli.screen import say
from phonolearn.data.files import refuse_unwritable, write_files
from phonolearn.errors import error
from phonolearn.results.pictures import KINDS


def plot(
    result: Saved,
    /,
    *kinds: Annotated[
        str,
        Parameter(
            name="KIND",
            help=f"{', '.join(KINDS)} (several go side by side), or tableaux. "
            "A phonotactic grammar has weights and ratings.",
        ),
    ],
    out: Annotated[Path, Parameter(help="A .png, .svg or .pdf file; for tableaux, a .tex file.")],
    run: Annotated[
        int | None, Parameter(help="One run. By default the best, and for curves all of them.")
    ] = None,
    only: Annotated[
        list[str] | None, Parameter(help="A word, class or value to show. May be repeated.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    from phonolearn.results.result import Result
    from phonolearn.results.saving import load

    refuse_unwritable([out], overwrite=overwrite)
    learned = load(result)
    if "tableaux" not in kinds or not isinstance(learned, Result):
        learned.plot(*kinds, run=run, only=only or ()).save(out, overwrite=overwrite)
    elif len(kinds) == 1 and out.suffix.lower() == ".tex":
        write_files({out: learned.latex(run=run, only=only or ())}, overwrite=overwrite)
    else:
        remedy = "Ask for them alone, and end --out in .tex."
        raise error("unknown-format", "Tableaux are written as LaTeX.", remedy)
    say(f"Saved {out}", errors=True)
