"""A `Paths` as the arrays that `inference.kernels.deriving` reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from phonolearn.data.arrays import Growing
from phonolearn.data.words import Observation
from phonolearn.errors import error
from phonolearn.inference.kernels.deriving import UNREACHED, Data, Graph
from phonolearn.inference.kernels.lattices import Letters
from phonolearn.inference.paths import Paths

MOST_ARCS = 30_000_000


def graph_of(paths: Paths) -> Graph:
    edges, size = paths.violations.shape
    spans, arcs, overt = (
        np.zeros((edges * bool(paths.lattices), 4), np.int64),
        Growing(4),
        Growing(),
    )
    lattice, spelling = np.full(len(paths.stratum), -1), Letters(overt.array, overt.array)
    for n, (node, own) in enumerate(paths.lattices.items()):
        lattice[node] = n
        for edge in range(*paths.starts[node : node + 2]):
            form = paths.overt(edge)
            spans[edge, 0] = arcs.extend(own.arcs(form))
            spans[edge, 2] = overt.extend(own.pieces.letters(form or ""))
            spans[edge, 1::2] = arcs.length, overt.length
        spelling = own.pieces.arrays.as_overt
        if arcs.length > MOST_ARCS:
            message = f"The lattices up to {own.name} are too large to keep together."
            raise error("too-large", message, "Use fewer words, or the learner maxent.")
    columns = np.array([own.columns for own in paths.lattices.values()], np.int64).reshape(-1, size)
    marks = np.concatenate([paths.violations, np.zeros((2, size))])
    structure = paths.roots, paths.starts, paths.stratum, paths.successor, paths.option
    lattices: tuple[Any, ...] = lattice, columns, spans, arcs.array, overt.array, spelling
    return Graph(*structure, marks, np.arange(edges, dtype=np.int64), *lattices)


def data_of(paths: Paths, observations: Sequence[Observation]) -> Data:
    index = {input: n for n, input in enumerate(paths.inputs)}
    words = np.array([index[o.input] for o in observations], np.int64)
    forms = paths.numbers([o[:2] for o in observations])
    forms[forms < 0] = len(paths.forms.items)  # which nothing leads to
    distances = []
    for word, form in zip(words.tolist(), forms.tolist(), strict=True):
        first, end = paths.roots[word : word + 2]
        to = paths.successor[paths.starts[first] : paths.starts[end]]
        starts = paths.starts[first:end] - paths.starts[first]
        distance, before = np.full(end - first, UNREACHED), None
        while not np.array_equal(distance, before):  # type: ignore[arg-type]
            onward = np.where(
                to >= 0, distance[np.maximum(to - first, 0)] + 1, UNREACHED * (to != ~form)
            )
            before, distance = distance, np.minimum.reduceat(onward, starts).clip(max=UNREACHED)
        distances.append(distance)
    cumulative = np.cumsum([o.frequency for o in observations], dtype=float)
    starts = np.cumsum([0, *map(len, distances)])
    return Data(words, forms, cumulative / cumulative[-1], starts, np.concatenate(distances))
