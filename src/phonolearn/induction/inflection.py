"""Inflection classes as they are heard: a set of affixes, and stems that change only in stress.

A set of affixes becomes a class if that is shorter than listing the words that need it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats, Ints, Numbered
from phonolearn.induction.proportions import shared_core, shared_start
from phonolearn.induction.words import AFFIX, KNOWN_SEGMENT

CLASS, LISTED_FORM, GUESSED = 20.0, 25.0, 0.1  # bits; bits; the weight of a blank's likeliest form
MOST_CANDIDATES = 400
type Affixes = tuple[tuple[bytes, bytes], ...]
"""A prefix and a suffix for each column."""
type Row = Mapping[int, bytes]


class SurfaceClasses(NamedTuple):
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

    def heard(length: int) -> int:
        return sum(count for own, count in found.items() if len(b"".join(own)) >= length)

    # What is heard in hardly any column belongs to those affixes.
    return [x for x, _ in found.most_common() if 3 * heard(len(b"".join(x))) >= len(affixes)]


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


def _signatures(rows: Sequence[Row], columns: int, unstressed: bytes) -> Counter[Affixes]:
    """What is left of each lexeme's words without the longest stretch that they share."""
    found = []
    for row in rows:
        if core := shared_core([form.translate(unstressed) for form in row.values()]):
            starts = ((n, x, x.translate(unstressed).index(core)) for n, x in row.items())
            found.append({n: (x[:at], x[at + len(core) :]) for n, x, at in starts})
    usual = [Counter(own[n] for own in found if n in own).most_common(1) for n in range(columns)]
    blank = [own[0][0] if own else (b"", b"") for own in usual]
    signatures = Counter(tuple(own.get(n, blank[n]) for n in range(columns)) for own in found)
    return signatures or Counter([tuple(blank)])


def _inside(form: bytes, before: bytes, after: bytes) -> bytes:
    """Nothing if the form lacks these affixes."""
    fits = form.startswith(before) and form.endswith(after)
    return form[len(before) : max(0, len(form) - len(after))] if fits else b""


class _Fitting:
    """How well a set of affixes suits each lexeme."""

    def __init__(self, rows: Sequence[Row], weights: Floats, unstressed: bytes) -> None:
        self._rows, self._weights, self._unstressed = rows, weights, unstressed
        self.stems, self._left = Numbered[bytes]([b""]), cache(self._without)

    def _without(self, column: int, before: bytes, after: bytes) -> Ints:
        stems = (_inside(row.get(column, b""), before, after) for row in self._rows)
        return np.array([self.stems.add(own.translate(self._unstressed)) for own in stems])

    def fit(self, affixes: Affixes) -> tuple[Floats, Ints]:
        """For each lexeme, the weight of the forms that its best stem misses, and that stem."""
        stems = np.array([self._left(n, *own) for n, own in enumerate(affixes)])
        votes = np.array([((stems == x) * self._weights).sum(axis=0) * (x > 0) for x in stems])
        best = stems[votes.argmax(axis=0), np.arange(len(self._rows))]
        return self._weights.sum(axis=0) - votes.max(axis=0), best


def _worth_having(fitting: _Fitting, signatures: Counter[Affixes]) -> dict[Affixes, Floats]:
    """The classes from the largest, with what each lexeme would cost in each."""
    costs, least = dict[Affixes, Floats](), np.array(np.inf)
    fewest = max(2, round(np.log10(signatures.total())))  # in a long list, even typos recur
    for affixes, count in signatures.most_common(MOST_CANDIDATES):
        if costs and count < fewest:
            break
        bits = LISTED_FORM * fitting.fit(affixes)[0] + np.log2(signatures.total() / count)
        saving = (least - bits).clip(min=0).sum()
        if not costs or (saving > CLASS and saving > min(size_beside(affixes, x) for x in costs)):
            costs[affixes], least = bits, np.minimum(least, bits)
    counts = np.bincount(np.argmin([*costs.values()], axis=0), minlength=len(costs))
    sizes = Counter(dict(zip(costs, counts.tolist(), strict=True)))
    return {
        own: costs[own] for own, size in sizes.most_common() if size >= min(fewest, counts.max())
    }


def surface_classes(
    heard: Sequence[Row], guessed: Sequence[Row], columns: int, unstressed: bytes
) -> SurfaceClasses:
    """A stem may differ from word to word by what `unstressed` translates away."""
    rows = [{**own, **more} for own, more in zip(heard, guessed, strict=True)]
    weights = np.zeros((columns, len(rows)))
    for lexeme, (own, more) in enumerate(zip(heard, guessed, strict=True)):
        weights[[*own], lexeme], weights[[*more], lexeme] = 1, GUESSED
    fitting = _Fitting(rows, weights, unstressed)
    costs = _worth_having(fitting, _signatures(rows, columns, unstressed))
    classes, of_lexeme = [*costs], np.argmin([*costs.values()], axis=0)
    (misfits, best), stems, regular = zip(*map(fitting.fit, classes), strict=True), [], []
    for lexeme, (row, n) in enumerate(zip(rows, of_lexeme.tolist(), strict=True)):
        stem = fitting.stems.items[best[n][lexeme]]
        inside = {column: _inside(form, *classes[n][column]) for column, form in row.items()}
        inside = {
            column: x for column, x in inside.items() if x and x.translate(unstressed) == stem
        }
        forms = Counter(inside.values()) or Counter([min(row.values(), key=len)])
        stems.append(max(forms, key=lambda form: (form != stem, forms[form])))
        regular.append([column for column in inside if column in heard[lexeme]])
    return SurfaceClasses(classes, of_lexeme, stems, np.array(misfits), regular)
