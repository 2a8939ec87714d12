"""A word in IPA as syllables with weights, by a fixed rule, for a theory that sees only those."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from phonolearn.errors import error
from phonolearn.phonology.description import no_file
from phonolearn.phonology.forms import BOUNDARY, DOT, STRESS_MARKS, unchanged
from phonolearn.phonology.ipa import as_typed
from phonolearn.phonology.prosody import Parser
from phonolearn.phonology.segments import Inventory
from phonolearn.phonology.spelling import Spelling, Transcription

WORDS_KEPT = 100_000
_NOT_SYLLABIC = "\u032f"


class Syllable(NamedTuple):
    text: str
    heavy: bool
    stress: int
    dot: bool  # whether one must stand before it, since the rule alone would not start it there


class Syllabifier:
    """With `codas`, a closed syllable is heavy. A long vowel or a diphthong always makes it so."""

    def __init__(self, *, codas: bool) -> None:
        self._codas, self._inventory = codas, Inventory({}, no_file)
        self._parser = Parser(self._inventory, (), "", fixed=True)
        self.spelling = Spelling(self._inventory, self._parser, Transcription())
        self._divided = lru_cache(WORDS_KEPT)(self._divide)
        self._sounds = lru_cache(WORDS_KEPT)(self._syllable)

    def syllables(self, word: str, *, by_marks: bool = False, count: int = 0) -> list[Syllable]:
        """Dots always divide syllables, and stress marks do between vowels or `by_marks`.

        If there must be `count` syllables, diphthongs are broken up to make so many.
        """
        found = self._divided(word, by_marks, 0)
        return found if len(found) >= count else self._divided(word, by_marks, count)

    def _divide(self, word: str, by_marks: bool, count: int) -> list[Syllable]:
        typed, is_vowel = self.spelling.bare(word).replace(BOUNDARY, ""), self._inventory.is_vowel
        form, shown = self.spelling.divided(typed)
        sounds = [segment.output for segment in form]
        vowels = [n for n, sound in enumerate(sounds) if is_vowel(sound)]
        if not vowels:
            remedy = "Mark a syllabic consonant as in n̩, or leave the word out."
            raise error("no-vowel", f"'{word}' has no vowel.", remedy)
        if shown[1:] and not by_marks:
            dots = self.spelling.divided(typed, marks=False)[1] if DOT in typed else ()
            shown = [n for n in shown if n in dots or {n - 1, n} <= {*vowels}]
        offglides = self._offglides(sounds, vowels)
        joined = [n for n in offglides if n not in shown]
        breakable = sorted((n for n in joined if n in vowels), key=lambda n: _firmness(sounds, n))
        broken = breakable[: max(0, count - len(vowels) + len(breakable))]
        joined = [n for n in joined if n not in broken]
        nuclei, starts, needed = [n for n in vowels if n not in joined], [0], [False]
        for before, n in pairwise(nuclei):
            after = before + 1 + (before + 1 in joined)
            usual = n - self._parser.onset(sounds[after:n])
            starts.append(next((x for x in shown if after <= x <= n), usual))
            needed.append(starts[-1] != usual or n in offglides)
        found = []
        for n, (first, end), dot in zip(nuclei, pairwise([*starts, None]), needed, strict=True):
            geminate = end is not None and end not in vowels and self._long(sounds[end])
            closed = geminate or len(sounds[n:end]) > 1
            heavy = n + 1 in joined or self._long(sounds[n]) or (self._codas and closed)
            text = as_typed(self._sounds(tuple(sounds[first:end])), word)
            found.append(Syllable(text, heavy, form[n].accent, dot))
        return found

    def _syllable(self, sounds: Sequence[str]) -> str:
        return self.spelling.spell(unchanged(sounds))

    def _long(self, sound: str) -> bool:
        return self._inventory.value("long", sound) == "+"

    def _offglides(self, sounds: Sequence[str], vowels: Sequence[int]) -> list[int]:
        """The places of the sounds that make one nucleus with the vowel before them."""
        value, found = self._inventory.value, []
        for n in vowels:
            first, second = sounds[n], "".join(sounds[n + 1 : n + 2])
            glide = second in ("ɪ", "ʊ") and value("high", first) == value("coronal", first) == "-"
            joins = _NOT_SYLLABIC in second or first == second or (glide and first + second != "əɪ")
            if joins and n not in found and not self._long(first):
                found.append(n + 1)
        return found


def _firmness(sounds: Sequence[str], n: int) -> tuple[bool, bool]:
    """A doubled vowel is the first to be taken for two, and a common diphthong the last."""
    return sounds[n - 1] != sounds[n], sounds[n - 1] + sounds[n] in ("aɪ", "aʊ", "eɪ", "oʊ")


def written(syllables: Sequence[Syllable], stresses: Sequence[int], *, dots: bool) -> str:
    """With `dots` there is one between all syllables, and otherwise only where it must be."""
    parts = (
        (STRESS_MARKS[stress] or (DOT if n > 0 and (dots or syllable.dot) else "")) + syllable.text
        for n, (syllable, stress) in enumerate(zip(syllables, stresses, strict=True))
    )
    return "".join(parts)
