"""Pictures of a ranking: the Hasse diagram and the pairwise matrix."""

from collections.abc import Container, Iterable, Sequence
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import FancyBboxPatch, PathPatch, Rectangle
from matplotlib.path import Path

from phonolearn.analysis.forced import ForcedRankings
from phonolearn.data.arrays import Floats
from phonolearn.grammars.base import Grammar
from phonolearn.results.layout import Layout, lay_out
from phonolearn.results.order import LEANING, SURE, Edge, PartialOrder, in_stratum, partial_orders
from phonolearn.results.panels import BLUE, INK, ORANGE, SIZE, SMALL, TEXT, Panel, label, text_width

MOST_BOXES, MOST_LABELLED_EDGES, MOST_PALE_EDGES = 40, 24, 16
MOST_ROWS, MOST_NUMBERED_ROWS = 100, 14
MOST_ORS, MOST_LISTED = 5, 12
NOTE_WIDTH = 60  # in characters
BOX, GAP = 18.0, 30.0  # the height of a box, and of the space between two layers

Look = dict[str, Any]
_SOLID: Look = {"ec": INK, "lw": 1.0}
_PALE: Look = {"ec": "#b9c2cb", "lw": 0.6, "zorder": 0.5}
_DASHED: Look = {"ec": ORANGE, "lw": 1.0, "ls": (0, (3, 2))}
_CHOSEN: Look = {"ec": ORANGE, "lw": 1.0}
_DOTTED: Look = {"ec": INK, "lw": 1.0, "ls": (0, (1, 2))}
_OR = "\0or"  # no constraint has such a name


def _title(title: str, stratum: str) -> str:
    return f"{title}: {label(stratum)}" if stratum else title


def forced_hasse(
    forced: ForcedRankings, constraints: Sequence[str], strata: Sequence[str], title: str
) -> list[Panel]:
    """One diagram for each stratum. An `or` stands between the sides of such a condition."""
    return [
        _forced_hasse(in_stratum(forced, constraints, strata, n), constraints, _title(title, name))
        for n, name in enumerate(strata)
    ]


def _forced_hasse(forced: ForcedRankings, constraints: Sequence[str], title: str) -> Panel:
    edges = {Edge(x[0], y[0], 1): _SOLID for x, y in forced.conditions if not x[1:]}
    either = forced.either
    for n, (higher, lowers) in enumerate(either.items() if len(either) <= MOST_ORS else ()):
        fork = [*((x, f"{_OR}{n}") for x in higher), *((f"{_OR}{n}", x) for x in lowers)]
        if _downwards([*edges, *fork]):
            edges |= {Edge(*pair, 1): _DOTTED for pair in fork}
    boxes = _downwards(edges)
    notes = ["Each line holds in every such ranking." if edges else "No pair is ranked."]
    if either:
        notes.append("Dotted: at least one of the upper constraints outranks the lower:")
    said = [*map(label, forced.lines()[-len(either) :])] if either else []
    notes += [f"    {line}" for note in said[:MOST_LISTED] for line in wrap(note, NOTE_WIDTH)]
    if len(said) > MOST_LISTED:
        notes.append(f"    and {len(said) - MOST_LISTED:,} more.")
    named = {name for condition in forced.conditions for side in condition for name in side}
    notes += _unranked([x for x in constraints if named and x not in named])
    notes += wrap(forced.caveat, NOTE_WIDTH)
    return _diagram(
        title, boxes or [x for x in constraints if x in named or not named], edges, notes
    )


def _downwards(edges: Iterable[tuple[Any, ...]]) -> list[str]:
    """Their ends, each after all that is above it; nothing if they form a circle."""
    order: TopologicalSorter[str] = TopologicalSorter()
    for higher, lower, *_ in edges:
        order.add(lower, higher)
    try:
        return [*order.static_order()]
    except CycleError:
        return []


def hasse(grammar: Grammar, forced: ForcedRankings | None = None) -> list[Panel]:
    """Of one run. With `forced`, only what the data force is solid and dark."""
    return [_hasse(order, marked=forced is not None) for order in partial_orders(grammar, forced)]


def _hasse(order: PartialOrder, *, marked: bool) -> Panel:
    unranked = order.unranked
    ranked = [name for name in order.total if name not in unranked]
    edges = _looks(order, ranked[:MOST_BOXES])
    notes = [f"Solid: probability {SURE} or more." if edges else "No pair is ranked."]
    if _DASHED in edges.values():
        notes[0] += f" Dashed: {LEANING} to {SURE}."
    if (pale := list(edges.values()).count(_PALE)) > MOST_PALE_EDGES:
        edges = {edge: look for edge, look in edges.items() if look != _PALE}
        notes.append(f"Not drawn: {pale} sure pairs that a dashed path joins too.")
    elif pale:
        notes.append("Pale: a sure pair that a dashed path joins too.")
    if marked and edges:
        chosen = (x for x, look in edges.items() if look == _SOLID and x[:2] not in order.forced)
        edges |= dict.fromkeys(chosen, _CHOSEN)
        notes.insert(0, "Black: forced by the data. Orange: this run's choice.")
    title = _title("This run's ranking" if marked else "Ranking", order.stratum)
    return _diagram(title, ranked, edges, notes + _unranked(unranked))


def _diagram(title: str, boxes: Sequence[str], edges: dict[Edge, Look], notes: list[str]) -> Panel:
    """`boxes` go from the top down."""
    widths = {x: 16 if _OR in x else text_width(label(x)) + 14 for x in boxes[:MOST_BOXES]}
    edges = {edge: look for edge, look in edges.items() if edge.lower in widths}
    layout = lay_out(widths, [edge[:2] for edge in edges])
    if len(boxes) > MOST_BOXES:
        notes.append(f"The highest {MOST_BOXES} of {len(boxes)} constraints.")
    height = max(layout.layer) * (BOX + GAP) + BOX + 2

    def draw(axes: Axes) -> None:
        axes.set(xlim=(0, layout.width), ylim=(height - 1, -1))
        axes.set_axis_off()
        _draw_edges(axes, layout, edges)
        for (name, width), x, layer in zip(widths.items(), layout.x, layout.layer, strict=False):
            top, style = layer * (BOX + GAP), "round,pad=0,rounding_size=4"
            box = FancyBboxPatch((x - width / 2, top), width, BOX, style, fc="#e9f1fa", ec=BLUE)
            axes.add_artist(box).set(linewidth=0.8, visible=_OR not in name)
            text = "or" if _OR in name else label(name)
            axes.text(x, top + BOX / 2 + 3.2, text, ha="center", size=SIZE, c=INK, **TEXT)

    return Panel(draw, title, layout.width, height, notes=notes)


def _unranked(names: Sequence[str]) -> list[str]:
    """Lines that list some constraints, and break only between them."""
    items = [f"{label(name)}," for name in names[:MOST_BOXES]]
    if len(names) > MOST_BOXES:
        items.append(f"and {len(names) - MOST_BOXES:,} more,")
    lines = ["Unranked:"]
    for item in items:
        if len(lines[-1]) + len(item) < NOTE_WIDTH:
            lines[-1] += f" {item}"
        else:
            lines.append(item)
    return [*lines[:-1], f"{lines[-1][:-1]}."] if names else []


def _looks(order: PartialOrder, shown: Container[str]) -> dict[Edge, Look]:
    """How to draw each edge. A sure one beside a longer, less sure path is in the background."""
    edges = [edge for edge in order.sure + order.leaning if edge.lower in shown]
    near: dict[str, set[str]] = {name: set() for name in order.total}
    far: dict[str, set[str]] = {name: set() for name in order.total}
    for higher, lower, _ in sorted(edges, key=lambda edge: -order.total.index(edge.higher)):
        near[higher].add(lower)
        far[higher] |= near[lower] | far[lower]
    return {
        edge: _PALE if edge.lower in far[edge.higher] else _SOLID if edge in order.sure else _DASHED
        for edge in edges
    }


def _draw_edges(axes: Axes, layout: Layout, edges: dict[Edge, Look]) -> None:
    lines = [_line(layout, route) for route in layout.routes]
    labelled, few = np.full((1, 2), np.inf), [*edges.values()].count(_DASHED) <= MOST_LABELLED_EDGES
    for n, ((edge, look), line) in enumerate(zip(edges.items(), lines, strict=True)):
        axes.add_artist(PathPatch(Path(line), fill=False, **look))
        if look != _DASHED or not few:
            continue
        # The number goes where the edge is furthest from other edges and numbers.
        spots = line[np.abs(line[:, 1] % (BOX + GAP) - BOX - GAP / 2) < GAP / 2 - 6]
        others = np.concatenate([labelled, *lines[:n], *lines[n + 1 :]])
        clear = [
            (np.abs(spots[:, None] - points) / (20, 9)).max(axis=2).min(axis=1).clip(max=1)
            for points in (labelled, others)
        ]
        x, y = spots[
            np.argmax(3 * clear[0] + clear[1] - np.abs(spots[:, 1] - line[:, 1].mean()) / 1e3)
        ]
        labelled = np.vstack([labelled, (x, y)])
        style: dict[str, Any] = TEXT | {
            "size": SMALL - 0.5,
            "bbox": {"fc": "white", "ec": "none", "pad": 0.6},
        }
        axes.text(
            x,
            y,
            _share(min(edge.probability, SURE - 0.01)),
            ha="center",
            va="center",
            c=ORANGE,
            **style,
        )


def _line(layout: Layout, route: list[int]) -> Floats:
    """Points along an edge, which is upright wherever it passes between boxes."""
    t, down, pieces = np.linspace(0, 1, 21)[:, None], np.array([0, GAP / 2]), []
    for higher, lower in pairwise(route):
        start = np.array([layout.x[higher], layout.layer[higher] * (BOX + GAP) + BOX])
        end = np.array([layout.x[lower], start[1] + GAP])
        leaving = start + down * (higher != route[0])
        arriving = end - down * (lower != route[-1])
        curve = (1 - t) ** 3 * start + t**3 * end
        pieces.append(curve + 3 * t * (1 - t) * ((1 - t) * leaving + t * arriving))
    return np.concatenate(pieces)


def _share(probability: float) -> str:
    return {".00": "0", "1.00": "1"}.get(text := f"{probability:.2f}".removeprefix("0"), text)


def matrix(grammar: Grammar, forced: ForcedRankings | None = None) -> list[Panel]:
    panels = []
    for order, p in zip(partial_orders(grammar, forced), grammar.pairwise, strict=True):
        shown = [grammar.constraints.index(name) for name in order.total[:MOST_ROWS]]
        names = [label(grammar.constraints[k]) for k in shown]
        cell = 21 if len(names) <= MOST_NUMBERED_ROWS else max(7.0, 300 / len(names))
        size = min(SIZE - 1, cell - 1)
        side, margin = cell * len(names), max(text_width(name, size) for name in names) + 6
        notes = ["The probability that the row outranks the column."]
        if len(order.total) > MOST_ROWS:
            notes.append(f"The highest {MOST_ROWS} of {len(order.total)} constraints.")
        if forced:
            notes.append("Framed: forced by the data. The rest is this run's choice.")
        highest = order.total[:MOST_ROWS]
        framed = np.argwhere([[(a, b) in order.forced for b in highest] for a in highest]).tolist()
        draw = partial(_draw_matrix, names, p[np.ix_(shown, shown)], framed, size)
        title = _title("Pairwise rankings", order.stratum)
        panels.append(Panel(draw, title, side, side, margin, 36, margin, notes=notes))
    return panels


def _draw_matrix(
    names: list[str], p: Floats, framed: list[list[int]], size: float, axes: Axes
) -> None:
    colours = LinearSegmentedColormap.from_list("ranking", ["#e08a45", "#f7f7f5", BLUE])
    count, diagonal = len(names), np.eye(len(names), dtype=bool)
    axes.imshow(np.where(diagonal, np.nan, p), colours, vmin=0, vmax=1, interpolation="none")
    axes.set_axis_off()
    lines = np.arange(count - 1) + 0.5
    for rule in (axes.hlines, axes.vlines):
        rule(lines, -0.5, count - 0.5, colors="white", linewidths=size / 10)
    frames = [Rectangle((column - 0.44, row - 0.44), 0.88, 0.88) for row, column in framed]
    axes.add_collection(PatchCollection(frames, fc="none", ec="black", lw=size / 6, zorder=3))
    style: dict[str, Any] = {"size": size, "color": INK} | TEXT
    for n, name in enumerate(names):
        axes.text(-0.7, n, name, ha="right", va="center", **style)
        axes.text(n, -0.7, name, ha="center", va="bottom", rotation=90, **style)
    if count > MOST_NUMBERED_ROWS:
        scale = axes.figure.colorbar(
            axes.images[0], axes.inset_axes((1.02, 0.7, 3 / size / count, 0.3))
        )
        scale.set_ticks([0, 0.5, 1], labels=["0", ".5", "1"], **style)
        return
    for row, column in np.argwhere(~diagonal).tolist():
        style |= {"size": SMALL - 0.5, "color": "white" if p[row, column] > 0.8 else INK}
        axes.text(column, row, _share(p[row, column]), ha="center", va="center", **style)
