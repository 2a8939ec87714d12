"""The picture of MaxEnt's weights with their intervals."""

from matplotlib.axes import Axes

from phonolearn.grammars.maxent import MaxEntWeights
from phonolearn.results.learning_panels import BELOW, WIDTH, frame
from phonolearn.results.panels import BLUE, GREY, INK, SIZE, TEXT, Panel, label, text_width

MOST_WEIGHTS, ROW = 60, 15


def name_rows(axes: Axes, names: list[str]) -> None:
    """Axes with a row for each constraint, from the top."""
    frame(axes, "weight", "")
    axes.set_yticks(range(len(names)), names, size=SIZE, color=INK, **TEXT)
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(names) - 0.5, -0.5)


def weights(grammar: MaxEntWeights) -> Panel:
    every = sorted(grammar.estimates, key=lambda estimate: -estimate.weight)
    shown = every[:MOST_WEIGHTS]
    names = [label(estimate.constraint) for estimate in shown]
    notes = ["Bars: 95% intervals."] if any(estimate.standard_error for estimate in shown) else []
    if not all(estimate.standard_error for estimate in shown):
        notes.append(
            "Hollow: " + ("the data do not identify it." if grammar.errors else "no interval.")
        )
    if len(every) > len(shown):
        notes.append(f"The highest {len(shown)} of {len(every):,} weights.")

    def draw(axes: Axes) -> None:
        axes.axvline(0, c=GREY, lw=0.7, ls="--")
        for row, estimate in enumerate(shown):
            if estimate.low is not None and estimate.high is not None:
                axes.plot(
                    [estimate.low, estimate.high], [row, row], c=BLUE, lw=1.5, solid_capstyle="butt"
                )
            axes.plot(
                estimate.weight,
                row,
                "o",
                ms=5,
                c=BLUE,
                mfc=BLUE if estimate.standard_error else "white",
            )
        name_rows(axes, names)

    left = max(map(text_width, names)) + 8
    return Panel(
        draw, "Weights", WIDTH, ROW * max(len(shown), 3), left, 12, below=BELOW, notes=notes
    )
