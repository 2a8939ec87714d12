"""Trying a learned grammar on words that it has not heard."""

from dataclasses import replace

import numpy as np

from phonolearn.analysis.screening import screen
from phonolearn.data.dataset import Dataset
from phonolearn.data.problems import raise_errors
from phonolearn.results.predictions import Evaluation, evaluate, refuse_other_theory
from phonolearn.results.result import Result, Run
from phonolearn.theories.indexed import indexed_like


def predict_with(result: Result, run: Run, dataset: Dataset) -> Evaluation:
    dataset = replace(dataset, theory=indexed_like(run.theory, dataset.theory))
    refuse_other_theory(result.theory_of(run), dataset)
    raise_errors(screen(dataset))
    return evaluate(run.grammar, dataset, np.random.default_rng(run.seed))
