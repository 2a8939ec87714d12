"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from phonolearn.data.options import ReadOptions
from phonolearn.experiments.workers import Workers
from phonolearn.learners.settings import Settings

Files = Annotated[
    Path, Parameter(name="FILE", help="One table, or one format's files in any order.")
]
Json = Annotated[bool, Parameter(help="Print one JSON object instead.")]
Keep = Annotated[Path | None, Parameter(help="A folder for finished runs, to resume from.")]
Saved = Annotated[Path, Parameter(help="The folder or result.json that `learn --out` wrote.")]
Overwrite = Annotated[bool, Parameter(help="Replace files that exist.")]
Reading = Annotated[ReadOptions | None, Parameter(name="*", group="Reading")]
Learning = Annotated[Settings | None, Parameter(name="*", group="Learning", negative_bool="no-")]
Working = Annotated[Workers | None, Parameter(name="*", group="Workers")]


def keywords(*records: object) -> dict[str, Any]:
    """The fields of some records of options, as keywords for the library."""
    return {k: v for record in records if record for k, v in vars(record).items() if v is not None}
