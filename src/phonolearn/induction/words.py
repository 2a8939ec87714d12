"""The words of a table, and how each comes from a lexicon segment by segment."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Bytes, Flags, Floats, Ints, Numbered
from phonolearn.data.suggestions import unknown
from phonolearn.errors import Location, error
from phonolearn.induction.paradigms import Names, Paradigms
from phonolearn.induction.proportions import shared_core
from phonolearn.induction.sounds import Sounds
from phonolearn.inference.kernels.inducing import JOINT, align
from phonolearn.phonology.forms import Morph

# In bits, before anything is known of the language.
SEGMENT, AFFIX, IN_AFFIX = 4.5, 4.0, 2.5  # affixes are made of few segments, and share them
DELETION, INSERTION, BROKEN_BOUNDARY = 4.0, 9.5, 60.0
CHANGE, FEATURE, MOST_FOR_A_CHANGE, VOWEL_AND_CONSONANT = 2.5, 0.6, 8.0, 12.5
KNOWN_SEGMENT = 3.5  # once the shapes of the language's words are known
ACCENT, SECOND_ACCENT = 2.5, 5.0  # in one morpheme, where the accent is stress
CHANGE_OF_ACCENT, SPARING = 1.5, 5.0
IN_A_WORD = 0.6  # for each place where a change is made
PREFIX, STEM, SUFFIX = range(3)
_NO_SITES = np.empty((0, 0), np.uint8)


def affix_size(affix: bytes) -> float:
    return IN_AFFIX * len(affix) + AFFIX * bool(affix)


class Lexicon(NamedTuple):
    """By column, lexeme and column."""

    prefixes: tuple[bytes, ...]
    stems: tuple[bytes, ...]
    suffixes: tuple[bytes, ...]

    def but(self, part: int, changes: dict[int, bytes]) -> Lexicon:
        own = tuple(changes.get(n, form) for n, form in enumerate(self[part]))
        return self._replace(**{self._fields[part]: own})


class Mapping(NamedTuple):
    """All are (words, sites). A word's *sites* are its gaps and its segments, in turn."""

    input: Bytes  # 0 at a gap, and past the end
    output: Bytes
    part: Ints  # PREFIX, STEM or SUFFIX; at a gap, that of the next segment; past the end, -1
    possible: Flags  # (words,) whether it takes at most one insertion at each gap

    def changes(self, counted: Flags) -> list[tuple[int, int]]:
        """Each source and result, in those of some words that are possible."""
        changed = (self.input != self.output) & (counted & self.possible)[:, None]
        return sorted(
            {*zip(self.input[changed].tolist(), self.output[changed].tolist(), strict=True)}
        )

    def copying(self, counted: Flags) -> Flags:
        """(words, sites): where a change is made that always gives a neighbour's double."""
        heard = self.output > 0
        word, sound = heard.nonzero()[0], self.output[heard]
        twins = (word[1:] == word[:-1]) & (sound[1:] == sound[:-1])
        doubled = np.zeros(heard.shape, bool)
        doubled[heard] = np.append(twins, False) | np.append(False, twins)
        changed = (self.input != self.output) & (counted & self.possible)[:, None]
        if not (changed & doubled).any():
            return changed & doubled
        codes = self.input.astype(np.int64) << 8 | self.output
        return changed & ~np.isin(codes, codes[changed & ~doubled])


class Words:
    def __init__(self, paradigms: Paradigms, sounds: Sounds | None = None) -> None:
        self.paradigms, self.sounds = paradigms, sounds or Sounds(paradigms)
        self.cells = [*paradigms.forms]
        self.forms = [*map(self.sounds.encoded, paradigms.forms.values())]
        lexemes, columns = (
            {x: n for n, x in enumerate(own)} for own in (paradigms.lexemes, paradigms.columns)
        )
        self.lexeme = np.array([lexemes[x] for x, _ in self.cells], np.int64)
        self.column = np.array([columns[x] for _, x in self.cells], np.int64)
        self.bare = [form.replace(bytes([JOINT]), b"") for form in self.forms]
        self.names = Names(paradigms)
        self.fixed: tuple[dict[int, bytes], ...] = ({}, {}, {})
        """The prefixes, stems and suffixes that the user has given."""
        for name, (form, where) in paradigms.underlying.items():
            self._fix(name, self.sounds.encoded(form).split(bytes([JOINT])), where)
        self._strings = Numbered[bytes]()
        self._letters, self._starts = np.empty(0, np.uint8), np.zeros(1, np.int64)
        self._heard, self._costs = self.numbers(self.forms), self._first_costs()

    def of_lexemes(self, chosen: Flags) -> Words:
        """They must have a word in each column."""
        kept = {*compress(self.paradigms.lexemes, chosen)}
        forms = {cell: form for cell, form in self.paradigms.forms.items() if cell[0] in kept}
        found = Words(replace(self.paradigms, forms=forms, underlying={}).filled(), self.sounds)
        numbers, (prefixes, stems, suffixes) = chosen.cumsum().tolist(), self.fixed
        found.fixed = prefixes, {numbers[n] - 1: x for n, x in stems.items() if chosen[n]}, suffixes
        return found

    def by_class(self, classes: Ints, count: int, kept: Ints) -> Words:
        """Some words, with a column for each class and cell. Each lexeme is in one of `classes`."""
        found, names = copy(self), self.paradigms.columns
        if count > 1:
            columns = tuple(f"{name} {n + 1}" for n in range(count) for name in names)
            found.paradigms = replace(self.paradigms, columns=columns)
            found.names = Names(found.paradigms)
        found.lexeme, found._heard = self.lexeme[kept], self._heard[kept]
        found.column = len(names) * classes[found.lexeme] + self.column[kept]
        found.cells = [self.cells[n] for n in kept]
        found.forms, found.bare = ([own[n] for n in kept] for own in (self.forms, self.bare))
        found._strings = Numbered[bytes](self._strings.items)
        return found

    def _fix(self, name: str, morphs: list[bytes], where: Location) -> None:
        names, (lexemes, columns) = self.names, (self.paradigms.lexemes, self.paradigms.columns)
        if name in columns and (len(morphs) == 2 or morphs == [b""]):
            at = columns.index(name)
            self.fixed[PREFIX][at], self.fixed[SUFFIX][at] = morphs[0], morphs[-1]
            return
        parts = (
            (STEM, lexemes),
            (STEM, names.stems),
            (SUFFIX, names.suffixes),
            (PREFIX, names.prefixes),
        )
        found = [(part, own.index(name)) for part, own in parts if name in own]
        if not (found or name in columns):
            raise unknown("lexeme or column", name, [*lexemes, *columns], where)
        if morphs[1:] or not found:
            remedy = "Write a stem as nag, a suffix as -i, a prefix as ku-, and both as ku-a."
            raise error("bad-lexicon", f"This form will not do for '{name}'.", remedy, where)
        self.fixed[found[0][0]][found[0][1]] = morphs[0]

    def morphs(self, lexeme: int, column: int, forms: Sequence[bytes]) -> list[Morph]:
        own = enumerate(zip(self.names.of_word(lexeme, column), forms, strict=True))
        return [Morph(name, self.sounds.written(x)) for part, (name, x) in own if x or part == STEM]

    def _first_costs(self) -> Floats:
        costs, sounds = np.full((256, 256), np.inf), self.sounds
        size = len(sounds.segments)
        for a, b in np.ndindex(size, size):
            features = sounds.differences(a, b) if a and b else []
            costs[a, b] = min(CHANGE + FEATURE * len(features), MOST_FOR_A_CHANGE) * (a != b)
            if a != b and sounds.plain[a] == sounds.plain[b]:
                costs[a, b] = CHANGE_OF_ACCENT
            if "syllabic" in features and len(features) > 3:
                costs[a, b] = VOWEL_AND_CONSONANT
        costs[1:size, 0], costs[0, 1:size] = DELETION, INSERTION
        costs[JOINT, 0], costs[JOINT, JOINT], costs[0, JOINT] = 0, 0, BROKEN_BOUNDARY
        return np.array([costs] * 3)

    def numbers(self, strings: Sequence[bytes]) -> Ints:
        known = len(self._strings.items)
        found = np.array([*map(self._strings.add, strings)], np.int64)
        if new := self._strings.items[known:]:
            self._letters = np.append(self._letters, np.frombuffer(b"".join(new), np.uint8))
            self._starts = np.append(self._starts, self._starts[-1] + np.cumsum([*map(len, new)]))
        return found

    def jobs(self, lexicon: Lexicon) -> Ints:
        """(words, 4): the numbers of each word's prefix, stem, suffix and form."""
        prefixes, stems, suffixes = map(self.numbers, lexicon)
        own = prefixes[self.column], stems[self.lexeme], suffixes[self.column], self._heard
        return np.column_stack(own)

    def distances(self, jobs: Ints) -> Floats:
        return align(self._letters, self._starts, jobs, self._costs, _NO_SITES)

    def mapping(self, lexicon: Lexicon, spared: tuple[int, ...] = ()) -> Mapping:
        """Where a word can be aligned in two ways, the changes that are commonest decide.

        The `spared` parts would rather have a segment changed than deleted.
        """
        jobs = self.jobs(lexicon)
        ends = np.diff(self._starts)[jobs[:, :3]].cumsum(axis=1)
        segment = np.arange(2 * ends.max() + 1) // 2
        part = (np.minimum(segment, ends[:, 2:] - 1)[..., None] >= ends[:, None, :2]).sum(axis=2)
        part[np.arange(len(segment)) > 2 * ends[:, 2:]] = -1
        strings, input = self._strings.items, np.zeros(part.shape, np.uint8)
        letters = b"".join([strings[n] for n in jobs[:, :3].ravel().tolist()])
        input[:, 1::2][part[:, 1::2] >= 0] = np.frombuffer(letters, np.uint8)
        costs = self._costs.copy() if spared else self._costs
        costs[[*spared], 1:JOINT, 0] += SPARING
        for again in (True, False):
            sites = np.zeros((len(jobs), len(segment) + 1), np.uint8)
            align(self._letters, self._starts, jobs, costs, sites)
            changed = sites[:, :-1] != input
            if again:
                costs, where = costs.copy(), (part[changed], input[changed], sites[:, :-1][changed])
                codes, counts = np.unique(
                    np.ravel_multi_index(where, costs.shape), return_counts=True
                )
                costs.ravel()[codes] -= np.log2(counts).clip(max=4) / 2
        return Mapping(input, sites[:, :-1], part, sites[:, -1] == 0)

    def size(self, lexicon: Lexicon) -> float:
        """Of the lexicon, in bits."""
        morphs = [form for part in lexicon for form in part]
        size = KNOWN_SEGMENT * sum(map(len, lexicon.stems))
        for affixes in (lexicon.prefixes, [x[::-1] for x in lexicon.suffixes]):
            # Affixes that begin alike, seen from the edge of the word, share that much.
            size += KNOWN_SEGMENT * len({x[: n + 1] for x in affixes for n in range(len(x))})
            size += AFFIX * len({*affixes} - {b""})
        if self.sounds.is_stress:
            stressed = [
                self.sounds.value("stress", n) == "+" for n in range(len(self.sounds.segments))
            ]
            counts = [sum(stressed[n] for n in form) for form in morphs]
            size += ACCENT * sum(counts) + SECOND_ACCENT * sum(n - 1 for n in counts if n)
        return size

    def unfaithfulness(self, input: Bytes, output: Bytes) -> float:
        """In bits. Where stress moves, every word must have it placed, so that is free."""
        if self.stress_moves:
            input, output = np.frombuffer(self.sounds.plain, np.uint8)[[input, output]]
        return IN_A_WORD * np.count_nonzero(input != output)

    @cached_property
    def stress_moves(self) -> bool:
        """Whether it does in some lexeme. Otherwise nothing shows that it is not simply stored."""
        if not self.sounds.is_stress:
            return False
        rows, plain = defaultdict[int, list[bytes]](list), self.sounds.plain
        for lexeme, form in zip(self.lexeme.tolist(), self.bare, strict=True):
            rows[lexeme].append(form)

        def stresses(form: bytes, core: bytes) -> tuple[int, ...]:
            """Counted from the start of what all the lexeme's words share."""
            start = form.translate(plain).index(core)
            return tuple(n - start for n, x in enumerate(form) if plain[x] != x)

        cores = ((own, shared_core([x.translate(plain) for x in own])) for own in rows.values())
        return any(len({stresses(x, core) for x in own}) > 1 for own, core in cores)

    def honoured(self, lexicon: Lexicon) -> Lexicon:
        """With whatever the user has fixed."""
        for part, fixed in enumerate(self.fixed):
            lexicon = lexicon.but(part, fixed) if fixed else lexicon
        return lexicon
