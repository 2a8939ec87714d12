"""Trying a learned grammar on words that it has not heard."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phonolearn.analysis.screening import screen
from phonolearn.data.problems import raise_errors
from phonolearn.data.text import typed
from phonolearn.data.words import Observation
from phonolearn.inference.theory import Theory
from phonolearn.io.words import divided
from phonolearn.results.predictions import Evaluation, evaluate, refuse_other_theory
from phonolearn.results.result import Result, Run
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.indexed import indexed_like
from phonolearn.theories.lexicon import WithLexicon


def unheard_words(theory: Theory, inputs: str | Sequence[str]) -> Dataset:
    """Words that were typed as options, spelled as they would be in a file."""
    words = [Observation(input, "", 0) for input in typed(inputs)]
    if isinstance(theory, WithLexicon):
        words = divided(words, theory.morphemes)
    return Dataset(theory, (), tuple(word.input for word in words))


def predict_with(result: Result, run: Run, dataset: Dataset) -> Evaluation:
    dataset = replace(dataset, theory=indexed_like(run.theory, dataset.theory))
    refuse_other_theory(result.theory_of(run), dataset)
    raise_errors(screen(dataset))
    return evaluate(run.grammar, dataset, np.random.default_rng(run.seed))
