"""Wug tests: a new stem's underlying form from how it was heard, and then its other words."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from phonolearn.data.text import bracketed
from phonolearn.data.words import Observation
from phonolearn.errors import InputError, error
from phonolearn.grammars.base import Grammar
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.theory import Theory
from phonolearn.learners.open_values import tendencies_of
from phonolearn.phonology.forms import BOUNDARY
from phonolearn.phonology.ipa import as_typed
from phonolearn.results.predictions import Inferred
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.indexed import indexed_like
from phonolearn.theories.lexicon import (
    Morpheme,
    WithLexicon,
    morpheme_names,
    with_lexicon_of,
    without_lexicon,
)
from phonolearn.theories.metrical import Metrical, is_ipa
from phonolearn.theories.phonology import Phonology
from phonolearn.theories.tendencies import Frame

AT_A_TIME, MOST_TRIED = 24, 600  # underlying forms of one stem
NEGLIGIBLE = 0.002  # of the probability of all that were found
MOST_FRAMES = 200
BARE: Set[Frame] = frozenset([((), ())])


def _renamed(input: str, old: str, new: str) -> str:
    return BOUNDARY.join(new if name == old else name for name in morpheme_names(input))


def _word(frame: Frame, stem: str) -> str:
    prefixes, suffixes = frame
    return BOUNDARY.join([*prefixes, stem, *suffixes])


class Wugs:
    """`training` has the dataset's own theory, and `grown` is the run's, if it has its own."""

    def __init__(self, training: Dataset, grammar: Grammar, grown: Theory | None) -> None:
        lexicon = training.theory
        if isinstance(metrical := without_lexicon(lexicon), Metrical):
            # It only proposes underlying forms. The metrical grammar still tests them.
            training = replace(training, theory=with_lexicon_of(lexicon, metrical.of_whole_words()))
        tendencies = tendencies_of(training, grammar)
        if not (isinstance(lexicon, WithLexicon) and tendencies):
            message = "Underlying forms can be inferred only from a lexicon and a theory file."
            raise error("no-lexicon", message, "Learn from words with a `morphemes` column.")
        self._lexicon, self._tendencies = lexicon, tendencies
        self._grammar, self._grown = grammar, grown

    def theory(self, morphemes: Sequence[Morpheme]) -> Theory:
        known = self._lexicon.morphemes | {morpheme.name: morpheme for morpheme in morphemes}
        return indexed_like(self._grown, WithLexicon(self._lexicon.theory, [*known.values()]))

    def words(self, stem: str, heard: Sequence[Observation]) -> list[str]:
        """The stem with each set of affixes that known stems have along with the heard ones."""
        paradigms, inputs = self._tendencies.frames.values(), {word.input for word in heard}
        linked = {frame for known in paradigms for frame in known if _word(frame, stem) in inputs}
        # Affixes that no chain of stems links are of other inflection classes.
        while (
            more := set().union(*(known for known in paradigms if known & linked - BARE)) - linked
        ):
            linked |= more
        heard_as = self._tendencies.affixes
        frames = [frame for frame in heard_as if frame in linked or linked <= BARE]
        counts = Counter({frame: heard_as[frame].total() for frame in frames})
        common = dict(counts.most_common(MOST_FRAMES))
        return [_word(frame, stem) for frame in frames if frame in common]

    def _likelihoods(
        self, stem: str, forms: Sequence[str], heard: Sequence[Observation]
    ) -> list[float]:
        names = [f"{stem} {n}" for n in range(len(forms))]
        theory = self.theory(
            [Morpheme(x, ((form,),)) for x, form in zip(names, forms, strict=True)]
        )
        inputs = [_renamed(word.input, stem, name) for name in names for word in heard]
        targets = Targets(theory, inputs, [word.overt for word in heard] * len(names))
        said = self._grammar.probabilities(targets, np.random.default_rng(0))
        return said.reshape(len(forms), -1).prod(axis=1).tolist()

    def infer(self, stem: str, heard: Sequence[Observation]) -> list[Inferred]:
        """Each form's weight in the lexicon, times the chance that it is said as it was heard."""
        found = Counter[str]()
        for word in sorted(heard, key=lambda word: -len(word.overt)):
            likeliest = islice(self._tendencies.likeliest(word, stem), MOST_TRIED)
            guesses = ((as_typed(form, word.overt), weight) for form, weight in likeliest)
            while some := [*islice(guesses, AT_A_TIME)]:
                chances = self._likelihoods(stem, [form for form, _ in some], heard)
                for (form, weight), chance in zip(some, chances, strict=True):
                    found[form] += weight * chance  # type: ignore[assignment]
                if some[-1][1] < NEGLIGIBLE * found.total():
                    break
            if total := found.total():
                kept = {form: p for form, p in found.most_common() if p > NEGLIGIBLE * total}
                return [Inferred(stem, form, p / sum(kept.values())) for form, p in kept.items()]
        forms = " and ".join(f"{bracketed(word.overt)} for {word.input}" for word in heard)
        message = f"No underlying form was found from which this grammar gives {forms}."
        remedy = "Check the form and its affixes. The grammar may not allow such a word."
        raise error("no-underlying-form", message, remedy, heard[0].where)

    def taken_into(
        self, dataset: Dataset, stems: Mapping[str, Sequence[Observation]]
    ) -> tuple[Dataset, Grammar, list[Inferred]]:
        """With these stems in the lexicon. The words that they are inferred from are not scored.

        A stem for which no other word is asked gets all that it could have.
        """
        forms = {stem: self.infer(stem, words) for stem, words in stems.items()}
        new = [Morpheme(x, (tuple(form.underlying for form in forms[x]),)) for x in forms]
        theory = self.theory(new)
        features = (x for x in theory.parameters if x.morpheme in forms)
        chances = {x: np.array([f.probability for f in forms[x.morpheme or ""]]) for x in features}
        given = dict.fromkeys(word.input for words in stems.values() for word in words)
        asked = {name for x in dataset.inputs if x not in given for name in morpheme_names(x)}
        rest = (
            input for stem in stems if stem not in asked for input in self.words(stem, stems[stem])
        )
        others = tuple(word for word in dataset.observations if word.input not in given)
        unheard = (*given, *dataset.unheard, *rest)
        return (
            replace(dataset, theory=theory, observations=others, unheard=unheard),
            self._grammar.with_choices(theory, chances),
            [form for of_stem in forms.values() for form in of_stem],
        )

    def is_spelled(self, stem: str, heard: Sequence[Observation]) -> bool:
        """Whether its name is meant as its underlying form, and is more than what was heard."""
        with suppress(InputError):
            said = self._likelihoods(stem, [stem], heard)[0] > 0
            return said and not any(stem in word.overt for word in heard)
        return False


def has_whole_words(dataset: Dataset) -> bool:
    """Whether its morphemes are rows of segments, and not shapes or the names of tableaux."""
    if isinstance(theory := without_lexicon(dataset.theory), Metrical):
        return all(is_ipa(word.overt) for word in dataset.observations)
    return isinstance(theory, Phonology)


def new_stems(dataset: Dataset, words: Sequence[Observation]) -> dict[str, list[Observation]]:
    """The words that have a morpheme which is not in the lexicon, by that morpheme."""
    if not isinstance(lexicon := dataset.theory, WithLexicon):
        return {}
    found: dict[str, list[Observation]] = {}
    for word in words:
        if len(new := {*morpheme_names(word.input)} - lexicon.morphemes.keys()) == 1:
            found.setdefault(new.pop(), []).append(word)
    return found
