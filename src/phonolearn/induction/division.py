"""Dividing words into stems and affixes, so that the morphs and the changes to them are short."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.induction.proportions import shared_core
from phonolearn.induction.words import (
    PREFIX,
    SEGMENT,
    STEM,
    SUFFIX,
    Lexicon,
    Words,
    affix_size,
)

LONGEST_AFFIX, AFFIXES_TRIED, STEMS_KEPT = 14, 5, 12
SIDES = (SUFFIX, PREFIX)


def _edge(form: bytes, side: int, length: int) -> bytes:
    return form[:length] if side == PREFIX else form[max(0, len(form) - length) :]


class Division:
    """Each affix is judged by the best stems that it would allow."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self._of_lexeme = [
            np.flatnonzero(words.lexeme == n) for n in range(len(words.paradigms.lexemes))
        ]
        self._of_column = [
            np.flatnonzero(words.column == n) for n in range(len(words.paradigms.columns))
        ]
        self.seen: dict[Lexicon, float] = {}
        """Each division that was settled on, with its cost."""

    def _stems(self, lexicon: Lexicon, reach: int) -> list[list[bytes]]:
        """For each lexeme, what is left of its words if each affix is about its own length."""
        words, found, slack = self.words, [], range(-reach, reach + 1)
        for n, own in enumerate(self._of_lexeme):
            stems = {lexicon.stems[n]: None}
            for w, column in zip(own.tolist(), words.column[own].tolist(), strict=True):
                form, before, after = (
                    words.bare[w],
                    lexicon.prefixes[column],
                    lexicon.suffixes[column],
                )
                firsts = {max(0, len(before) + x) for x in slack} if before else {0, reach // 2}
                ends = (
                    {len(form) - len(after) + x for x in slack}
                    if after
                    else {len(form), len(form) - reach // 2}
                )
                stems |= {form[a:b]: None for a in sorted(firsts) for b in sorted(ends) if a < b}
            fixed = words.fixed[STEM].get(n)
            found.append([*filter(None, stems)] or [b""] if fixed is None else [fixed])
        return found

    def _table(self, lexicon: Lexicon, stems: list[list[bytes]]) -> tuple[Ints, Ints, Ints, Floats]:
        """A job for each stem and word; its word and its stem's row; and each stem's own cost."""
        flat = [stem for own in stems for stem in own]
        of_row = [self._of_lexeme[n] for n, own in enumerate(stems) for _ in own]
        word, row = np.concatenate(of_row), np.repeat(np.arange(len(flat)), [*map(len, of_row)])
        jobs = self.words.jobs(lexicon)[word]
        jobs[:, STEM] = self.words.numbers(flat)[row]
        return jobs, word, row, SEGMENT * np.array([*map(len, flat)])

    def _ranked(
        self, lexicon: Lexicon, stems: list[list[bytes]]
    ) -> tuple[float, list[list[bytes]]]:
        """The cost with the best stems, and each lexeme's stems from the best."""
        jobs, _, row, sizes = self._table(lexicon, stems)
        costs = sizes + np.bincount(row, self.words.distances(jobs), len(sizes))
        parts = np.split(costs, np.cumsum([*map(len, stems)])[:-1])
        ranked = [
            [own[k] for k in part.argsort(kind="stable").tolist()]
            for own, part in zip(stems, parts, strict=True)
        ]
        affixes = lexicon.prefixes + lexicon.suffixes
        return sum(map(np.min, parts)) + sum(map(affix_size, affixes)), ranked

    def with_best_stems(self, lexicon: Lexicon) -> tuple[float, Lexicon]:
        cost, ranked = self._ranked(
            lexicon := self.words.honoured(lexicon), self._stems(lexicon, 1)
        )
        return cost, lexicon._replace(stems=tuple(own[0] for own in ranked))

    def _affixes(self, lexicon: Lexicon, side: int, column: int) -> list[bytes]:
        """The commonest ends of a column's words, and what its stems leave of them."""
        words, own = self.words, self._of_column[column].tolist()
        ends = Counter(
            _edge(words.bare[w], side, n)
            for w in own
            for n in range(1, min(LONGEST_AFFIX, len(words.bare[w]) - 1) + 1)
        )
        common = sorted(ends, key=lambda end: -(ends[end] - 1) * len(end))[:AFFIXES_TRIED]
        other, now = lexicon[PREFIX + SUFFIX - side][column], lexicon[side][column]
        lengths = (
            (w, len(words.bare[w]) - len(lexicon.stems[words.lexeme[w]]) - len(other)) for w in own
        )
        left = Counter(_edge(words.bare[w], side, max(0, n)) for w, n in lengths)
        by_count = [end for end, _ in ends.most_common()]
        near = [x for n in (-1, 0, 1) for x in [e for e in by_count if len(e) == len(now) + n][:2]]
        found = [b"", *common, *(x for x, _ in left.most_common(AFFIXES_TRIED)), *near]
        return [x for x in dict.fromkeys(found) if x != now]

    def _trials(
        self, lexicon: Lexicon, *, adopt: bool
    ) -> Iterator[tuple[int, int, dict[bytes, float]]]:
        """For each side and column, the cost of some affixes. It may `adopt` each best in turn."""
        words = self.words
        stems = [own[:STEMS_KEPT] for own in self._ranked(lexicon, self._stems(lexicon, 2))[1]]
        jobs, word, row, sizes = self._table(lexicon, stems)
        distances, firsts = words.distances(jobs), np.cumsum([0, *map(len, stems)])[:-1]
        for side, column in ((side, n) for side in SIDES for n in range(len(self._of_column))):
            own = np.flatnonzero(words.column[word] == column)
            if column in words.fixed[side] or not len(own):
                continue
            rest = sizes + np.bincount(row, distances, len(sizes))
            rest[row[own]] -= distances[own]
            affixes = [lexicon[side][column], *self._affixes(lexicon, side, column)]
            found, least = {}, np.inf
            for affix, number in zip(affixes, words.numbers(affixes), strict=True):
                tried, costs = jobs[own], rest.copy()
                tried[:, side] = number
                costs[row[own]] += (changes := words.distances(tried))
                cost = found[affix] = round(
                    np.minimum.reduceat(costs, firsts).sum() + affix_size(affix), 6
                )
                if adopt and cost < least:
                    least, jobs[own], distances[own] = cost, tried, changes
                    lexicon = lexicon.but(side, {column: affix})
            yield side, column, found

    def _swept(self, lexicon: Lexicon) -> Lexicon:
        """With each affix in turn replaced by the best."""
        for side, column, costs in self._trials(lexicon, adopt=True):
            lexicon = lexicon.but(side, {column: min(costs, key=costs.__getitem__)})
        return lexicon

    def moved(self, lexicon: Lexicon) -> list[Lexicon]:
        """With one affix a segment longer or shorter, which a grammar may make up for."""
        by_growth = defaultdict[int, list[tuple[float, Lexicon]]](list)
        for side, column, costs in self._trials(lexicon, adopt=False):
            now = lexicon[side][column]
            for affix, cost in costs.items():
                own = cost - costs[now], lexicon.but(side, {column: affix})
                by_growth[len(affix) - len(now)].append(own)
        best = (own for n in (1, -1) for _, own in sorted(by_growth[n])[:AFFIXES_TRIED])
        return [self.with_best_stems(own)[1] for own in best]

    def shifts(self, lexicon: Lexicon) -> Iterator[Lexicon]:
        """With all the boundaries on one side of the stems moved together."""
        for side in SIDES:
            edges = [
                _edge(stem, side, n) for n in (1, 2) for stem in lexicon.stems if len(stem) > n
            ]
            for moved in (
                x
                for n in (1, 2)
                for x, _ in Counter(e for e in edges if len(e) == n).most_common(1)
            ):
                affixes = (x + moved if side == PREFIX else moved + x for x in lexicon[side])
                yield lexicon.but(side, dict(enumerate(affixes)))
            shorter = (_edge(x, side, max(0, len(x) - 1)) for x in lexicon[side])
            yield lexicon.but(side, dict(enumerate(shorter)))
            yield lexicon.but(side, dict.fromkeys(range(len(lexicon[side])), b""))

    def _settle(self, start: Lexicon) -> None:
        cost, lexicon = self.with_best_stems(start)
        while lexicon not in self.seen:
            self.seen[lexicon] = cost
            better = self.with_best_stems(self._swept(lexicon))
            if better[0] >= cost - 1e-6:
                better = min(map(self.with_best_stems, self.shifts(lexicon)))
            if better[0] < cost - 1e-6:
                del self.seen[lexicon]
                cost, lexicon = better

    def _alone(self, side: int, column: int) -> bytes:
        """The affix that would shorten one column's words most, if they were all there was."""
        forms = [self.words.bare[w] for w in self._of_column[column]]
        affix = b""
        while own := [_edge(x, side, len(affix) + 1) for x in forms if len(x) > len(affix) + 2]:
            inner = Counter(x[-1:] if side == PREFIX else x[:1] for x in own).most_common(1)[0]
            if 2 * inner[1] <= len(forms) or len(forms) < 2:
                break
            affix = affix + inner[0] if side == PREFIX else inner[0] + affix
        return affix

    def _around_cores(self) -> Lexicon:
        """With what is commonest around the longest stretch that a lexeme's words all share."""
        words, around = self.words, [(Counter[bytes](), Counter[bytes]()) for _ in self._of_column]
        for own in (own.tolist() for own in self._of_lexeme if len(own) > 1):
            forms = [words.bare[w].translate(words.sounds.plain) for w in own]
            if core := shared_core(forms):
                for w, at in zip(own, (form.index(core) for form in forms), strict=True):
                    around[words.column[w]][0][words.bare[w][:at]] += 1
                    around[words.column[w]][1][words.bare[w][at + len(core) :]] += 1
        before, after = ((*map(_typical, own),) for own in zip(*around, strict=True))
        return Lexicon(before, (b"",) * len(self._of_lexeme), after)

    def several(self) -> list[Lexicon]:
        """The divisions that a few starts lead to, from the cheapest, and then some near them."""
        columns, cores = range(len(self._of_column)), self._around_cores()
        prefixes, suffixes = (
            tuple(self._alone(side, n) for n in columns) for side in (PREFIX, SUFFIX)
        )
        for before, after in product(
            dict.fromkeys([prefixes, cores.prefixes]), dict.fromkeys([suffixes, cores.suffixes])
        ):
            self._settle(Lexicon(before, cores.stems, after))
        settled = sorted(self.seen, key=self.seen.__getitem__)
        near = sorted(map(self.with_best_stems, [cores, *self.shifts(settled[0])]))
        return [
            *dict.fromkeys([*settled, self.with_best_stems(cores)[1], *(own for _, own in near)])
        ]


def _typical(forms: Counter[bytes]) -> bytes:
    """The commonest of those that have the commonest length."""
    lengths = Counter(map(len, forms.elements()))
    return max(forms, key=lambda form: (lengths[len(form)], forms[form]), default=b"")
