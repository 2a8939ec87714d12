from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from phonolearn import api
from phonolearn.cli.arguments import Files, Json, Overwrite, Reading, keywords
from phonolearn.cli.blocks import show_blocks
from phonolearn.cli.screen import busy, heading, say, show_json, show_problems

if TYPE_CHECKING:
    from phonolearn.analysis.solve import Solution


def solve(
    *files: Files,
    out: Annotated[
        Path | None, Parameter(help="A folder for the argument, as HTML, LaTeX and Word.")
    ] = None,
    overwrite: Overwrite = False,
    json: Json = False,
    reading: Reading = None,
) -> None:
    with busy("Reading"):
        dataset = api.as_dataset(files, **keywords(reading))
    show_problems(dataset.problems)
    with busy("Solving"):
        solution = api.solve(dataset, out=out, overwrite=overwrite)
        found = solution.to_json() if json else solution.forced  # either may take long
    if isinstance(found, dict):
        show_json(found)
    else:
        show_solution(solution)
    if out:
        say(f"Saved in {out}; open {out / 'argument.html'} in a browser.", errors=True)


def show_solution(solution: Solution) -> None:
    from phonolearn.results.argument import analysis, conflict

    say(solution.explanation)
    if solution.ranking:
        heading("What the data force in every solution")
        lines = (*solution.forced.lines(), solution.forced.remark)
        say("\n".join(f"  {line}" for line in lines if line))
    show_blocks(analysis(solution) if solution.consistent else conflict(solution))
