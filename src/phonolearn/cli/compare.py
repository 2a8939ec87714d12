from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from phonolearn import api
from phonolearn.cli.arguments import Files, Json, Keep, Overwrite, Reading, Working, keywords
from phonolearn.cli.screen import (
    heading,
    say,
    show_columns,
    show_json,
    show_problems,
    show_table,
    working,
)

if TYPE_CHECKING:
    from phonolearn.experiments.comparison import Comparison

SIGNIFICANT, MOST_SHOWN = 0.05, 20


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
            _show(found)
    finally:  # a closed pipe, as with `| head`, must not lose the tables
        if out:
            found.save(out, overwrite=overwrite)
            say(f"Saved in {out}", errors=True)


def _show(found: "Comparison") -> None:
    from phonolearn.results.wording import figure

    several = len({row["constraints"] for row in found.summary}) > 1

    def name(row: dict[str, Any], side: str = "") -> str:
        return row[f"{side}learner"] + several * f" with {row[f'{side}constraints']}"

    def column(key: str, style: str) -> list[str]:
        return ["" if row[key] is None else figure(row[key], style) for row in found.summary]

    say(f"{found.summary[0]['runs']:,} runs each, seed {found.seed}.", "dim")
    columns = {
        "learner": list(map(name, found.summary)),
        "success": column("success", ".0%"),
        "95% interval": [f"{r['success_low']:.0%}–{r['success_high']:.0%}" for r in found.summary],
        "data": column("data", ",.0f"),
        "seconds": column("seconds", ".3f"),
        "log-likelihood": column("log_likelihood", "z,.2f"),
        "AIC": column("aic", ",.1f"),
        "BIC": column("bic", ",.1f"),
        "held out": column("held_out_log_likelihood", "z,.2f"),
    }
    show_columns(columns)
    say("Data and seconds are medians of the successful runs; AIC and BIC are of the best run.")
    if found.folds:
        say(f"Held out is the log-likelihood of unseen {found.fold_unit}, in {found.folds} folds.")
    if any(-inf in (r["log_likelihood"], r["held_out_log_likelihood"]) for r in found.summary):
        say("−∞ means that a run never says some form that was heard, so its likelihood is 0.")
    _show_sets(found)
    if not found.tests:
        return
    heading(f"Differences with p < {SIGNIFICANT} by Welch's test, not corrected for their number")
    clear = [test for test in found.tests if test["p"] is not None and test["p"] < SIGNIFICANT]
    clear.sort(key=lambda test: (test["measure"] != "success", test["p"]))
    rows = [
        (name(t), name(t, "other_"), t["measure"], f"{t['difference']:+,.2f}", f"{t['p']:.2g}")
        for t in clear[:MOST_SHOWN]
    ]
    if rows:
        show_table(["this", "less this", "in", "difference", "p"], rows)
    if len(clear) > MOST_SHOWN:
        say(f"... and {len(clear) - MOST_SHOWN:,} more; --out saves them all.")
    certain = sum(t["p"] is None and bool(t["difference"]) for t in found.tests)
    if certain:
        say(f"Too few runs, or runs that do not vary, leave {certain:,} of them untested.")
    elif not clear:
        say("  None.")


def _show_sets(found: "Comparison") -> None:
    if tests := found.likelihood_ratio_tests:
        heading("Likelihood-ratio tests of nested sets")
        styles = {"smaller": "", "larger": "", "statistic": ".2f", "df": "", "p": ".2g"}
        styles = {"learner": ""} | styles if len({t["learner"] for t in tests}) > 1 else styles
        show_columns(
            {k: ["" if t[k] is None else format(t[k], x) for t in tests] for k, x in styles.items()}
        )
        say("A small p means that the larger set fits better than chance would allow.")
    if own := found.smallest:
        heading(
            "Smallest adequate set" if own["proven"] else "Smallest adequate set that was found"
        )
        say(f"  {', '.join(own['constraints'])}")
        say(f"It fits no worse than the whole at p = {SIGNIFICANT}. Others as small may do too.")
