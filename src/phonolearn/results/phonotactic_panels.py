"""The pictures of a phonotactic grammar: its weights, and ratings against its scores."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes

from phonolearn.data.arrays import Floats
from phonolearn.errors import error
from phonolearn.induction.phonotactics.grammar import Weighted
from phonolearn.results.learning_panels import BELOW, LEFT, WIDTH, frame
from phonolearn.results.panels import BLUE, INK, ORANGE, SMALL, TEXT, Panel, label, text_width
from phonolearn.results.ratings import Scores
from phonolearn.results.weight_panels import ROW, name_rows

MOST_WEIGHTS, MOST_NAMED = 25, 150
SIDES = np.array([400.0, 290.0])
MARGIN, DOT = 0.08, 3.0  # as a share of each axis; in points


def weights(constraints: Sequence[Weighted]) -> Panel:
    if not constraints:
        raise error("no-picture", "There is no picture 'weights'. No constraint was learned.")
    shown = constraints[:MOST_WEIGHTS]
    names = [label(weighted.name) for weighted in shown]
    notes = ["Orange: on a tier."] if any(weighted.constraint.tier for weighted in shown) else []
    if len(constraints) > len(shown):
        notes.append(f"The highest {len(shown)} of {len(constraints):,} weights.")

    def draw(axes: Axes) -> None:
        colours = [ORANGE if weighted.constraint.tier else BLUE for weighted in shown]
        axes.barh(range(len(shown)), [weighted.weight for weighted in shown], 0.6, color=colours)
        name_rows(axes, names)

    left, height = max(map(text_width, names)) + 8, ROW * max(len(shown), 3)
    return Panel(draw, "Weights", WIDTH, height, left, 12, below=BELOW, notes=notes)


def ratings(scores: Scores) -> Panel:
    if not (rated := scores.rated):
        remedy = "Give --test a file with a `rating` column."
        raise error("no-picture", "There is no picture 'ratings'. No word is rated.", remedy)
    points = np.array([(scored.score, rating) for scored, rating in rated])
    span = np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    low, high = points.min(axis=0) - MARGIN * span, points.max(axis=0) + MARGIN * span
    names = [label(scored.form) for scored, _ in rated] if len(rated) <= MOST_NAMED else []
    placed = list(_placed(names, (points - low) / (high - low) * SIDES))
    notes = []
    if 0 < len(placed) < len(rated):
        notes.append(f"{len(placed)} of {len(rated):,} forms are named.")
    title = "Ratings and scores"
    if found := scores.correlation:
        title += f": Spearman's ρ = {found.spearman:.3f}"
        notes.insert(0, f"The 95% interval of ρ is {found.low:.3f} to {found.high:.3f}.")

    def draw(axes: Axes) -> None:
        axes.scatter(points[:, 0], points[:, 1], s=18, c=BLUE, alpha=0.7, lw=0)
        for name, centre in placed:
            x, y = low + centre / SIDES * (high - low)
            axes.text(x, y, name, ha="center", va="center", size=SMALL, color=INK, **TEXT)
        frame(axes, "score (higher is better)", "mean rating")
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))

    return Panel(draw, title, SIDES[0], SIDES[1], LEFT + 6, 8, below=BELOW, notes=notes)


def _placed(names: Sequence[str], dots: Floats) -> Iterator[tuple[str, Floats]]:
    """The centre of each name that has room beside its dot."""
    centres, halves = list(dots), [np.array([DOT, DOT]) - 0.5] * len(dots)
    for name, dot in zip(names, dots, strict=False):
        half = np.array([text_width(name, SMALL), SMALL]) / 2 + 0.5
        for side in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            centre = dot + (half + DOT) * side
            clear = (np.abs(centre - centres) >= half + halves).any(axis=1).all()
            if clear and (half <= centre).all() and (centre + half <= SIDES).all():
                centres.append(centre)
                halves.append(half)
                yield name, centre
                break
