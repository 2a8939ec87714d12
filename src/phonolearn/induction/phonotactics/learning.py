"""The loop: find the constraints that are worth most, fit all the weights, drop the idle ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import compress, count, islice
from typing import Any

import numpy as np
from scipy.optimize import minimize

from phonolearn.data.arrays import Floats
from phonolearn.errors import Problem, error
from phonolearn.induction.phonotactics.alphabet import (
    EDGE_NUMBER,
    Alphabet,
    Corpus,
    ListedWord,
    Mask,
    Script,
    Symbols,
)
from phonolearn.induction.phonotactics.constraints import Phonotactic
from phonolearn.induction.phonotactics.grammar import PhonotacticGrammar, Weighted
from phonolearn.induction.phonotactics.lattice import Expectations, StringLattice, TooLarge
from phonolearn.induction.phonotactics.search import Candidate, Counts, Penalty
from phonolearn.induction.phonotactics.settings import PhonotacticSettings
from phonolearn.induction.phonotactics.vocabulary import Class, Vocabulary, classes_of
from phonolearn.phonology.system import LONGEST_FORM

MOST_SYMBOLS = 150
MOST_ARCS = 600_000
BATCH = 8  # the most constraints in one round
ROUNDS_AHEAD = 3  # a narrower search loses something in later rounds too
RIVAL_SHARE = 0.3  # of the best constraint's worth, which the others of its round must have
SURVEY_EVERY, SIMPLE_TIERS, CLUES = 4, 24, 6  # rounds; classes tried; constraints *X [] Y
TIER_PRICE = 8.0  # in log-likelihood; with so many tiers to try, chance often offers less
HEAVIEST = 30.0  # a bound on the weights, which keeps the optimiser's trials finite
ROUGH, FINE = 15, 300  # steps of the optimiser, in a round and at the end
# What may still be added. The automaton's limit takes these away one by one.
BIGRAMS, TRIGRAMS, OPEN_TIERS, NEW_TIERS = range(4)


def corpus_of(script: Script, words: Sequence[ListedWord], settings: PhonotacticSettings) -> Corpus:
    """Each different word once, in an order that does not depend on the file's."""
    totals = defaultdict[Symbols, float](float)
    for symbols, word in zip(script.split_all(words), words, strict=True):
        totals[symbols] += word.frequency
    symbols = tuple(sorted({symbol for word in totals for symbol in word}))
    if len(symbols) > MOST_SYMBOLS:
        message = f"The words have {len(symbols)} different segments; the limit is {MOST_SYMBOLS}."
        raise error("too-large", message, "Leave out tones, stress or fine phonetic detail.")
    different = sorted(totals)
    counts = np.array([totals[word] for word in different])
    counts /= min(counts.min(), 1)  # these are shares, and the rarest was heard at least once
    return Corpus(Alphabet(script, symbols), different, counts**settings.frequency_power)


class PhonotacticLearner:
    def __init__(self, corpus: Corpus, settings: PhonotacticSettings) -> None:
        self._corpus, self._alphabet, self._settings = corpus, corpus.alphabet, settings
        self._prior = Penalty(settings.variance, settings.price)
        classes = classes_of(self._alphabet)
        self._vocabulary = cache(lambda tier: Vocabulary(self._alphabet, classes, tier))
        self._tiers = [own for own in classes if own.mask[1:].any() and not own.mask[1:].all()]
        heard = corpus.grams("", 1)
        self.baseline: Floats = settings.baseline * np.log(heard / heard[1:].mean())
        self.baseline[EDGE_NUMBER] = 0
        self.scope, self._full = NEW_TIERS, False
        self._costs: dict[Phonotactic, float] = {}
        self._dropped: set[Phonotactic] = set()
        self.constraints: list[Phonotactic] = []
        self.weights: Floats = np.zeros(0)
        self._adopt([], [])

    def learn(self, progress: Callable[[float], None] | None = None) -> None:
        most = self._settings.max_constraints
        for round_ in count():  # which ends, since no constraint is adopted twice
            if len(self.constraints) >= most:
                self._full = True
                break
            survey = round_ % SURVEY_EVERY == 0
            batch = self._batch(survey) or ([] if survey else self._batch(True))
            if not batch:
                break
            self._add(batch[: most - len(self.constraints)])
            if progress:
                progress(len(self.constraints) / most)
        self._fit(FINE)
        while self._prune():
            self._fit(FINE)

    def sums(self) -> Expectations:
        return self.lattice.sums(self.weights, self.baseline, self._corpus.by_length)

    def grammar(self) -> PhonotacticGrammar:
        by_length, lattice, sounds = (
            self._corpus.by_length,
            self.lattice,
            self._alphabet.symbols[1:],
        )
        expected = lattice.marks(lattice.sums(0 * self.weights, self.baseline, by_length).flows)
        numbers = (own.tolist() for own in (self.weights, self.observed, expected))
        weighted = sorted(
            map(Weighted, self.constraints, *numbers, strict=True), key=lambda own: -own.weight
        )
        # One more word is shared among all the lengths, so that none is impossible.
        lengths = np.exp2(-np.arange(LONGEST_FORM + 1, dtype=np.float64))
        lengths[: len(by_length)] += by_length
        totals = lattice.sums(self.weights, self.baseline, lengths).log_totals
        return PhonotacticGrammar(
            self._alphabet.script.description,
            tuple(weighted),
            dict(zip(sounds, self.baseline[1:].tolist(), strict=True)),
            tuple((np.log(lengths / lengths[1:].sum()) - totals).tolist()),
            # As if it had been heard once, where an average segment would be heard so often.
            float(np.log1p(self._corpus.grams("", 1)[1:].mean())),
        )

    def log_likelihood(self, grammar: PhonotacticGrammar) -> float:
        """The mean over the words."""
        by_length = self._corpus.by_length
        total = by_length @ grammar.lengths[: len(by_length)] - self.weights @ self.observed
        return float((total + self._corpus.grams("", 1) @ self.baseline) / by_length.sum())

    def limits_met(self) -> Iterator[Problem]:
        if self._full:
            message = f"The search stopped at {self._settings.max_constraints} constraints."
            yield Problem(
                "most-constraints", message, "--max-constraints allows more.", severity="note"
            )
        if self.scope < NEW_TIERS:
            closed = ("tiers", "constraints on tiers", "constraints on tiers or on three segments")
            message = (
                f"The lattice reached its limit of {MOST_ARCS:,} arcs. "
                f"From then on, no more {closed[OPEN_TIERS - self.scope]} were added."
            )
            yield Problem("lattice-limit", message, severity="note")

    def _adopt(self, constraints: Sequence[Phonotactic], weights: Sequence[float]) -> None:
        self.lattice = StringLattice(self._alphabet, constraints, MOST_ARCS)
        self.constraints, self.weights = list(constraints), np.array(weights, float)
        self.observed = np.array([self._observed(own) for own in constraints])

    def _observed(self, constraint: Phonotactic) -> float:
        cells = constraint.cells(self._alphabet)
        return float(self._corpus.grams(constraint.tier, cells.ndim)[cells].sum())

    def _table(self, tier: str, observed: Floats, expected: Floats) -> Counts:
        return Counts(tier, self._vocabulary(tier), self._prior, observed, expected)

    def _offers(self, survey: bool) -> Iterator[tuple[Counts, Candidate | None]]:
        """Each table that is open to new constraints, with the best of them."""
        sums, grams, on = self.sums(), self._corpus.grams, self._alphabet.tier
        tables = [self._table("", grams("", 2), sums.bigrams)]
        if self.scope >= TRIGRAMS:
            tables.append(self._table("", grams("", 3), sums.trigrams))
        used = dict.fromkeys(own.tier for own in self.constraints if own.tier)
        for tier in used if self.scope >= OPEN_TIERS else ():
            tables.append(self._table(tier, grams(tier, 2), sums.tier_bigrams(on(tier))))
        yield from ((own, own.best()) for own in tables)
        if survey and self.scope == NEW_TIERS:
            for own in self._possible_tiers(sums):
                yield from () if own.text in used else self._new_tier(own, sums)

    def _possible_tiers(self, sums: Expectations) -> Iterable[Class]:
        """The simplest classes, and those that hold both ends of a constraint *X [] Y.

        The latter are the clue by which Gouskova & Gallagher (2020) find tiers.
        """
        found = {own.text: own for own in self._tiers[:SIMPLE_TIERS]}
        gapped = (
            np.pad(x[1:, :, 1:].sum(axis=1), (1, 0))
            for x in (self._corpus.grams("", 3), sums.trigrams)
        )
        for clue in islice(self._table("", *gapped).choices(), CLUES):
            cells = clue.constraint.cells(self._alphabet)
            ends = cells if cells.ndim == 1 else cells.any(axis=0) | cells.any(axis=1)
            holding = [own for own in self._tiers if own.mask[ends].all()]
            for own in (*holding[:1], *sorted(holding, key=lambda own: own.mask.sum())[:1]):
                found[own.text] = own
        return found.values()

    def _new_tier(self, tier: Class, sums: Expectations) -> Iterator[tuple[Counts, Candidate]]:
        """Only what happens at a distance speaks for it, or that words cannot do without it."""
        grams, on = self._corpus.grams, self._alphabet.tier(tier.text)
        telling = np.outer(tier.mask, tier.mask)
        telling[EDGE_NUMBER, EDGE_NUMBER] = True
        observed, expected = grams(tier.text, 2), sums.tier_bigrams(on)
        distant = (
            np.maximum(x, 0) * telling for x in (observed - grams("", 2), expected - sums.bigrams)
        )
        evidence, price = self._table(tier.text, *distant).best(), self._prior.price
        worth = evidence.worth - price * tier.cost - TIER_PRICE if evidence else 0
        if worth > 0 and (best := (table := self._table(tier.text, observed, expected)).best()):
            yield table, best._replace(worth=min(worth, best.worth))

    def _batch(self, survey: bool) -> list[Candidate]:
        """All are from one table, because only its expected counts can be updated in between."""
        known = self._dropped.union(self.constraints)
        offers = [(own, x) for own, x in self._offers(survey) if x and x.constraint not in known]
        if not offers:
            return []
        table, first = max(offers, key=lambda offer: round(offer[1].worth, 6))
        batch = []
        for own in islice(table.choices(), BATCH):
            if own.worth < RIVAL_SHARE * first.worth or own.constraint in known:
                break
            batch.append(own)
            known.add(own.constraint)
        return batch

    def _add(self, batch: Sequence[Candidate]) -> None:
        self._costs |= {own.constraint: own.cost for own in batch}
        constraints = [*self.constraints, *(own.constraint for own in batch)]
        try:
            self._adopt(constraints, [*self.weights, *(own.weight for own in batch)])
        except TooLarge:
            self._make_room(ROUNDS_AHEAD * sum(own.worth for own in batch))
        else:
            self._fit(ROUGH)
            self._prune()

    def _fit(self, steps: int) -> None:
        """Maximise the log-likelihood with its prior, which is concave in the weights."""
        variance, by_length = self._settings.variance, self._corpus.by_length
        # In units of its standard error, roughly, each weight is as easy to move as the next.
        units = (self.observed + (1 + self.weights) / variance) ** -0.5

        def loss(scaled: Floats) -> tuple[float, Floats]:
            weights = scaled * units
            sums = self.lattice.sums(weights, self.baseline, by_length)
            pull = self.observed + weights / variance
            value = weights @ (self.observed + pull) / 2 + by_length @ sums.log_totals
            return value, (pull - self.lattice.marks(sums.flows)) * units

        if self.constraints:
            bounds = [(0, HEAVIEST / unit) for unit in units]
            options: Any = {"maxiter": steps, "ftol": 1e-13, "gtol": 1e-3, "maxcor": 20}
            start = self.weights / units
            found = minimize(
                loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
            )
            self.weights = found.x * units

    def _gains(self) -> Floats:
        """Roughly, the log-likelihood that each constraint adds to the others."""
        unchecked = self.lattice.marks(self.sums().flows) * np.exp(self.weights)
        return self._prior.gain(self.observed, unchecked, self.weights)

    def _prune(self) -> bool:
        """Drop the constraints that others have made unnecessary, and say if there were any."""
        costs = np.array([self._costs[own] for own in self.constraints])
        # At half the price of entry, or a constraint on the margin would come and go.
        if (idle := self._gains() < self._prior.price * costs / 2).any():
            self._drop(idle)
        return bool(idle.any())

    def _drop(self, which: Mask) -> None:
        self._dropped.update(compress(self.constraints, which))
        self._adopt(list(compress(self.constraints, ~which)), list(self.weights[~which]))

    def _make_room(self, worth: float) -> None:
        """Give up the weakest tier if it does less than what is waiting; else narrow the search."""
        tiers, gains = np.array([own.tier for own in self.constraints]), self._gains()
        totals = {tier: gains[tiers == tier].sum() for tier in tiers if tier}
        if self.scope < NEW_TIERS and min(totals.values(), default=worth) < worth:
            self._drop(tiers == min(totals, key=totals.__getitem__))
            self._fit(ROUGH)
        else:
            self.scope -= 1
