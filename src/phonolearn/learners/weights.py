"""What the learners of numbers share: starting values, fixed pairs, and forms out of reach."""

from graphlib import TopologicalSorter

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.data.problems import error
from phonolearn.data.text import bracketed, slashed
from phonolearn.grammars.candidates import StackedTableaux
from phonolearn.learners.beliefs import starting_heights
from phonolearn.theories.dataset import Dataset

BIAS_STEP = 10.0  # between two levels of a --bias: five times the usual noise


def starting_values(
    dataset: Dataset, bias: str | None, initial: float, *, negative: bool
) -> Floats:
    """`--initial` for all, with a `--bias` on top; or the files' own values."""
    heights, names = starting_heights(dataset, bias), dataset.theory.constraints
    if bias != "file":
        heights = {name: initial + BIAS_STEP * height for name, height in heights.items()}
    values = np.array([heights.get(name, initial) for name in names], float)
    if not negative and (values < 0).any():
        message = f"{names[values.argmin()]} would start with the weight {values.min():g}."
        raise error("bad-setting", message, "Start at 0 or more, or add --negative.")
    return values


def fixed_pairs(dataset: Dataset) -> Ints:
    """(pairs, 2): the higher and lower constraint of each fixed ranking, from the top down."""
    order: TopologicalSorter[str] = TopologicalSorter()
    for higher, lower in dataset.fixed:
        order.add(lower, higher)
    depth = {name: n for n, name in enumerate(order.static_order())}
    pairs = sorted(dataset.fixed, key=lambda pair: depth[pair[0]])
    numbers = [dataset.theory.constraints.index(name) for pair in pairs for name in pair]
    return np.array(numbers, np.int64).reshape(-1, 2)


def bounded_note(dataset: Dataset, candidates: StackedTableaux) -> list[str]:
    """A note on the observed forms that no weights of 0 or more can favour, if there are any."""
    heard, possible = dataset.observations, candidates.form[candidates.can_win]
    bounded = np.flatnonzero(~np.isin(candidates.numbers(heard), possible))
    if not len(bounded):
        return []
    example = heard[bounded[0]]
    more = f", and so are {len(bounded) - 1:,} more forms" if len(bounded) > 1 else ""
    return [
        f"{bracketed(example.overt)} for {slashed(example.input)} is harmonically bounded{more}: "
        "no weights of 0 or more put it ahead of its rivals. Add a constraint that favours it, or "
        "use --negative."
    ]
