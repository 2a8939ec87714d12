"""What a learner believes before it learns: fixed pairs, and biases of ranking and lexicon."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.problems import error
from phonolearn.data.rankings import parse_ranking, ranked_pairs
from phonolearn.inference.options import Options
from phonolearn.theories.dataset import Dataset

FORMS_AT_EVEN_ODDS = 256  # underlying forms of one word
SLIPS = 2.5  # features of a long word that start, in an average draw, otherwise than heard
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


def heard_bias(dataset: Dataset) -> Floats | None:
    """For each option, how many times its even odds a lexicon starts with; None if always 1.

    At even odds a word with many lexical features would never come out right. So its features
    start near what is heard, and every draw is then wrong in only a few of them.
    """
    theory, options = dataset.theory, dataset.theory.cached(Options.of)
    doubt = np.ones(len(options.sizes))
    for input in dataset.totals if options.lexical.any() else ():
        own = options.pairs + np.array(theory.parameters_of(input), np.int64)
        if np.log2(sizes := options.sizes[own]).sum() > np.log2(FORMS_AT_EVEN_ODDS):
            doubt[own] = np.minimum(doubt[own], SLIPS / (1 - 1 / sizes).sum())
    if doubt.min(initial=1) == 1:
        return None
    heard = np.zeros(options.count)
    for input, overt, *_ in dataset.observations:
        for feature, value in theory.heard_values(input, overt).items():
            heard[options.first_value[feature] + value] = 1
    mean = (np.bincount(options.choice, heard) / options.sizes)[options.choice]
    bias = np.divide(heard, mean, out=np.ones_like(heard), where=mean > 0)
    return 1 + (1 - doubt[options.choice]) * (bias - 1) if heard.any() else None
