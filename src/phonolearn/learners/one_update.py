"""One update of online EDL with its working shown, for teaching (Jarosz 2015, §2.2)."""

from typing import NamedTuple

import numpy as np

from phonolearn.data.words import Observation
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.learners.base import resolve
from phonolearn.learners.catalogue import OnlineEdlSettings
from phonolearn.learners.edl import OnlineEdl
from phonolearn.learners.expectation import EStep
from phonolearn.learners.settings import Settings
from phonolearn.theories.dataset import Dataset


class OptionUpdate(NamedTuple):
    name: str
    old: float
    matches: int  # in how many of the samples, with this option forced, the word came out right
    reward: float  # matches × old, as a share of that product over the options of the choice
    new: float  # old + rate × (reward − old)


class Update(NamedTuple):
    """The working of one update of online EDL.

    Attributes
    ----------
    choices
        Those that the word bears on, the most changed first. Each is a list of options, with their
        `name`, `old` probability, `matches`, `reward` and `new` probability.
    grammar
        The grammar after the update.
    """

    word: Observation
    samples: int
    rate: float
    choices: list[list[OptionUpdate]]
    grammar: ChoiceGrammar


def unmatched(choice: list[OptionUpdate]) -> bool:
    """Whether the reward's formula gives 0/0. The reward is then the old probability."""
    return not any(option.matches * option.old for option in choice)


def one_update(
    dataset: Dataset,
    word: Observation,
    *,
    grammar: ChoiceGrammar | None = None,
    samples: int | None = None,
    rate: float | None = None,
    seed: int | None = None,
) -> Update:
    """Hear one word, starting from `grammar` or from even odds. The defaults are edl-online's.

    Returns
    -------
    Update
        The working for each choice that the word bears on, and the grammar afterwards.

    Examples
    --------
    >>> from phonolearn.learners.one_update import one_update
    >>> data = phonolearn.example("hidden-feet")
    >>> update = one_update(data, data.observations[0], seed=1)
    >>> [option.old for option in update.choices[0]]
    [0.5, 0.5]

    References
    ----------
    Jarosz (2015), §2.2. See :doc:`/gui` for the meaning of each number.
    """
    asked = resolve(Settings(learner="edl-online", samples=samples, rate=rate), dataset)
    settings, rng = (
        OnlineEdlSettings(samples=asked.samples, rate=asked.rate),
        np.random.default_rng(seed),
    )
    grammar = grammar or OnlineEdl(dataset, settings, rng).grammar
    e_step = EStep(dataset.theory, [word._replace(frequency=1.0)], settings.samples)
    sample = e_step.sample(grammar.p, rng)
    rewards = e_step.rewards(grammar.p, sample)
    after = grammar.updated(grammar.p + settings.rate * (rewards - grammar.p))

    options, names = grammar.options, _option_names(grammar)
    said = np.unpackbits(sample.bits[0].view(np.uint8), bitorder="little")

    def option(n: int) -> OptionUpdate:
        matches = int(said[sample.lane[n] :: sample.stride][: e_step.samples].sum())
        return OptionUpdate(
            names[n], float(grammar.p[n]), matches, float(rewards[n]), float(after.p[n])
        )

    own = [options.pairs + n for n in dataset.theory.parameters_of(word.input)]
    choices = [
        [option(n) for n in range(options.starts[choice], options.starts[choice + 1])]
        for choice in [*range(options.pairs), *own]
    ]
    choices.sort(key=lambda choice: -max(abs(o.new - o.old) for o in choice))
    return Update(word, settings.samples, settings.rate, choices, after)


def _option_names(grammar: ChoiceGrammar) -> dict[int, str]:
    names = dict(enumerate(grammar.numbers, 2 * grammar.options.pairs))
    for (s, a, b), n in np.ndenumerate(grammar.options.ranking):
        stratum = f" ({grammar.strata[s]})" if grammar.strata[s] else ""
        names[int(n)] = f"{grammar.constraints[a]} ≫ {grammar.constraints[b]}{stratum}"
    return names
