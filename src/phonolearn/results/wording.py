"""A result in a linguist's words, for the terminal, the report and the web page alike."""

from math import inf, isfinite

from phonolearn.analysis.wording import INCOMPLETE, other_forms
from phonolearn.data.text import counted, mapping
from phonolearn.grammars.maxent import Estimate, MaxEntWeights
from phonolearn.grammars.values import ValueGrammar
from phonolearn.learners.base import learner_class
from phonolearn.phonology.forms import ABSENT
from phonolearn.results.predictions import WRONG, Evaluation, Prediction
from phonolearn.results.result import Result, Run

WORTH_MENTION = 0.005


def iterations(result: Result, count: int) -> str:
    one, many = (
        ("datum", "data") if learner_class(result.settings.learner).online else ("pass", "passes")
    )
    return f"{count:,} {one if count == 1 else many}"


def verdict(result: Result, run: Run) -> str:
    """One sentence on how a run ended."""
    words = (
        ("Learned", "Not learned")
        if result.dataset.categorical
        else ("Fitted", "Fitted only in part")
    )
    taken = iterations(result, run.iterations)
    return f"{words[not run.success]} after {taken}: {scores(run.training)}."


def formatted(value: float, style: str) -> str:
    """Like `format`, but with the sign for infinity."""
    if isfinite(value):
        return format(value, style)
    return "∞" if value > 0 else "−∞"


def scores(evaluation: Evaluation) -> str:
    likelihood = formatted(evaluation.log_likelihood or 0, "z,.3f")
    text = f"accuracy {evaluation.accuracy:.1%}, log-likelihood {likelihood}"
    if evaluation.log_likelihood != -inf:
        return text
    first, *others = evaluation.unsaid
    more = f", nor {counted(len(others), 'more heard form')}" if others else ""
    return f"{text}, since it never says {mapping(first.input, first.overt)}{more}"


def held_out_scores(evaluation: Evaluation) -> str:
    """A grammar that spreads its bets does better if it must name one form."""
    guess, accuracy = evaluation.best_guess or 0, evaluation.accuracy or 0
    if guess <= accuracy + WORTH_MENTION:
        return scores(evaluation)
    return f"{scores(evaluation)}. Its likeliest form is right {guess:.1%} of the time"


def provenance(result: Result) -> str:
    """What was run. It says so when the learner is not from the literature."""
    settings, dataset = result.settings, result.dataset
    variant = ", ".join(filter(None, (settings.model, settings.parsing, settings.ties)))
    learner = f"{settings.learner} ({variant})" if variant else settings.learner
    inputs = counted(len(dataset.totals), "input")
    text = f"{learner} on {dataset.theory.title}: {inputs}, seed {settings.seed}."
    if settings.learner == "edl-plus":
        text += " edl-plus is phonolearn's own addition; to model acquisition use the published"
        text += " edl-online or edl-batch."
    return text


def wrong_inputs(evaluation: Evaluation) -> list[str]:
    """The inputs that are not learned, worst first."""
    accuracies = evaluation.accuracies()
    return sorted(
        (word for word in accuracies if accuracies[word] < WRONG), key=accuracies.__getitem__
    )


def worth_showing(prediction: Prediction) -> bool:
    return bool(prediction.observed) or prediction.predicted >= WORTH_MENTION


def forced(result: Result, run: Run) -> tuple[list[str], str] | None:
    """What the data force and a remark on it; None unless categorical data have been ranked."""
    if not result.ranks(run):
        return None
    consistent, rankings, _ = result.settled(run)
    if consistent is None:
        return [], "A short search did not settle this. `phonolearn solve` searches for longer."
    return rankings.lines(), rankings.remark if consistent else "No ranking generates all the data."


def choice_title(result: Result, run: Run) -> str:
    """For the rankings that are not forced."""
    consistent, rankings, _ = result.settled(run)
    if consistent and rankings.complete_up_to != 0:
        return "This run's choice, which the data do not force"
    return "This run's choice"


def lexicon(result: Result, run: Run) -> tuple[list[str], list[list[str]], str]:
    """The columns, the rows and any remark. Where every word is right, chances mean nothing."""
    right = run.success and result.dataset.categorical
    rows = [
        [name, f"/{form or ABSENT}/", f"{chance:.2f}", other_forms(others)]
        for name, form, others, chance, _ in result.lexicon(run)
    ]
    if not right:
        return ["morpheme", "underlying", "probability", "left open"], rows, ""
    remark = "" if result.settled(run).alternatives.complete else INCOMPLETE
    rows = [[name, form, others] for name, form, _, others in rows]
    return ["morpheme", "underlying", "equally good"], rows, remark


def named_numbers(run: Run) -> dict[str, float]:
    """Weights or ranking values, highest first; or each parameter's likeliest value."""
    if isinstance(run.grammar, ValueGrammar):
        return dict(sorted(run.grammar.named_values.items(), key=lambda item: -item[1]))
    return {
        f"{parameter.name} = {parameter.values[p.argmax()]}": float(p.max())
        for parameter, p in run.grammar.choices.items()
        if parameter.morpheme is None
    }


def estimates(run: Run) -> list[Estimate]:
    """MaxEnt's weights with their errors, highest first; nothing for another grammar."""
    found = run.grammar.estimates if isinstance(run.grammar, MaxEntWeights) else []
    return sorted(found, key=lambda estimate: -estimate.weight)


def uncertainty(run: Run) -> dict[str, tuple[str, str]]:
    """Each weight's standard error and interval in words, if any weight has them."""
    found = {
        name: (f"{error:.3f}", f"{low:z.2f} to {high:.2f}") if error else ("", "not identified")
        for name, _, error, low, high in estimates(run)
    }
    return found if any(error for error, _ in found.values()) else {}


def propensities(run: Run) -> list[tuple[str, str, float]]:
    """Each morpheme's addition to each constraint's weight, the largest first."""
    by_morpheme = run.grammar.propensities if isinstance(run.grammar, MaxEntWeights) else {}
    names = run.grammar.constraints
    found = [
        (morpheme, name, amount)
        for morpheme, amounts in by_morpheme.items()
        for name, amount in zip(names, amounts.tolist(), strict=True)
        if amount
    ]
    return sorted(found, key=lambda row: -abs(row[2]))
