"""Trying a learned grammar on words that it has not heard."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phonolearn.analysis.screening import screen
from phonolearn.data.suggestions import suggest
from phonolearn.data.text import typed
from phonolearn.data.words import Observation
from phonolearn.errors import InputError, error, raise_errors
from phonolearn.inference.theory import Theory
from phonolearn.phonology.forms import DOT
from phonolearn.results.lexicon import with_entries
from phonolearn.results.predictions import Evaluation, Inferred, evaluate, refuse_other_theory
from phonolearn.results.result import Result, Run
from phonolearn.results.wugs import Wugs, has_whole_words, new_stems
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.gathering import divided
from phonolearn.theories.indexed import indexed_like
from phonolearn.theories.lexicon import WithLexicon, lexicon_in, morpheme_names


def unheard_words(theory: Theory, inputs: str | Sequence[str]) -> Dataset:
    """Words that were typed as options, spelled as they would be in a file."""
    words = [Observation(input, "", 0) for input in typed(inputs)]
    if isinstance(theory, WithLexicon):
        words = divided(words, theory.morphemes)
    return Dataset(theory, (), tuple(word.input for word in words))


def heard_words(dataset: Dataset, heard: str | Sequence[str]) -> dict[str, list[Observation]]:
    """By their new stems, words typed as `wug+PL=mludi`, or as `mlut` for a bare stem."""
    if not isinstance(theory := dataset.theory, WithLexicon):
        message = "--heard needs a grammar that was learned with a lexicon."
        raise error("no-lexicon", message, "Learn from words with a `morphemes` column.")
    words = []
    for text in typed(heard):
        input, _, overt = (part.strip() for part in text.rpartition("="))
        overt = overt.strip("[]")
        (input,) = unheard_words(theory, input or overt).unheard
        words.append(word := Observation(input, theory.theory.spell(overt.replace(DOT, ""), overt)))
        if not (overt and new_stems(dataset, [word])):
            new = [name for name in morpheme_names(input) if name not in theory.morphemes]
            message = f"In '{text}' there must be one new morpheme, and its word's form."
            nearest = suggest(new[-1], theory.morphemes) if new[1:] else ""
            raise error("bad-setting", message, f"{nearest} Write it as in wug+PL=mludi.".strip())
    return new_stems(dataset, words)


def predict_with(
    result: Result, run: Run, dataset: Dataset, heard: str | Sequence[str] = ()
) -> Evaluation:
    """A new stem's underlying form is inferred from any forms of it that were `heard`."""
    stems: dict[str, list[Observation]] = {}
    whole = has_whole_words(result.dataset)
    if heard and lexicon_in(dataset.theory) and not whole:
        message = "--heard needs a theory of whole words, and not one of shapes or listed tableaux."
        raise error("no-lexicon", message, "Learn from words in the IPA, with a theory file.")
    if heard or whole:
        stems = heard_words(dataset, heard) if heard else _wugs_in(dataset)
    extended = replace(dataset, theory=indexed_like(run.theory, dataset.theory))
    refuse_other_theory(result.theory_of(run), extended)
    grammar, inferred = run.grammar, list[Inferred]()
    if stems:
        wugs = Wugs(result.dataset, grammar, run.theory)
        stems = {x: words for x, words in stems.items() if heard or not wugs.is_spelled(x, words)}
        extended, grammar, inferred = wugs.taken_into(dataset, stems)
    dataset = extended
    raise_errors(screen(dataset))
    evaluation = evaluate(grammar, dataset, np.random.default_rng(run.seed))
    evaluation = with_entries(evaluation, dataset.theory, grammar, run.lexicon)
    return replace(evaluation, inferred=tuple(inferred))


def _wugs_in(dataset: Dataset) -> dict[str, list[Observation]]:
    """The new stems that have a word to be predicted, or a name that spells nothing."""
    if not (lexicon := lexicon_in(dataset.theory)):
        return {}
    asked = {name for input in dataset.unheard for name in morpheme_names(input)}

    def spells(stem: str) -> bool:
        try:
            return stem.casefold() in map(str.casefold, lexicon.morphemes) or bool(
                lexicon.start(stem)
            )
        except InputError:
            return False

    stems = new_stems(dataset, dataset.observations).items()
    return {stem: words for stem, words in stems if stem in asked or not spells(stem)}
