from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from phonolearn.cli.arguments import Json, Overwrite, keywords
from phonolearn.cli.blocks import show_blocks
from phonolearn.cli.screen import say, show_json, show_problems, working
from phonolearn.induction.phonotactics.settings import PhonotacticSettings

if TYPE_CHECKING:
    from phonolearn.results.ratings import Scores


def phonotactics(
    words: Annotated[Path, Parameter(help="Words in a `form` column, perhaps with `frequency`.")],
    /,
    *,
    test: Annotated[
        Path | None, Parameter(help="Words to score in a `form` column, perhaps with `rating`.")
    ] = None,
    features: Annotated[
        Path | None, Parameter(help="A UCLA Phonotactic Learner feature file, in place of the IPA.")
    ] = None,
    sheet: Annotated[str | None, Parameter(help="The sheet of WORDS, by name or number.")] = None,
    seed: Annotated[
        int | None, Parameter(help="For the correlation's interval; learning draws nothing.")
    ] = None,
    out: Annotated[Path | None, Parameter(help="A folder for the result and its report.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
    settings: Annotated[PhonotacticSettings | None, Parameter(name="*", group="Learning")] = None,
) -> None:
    from phonolearn.experiments.phonotactics import PhonotacticTask
    from phonolearn.results.phonotactic_report import brief
    from phonolearn.results.phonotactics import refuse_unsavable

    if out:
        refuse_unsavable(out, overwrite)
    task = PhonotacticTask.read(words, test, features, sheet, seed, keywords(settings))
    show_problems(task.problems)
    with working("Learning") as progress:
        result = task.learn(progress)
    show_problems(result.problems[len(task.problems) :])
    try:
        if json:
            show_json(result.to_json())
        else:
            show_blocks(brief(result))
    finally:  # a closed pipe must not lose the result
        if out:
            result.save(out, overwrite=overwrite)
            say(f"Saved in {out}; open {out / 'report.html'} in a browser.", errors=True)


def show_scores(scores: Scores, out: Path | None, *, overwrite: bool, json: bool) -> None:
    """The answer of `predict`."""
    from phonolearn.data.files import write_files
    from phonolearn.results.phonotactic_report import brief_scores
    from phonolearn.results.tables import to_csv

    show_problems(scores.problems)
    if out:
        write_files({out: to_csv(scores.rows())}, overwrite=overwrite)
        say(f"Saved {out}", errors=True)
    if json:
        show_json(scores.to_json())
    else:
        show_blocks(brief_scores(scores))
