"""From one draw that got every word right to a grammar that always does, and says no more."""

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Floats
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import Sampler
from phonolearn.grammars.wide import Rankings, WideTable
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.inference.kernels.primitives import kernel_seed
from phonolearn.inference.options import Draws
from phonolearn.learners.expectation import EStep
from phonolearn.theories.dataset import Dataset

Chosen = NDArray[np.bool_]  # (options,) one option of each choice

_DRAWS_COMPARED = 32
_SAMPLES = 32


def hardened(
    dataset: Dataset,
    targets: Targets,
    start: ChoiceGrammar,
    p: Floats,
    flawless: Draws | Rankings,
    rng: np.random.Generator,
) -> ChoiceGrammar:
    """`start`, with just those choices set that a flawless draw from `p` relied on."""
    if not isinstance(flawless, Draws):
        pairs = dataset.theory.cached(WideTable).reasons(targets, flawless[0])
        needed, p = start.options.ranking[0, pairs], start.p.copy()
        p[needed], p[needed ^ 1] = 1, 0
        return start.updated(p)
    chosen, draw = _likeliest(flawless, p)
    options, clauses = targets.evaluator.reasons(targets, draw, kernel_seed(rng))
    options, clauses = options[chosen[options]], clauses[chosen[options]]
    # Clauses that the draw met in only one way go first, since they may entail the others.
    grammar = _with(start, options[np.bincount(clauses)[clauses] == 1], chosen)
    while len(unmet := options[np.bincount(clauses, grammar.p[options] == 1)[clauses] == 0]):
        grammar = _with(grammar, np.bincount(unmet, p[unmet]).argmax(axis=0, keepdims=True), chosen)
    return released(dataset, grammar, start, rng) if dataset.theory.parameters else grammar


def _likeliest(draws: Draws, p: Floats) -> tuple[Chosen, Draws]:
    words = np.flatnonzero(draws.drawn)[:_DRAWS_COMPARED]
    lowest = draws.drawn[words] & (~draws.drawn[words] + np.uint64(1))
    chosen = (draws.planes[words // CHUNK, :, words % CHUNK] & lowest[:, None]) != 0
    best = (chosen @ np.log(np.maximum(p, 1e-300))).argmax()
    drawn = np.zeros_like(draws.drawn)
    drawn[words[best]] = lowest[best]
    return chosen[best], Draws(draws.planes, drawn, 1)


def _with(grammar: ChoiceGrammar, options: NDArray[np.intp], chosen: Chosen) -> ChoiceGrammar:
    choice = grammar.options.choice
    return grammar.updated(np.where(np.isin(choice, choice[options]), chosen, grammar.p))


def released(
    dataset: Dataset, grammar: ChoiceGrammar, start: ChoiceGrammar, rng: np.random.Generator
) -> ChoiceGrammar:
    """Give back their chance to the values that do as well as the chosen ones in every word."""
    e_step, options = EStep(dataset.theory, dataset.observations, _SAMPLES), grammar.options
    rewards = e_step.rewards(start.p, e_step.sample(grammar.p, rng))
    gain = np.divide(rewards, start.p, out=np.zeros_like(rewards), where=start.p > 0)
    best = np.maximum.reduceat(gain, options.starts[:-1])[options.choice]
    as_good = start.p * (np.isclose(gain, best, rtol=1e-9, atol=0) | (grammar.p == 1))
    shared = as_good / np.bincount(options.choice, as_good)[options.choice]
    free = np.bincount(options.choice, as_good > 0) > 1
    free[: options.pairs] = False
    sampler, targets = Sampler(options, _SAMPLES), e_step.targets
    while True:
        p = np.where(free[options.choice], shared, grammar.p)
        draws = sampler.draw(p, rng)
        matches = targets.matches(draws, rng)
        # Choices that do not matter one at a time may matter together: set one again per word.
        suspects = set()
        for word in np.flatnonzero((matches != draws.drawn).any(axis=1)).tolist():
            own = [options.pairs + n for n in dataset.theory.parameters_of(targets.inputs[word])]
            suspects.update([choice for choice in own if free[choice]][:1])
        if not suspects:
            return ChoiceGrammar(options, p)
        free[list(suspects)] = False
