from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from phonolearn import api
from phonolearn.cli.arguments import Files, Json, Overwrite, Reading, keywords
from phonolearn.cli.screen import say, show_json, show_problems


def convert(
    *files: Files,
    to: Annotated[
        Literal["table", "otsoft", "praat", "suite"],
        Parameter(help="A table is CSV, or TSV if its name ends in .tsv."),
    ],
    out: Annotated[
        Path, Parameter(help="The main file, with any others beside it; or a folder for them.")
    ],
    overwrite: Overwrite = False,
    json: Json = False,
    reading: Reading = None,
) -> None:
    from phonolearn.io.converting import main_file

    main_file(to, out, overwrite)
    dataset = api.as_dataset(files, **keywords(reading))
    paths, lost = api.convert(dataset, to=to, out=out, overwrite=overwrite)
    problems = (*dataset.problems, *lost)
    show_problems(problems)
    if json:
        show_json({"files": list(map(str, paths)), "problems": [p.to_json() for p in problems]})
    else:
        say(f"Wrote {', '.join(map(str, paths))}.")
