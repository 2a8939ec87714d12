"""Splitting a dataset for cross-validation."""

from dataclasses import replace

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.errors import error
from phonolearn.theories.dataset import Dataset

USUAL_FOLDS, MOST_FOLDS = 5, 1_000


def split(
    dataset: Dataset, folds: int | None, seed: int
) -> tuple[str | None, list[tuple[Dataset, Dataset]]]:
    """What is held out, and for each fold the data to learn from and the data held out.

    Counts of variable data are dealt out token by token. Otherwise whole inputs are, since a token
    of a categorical word would be no news.
    """
    heard = dataset.observations
    counts = np.array([o.frequency for o in heard], float)
    by_token = not dataset.categorical and bool((counts % 1 == 0).all()) and counts.max() < 2**53
    unit, units = ("tokens", int(counts.sum())) if by_token else ("inputs", len(dataset.totals))
    most = min(units, MOST_FOLDS)
    if folds is None:
        folds = min(USUAL_FOLDS, most) if most > 1 else 0
    if type(folds) is not int or not (folds == 0 or 2 <= folds <= most):
        message = f"--folds is {folds}, and the data have {units:,} {unit}."
        raise error("bad-setting", message, f"Use 0 for none, or 2 to {max(2, most):,}.")
    if not folds:
        return None, []
    rng = np.random.default_rng(seed)
    if by_token:
        held = rng.multinomial(counts.astype(np.int64), np.full(folds, 1 / folds)).T
        if units <= 100 * folds:  # so few that chance could leave a fold empty
            forms = rng.permutation(np.repeat(np.arange(len(heard)), counts.astype(np.int64)))
            held = np.array([np.bincount(forms[n::folds], None, len(heard)) for n in range(folds)])
    else:
        fold = dict(zip(dataset.totals, rng.permutation(units) % folds, strict=True))
        held = counts * (np.array([fold[o.input] for o in heard]) == np.arange(folds)[:, None])

    def having(frequencies: Floats) -> Dataset:
        kept = zip(heard, frequencies.tolist(), strict=True)
        observations = tuple(o._replace(frequency=float(n)) for o, n in kept if n)
        return replace(dataset, observations=observations, unheard=())

    return unit, [(having(counts - part), having(part)) for part in held]
