from typing import Annotated

from cyclopts import Parameter

from phonolearn import api
from phonolearn.cli.arguments import Json, Keep, Working, keywords
from phonolearn.cli.screen import say, show_json, show_table, working
from phonolearn.replications.replication import StudyName


def reproduce(
    name: Annotated[StudyName, Parameter(help="The study.")],
    /,
    *,
    quick: Annotated[bool, Parameter(help="One setting and fewer runs.")] = False,
    seed: Annotated[int, Parameter(help="All the runs' seeds follow from it.")] = 1,
    keep: Keep = None,
    json: Json = False,
    workers: Working = None,
) -> None:
    with working(name) as progress:
        found = api.reproduce(
            name, quick=quick, seed=seed, keep=keep, progress=progress, **keywords(workers)
        )
    if json:
        show_json(found.to_json())
        return
    say(found.title, "bold")
    show_table(["", "published", "measured", ""], found.rows)
    for note in found.notes:
        say(note)
