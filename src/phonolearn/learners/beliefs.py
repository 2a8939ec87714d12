"""What a learner believes about rankings before it hears anything: fixed pairs and a bias."""

import re
from collections.abc import Sequence
from dataclasses import replace

from phonolearn.data.problems import error
from phonolearn.data.rankings import parse_ranking, ranked_pairs
from phonolearn.theories.dataset import Dataset

_FAITHFULNESS = re.compile(
    r"(io[-_ ]?)?(max|dep|id\b|ident|faith|linearity|contig|uniformity|integrity|(.-)?anchor)",
    re.IGNORECASE,
)


def with_fixed(dataset: Dataset, rankings: Sequence[str]) -> Dataset:
    """The dataset with more fixed rankings."""
    pairs = [pair for text in rankings for pair in ranked_pairs(text, dataset.theory.constraints)]
    return (
        replace(dataset, fixed=tuple(dict.fromkeys([*dataset.fixed, *pairs]))) if pairs else dataset
    )


def starting_heights(dataset: Dataset, bias: str | None) -> dict[str, float]:
    """A number for each constraint that `bias` speaks of; the higher, the higher it starts."""
    constraints = dataset.theory.constraints
    if bias is None:
        return {}
    if bias == "file":
        if not dataset.initial:
            raise error(
                "bad-setting", "The files give no initial values.", "Leave out --bias file."
            )
        return dict(dataset.initial)
    if bias == "markedness":
        low = dataset.theory.faithfulness or tuple(filter(_FAITHFULNESS.match, constraints))
        if not low:
            message = "No constraint is named like a faithfulness constraint (Max, Dep, Ident...)."
            raise error("bad-setting", message, "Spell the bias out, as in --bias 'A, B >> C'.")
        return {name: float(name not in low) for name in constraints}
    levels = parse_ranking(bias, constraints)
    return {name: float(n) for n, level in enumerate(reversed(levels)) for name in level}
