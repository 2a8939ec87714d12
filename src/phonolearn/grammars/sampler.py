"""Drawing whole grammars from a probability for each option, with options forced in some lanes."""

import numpy as np

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.errors import error
from phonolearn.inference.kernels.draw import CHUNK, draw_rankings, draw_values
from phonolearn.inference.kernels.primitives import aligned, kernel_seed
from phonolearn.inference.kernels.threads import share
from phonolearn.inference.options import Draws, Options

MOST_RANKED = 300  # a draw takes time in the fourth power of the constraints
MOST_BYTES = 8 * 2**30
NO_PLANES = np.empty((0, 0, CHUNK), np.uint64)


class Sampler:
    """Makes `rounds` independent draws in each of `lanes` lanes.

    Each draw has exactly the grammar's distribution. The lanes of one round share the order in
    which pairs are settled, so only draws from different rounds are fully independent.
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
        masks = [2 ** min(64, lanes - first) - 1 for first in range(0, lanes, 64)]
        self.shape = (-(-len(masks) * rounds // CHUNK), options.count, CHUNK)
        if 8 * self.shape[0] * options.count * CHUNK > MOST_BYTES:
            message = f"{rounds * lanes:,} draws at a time would need more than 8 GB."
            raise error("too-large", message, "Use fewer --samples, or the learner edl-plus.")
        self.drawn = np.zeros(self.shape[0] * CHUNK, np.uint64)
        self.drawn[: len(masks) * rounds] = np.repeat(np.array(masks, np.uint64), rounds)
        self._rankings = [*options.ranking]
        self._parameters = np.arange(options.pairs, len(options.sizes))

    def draw(
        self,
        p: Floats,
        rng: np.random.Generator,
        *,
        only: Ints | None = None,
        flipped: Bits = NO_PLANES,
        values_seed: int | None = None,
    ) -> Draws:
        """Draw the rankings, and every other choice or `only` some. See `draw_rankings`.

        With `values_seed`, those other choices come out the same each time that `p` does.
        """
        planes = aligned(*self.shape)
        for option in self._rankings:
            self._draw_ranking(planes, p, option, kernel_seed(rng), flipped)
        draws = Draws(planes, self.drawn, self.rounds * self.lanes)
        if len(choices := self._parameters if only is None else only):
            self.redraw(draws, p, choices, kernel_seed(rng) if values_seed is None else values_seed)
        return draws

    def redraw(self, draws: Draws, p: Floats, choices: Ints, seed: int) -> None:
        """Draw some choices other than pairs afresh, in place."""
        starts = self.options.starts
        draw_values(draws.planes, self.drawn, p, starts, choices, self.forced, self.rounds, seed)

    def _draw_ranking(
        self, planes: Bits, p: Floats, option: Ints, seed: int, flipped: Bits
    ) -> None:
        if len(option) > MOST_RANKED:
            message = f"Here EDL ranks up to {MOST_RANKED} constraints, not {len(option):,}."
            remedy = "Choose some with --constraints, or use maxent. For a table, use edl-plus."
            raise error("too-large", message, remedy)
        layout = self.forced, self.lanes, self.rounds
        share(
            lambda first, end: draw_rankings(planes, p, option, *layout, first, end, seed, flipped),
            self.rounds,
            len(option) ** 4 // 4 * (self.lanes // 256 + 1),
            self.threads,
        )
