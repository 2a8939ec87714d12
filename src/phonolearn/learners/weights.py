"""What the learners of numbers share: starting values, fixed pairs, and forms out of reach."""

from graphlib import TopologicalSorter

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.errors import error
from phonolearn.inference.derivations import layers
from phonolearn.inference.likelihoods import log_softmax
from phonolearn.inference.theory import Parameter, Theory
from phonolearn.learners.beliefs import starting_heights
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.function import FunctionTheory

BIAS_STEP = 10.0  # between two levels of a --bias: five times the usual noise


def starting_values(
    dataset: Dataset, bias: str | None, initial: float, *, negative: bool
) -> Floats:
    """`--initial` for all, with a `--bias` on top; or the files' own values. Strata start alike."""
    heights, names = starting_heights(dataset, bias), dataset.theory.constraints
    if bias != "file":
        heights = {name: initial + BIAS_STEP * height for name, height in heights.items()}
    values = np.array([heights.get(name, initial) for name in names], float)
    if not negative and (values < 0).any():
        message = f"{names[values.argmin()]} would start with the weight {values.min():g}."
        raise error("bad-setting", message, "Start at 0 or more, or add --negative.")
    return np.tile(values, len(dataset.theory.strata))


def refuse_unranked(dataset: Dataset, learner: str) -> None:
    if not dataset.theory.strata:
        message = f"{learner} learns numbers for constraints, and this theory has only parameters."
        raise error("wrong-theory", message, "For parameters, use an edl learner or npl.")
    if any(isinstance(own, FunctionTheory) for own in layers(dataset.theory)):
        message = f"{learner} needs violations, and a theory that is a function shows none."
        raise error("wrong-theory", message, "Use an edl learner.")


def lexicon_of(theory: Theory, odds: Floats) -> dict[Parameter, Floats]:
    """The probabilities of each parameter's values, from the logarithms of their odds."""
    if not theory.parameters:
        return {}
    starts = np.cumsum([0, *(len(own.values) for own in theory.parameters)])
    shares = np.split(np.exp(log_softmax(odds, starts)[0]), starts[1:-1])
    return dict(zip(theory.parameters, shares, strict=True))


def fixed_pairs(dataset: Dataset) -> Ints:
    """(pairs, 2): the higher and lower constraint of each fixed ranking, from the top down."""
    order: TopologicalSorter[str] = TopologicalSorter()
    for higher, lower in dataset.fixed:
        order.add(lower, higher)
    depth = {name: n for n, name in enumerate(order.static_order())}
    pairs = sorted(dataset.fixed, key=lambda pair: depth[pair[0]])
    numbers = [dataset.theory.constraints.index(name) for pair in pairs for name in pair]
    return np.array(numbers, np.int64).reshape(-1, 2)
