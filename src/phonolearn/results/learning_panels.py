"""Pictures of learning: curves, the fit, and the lexicon or weights over time."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from phonolearn.data.arrays import Floats
from phonolearn.data.suggestions import unknown
from phonolearn.data.text import mapping
from phonolearn.grammars.scoring import Scorer
from phonolearn.grammars.values import ValueGrammar
from phonolearn.learners.base import learner_class
from phonolearn.results.layout import spread
from phonolearn.results.panels import (
    BLUE,
    FONT,
    GREY,
    INK,
    ORANGE,
    SIZE,
    SMALL,
    TEXT,
    Panel,
    label,
    text_width,
)
from phonolearn.results.result import Result, Run

WIDTH, HEIGHT, LEFT, BELOW = 250, 180, 42, 32
MOST_POINTS, MOST_CURVES, MOST_VALUES, MOST_NAMED_MISFITS = 200, 6, 16, 6
MISFIT = 0.1
# After Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e6a800", "#56b4e9", "#5d3a9b", "#555555")
DASHES = ("-", "--", ":", "-.")


def curves(result: Result, runs: Sequence[Run]) -> Panel:
    def accuracies(run: Run) -> list[Floats]:
        return [curves.accuracy for curves in (run.trace.training, run.trace.test) if curves]

    names = ["training", "test"] if runs[0].trace.test else []
    return _over_time(result, runs, accuracies, names, "Learning curve", "accuracy")


def grouped_curves(result: Result, runs: Sequence[Run], by: str, only: Sequence[str]) -> Panel:
    """A curve for each `by`, "word" or "class": the mean accuracy of its inputs."""
    scorer = Scorer(result.dataset)
    groups: dict[str, set[int]] = {}
    for o, input in zip(result.dataset.observations, scorer.input.tolist(), strict=True):
        if name := o.input if by == "word" else o.item_class:
            groups.setdefault(name, set()).add(input)

    def by_input(run: Run) -> Floats:
        return np.array([scorer.accuracies(row) for row in run.trace.training.predicted]).T

    names, notes = _chosen(by, only, groups), []
    if not names:
        ease = np.mean([by_input(run).mean(axis=1) for run in runs[:10]], axis=0)
        names = sorted(groups, key=lambda name: -ease[list(groups[name])].mean())
        if len(names) > len(COLOURS):
            notes = [f"{MOST_CURVES} of {len(names):,}, evenly spaced from easiest to hardest."]
            names = [names[round(n)] for n in np.linspace(0, len(names) - 1, MOST_CURVES)]

    def accuracies(run: Run) -> list[Floats]:
        words = by_input(run)
        return [words[list(groups[name])].mean(axis=0) for name in names]

    return _over_time(result, runs, accuracies, names, f"Learning by {by}", "accuracy", notes)


def values(result: Result, run: Run, only: Sequence[str]) -> Panel:
    numbers, notes = run.trace.numbers, []
    title, axis, shown = "Constraint values", "value", list(numbers)
    if isinstance(run.grammar, ValueGrammar):
        shown = list(run.grammar.named_values)
    else:
        choices, axis = run.grammar.choices, "probability"
        title = "Lexicon" if any(choice.morpheme for choice in choices) else "Parameters"
        shown = [f"{choice.name} = {choice.values[p.argmax()]}" for choice, p in choices.items()]
        shown = [name for name in shown if name in numbers]
    if len(shown) > MOST_VALUES and not only:
        notes = [f"The {MOST_VALUES} of {len(shown):,} that moved most."]
        shown = sorted(shown, key=lambda name: -np.ptp(numbers[name]))[:MOST_VALUES]
    names = _chosen("value", only, numbers) or sorted(shown, key=lambda name: -numbers[name][-1])
    lines = [np.array(numbers[name]) for name in names]
    return _over_time(result, [run], lambda _: lines, names, f"{title} over time", axis, notes)


def _chosen(what: str, only: Sequence[str], known: Mapping[str, object]) -> list[str]:
    for name in only:
        if name not in known:
            raise unknown(what, name, known)
    return list(dict.fromkeys(only))


def _over_time(
    result: Result,
    runs: Sequence[Run],
    lines_of: Callable[[Run], Sequence[Floats]],
    names: Sequence[str],
    title: str,
    axis: str,
    notes: Sequence[str] = (),
) -> Panel:
    """The mean over runs of each line. A run that has stopped keeps its last value."""
    times = np.unique(np.concatenate([run.trace.iterations for run in runs]))
    times = times[np.unique(np.linspace(0, len(times) - 1, MOST_POINTS).round().astype(int))]
    lines = np.array(
        [[np.interp(times, run.trace.iterations, line) for line in lines_of(run)] for run in runs]
    )
    names, is_share = [label(name) for name in names], axis != "value"
    if len(runs) > 1:
        notes = [f"Mean of {len(runs):,} runs, ± 2 standard errors.", *notes]

    def draw(axes: Axes) -> None:
        for n, mean in enumerate(lines.mean(axis=0)):
            dashes, colour = DASHES[n // len(COLOURS) % len(DASHES)], COLOURS[n % len(COLOURS)]
            axes.plot(times, mean, dashes, c=colour, lw=1.5, marker="o" if len(times) == 1 else "")
            if len(runs) > 1:
                error = 2 * lines[:, n].std(axis=0, ddof=1) / np.sqrt(len(runs))
                band = np.clip([mean - error, mean + error], 0, 1)
                axes.fill_between(times, *band, color=colour, alpha=0.18, lw=0)
        online = learner_class(result.settings.learner).online
        frame(axes, "data heard" if online else "passes through the data", axis)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.set(xlim=(0, max(1, times[-1])), ylim=(-0.02, 1.02) if is_share else None)
        if names:
            # The names go in afterwards, since a legend drops one that begins with _.
            place: dict[str, Any] = {
                "loc": "upper left",
                "bbox_to_anchor": (1.01, 1),
                "borderaxespad": 0,
            }
            legend = axes.legend(
                axes.lines, ["-"] * len(names), frameon=False, fontsize=SMALL, **place
            )
            for text, name in zip(legend.get_texts(), names, strict=True):
                text.set(text=name, color=INK, **TEXT)

    right = max((text_width(name, SMALL) + 30 for name in names), default=16)
    height = max(HEIGHT, 11.6 * len(names))
    return Panel(draw, title, WIDTH, height, LEFT, right, below=BELOW, notes=notes, elastic=True)


def frame(axes: Axes, x: str, y: str) -> None:
    for axis, name in ((axes.xaxis, x), (axes.yaxis, y)):
        axis.set_label_text(name, size=SIZE, color=INK, **TEXT)
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)
    axes.tick_params(color=GREY, labelcolor=INK, labelsize=SIZE - 1, labelfontfamily=FONT)
    axes.grid(axis="y", color="#e6e9ec", lw=0.6)
    axes.set_axisbelow(True)


def fit(run: Run) -> Panel:
    """Observed against predicted shares, with the worst misfits named."""
    forms = [
        [p for p in evaluation.predictions if p.observed is not None]
        for evaluation in (run.training, run.test)
        if evaluation
    ]
    misses = [
        (abs(p.predicted - (p.observed or 0)), p) for data in forms for p in data if p.observed
    ]
    worst = sorted((miss for miss in misses if miss[0] >= MISFIT), key=lambda miss: -miss[0])
    named = sorted((p for _, p in worst[:MOST_NAMED_MISFITS]), key=lambda p: p.predicted)
    names = [label(mapping(p.input, p.overt)) for p in named]
    notes = ["A larger dot stands for more forms."]
    if len(forms) > 1:
        notes[0] += " Orange: test data."
    if len(worst) > len(named):
        notes.append(f"The worst {len(named)} of {len(worst):,} misfits are named.")

    def draw(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], c=GREY, lw=0.7, ls="--", zorder=1)
        for data, colour in zip(forms, COLOURS, strict=False):
            shares = np.array([(p.observed, p.predicted) for p in data]).reshape(-1, 2)
            dots, counts = np.unique(shares.round(2), axis=0, return_counts=True)
            axes.scatter(
                dots[:, 0], dots[:, 1], s=18 + 14 * np.log2(counts), c=colour, alpha=0.65, lw=0
            )
        heights = spread([p.predicted for p in named], [0.06] * len(named))
        shift = max(0, -min(heights, default=0)) + min(0, 1 - max(heights, default=1))
        point = partial(
            axes.annotate,
            arrowprops={"arrowstyle": "-", "color": "#b5bcc4", "lw": 0.5, "relpos": (0, 0.5)},
        )
        for p, name, y in zip(named, names, heights, strict=True):
            point(
                name,
                (p.observed or 0, p.predicted),
                (1.12, y + shift),
                va="center",
                size=SMALL,
                **TEXT,
            )
        frame(axes, "observed share", "predicted share")
        axes.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))

    right = max((text_width(name, SMALL) + 16 for name in names), default=8)
    title = "Observed and predicted"
    return Panel(draw, title, HEIGHT, HEIGHT, LEFT, right, below=BELOW, notes=notes, elastic=True)
