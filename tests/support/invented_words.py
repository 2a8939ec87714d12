"""Word lists of invented languages, whose rules are known."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

CONSONANTS = "t k s n m ʃ p l r d z b ɡ ʒ"
VOWELS = "i u e o"


def on_tier(word: list[str], tier: str) -> list[tuple[str, str]]:
    return list(pairwise(x for x in word if x in tier.split()))


def agree(word: list[str], tier: str, some: str) -> bool:
    return all((a in some.split()) == (b in some.split()) for a, b in on_tier(word, tier))


RULES: dict[str, Callable[[list[str]], bool]] = {
    "vowel harmony": lambda word: agree(word, VOWELS, "i e"),
    "sibilant harmony": lambda word: agree(word, "s z ʃ ʒ", "s z"),
    "liquid dissimilation": lambda word: all(a != b for a, b in on_tier(word, "l r")),
    "one voiced stop": lambda word: not on_tier(word, "b d ɡ"),
    "final devoicing": lambda word: word[-1] not in ("b", "d", "ɡ", "z", "ʒ"),
}


def any_word(rng: np.random.Generator) -> list[str]:
    """Two to four syllables, some of them closed. Later segments of each list are rarer."""

    def one(segments: str) -> str:
        odds = np.arange(1, len(segments.split()) + 1) ** -0.5
        return segments.split()[np.searchsorted(odds.cumsum(), rng.random() * odds.sum())]

    shapes = (rng.random() < 0.4 for _ in range(rng.integers(2, 5)))
    return [one(x) for closed in shapes for x in (CONSONANTS, VOWELS, *[CONSONANTS] * closed)]


def words(rules: list[str], count: int, seed: int, *, breaking: str = "") -> list[str]:
    """Different words that keep the rules, but for the one that they are `breaking`."""
    rng, found = np.random.default_rng(seed), dict[str, None]()
    while len(found) < count:
        word = any_word(rng)
        if all(RULES[rule](word) != (rule == breaking) for rule in rules):
            found["".join(word)] = None
    return list(found)
