"""Words that a theory cannot tell apart are worked on once, as one shape."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from phonolearn.data.words import Observation, Outcome
from phonolearn.inference.theory import Theory
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.metrical import Metrical

FORMS_KEPT = 5


def shaped(
    theory: Theory, inputs: Sequence[str], overt: Sequence[str]
) -> tuple[Sequence[str], ...]:
    """The shapes of some inputs, and of an overt form of each."""
    if not isinstance(theory, Metrical):
        return inputs, overt
    return [*map(theory.shape, inputs)], [*map(theory.shape, inputs, overt, strict=True)]


def shape_of(theory: Theory, input: str, overt: str) -> tuple[str, str]:
    (input,), (overt,) = shaped(theory, [input], [overt])
    return input, overt


def pooled(dataset: Dataset) -> Dataset:
    """With one observation for each shape and stress pattern, placed at its first word."""
    if not isinstance(theory := dataset.theory, Metrical):
        return dataset
    found: dict[tuple[str, str], Observation] = {}
    for word in dataset.observations:
        pair = shape_of(theory, word.input, word.overt)
        first = found.get(pair) or Observation(*pair, 0, where=word.where)
        found[pair] = first._replace(frequency=first.frequency + word.frequency)
    if list(found) == [word[:2] for word in dataset.observations]:
        return dataset
    return replace(dataset, observations=tuple(found.values()), unheard=())


def outcomes_by_shape(
    dataset: Dataset, outcomes: Callable[[Sequence[str]], list[list[Outcome]]]
) -> list[list[Outcome]]:
    """Those of the inputs, from a function that is asked about each shape once.

    A word in IPA gets only its likeliest forms, and those that were heard.
    """
    if not isinstance(theory := dataset.theory, Metrical):
        return outcomes(dataset.inputs)
    shapes = list(dict.fromkeys(map(theory.shape, dataset.inputs)))
    said, found = dict(zip(shapes, outcomes(shapes), strict=True)), []
    heard = {(input, theory.shape(input, overt)) for input, overt, *_ in dataset.observations}
    for input in dataset.inputs:
        own = said[theory.shape(input)]
        if respell := theory.respelling(input):
            kept = (x for n, x in enumerate(own) if n < FORMS_KEPT or (input, x.overt) in heard)
            own = [Outcome(respell(x), p, (*map(respell, steps),)) for x, p, steps in kept]
        found.append(own)
    return found
