"""The reading of a table that may have inflection classes and exceptions.

The classes are first found as they are heard. Those that a grammar can unite are then merged.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from phonolearn.induction.analogy import Analogy
from phonolearn.induction.assigning import Assigner
from phonolearn.induction.conditions import Leaf, Questions
from phonolearn.induction.grammar import Theories
from phonolearn.induction.inflection import Affixes, size_beside, surface_classes
from phonolearn.induction.merging import Merging, lexicon_of
from phonolearn.induction.pairs import LISTING
from phonolearn.induction.reading import Reading
from phonolearn.induction.search import Tried
from phonolearn.induction.speaker import Speaker
from phonolearn.induction.words import Words

CLASSES_TRIED = 3
STRESS = 80.0  # bits


class SeveralClasses:
    def __init__(self, words: Words, analogy: Analogy, rng: np.random.Generator) -> None:
        self._words, self._analogy, self._rng = words, analogy, rng
        unstressed = words.sounds.plain if words.sounds.is_stress else bytes(range(256))
        columns = len(words.paradigms.columns)
        self._surface = surface_classes(analogy.rows, analogy.guesses, columns, unstressed)
        self._questions = Questions(words.sounds)

    @cached_property
    def _merging(self) -> Merging:
        return Merging(self._words, self._surface, self._questions, self._rng)

    def _with_bits(
        self, affixes: list[Affixes], classes: list[int], stems: list[bytes]
    ) -> tuple[list[Leaf], float]:
        leaves = self._questions.tree(stems, classes)
        sizes = (
            min(size_beside(own, x) for x in affixes[:n]) for n, own in enumerate(affixes) if n
        )
        return leaves, sum(leaf.bits for leaf in leaves) + sum(sizes)

    @cached_property
    def unmerged_bits(self) -> float:
        """With no grammar but what stress may take."""
        affixes, classes, stems, _, regular = self._surface
        listed = len(self._words.forms) - sum(map(len, regular))
        bits = (
            self._words.size(lexicon_of(affixes[:1], stems))
            + LISTING * listed
            + STRESS * self._words.sounds.is_stress
        )
        return bits + self._with_bits(affixes, classes.tolist(), stems)[1]

    def run(self) -> Iterator[float]:
        yield 0.0
        yield from self._merging.run()

    def _speaker(
        self, tried: Tried, heads: list[int], classes: list[int], stems: list[bytes]
    ) -> Speaker:
        every = np.arange(len(self._words.forms))
        speaker = Speaker(
            Theories(self._words.by_class(np.array(classes), len(heads), every)), tried
        )
        speaker.lexicon = lexicon_of([self._surface.affixes[n] for n in heads], stems)
        return speaker

    def reading(self, thorough: bool) -> Reading:
        surface, merger = self._surface, self._merging.merger
        tried, heads = self._merging.finished(thorough), sorted({*merger.heads})
        of_surface = [heads.index(own) for own in merger.heads]
        classes = [of_surface[own] for own in surface.of_lexeme]
        stems = self._merging.stems(merger)
        affixes = [surface.affixes[n] for n in heads]
        assigner = Assigner(self._speaker(tried, heads, classes, stems), affixes, self._analogy)
        for n in range(len(stems)):
            fitting = (of_surface[x] for x in surface.misfits[:, n].argsort(kind="stable"))
            others = [*dict.fromkeys([classes[n], *fitting])][:CLASSES_TRIED]
            classes[n], stems[n] = assigner.best(n, (classes[n], stems[n]), others)
        sizes = np.bincount(classes)
        order = [n for n in (-sizes).argsort(kind="stable").tolist() if sizes[n]]
        classes, affixes = [order.index(own) for own in classes], [affixes[n] for n in order]
        speaker = self._speaker(tried, [heads[n] for n in order], classes, stems)
        return Reading(speaker, classes, *self._with_bits(affixes, classes, stems))
