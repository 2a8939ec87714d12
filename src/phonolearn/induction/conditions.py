"""What the shape of a stem says about its class: a decision tree, kept short by its length."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from phonolearn.data.arrays import Flags, Floats, Ints
from phonolearn.induction.masks import MOST_FOR_A_CLASS
from phonolearn.induction.sounds import Sounds

QUESTION, MOST_QUESTIONS = 6.0, 5  # bits, on top of those for its place and its natural class
RARE = 0.04  # a share of a class
_PLACES = (
    ("the last segment is", 0.0, "", -1),
    ("the last vowel is", 1.0, "V", -1),
    ("the first segment is", 2.0, "", 0),
    ("the last segment but one is", 3.0, "", -2),
    ("the first vowel is", 3.0, "V", 0),
    ("the last consonant is", 4.0, "C", -1),
)
_LENGTHS = (
    ("at most one vowel", "more than one vowel"),
    ("at most two vowels", "more than two vowels"),
    ("an even number of vowels", "an odd number of vowels"),
)


class Leaf(NamedTuple):
    conditions: tuple[str, ...]
    members: Ints
    bits: float  # of its questions, and of its members' classes


def choice_bits(counts: Ints | Floats) -> Floats:
    """To say each member's class, where few classes are expected. The last axis is by class."""
    alpha = 1 / counts.shape[-1]
    each = (gammaln(counts + alpha) - gammaln(alpha)).sum(axis=-1)
    return (gammaln(counts.sum(axis=-1) + 1) - each) / np.log(2)


def _worded(answers: Sequence[tuple[str, str]]) -> tuple[str, ...]:
    """One clause for each place."""
    places = dict.fromkeys(place for place, _ in answers)
    answers = sorted(answers, key=lambda answer: answer[1].startswith("not "))
    return tuple(f"{x} {' and '.join(own for place, own in answers if place == x)}" for x in places)


class Questions:
    def __init__(self, sounds: Sounds) -> None:
        every = sounds.classes
        natural = [own for own in every if own.cost <= MOST_FOR_A_CLASS and own.text != "[]"]
        size = len(sounds.segments)
        self._members = np.array(
            [[x.members << 1 >> n & 1 for n in range(size)] for x in natural], bool
        )
        self._others = {"": b"", "V": bytes(np.flatnonzero(~sounds.vowel).tolist())}
        self._others["C"] = bytes(np.flatnonzero(sounds.vowel).tolist())
        names = {"V": "a vowel", "C": "a consonant"}
        self._texts = [
            ((place, name), (place, f"not {name}"))
            for place, *_ in _PLACES
            for name in (names.get(x.text, x.text) for x in natural)
        ]
        self._texts += [(("the stem has", a), ("the stem has", b)) for a, b in _LENGTHS]
        # To be a class of every vowel is just to be there.
        tiers = {"V": sounds.vowel[1:size], "C": ~sounds.vowel[1:size]}
        costs = [
            np.inf if tier and members[1:][tiers[tier]].all() else extra + own.cost
            for _, extra, tier, _ in _PLACES
            for own, members in zip(natural, self._members, strict=True)
        ]
        self._costs = QUESTION + np.array([*costs, *[4.0] * len(_LENGTHS)])

    def _answers(self, stems: Sequence[bytes]) -> Flags:
        """(questions, stems)"""
        tiers = {
            x: [stem.translate(None, own) for stem in stems] for x, own in self._others.items()
        }
        rows = [
            self._members[:, [x[at] if -len(x) <= at < len(x) else 0 for x in tiers[tier]]]
            for _, _, tier, at in _PLACES
        ]
        vowels = np.array([*map(len, tiers["V"])])
        return np.vstack([*rows, vowels < 2, vowels < 3, vowels % 2 == 0])

    def tree(self, stems: Sequence[bytes], classes: Sequence[int]) -> list[Leaf]:
        answers = self._answers(stems).astype(np.float32)
        kinds = np.unique(classes, return_inverse=True)[1]
        marks = np.eye(kinds.max() + 1, dtype=np.float32)[kinds]

        def leaves(members: Ints, said: tuple[tuple[str, str], ...], paid: float) -> Iterator[Leaf]:
            counts = marks[members].sum(axis=0, dtype=float)
            whole = float(choice_bits(counts))
            if whole > QUESTION + 4 and len(said) < MOST_QUESTIONS:
                yes = (answers[:, members] @ marks[members]).astype(float)
                bits = choice_bits(yes) + choice_bits(counts - yes) + self._costs
                if bits[best := int(bits.argmin())] < whole:
                    taken, (one, other) = answers[best, members] > 0, self._texts[best]
                    yield from leaves(members[taken], (*said, one), paid + self._costs[best])
                    yield from leaves(members[~taken], (*said, other), 0.0)
                    return
            yield Leaf(_worded(said), members, paid + whole)

        return [*leaves(np.arange(len(stems)), (), 0.0)]

    def unexpected(self, stems: Sequence[bytes], classes: Sequence[int]) -> list[int]:
        """The stems whose class is not the commonest for their shape, or whose shape is rare."""
        found, sizes = [], Counter(classes)
        for leaf in self.tree(stems, classes):
            usual, count = Counter(classes[n] for n in leaf.members).most_common(1)[0]
            rare = count < RARE * sizes[usual]
            found += [n for n in leaf.members.tolist() if rare or classes[n] != usual]
        return found
