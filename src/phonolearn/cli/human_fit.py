from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from phonolearn.cli.arguments import Json
from phonolearn.cli.blocks import show_blocks
from phonolearn.cli.screen import show_json
from phonolearn.errors import error


def human_fit(
    table: Annotated[Path, Parameter(help="Columns: class, accuracy and, if needed, language.")],
    /,
    *results: Annotated[Path, Parameter(help="Folders from `learn --out`, named by language.")],
    divergence: Annotated[
        Literal["normalised", "bernoulli"],
        Parameter(help="Compare the pattern of the accuracies, or their level too."),
    ] = "normalised",
    json: Json = False,
) -> None:
    from phonolearn.results import human_fit as fitting

    folders = [path.resolve().parent if path.is_file() else path.resolve() for path in results]
    named = {folder.name: path for folder, path in zip(folders, results, strict=True)}
    if not results or len(named) < len(results):
        remedy = "Give one folder from `learn --out` for each language, named as in the table."
        raise error("bad-results", "There is no result, or two have one name.", remedy)
    fit = fitting.human_fit(table, named, divergence=divergence)
    if json:
        show_json(fit.to_json())
    else:
        show_blocks(fit.blocks())
