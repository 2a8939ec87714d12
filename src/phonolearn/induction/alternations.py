"""Other underlying forms for the same division, and a quick measure of how regular they make it."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from phonolearn.data.arrays import Bytes, Flags, Ints
from phonolearn.induction.changes import change_bits
from phonolearn.induction.sounds import MANNERS
from phonolearn.induction.words import PREFIX, STEM, SUFFIX, Lexicon, Mapping, Words
from phonolearn.inference.kernels.inducing import EDGE

EACH_CHANGE, UNALIGNED = 1.0, 40.0  # bits: of one sound to another; of a word
MOST_MEASURED = 900_000  # words, over all lexicons
CONFLICT = 3.0  # nats, for a word that goes against others with its context
FAITHFUL, SURPRISE = (
    0.6,
    0.08,
)  # Dirichlet's alphas: a context settles the outcome, mostly as no change


class Alternation(NamedTuple):
    """A site of a morpheme at which its words are not all faithful."""

    part: int
    morpheme: int
    site: int
    value: int
    heard: tuple[int, ...]  # the other values, from the commonest
    outer: bool  # whether it is the gap at one of the morpheme's ends


def neighbours(row: Bytes, part: Ints, tier: Flags, step: int) -> Ints:
    """(words, sites): the nearest site to the left (-1) or right (1) whose symbol is on a tier."""
    size = row.shape[1]
    places = np.where(tier[row] & (part >= 0), np.arange(size), none := -1 if step < 0 else size)
    found, nearest = np.full(row.shape, none), np.maximum if step < 0 else np.minimum
    nearest.accumulate(places[:, ::-step][:, :-1], axis=1, out=found[:, ::-step][:, 1:])
    return found


def at_sites(row: Ints | Bytes | Flags, sites: Ints, beyond: int) -> Ints:
    padded = np.full((len(row), row.shape[1] + 1), beyond)
    padded[:, :-1] = row
    return padded[np.arange(len(row))[:, None], sites]


def irregularity(words: Words, lexicon: Lexicon, counted: Flags) -> float:
    """In bits: the lexicon, and what becomes of each segment in the context that tells most."""
    input, output, part, possible = mapping = words.mapping(lexicon)
    real, sounds = (part >= 0) & (counted & possible)[:, None], words.sounds
    changes, plain = mapping.changes(counted), np.frombuffer(sounds.plain, np.uint8)
    cost = words.size(lexicon) + UNALIGNED * np.count_nonzero(counted & ~possible)
    cost += EACH_CHANGE * len({(plain[a], plain[b]) for a, b in changes})
    cost += change_bits(sounds, mapping, counted)
    cost += words.unfaithfulness(input[real], output[real])
    if not changes:
        return cost
    vowel, every = sounds.vowel, np.arange(256) > 0
    shape = np.where(np.arange(256) == EDGE, 2, vowel)
    after, before = (neighbours(input, part, every, step) for step in (1, -1))
    right, left = at_sites(input, after, EDGE), at_sites(input, before, EDGE)
    far, behind = shape[at_sites(right, after, EDGE)], shape[at_sites(left, before, EDGE)]
    manner = sounds.manner
    vowels = [neighbours(output, part, vowel, step) for step in (1, -1)]
    next_vowel, last_vowel = (at_sites(output, own, EDGE) for own in vowels)
    outer = (at_sites(part, after, -1) != part) + 2 * (at_sites(part, before, -1) != part)
    place, ahead = 4 * part + outer, 3 * shape[right] + far
    contexts = [
        *(0 * part, shape[right], 3 * ahead + shape[left], 3 * place + shape[right]),
        *(right, left, 3 * left + shape[right], 3 * right + shape[left], 3 * right + far),
        *(12 * left + place, 12 * right + place, 3 * last_vowel + part, 3 * next_vowel + part),
        12 * words.column[:, None] + place,
        *(9 * behind + 3 * shape[left] + shape[right], 27 * behind + 3 * ahead + shape[left]),
        *(MANNERS * manner[left] + manner[right], 9 * manner[right] + 3 * far + shape[left]),
    ]
    if (accented := (plain != np.arange(256)) & vowel).any():
        # A vowel's accent is explained apart from its quality, and for all vowels together.
        heard = vowel[output]
        earlier, later = (heard[:, ::x].cumsum(axis=1)[:, ::x].clip(max=4) for x in (1, -1))
        beside = (at_sites(accented[x], own, 2) for own in vowels for x in (input, output))
        next_in, next_out, last_in, last_out = beside
        others = (accented[input][:, ::x].cumsum(axis=1)[:, ::x] > accented[input] for x in (1, -1))
        first, second = others
        around = (0 * part, earlier, later, 9 * later + ahead, 3 * last_in + next_in)
        own = (*around, 3 * last_out + next_out, 5 * last_in + later, 2 * first + second, place)
        cost += _surprise(accented[input], accented[output], real & vowel[input] & heard, own)
        contexts += [accented[output], 9 * accented[output] + ahead]
    result = np.where(mapping.copying(counted), EDGE, plain[output])  # whatever is copied
    return cost + _surprise(plain[input], result, real, contexts)


def _surprise(
    input: Bytes | Flags, output: Bytes | Flags, real: Flags, contexts: Sequence[Ints]
) -> float:
    """The bits for the results at the `real` sites, given each source's most telling context."""
    source, result = input.astype(np.int64), output.astype(np.int64)
    changes = np.unique((source << 8 | result)[real & (source != result)])
    kinds = np.bincount(changes >> 8, minlength=256) + 1.0
    if not (some := real & (kinds[source] > 1)).any():
        return 0.0
    keys = np.array([own[some] for own in contexts], np.int64) << 13
    keys |= np.arange(len(contexts))[:, None] << 8 | source[some]
    cells, counts = np.unique(keys << 8 | result[some], return_counts=True)
    groups, group = np.unique(cells >> 8, return_inverse=True)
    prior = FAITHFUL + SURPRISE * (kinds[groups & 255] - 1)
    own = np.where(cells & 255 == cells >> 8 & 255, FAITHFUL, SURPRISE)
    nats = gammaln(np.bincount(group, counts) + prior) - gammaln(prior)
    nats -= np.bincount(group, gammaln(counts + own) - gammaln(own))
    commonest = np.maximum.reduceat(counts, np.flatnonzero(np.diff(group, prepend=-1)))
    nats += CONFLICT * (np.bincount(group, counts) - commonest)
    by_source = np.bincount(groups & 8191, nats, 256 * len(contexts)).reshape(-1, 256)
    return float(by_source.min(axis=0).sum() / np.log(2))


def alternating(
    words: Words, lexicon: Lexicon, mapping: Mapping, counted: Flags
) -> list[Alternation]:
    owners = words.column, words.lexeme, words.column
    sizes = np.column_stack(
        [np.array([*map(len, x)])[n] for x, n in zip(lexicon, owners, strict=True)]
    )
    firsts, heard = (
        2 * (sizes.cumsum(axis=1) - sizes),
        defaultdict[tuple[int, int, int], Counter[int]](Counter),
    )
    for w, site in np.argwhere((mapping.input != mapping.output) & counted[:, None]).tolist():
        for part in (PREFIX, STEM, SUFFIX):
            if 0 <= (at := site - int(firsts[w, part])) <= 2 * sizes[w, part] and (
                sizes[w, part] or not at
            ):
                heard[part, int(owners[part][w]), at][int(mapping.output[w, site])] += 1
    found = []
    for (part, n, at), values in heard.items():
        form = lexicon[part][n]
        if n not in words.fixed[part]:
            others = tuple(value for value, _ in values.most_common())
            found.append(
                Alternation(
                    part, n, at, form[at // 2] if at % 2 else 0, others, at in (0, 2 * len(form))
                )
            )
    return found


def _with(lexicon: Lexicon, changes: Sequence[tuple[Alternation, int]]) -> Lexicon:
    parts = [[*own] for own in lexicon]
    for (part, n, at, *_), value in sorted(changes, reverse=True):
        form = parts[part][n]
        parts[part][n] = form[: at // 2] + bytes([value] * bool(value)) + form[(at + 1) // 2 :]
    return Lexicon(*map(tuple, parts))


def others(
    words: Words, lexicon: Lexicon, counted: Flags, stems: Container[int] = ()
) -> Iterator[Lexicon]:
    """With like slots changed together, or one of an affix; or else those of some `stems`."""
    sounds, moves = words.sounds, defaultdict[Hashable, dict[Alternation, int]](dict)
    every = alternating(words, lexicon, mapping := words.mapping(lexicon), counted)
    every = [own for own in every if not stems or (own.part == STEM and own.morpheme in stems)]
    for slot, b in ((own, b) for own in every for b in own.heard):
        stem, a = slot.part == STEM, slot.value
        kind = sounds.change(a, b) if a else ("insertion", bool(sounds.vowel[b]))
        keys = [(stem, slot.outer, own) for own in ((a, b), kind, (a, None), (None, b))] + [(kind,)]
        for key in (*keys, *[(slot, b)] * (bool(stems) or not stem)):
            moves[key].setdefault(slot, b)
        if words.stress_moves and sounds.plain[b] != b:  # a vowel shows best under stress
            moves["stressed"].setdefault(slot, b)
    by_site = {own[:3]: own for own in every if own.part == STEM and not own.outer}
    for w, site in np.argwhere(mapping.input != mapping.output).tolist():
        # The stems as they are heard in one column.
        at = site - 2 * len(lexicon.prefixes[column := words.column[w]])
        if (place := (STEM, words.lexeme[w], at)) in by_site:
            slot, b = by_site[place], int(mapping.output[w, site])
            moves[column][slot] = moves[column, sounds.vowel[b or slot.value]][slot] = b
    found = dict.fromkeys(_with(lexicon, [*own.items()]) for own in moves.values())
    # Stress that moves may be assigned, and not stored.
    if words.stress_moves and not stems:
        for own in (lexicon, *found):
            plain = words.honoured(_plain(words, own))
            found |= dict.fromkeys([plain, own._replace(stems=plain.stems)])
    return (own for own in found if own != lexicon and all(own.stems))


def with_tones_moved(words: Words, lexicon: Lexicon) -> Iterator[Lexicon]:
    """With each high tone on the vowel before, or after, the one on which it is mostly heard."""
    sounds = words.sounds
    high = {
        sounds.plain[n]: n for n in range(len(sounds.segments)) if sounds.value("tone", n) == "H"
    }
    if sounds.is_stress or not high:
        return
    lexicon = words.honoured(_plain(words, lexicon))
    input, output, part, _ = words.mapping(lexicon)
    owners, toned = (words.column, words.lexeme, words.column), np.isin(output, [*high.values()])
    for direction in (1, -1):
        beside = at_sites(toned, neighbours(output, part, sounds.vowel, direction), 0)
        votes = defaultdict[Alternation, list[int]](list)
        for w, site in np.argwhere(np.isin(input, [*high])).tolist():
            own = int(part[w, site])
            at = site - int(np.argmax(part[w] == own))
            votes[Alternation(own, int(owners[own][w]), at, int(input[w, site]), (), False)].append(
                beside[w, site]
            )
        moved = [(slot, high[slot.value]) for slot, own in votes.items() if 2 * sum(own) > len(own)]
        yield words.honoured(_with(lexicon, moved))


def _plain(words: Words, lexicon: Lexicon) -> Lexicon:
    return Lexicon(*(tuple(form.translate(words.sounds.plain) for form in own) for own in lexicon))


class Regularity:
    """Each lexicon's `irregularity`, of which only so many are worked out."""

    def __init__(self, words: Words, counted: Flags) -> None:
        self._words, self._most = words, MOST_MEASURED // (len(words.forms) + 100)
        self._counted = counted
        self.cost = cache(partial(irregularity, words, counted=counted))

    def ranked(self, lexicons: Iterable[Lexicon], share: float = 1.0) -> list[Lexicon]:
        """From the most regular, as many as a `share` of the limit allows."""
        found = []
        for own in lexicons:
            if self.cost.cache_info().currsize > share * self._most:
                break
            self.cost(own)
            found.append(own)
        return sorted(found, key=self.cost)

    def most_regular(self, lexicon: Lexicon) -> Lexicon:
        """Climb down from a lexicon."""
        while near := self.ranked(others(self._words, lexicon, self._counted), 2 / 3):
            if self.cost(near[0]) >= self.cost(lexicon):
                break
            lexicon = near[0]
        return lexicon
