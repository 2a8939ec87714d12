"""The kinds of picture, and which of them a result has."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from phonolearn.data.suggestions import unknown
from phonolearn.errors import error

if TYPE_CHECKING:
    from phonolearn.grammars.maxent import MaxEntWeights
    from phonolearn.results.panels import Panel, Picture
    from phonolearn.results.result import Result

KINDS = {
    "hasse": "The ranking as a Hasse diagram; on categorical data, what they force",
    "choices": "The ranking of one run, with what the data do not force marked",
    "matrix": "The probability of each pairwise ranking",
    "curves": "Accuracy over time",
    "word-curves": "Accuracy over time, by word",
    "class-curves": "Accuracy over time, by class",
    "fit": "Observed against predicted shares",
    "weights": "MaxEnt's weights with their intervals",
    "values": "The lexicon, parameters or weights over time",
}
_WITH_NAMES = ("word-curves", "class-curves", "values")


def lacking(result: Result, kind: str) -> str:
    """Why a result has no such picture; nothing if it has one."""
    grammar = result.best.grammar
    if kind in ("hasse", "choices", "matrix") and not (grammar.strata and grammar.constraints):
        return "This grammar ranks no constraints."
    if kind == "choices" and not result.settled().consistent:
        return "These data force no ranking, so `hasse` shows the run's own."
    if kind == "class-curves" and not any(o.item_class for o in result.dataset.observations):
        return "The data have no `class` column."
    if kind == "weights" and grammar.kind != "maxent":
        return "This is not a MaxEnt grammar."
    if kind == "values" and not result.best.trace.numbers:
        return "This grammar has no lexicon, parameters or weights."
    return ""


def plot(result: Result, *kinds: str, run: int | None = None, only: Sequence[str] = ()) -> Picture:
    """See `Result.plot`."""
    from phonolearn.results.panels import Picture

    possible = f"Choose from: {', '.join(kind for kind in KINDS if not lacking(result, kind))}."
    if not kinds:
        raise error("no-picture", "No picture is named.", possible)
    for kind in kinds:
        if kind not in KINDS:
            raise unknown("picture", kind, KINDS)
        if reason := lacking(result, kind):
            raise error("no-picture", f"There is no picture '{kind}'. {reason}", possible)
    if only and not set(kinds) & set(_WITH_NAMES):
        remedy = f"Leave it out, or use it with {', '.join(_WITH_NAMES)}."
        raise error("bad-setting", f"--only has no effect on '{kinds[0]}'.", remedy)
    return Picture.of([panel for kind in kinds for panel in _panels(result, kind, run, only)])


def _panels(result: Result, kind: str, number: int | None, only: Sequence[str]) -> list[Panel]:
    from phonolearn.results import learning_panels, ranking_panels, weight_panels

    run = result.run(number)
    runs = result.runs if number is None else [run]
    match kind:
        case "hasse" | "choices" | "matrix":
            grammar, settled = run.grammar, result.settled(run)
            forced = settled.forced if result.ranks(run) else None
            if kind == "matrix":
                return ranking_panels.matrix(grammar, forced)
            if kind == "hasse" and forced and settled.consistent:
                title = "What the data force"
                return ranking_panels.forced_hasse(
                    forced, grammar.constraints, grammar.strata, title
                )
            return ranking_panels.hasse(grammar, forced)
        case "curves":
            return [learning_panels.curves(result, runs)]
        case "fit":
            return [learning_panels.fit(run)]
        case "weights":
            return [weight_panels.weights(cast("MaxEntWeights", run.grammar))]
        case "values":
            return [learning_panels.values(result, run, only)]
    return [learning_panels.grouped_curves(result, runs, kind.removesuffix("-curves"), only)]
