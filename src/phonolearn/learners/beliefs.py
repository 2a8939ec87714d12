"""What a learner believes before it learns: fixed pairs, and biases of ranking and lexicon."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.data.rankings import parse_ranking, ranked_pairs
from phonolearn.errors import error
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


def long_words(dataset: Dataset) -> list[Ints]:
    """The choices of each word that has too many underlying forms to come out right by chance."""
    theory, options = dataset.theory, dataset.theory.cached(Options.of)
    inputs = dataset.totals if options.lexical.any() else ()
    choices = (options.pairs + np.array(theory.parameters_of(x), np.int64) for x in inputs)
    return [own for own in choices if prod(options.sizes[own].tolist()) > FORMS_AT_EVEN_ODDS]


def heard_bias(dataset: Dataset) -> Floats | None:
    """For each option, how many times its even odds a lexicon starts with; None if always 1.

    The features of long words start near what is heard, so a draw is wrong in only a few of them.
    """
    theory, options = dataset.theory, dataset.theory.cached(Options.of)
    if not (words := long_words(dataset)):
        return None
    doubt = np.ones(len(options.sizes))
    for own in words:
        doubt[own] = np.minimum(doubt[own], SLIPS / (1 - 1 / options.sizes[own]).sum())
    heard = np.zeros(options.count)
    for input, overt, *_ in dataset.observations:
        for feature, value in theory.heard_values(input, overt).items():
            heard[options.first_value[feature] + value] = 1
    mean = (np.bincount(options.choice, heard) / options.sizes)[options.choice]
    bias = np.divide(heard, mean, out=np.ones_like(heard), where=mean > 0)
    return 1 + (1 - doubt[options.choice]) * (bias - 1) if heard.any() else None
