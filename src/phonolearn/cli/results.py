"""A result in the terminal."""

from collections.abc import Sequence
from itertools import filterfalse
from statistics import median

from phonolearn.cli.screen import heading, say, show_table
from phonolearn.results import wording
from phonolearn.results.document import filled_table
from phonolearn.results.order import partial_orders
from phonolearn.results.predictions import Evaluation
from phonolearn.results.result import Result, Run

MOST_SHOWN = 20


def show_result(result: Result) -> None:
    run = result.best
    say(wording.provenance(result), "dim")
    if len(result.runs) > 1:
        costs = [run.iterations for run in result.runs if run.success]
        cost = (
            f", in a median of {wording.iterations(result, round(median(costs)))}" if costs else ""
        )
        succeeded = f"{len(costs)} of {len(result.runs)} runs succeeded"
        say(f"{succeeded}{cost}. The best has seed {run.seed}.")
    say(wording.verdict(result, run), "bold green" if run.success else "bold red")
    if run.test is not None and run.test.accuracy is not None:
        say(f"On the test data: {wording.held_out_scores(run.test)}.")
    for note in (*run.notes, *([result.diagnosis.message] if result.diagnosis else [])):
        say(note)
    _show_ranking(result, run)
    _show_numbers(run)
    _show_lexicon(result, run)
    _show_words("", run.training)
    if run.test is not None:
        _show_words(" in the test data", run.test)


def _show_ranking(result: Result, run: Run) -> None:
    title = "Ranking"
    if forced := wording.forced(result, run):
        heading("What the data force")
        say("\n".join(f"  {line}" for line in (*forced[0], forced[1]) if line))
        title = wording.choice_title(result, run)
    if run.grammar.weighted:
        return
    for order in partial_orders(run.grammar, result.settled(run).forced):
        heading(f"{title} ({order.stratum})" if order.stratum else title)
        nothing = "No other pair is settled." if order.sure else "No pair is settled."
        for line in order.lines() or [nothing]:
            say(f"  {line}")
        if leaning := [f"{a} ≫ {b} ({p:.2f})" for a, b, p in order.leaning[:MOST_SHOWN]]:
            more = "; ..." if len(order.leaning) > MOST_SHOWN else ""
            say(f"  Less sure: {'; '.join(leaning)}{more}")
        if order.unranked:
            say(f"  Unranked: {', '.join(order.unranked)}")


def _show_numbers(run: Run) -> None:
    if numbers := wording.named_numbers(run):
        heading("Weights" if run.grammar.weighted else "Values")
        errors = wording.uncertainty(run)
        values = [(name, f"{value:.3f}", *errors.get(name, ())) for name, value in numbers.items()]
        more = ["standard error", "95% interval"] if errors else []
        show_table(["name", "value", *more], values)
    if amounts := wording.propensities(run):
        heading(_first_few_of("Largest propensities", len(amounts)))
        largest = [
            (morpheme, name, f"{value:+.3f}") for morpheme, name, value in amounts[:MOST_SHOWN]
        ]
        show_table(["morpheme", "constraint", "added weight"], largest)


def _show_lexicon(result: Result, run: Run) -> None:
    columns, rows, remark = wording.lexicon(result, run)
    if rows:
        heading(_first_few_of("Lexicon", len(rows)))
        show_table(columns, rows[:MOST_SHOWN])
    if rows and remark:
        say(remark, "dim")


def _show_words(which: str, evaluation: Evaluation) -> None:
    wrong = wording.wrong_inputs(evaluation)
    right = list(filterfalse(set(wrong).__contains__, evaluation.by_input()))
    for title, inputs in (("Wrong words", wrong), ("Other words" if wrong else "Words", right)):
        if inputs:
            heading(_first_few_of(title + which, len(inputs)))
            show_predictions(evaluation, inputs[:MOST_SHOWN])


def _first_few_of(title: str, count: int) -> str:
    return (
        f"{title} ({MOST_SHOWN} of {count:,}; --out saves them all)"
        if count > MOST_SHOWN
        else title
    )


def show_predictions(evaluation: Evaluation, inputs: Sequence[str]) -> None:
    by_input = evaluation.by_input()
    shown = [p for input in inputs for p in by_input[input] if wording.worth_showing(p)]
    columns = {
        "input": [
            "" if n and p.input == shown[n - 1].input else p.input for n, p in enumerate(shown)
        ],
        "overt": [p.overt for p in shown],
        "observed": ["" if p.observed is None else f"{p.observed:.0%}" for p in shown],
        "predicted": [f"{p.predicted:.0%}" for p in shown],
        "hidden structure": [p.hidden for p in shown],
    }
    show_table(*filled_table(columns))
