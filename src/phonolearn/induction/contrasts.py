"""Affixes that sound alike but do different things to a stem, and so must differ underneath."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from phonolearn.induction.proportions import shared_start
from phonolearn.induction.words import PREFIX, SUFFIX, Lexicon, Words

TRIGGERS = {SUFFIX: "ijua", PREFIX: "ijn"}  # segments that often leave a trace as they go


def _clashing(words: Words, lexicon: Lexicon) -> list[tuple[int, list[int]]]:
    """Groups of columns that have the affixes of an earlier one, but not its words.

    Each comes with the side of the words on which the two differ more.
    """
    columns = defaultdict[int, dict[int, bytes]](dict)
    for lexeme, column, form in zip(words.lexeme, words.column.tolist(), words.bare, strict=True):
        columns[column][lexeme] = form

    def differing(one: int, other: int) -> list[tuple[bytes, bytes]]:
        return [(x, y) for n, x in columns[one].items() if (y := columns[other].get(n, x)) != x]

    def side(one: int, other: int) -> int:
        starts = (
            shared_start(x, y) - shared_start(x[::-1], y[::-1]) for x, y in differing(one, other)
        )
        return SUFFIX if sum(starts) >= 0 else PREFIX

    alike = defaultdict[tuple[bytes, bytes], list[list[int]]](list)
    for column, affixes in enumerate(zip(lexicon.prefixes, lexicon.suffixes, strict=True)):
        # One word that differs may be a typo.
        if fitting := [own for own in alike[affixes] if not differing(own[0], column)[1:]]:
            fitting[0].append(column)
        else:
            alike[affixes].append([column])
    return [(side(first[0], own[0]), own) for first, *rest in alike.values() for own in rest]


def contrasted(words: Words, lexicon: Lexicon) -> Iterator[Lexicon]:
    """With a segment beside the stem, added or replaced, in each affix that clashes."""
    numbers, groups = words.sounds.numbers, _clashing(words, lexicon)
    for replaced, first in product((0, 1), range(len(TRIGGERS[SUFFIX]))):
        found = lexicon
        for n, (side, group) in enumerate(groups, first):
            if triggers := [bytes([numbers[x]]) for x in TRIGGERS[side] if x in numbers]:
                own, affix = triggers[n % len(triggers)], lexicon[side][group[0]]
                affix = (
                    own + affix[replaced:] if side == SUFFIX else affix[: -replaced or None] + own
                )
                found = words.honoured(found.but(side, dict.fromkeys(group, affix)))
        if found != lexicon:
            yield found
