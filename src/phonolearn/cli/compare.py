from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phonolearn import api
from phonolearn.cli.arguments import Files, Json, Keep, Overwrite, Reading, Working, keywords
from phonolearn.cli.blocks import show_blocks
from phonolearn.cli.screen import say, show_json, show_problems, working


def compare(
    *files: Files,
    learner: Annotated[
        list[str] | None,
        Parameter(help="As in gla:parsing=rip,model=hg. May be repeated. By default all that fit."),
    ] = None,
    constraint_set: Annotated[
        list[str] | None, Parameter(help="Constraints with commas, or 'all'. May be repeated.")
    ] = None,
    runs: Annotated[int, Parameter(help="For each learner and set.")] = 10,
    seed: Annotated[int | None, Parameter(help="Drawn and shown if not given.")] = None,
    folds: Annotated[int | None, Parameter(help="Of cross-validation: 5, or 0 for none.")] = None,
    smallest: Annotated[
        bool, Parameter(help="Search for the fewest constraints that maxent needs.")
    ] = False,
    out: Annotated[Path | None, Parameter(help="A folder for the tables, as CSV.")] = None,
    keep: Keep = None,
    overwrite: Overwrite = False,
    json: Json = False,
    reading: Reading = None,
    workers: Working = None,
) -> None:
    from phonolearn.data.files import refuse_unwritable
    from phonolearn.experiments.comparison import TABLES
    from phonolearn.experiments.comparison_document import blocks

    if out:
        refuse_unwritable([out / f"{name}.csv" for name in TABLES], overwrite=overwrite)
    with working("Comparing") as progress:
        found = api.compare(
            *files,
            learners=learner or (),
            constraint_sets=constraint_set or (),
            runs=runs,
            seed=seed,
            folds=folds,
            smallest=smallest,
            keep=keep,
            progress=progress,
            **keywords(reading, workers),
        )
    show_problems(found.problems)
    try:
        if json:
            show_json(found.to_json())
        else:
            show_blocks(blocks(found))
    finally:  # a closed pipe, as with `| head`, must not lose the tables
        if out:
            found.save(out, overwrite=overwrite)
            say(f"Saved in {out}", errors=True)
