from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phonolearn import api
from phonolearn.cli.arguments import Json, Overwrite
from phonolearn.cli.learn import learn_and_show
from phonolearn.cli.screen import say, show_json, show_table
from phonolearn.errors import error
from phonolearn.examples import EXAMPLES


def example(
    name: Annotated[str | None, Parameter(help="Leave it out to list the examples.")] = None,
    /,
    *,
    learn: Annotated[bool, Parameter(help="Learn it, instead of writing its files.")] = False,
    out: Annotated[Path | None, Parameter(help="The folder to write; by default its name.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    if name is None:
        if learn or out:
            raise error(
                "no-example", "No example is named.", f"Choose from: {', '.join(EXAMPLES)}."
            )
        if json:
            show_json({"examples": EXAMPLES})
        else:
            show_table(["name", "what it shows"], EXAMPLES.items())
    elif learn:
        learn_and_show(api.prepare(api.example(name)), out=out, overwrite=overwrite, json=json)
    else:
        files = [str(path) for path in api.write_example(name, out or name, overwrite=overwrite)]
        if json:
            show_json({"files": files})
        else:
            say(f"Written. Learn it with: phonolearn learn {' '.join(files)}")
