"""Drawing whole grammars from a probability for each option, with options forced in some lanes."""

from math import prod

import numpy as np

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.errors import error
from phonolearn.inference.kernels.draw import BLOCK, CHUNK, draw_values, settle_rankings
from phonolearn.inference.kernels.primitives import aligned, kernel_seed
from phonolearn.inference.kernels.threads import share
from phonolearn.inference.options import Draws, Options

MOST_RANKED = 300  # a draw takes time in the fourth power of the constraints
MOST_BYTES = 8 * 2**30
NO_PLANES = np.empty((0, 0, CHUNK), np.uint64)


class Sampler:
    """Makes `rounds` independent draws in each of `lanes` lanes.

    Each draw has exactly the grammar's distribution. Neighbouring draws of different lanes share
    the order in which pairs are settled, so only those of one lane are fully independent.
    `forced[option]` is the lane in which an option is forced, or -1.
    """

    def __init__(
        self,
        options: Options,
        rounds: int,
        *,
        lanes: int = 64,
        forced: Ints | None = None,
        threads: int = 1,
    ) -> None:
        self.options, self.rounds, self.lanes, self.threads = options, rounds, lanes, threads
        self.forced = np.full(options.count, -1) if forced is None else forced
        # A stride is whole bytes, and no block may hold two draws of one lane.
        self.stride = stride = 64 if lanes <= 64 else max(64 * BLOCK, lanes + -lanes % 8)
        bits = rounds * stride + -stride % 64  # so that the last round can be read in whole words
        self.shape = (-(-bits // (64 * CHUNK)), options.count, CHUNK)
        self._words = prod(self.shape)
        if 8 * self._words > MOST_BYTES:
            message = f"{rounds * lanes:,} draws at a time would need more than 8 GB."
            raise error("too-large", message, "Use fewer --samples, or the learner edl-plus.")
        self.drawn, self._comb = self._mask(lanes, 0), self._mask(1, stride // 64 + 1)
        self._rankings = [*options.ranking]
        self._choices = np.arange(len(options.sizes))
        self._forced_values = self.forced.copy()  # a pair is forced as it is settled
        self._forced_values[: 2 * options.pairs] = -1
        self._cost = len(options.constraints) ** 4 // 4 * (lanes // 256 + 1)  # of a round

    def _mask(self, lanes: int, margin: int) -> Bits:
        """The draws of the first so many lanes, after a `margin` of empty words."""
        rounds = (2**lanes - 1).to_bytes(self.stride // 8, "little") * self.rounds
        padded = bytearray(8 * margin) + rounds.ljust(8 * CHUNK * self.shape[0], b"\0")
        return np.frombuffer(padded, np.uint64)

    def draw(
        self,
        p: Floats,
        rng: np.random.Generator,
        *,
        choices: Ints | None = None,
        flipped: Bits = NO_PLANES,
        values_seed: int | None = None,
    ) -> Draws:
        """Draw every choice, or only some `choices`, among which are all the pairs.

        With `values_seed`, those other than pairs come out the same each time that `p` does.
        For `flipped`, see `settle_rankings`.
        """
        if (size := len(self.options.constraints)) > MOST_RANKED and self._rankings:
            message = f"Here EDL ranks up to {MOST_RANKED} constraints, not {size:,}."
            remedy = "Choose some with --constraints, or use maxent. For a table, use edl-plus."
            raise error("too-large", message, remedy)
        choices, seed = self._choices if choices is None else choices, kernel_seed(rng)
        planes = aligned(self._words)
        draws = Draws(planes.reshape(self.shape), self.drawn, self.rounds * self.lanes)
        self.redraw(draws, p, choices, seed)
        if values_seed is not None:
            self.redraw(draws, p, choices[self.options.pairs :], values_seed)
        for stratum, option in enumerate(self._rankings, 1):
            given = planes, flipped.ravel(), p, option, self.forced, self.stride, seed ^ stratum
            share(settle_rankings, self.rounds, self._cost, self.threads, *given)
        return draws

    def redraw(self, draws: Draws, p: Floats, choices: Ints, seed: int) -> None:
        """Flip the coins of some choices afresh, in place."""
        starts, forced = self.options.starts, self._forced_values
        draw_values(draws.planes, self.drawn, p, starts, choices, forced, self._comb, seed)
