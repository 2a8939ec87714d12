from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phonolearn import api
from phonolearn.cli.arguments import Files, Json, Overwrite, Reading, Saved, keywords
from phonolearn.cli.screen import say, show_json, show_problems, show_table, working
from phonolearn.errors import Location, error


def predict(
    result: Saved,
    /,
    *files: Files,
    input: Annotated[
        list[str] | None, Parameter(help="A word, in place of files. May be repeated.")
    ] = None,
    heard: Annotated[
        list[str] | None,
        Parameter(help="A form of a new stem, such as mlut or wug+PL=mludi. May be repeated."),
    ] = None,
    run: Annotated[
        int | None, Parameter(help="Whose grammar to use; the best run's by default.")
    ] = None,
    out: Annotated[Path | None, Parameter(help="A CSV file for the predictions.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
    reading: Reading = None,
) -> None:
    from phonolearn.cli.results import show_predictions
    from phonolearn.data.files import refuse_unwritable, write_files
    from phonolearn.results.phonotactics import Phonotactics
    from phonolearn.results.saving import load
    from phonolearn.results.tables import prediction_row, to_csv
    from phonolearn.results.wording import held_out_scores

    if out and out.suffix.lower() not in ("", ".csv", ".txt"):
        remedy = "End the name with .csv; Excel opens that too."
        raise error("bad-suffix", "Predictions are written as CSV.", remedy, Location(str(out)))
    if out:
        refuse_unwritable([out], overwrite=overwrite)
    learned, options = load(result), keywords(reading)
    if isinstance(learned, Phonotactics):
        from phonolearn.cli.phonotactics import show_scores

        scores = api.predict(learned, *files, inputs=input, heard=heard, run=run, **options)
        show_scores(scores, out, overwrite=overwrite, json=json)
        return
    with working("Predicting"):
        if files and not input:
            dataset = api.as_dataset(files, like=learned.dataset, **options)
            show_problems(dataset.problems)
            evaluation = api.predict(learned, dataset, heard=heard or (), run=run)
        else:
            evaluation = api.predict(
                learned, *files, inputs=input, heard=heard or (), run=run, **options
            )
    if out:
        write_files({out: to_csv(map(prediction_row, evaluation.predictions))}, overwrite=overwrite)
        say(f"Saved {out}", errors=True)
    if json:
        show_json(evaluation.to_json())
        return
    if evaluation.inferred:
        rows = [(name, f"/{form}/", f"{p:.0%}") for name, form, p in evaluation.inferred]
        show_table(["new morpheme", "underlying", "probability"], rows)
        say("")
    show_predictions(evaluation, list(evaluation.by_input()))
    if evaluation.accuracy is not None:
        say(f"On the observed forms: {held_out_scores(evaluation)}.")
