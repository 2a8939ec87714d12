"""A comparison as a document, for the terminal and the web page alike."""

from collections.abc import Iterator
from math import inf

from phonolearn.data.text import counted
from phonolearn.experiments.comparison import Comparison
from phonolearn.experiments.selection import SIGNIFICANT
from phonolearn.results.document import Block, Heading, Items, Paragraph, Table, filled_table
from phonolearn.results.tables import Row
from phonolearn.results.wording import formatted

MOST_SHOWN = 20


def _name(found: Comparison, row: Row, side: str = "") -> str:
    several = len({other["constraints"] for other in found.summary}) > 1
    learner, constraints = row[f"{side}learner"], row[f"{side}constraints"]
    return f"{learner} with {constraints}" if several else learner


def blocks(found: Comparison) -> list[Block]:
    return [*_summary(found), *_sets(found), *(_differences(found) if found.tests else ())]


def _summary(found: Comparison) -> Iterator[Block]:
    def column(key: str, style: str) -> list[str]:
        return ["" if row[key] is None else formatted(row[key], style) for row in found.summary]

    yield Paragraph(f"{counted(found.summary[0]['runs'], 'run')} each, seed {found.seed}.", True)
    columns = {
        "learner": [_name(found, row) for row in found.summary],
        "success": column("success", ".0%"),
        "95% interval": [f"{r['success_low']:.0%}–{r['success_high']:.0%}" for r in found.summary],
        "data": column("data", ",.0f"),
        "seconds": column("seconds", ".3f"),
        "log-likelihood": column("log_likelihood", "z,.2f"),
        "AIC": column("aic", ",.1f"),
        "BIC": column("bic", ",.1f"),
        "held out": column("held_out_log_likelihood", "z,.2f"),
    }
    yield filled_table(columns)
    yield Paragraph(
        "Data and seconds are medians of the successful runs; AIC and BIC are of the best run."
    )
    if found.folds:
        yield Paragraph(
            f"Held out is the log-likelihood of unseen {found.fold_unit}, in {found.folds} folds."
        )
    if any(-inf in (r["log_likelihood"], r["held_out_log_likelihood"]) for r in found.summary):
        yield Paragraph(
            "−∞ means that a run never says some form that was heard, so its likelihood is 0."
        )


def _differences(found: Comparison) -> Iterator[Block]:
    yield Heading(
        f"Differences with p < {SIGNIFICANT} by Welch's test, not corrected for their number"
    )
    clear = [test for test in found.tests if test["p"] is not None and test["p"] < SIGNIFICANT]
    clear.sort(key=lambda test: (test["measure"] != "success", test["p"]))
    rows = [
        (
            _name(found, t),
            _name(found, t, "other_"),
            t["measure"],
            f"{t['difference']:+,.2f}",
            f"{t['p']:.2g}",
        )
        for t in clear[:MOST_SHOWN]
    ]
    if rows:
        yield Table(["this", "less this", "in", "difference", "p"], rows)
    if len(clear) > MOST_SHOWN:
        yield Paragraph(f"... and {len(clear) - MOST_SHOWN:,} more; --out has them all.")
    certain = sum(t["p"] is None and bool(t["difference"]) for t in found.tests)
    if certain:
        yield Paragraph(
            f"Too few runs, or runs that do not vary, leave {certain:,} of them untested."
        )
    elif not clear:
        yield Items(["None."])


def _sets(found: Comparison) -> Iterator[Block]:
    if tests := found.likelihood_ratio_tests:
        yield Heading("Likelihood-ratio tests of nested sets")
        styles = {"smaller": "", "larger": "", "statistic": ".2f", "df": "", "p": ".2g"}
        styles = {"learner": ""} | styles if len({t["learner"] for t in tests}) > 1 else styles
        yield filled_table(
            {k: ["" if t[k] is None else format(t[k], x) for t in tests] for k, x in styles.items()}
        )
        yield Paragraph("A small p means that the larger set fits better than chance would allow.")
    if smallest := found.smallest:
        yield Heading("Smallest adequate set" + ("" if smallest["proven"] else " that was found"))
        yield Items([", ".join(smallest["constraints"])])
        yield Paragraph(
            f"It fits no worse than the whole at p = {SIGNIFICANT}. Others as small may do too."
        )
