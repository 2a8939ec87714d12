"""Segments that no word has, but that a blank may need: [b] for /p/, if /t/ and /k/ are voiced."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from unicodedata import normalize

from phonolearn.induction.grammar import Theories
from phonolearn.induction.sounds import Sounds
from phonolearn.induction.speaker import Speaker
from phonolearn.phonology import ipa

NASALS = "mnɲŋ"  # at the places that one commonly assimilates to


def _features(segment: str) -> dict[str, str]:
    return {x: value for x, value in ipa.features(segment).items() if x not in ipa.DERIVED}


def _partner(segment: str, source: str, result: str) -> str | None:
    """The segment that is to it as `result` is to `source`, if the IPA has one."""
    own, before, after = map(_features, (segment, source, result))
    changed = [x for x in before | after if before.get(x) != after.get(x)]
    if any(own.get(x) != before.get(x) for x in changed):
        return None
    wanted = {x: value for x, value in own.items() if x not in changed}
    wanted |= {x: after[x] for x in changed if x in after}
    marks = ("".join(re.findall(ipa.DIACRITICS, x)) for x in (segment, result))
    spellings = map("".join, product(ipa.letters(), dict.fromkeys(["", *marks])))
    added = segment + result.removeprefix(source)
    return next((x for x in (added, *spellings) if _features(x) == wanted), None)


def _changes(sounds: Sounds, changes: Sequence[tuple[int, int]]) -> Iterator[tuple[str, str]]:
    """Those that are like some `changes`, but whose result no word has."""
    segments = sounds.segments[1:]
    heard = [*map(_features, segments)]
    for a, b in {sounds.change(*own): own for own in changes if all(own)}.values():
        source, result = sounds.segments[a], sounds.segments[b]
        if {source, result} <= {*NASALS}:
            found = [*product((x for x in segments if x in NASALS), NASALS)]
        else:
            found = [(x, own) for x in segments if (own := _partner(x, source, result))]
        yield from ((x, own) for x, own in found if _features(own) not in heard)


def with_unheard(
    theories: Theories, speaker: Speaker, blanks: Sequence[Mapping[int, object]]
) -> Speaker:
    """With each such change that the grammar makes in some blank, and in no word that was heard."""
    words = speaker.words
    cells = [(lexeme, column) for lexeme, row in enumerate(blanks) for column in row]
    if not cells or "segments" in words.sounds.description:
        return speaker

    def widened(changes: Sequence[tuple[str, str]]) -> Speaker:
        unheard = [(normalize("NFC", a), normalize("NFC", b)) for a, b in changes]
        other = Speaker(theories, speaker.tried, unheard)
        other.lexicon = speaker.lexicon
        return other

    def differing(other: Speaker, cells: Sequence[tuple[int, int]]) -> str:
        forms = (
            x for cell in cells if (own := other.says(*cell)) != speaker.says(*cell) for x in own
        )
        return normalize("NFD", " ".join(forms))

    heard = [*zip(words.lexeme.tolist(), words.column.tolist(), strict=True)]
    changes = [*dict.fromkeys(_changes(words.sounds, speaker.tried.changes))]
    while changes:
        used = differing(other := widened(changes), cells)
        spoilt = differing(other, heard) if used else ""
        kept = [(a, b) for a, b in changes if b in used and b not in spoilt]
        if kept == changes and not spoilt:
            return other
        changes = kept if kept != changes else []
    return speaker
