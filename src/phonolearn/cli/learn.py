from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from phonolearn import api
from phonolearn.cli.arguments import Files, Json, Learning, Overwrite, Reading, Working, keywords
from phonolearn.cli.screen import busy, say, show_json, show_problems, working
from phonolearn.experiments.workers import Workers

if TYPE_CHECKING:
    from phonolearn.experiments.learning import Task


def learn(
    *files: Files,
    test: Annotated[list[Path] | None, Parameter(help="Held-out data. May be repeated.")] = None,
    out: Annotated[Path | None, Parameter(help="A folder for the result and its report.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
    settings: Learning = None,
    reading: Reading = None,
    workers: Working = None,
) -> None:
    with busy("Reading"):
        task = api.prepare(*files, test=test, **keywords(settings, reading))
    learn_and_show(task, workers, out=out, overwrite=overwrite, json=json)


def learn_and_show(
    task: Task,
    workers: Workers | None = None,
    *,
    out: Path | None = None,
    overwrite: bool = False,
    json: bool = False,
) -> None:
    from phonolearn.cli.results import show_result
    from phonolearn.experiments.learning import learn_task
    from phonolearn.results.saving import REPORT_FILE, findings_to_json, refuse_unsavable

    if out:
        refuse_unsavable(out, overwrite)
    show_problems(task.problems)
    with working("Learning") as progress:
        result = learn_task(task, workers or Workers(), progress)
    try:
        with busy("Finding what the data force"):
            result.settled()
        if json:
            show_json(findings_to_json(result))
        else:
            show_result(result)
    finally:  # a closed pipe, as with `| head`, must not lose the result
        if out:
            result.save(out, overwrite=overwrite)
            say(f"Saved in {out}; open {out / REPORT_FILE} in a browser.", errors=True)
