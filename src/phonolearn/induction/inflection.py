"""Inflection classes as they are heard: a stem that never changes, and a set of affixes.

A set of affixes becomes a class if that is shorter than listing the words that need it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from phonolearn.data.arrays import Floats, Ints, Numbered
from phonolearn.induction.division import shared_core
from phonolearn.induction.proportions import shared_start
from phonolearn.induction.words import AFFIX, KNOWN_SEGMENT

CLASS, LISTED_FORM, GUESSED = 20.0, 25.0, 0.1  # bits; bits; the weight of a blank's likeliest form
MOST_CANDIDATES = 400
Affixes: TypeAlias = tuple[tuple[bytes, bytes], ...]
"""A prefix and a suffix for each column."""
Row: TypeAlias = Mapping[int, bytes]


class Classes(NamedTuple):
    affixes: list[Affixes]  # from the largest class
    of_lexeme: Ints
    stems: list[bytes]
    misfits: Floats  # (classes, lexemes): the forms that would have to be listed
    regular: list[list[int]]  # the columns in which each lexeme's stem and affix are heard


def _replacement(one: bytes, other: bytes) -> tuple[bytes, bytes]:
    """What is left of two strings without the start and the end that they share."""
    one, other = one[(n := shared_start(one, other)) :], other[n:]
    n = shared_start(one[::-1], other[::-1])
    return one[: len(one) - n], other[: len(other) - n]


def extensions(affixes: Affixes, model: Affixes) -> list[tuple[bytes, bytes]]:
    """What stems would gain at each end if they took the model's affixes, from the likeliest."""
    found = Counter(
        (before[len(first) :], after[: max(0, len(after) - len(last))])
        for (before, after), (first, last) in zip(affixes, model, strict=True)
    )
    return [own for own, _ in found.most_common()]


def differences(
    affixes: Affixes, model: Affixes, extension: tuple[bytes, bytes]
) -> set[tuple[bytes, bytes]]:
    """The replacements that turn a model's words into those of a class."""
    return {
        _replacement(*own)
        for (before, after), (first, last) in zip(affixes, model, strict=True)
        for own in ((first + extension[0], before), (extension[1] + last, after))
    } - {(b"", b"")}


def size_beside(affixes: Affixes, model: Affixes) -> float:
    """In bits, of a class that is told by how it differs from another."""
    return CLASS + min(
        sum(AFFIX + KNOWN_SEGMENT * len(a + b) for a, b in differences(affixes, model, own))
        for own in extensions(affixes, model)[:2]
    )


def _signatures(rows: Sequence[Row], columns: int) -> Counter[Affixes]:
    """What is left of each lexeme's words without the longest stretch that they share."""
    found = []
    for row in rows:
        if core := shared_core([*row.values()]):
            found.append({n: form.partition(core)[::2] for n, form in row.items()})
    usual = [Counter(own[n] for own in found if n in own).most_common(1) for n in range(columns)]
    blank = [own[0][0] if own else (b"", b"") for own in usual]
    signatures = Counter(tuple(own.get(n, blank[n]) for n in range(columns)) for own in found)
    return signatures or Counter([tuple(blank)])


def surface_classes(heard: Sequence[Row], guessed: Sequence[Row], columns: int) -> Classes:
    rows = [{**own, **more} for own, more in zip(heard, guessed, strict=True)]
    weights = np.array(
        [
            [1.0 if n in x else GUESSED * (n in y) for x, y in zip(heard, guessed, strict=True)]
            for n in range(columns)
        ]
    )
    known = Numbered[bytes]([b""])

    @cache
    def left(column: int, before: bytes, after: bytes) -> Ints:
        forms = (row.get(column, b"") for row in rows)
        return np.array(
            [
                known.add(x[len(before) : len(x) - len(after)])
                if x.startswith(before) and x.endswith(after) and len(x) > len(before + after)
                else 0
                for x in forms
            ]
        )

    def fit(affixes: Affixes) -> tuple[Floats, Ints]:
        """For each lexeme, the weight of the forms that its best stem misses, and that stem."""
        stems = np.array([left(n, *own) for n, own in enumerate(affixes)])
        votes = np.array([((stems == own) * weights).sum(axis=0) * (own > 0) for own in stems])
        return weights.sum(axis=0) - votes.max(axis=0), stems[
            votes.argmax(axis=0), np.arange(len(rows))
        ]

    chosen, fits, least = list[Affixes](), list[tuple[Floats, Ints]](), np.full(len(rows), np.inf)
    costs = list[Floats]()
    for affixes, count in _signatures(rows, columns).most_common(MOST_CANDIDATES):
        if chosen and count < 2:
            break
        bits = LISTED_FORM * (own := fit(affixes))[0] + np.log2(len(rows) / count)
        saving = (least - bits).clip(min=0).sum()
        if not chosen or (saving > CLASS and saving > min(size_beside(affixes, x) for x in chosen)):
            chosen, fits, costs, least = (
                [*chosen, affixes],
                [*fits, own],
                [*costs, bits],
                np.minimum(least, bits),
            )
    sizes = np.bincount(np.argmin(costs, axis=0), minlength=len(chosen))
    order = [n for n in (-sizes).argsort(kind="stable").tolist() if sizes[n] >= min(2, sizes.max())]
    of_lexeme = np.argmin([costs[n] for n in order], axis=0)
    stems, regular = [], []
    for lexeme, (row, own_class) in enumerate(zip(heard, of_lexeme.tolist(), strict=True)):
        affixes = chosen[order[own_class]]
        stems.append(
            stem := known.items[fits[order[own_class]][1][lexeme]] or min(row.values(), key=len)
        )
        regular.append([n for n, form in row.items() if form == stem.join(affixes[n])])
    misfits = np.array([fits[n][0] for n in order])
    return Classes([chosen[n] for n in order], of_lexeme, stems, misfits, regular)
