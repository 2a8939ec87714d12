"""The error-driven loop over whole derivations, whose steps are the nodes of a `Paths`.

Each step of the datum's parse is compared with what the learner itself would have done there.
"""

from typing import Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.inference.kernels.error_driven import (
    EIP,
    FAILURES,
    HG,
    LEAST_NOISE,
    MOST_TRIES,
    RANDOM,
    REST,
    RRIP,
    TIE_DRAWS,
    Scratch,
    UpdateRule,
    best_listed,
    draw_values,
    update,
)
from phonolearn.inference.kernels.lattices import SILENT, Letters, same_items
from phonolearn.inference.kernels.primitives import ONE, inner, kernel, stream, uniform
from phonolearn.inference.kernels.speaking import letters_of
from phonolearn.inference.kernels.sums import SHARP, sample
from phonolearn.inference.theory import MOST_STEPS

PARSE, OWN = 0, 1  # the spare rows
ANY_VALUE = 1e9  # a spread that drowns the odds
UNREACHED = 1 << 30
OTHER_LEXICONS = 30  # that are tried with the same ranking, before a parse is forced
TRIES_IN_LATTICES = 50  # of EIP, where each is a search
WANDERING = 20  # steps of a forced parse, after which it takes the shortest way


class Graph(NamedTuple):
    """The arrays of a `Paths`. A lattice, or a form's parses in it, is a range of `arcs`."""

    roots: Ints
    starts: Ints
    stratum: Ints
    successor: Ints
    option: Ints
    violations: Floats  # with two spare rows, for candidates that come from a lattice
    edges: Ints  # 0, 1, 2 ...
    lattice: Ints  # (nodes,) its row of `columns`, or -1
    columns: Ints
    spans: Ints  # (edges, 4) arcs, and letters of `overt`; for a lattice's last edge, all its arcs
    arcs: Ints
    overt: Ints
    spelling: Letters


class Data(NamedTuple):
    word: Ints  # (observations,)
    form: Ints
    cumulative: Floats
    starts: Ints  # each one's range in `distance`
    distance: Ints  # from each node of its word to its form


class Producer(NamedTuple):
    """A grammar, with room for one draw from it and for the edges that the draw takes."""

    values: Floats  # (strata, constraints)
    odds: Floats  # of the lexicon's values, as logarithms
    drawn: Floats
    orders: Ints
    scratch: Scratch
    listed: Ints
    path: Ints

    @classmethod
    def of(cls, values: Floats, odds: Floats, graph: Graph) -> Producer:
        widest = int(np.diff(graph.starts).max())
        scratch = Scratch.of(values.shape[1], widest)
        orders = np.empty((len(values), len(scratch.order)), np.int64)
        listed, path = np.empty(widest, np.int64), np.empty(MOST_STEPS, np.int64)
        return cls(values, odds, np.empty_like(values), orders, scratch, listed, path)


class Manner(NamedTuple):
    model: int
    spread: float  # the scale of the Gumbel noise on the odds


@inner
def _at(producer: Producer, stratum: int) -> Scratch:
    own = producer.scratch
    return Scratch(producer.drawn[stratum], own.keys, producer.orders[stratum], own.costs)


@inner
def _draw(producer: Producer, noise: float, rule: UpdateRule, state: Any) -> None:
    for n in range(len(producer.values)):
        draw_values(producer.values[n], noise, rule, _at(producer, n), stream(state, -1 - n))


@inner
def _sampled(graph: Graph, node: int, edge: int, weights: Floats, state: Any, row: int) -> int:
    """Draw from a lattice's `edge` into a spare `row`. Returns the edge of the form drawn."""
    arcs, size = graph.arcs[graph.spans[edge, 0] : graph.spans[edge, 1]], len(weights)
    columns, end = graph.columns[graph.lattice[node]], size
    found = sample(arcs, weights, columns, 1, int(np.int64(state >> ONE)))[0]
    for n in range(len(found)):
        if n < size:
            graph.violations[row, n] = found[n]
        elif found[n] != SILENT:
            end = n + 1
    said = letters_of(found[size:end], graph.spelling)
    for own in range(graph.starts[node], graph.starts[node + 1] - 1):
        if same_items(said, graph.overt[graph.spans[own, 2] : graph.spans[own, 3]]):
            return own
    return graph.starts[node + 1] - 1


@inner
def _step(
    graph: Graph, node: int, listed: Ints, producer: Producer, manner: Manner, state: Any, row: int
) -> int:
    """The edge that the draw takes among those `listed`."""
    stratum, model = graph.stratum[node], manner.model
    if graph.lattice[node] >= 0:
        weights = producer.drawn[stratum] * (SHARP if model == HG else 1.0)
        return _sampled(graph, node, listed[-1], weights, state, len(graph.edges) + row)
    if stratum >= 0:
        values, scratch = producer.values[stratum], _at(producer, stratum)
        return best_listed(graph.violations, listed, 0, len(listed), model, values, scratch, state)
    best, highest = listed[0], -np.inf
    for edge in listed:
        noise = -np.log(-np.log(uniform(stream(state, edge)) + 1e-300))
        own = producer.odds[graph.option[edge]] + manner.spread * noise
        if own > highest:
            best, highest = edge, own
    return best


@inner
def _edges(graph: Graph, node: int) -> Ints:
    return graph.edges[graph.starts[node] : graph.starts[node + 1]]


@inner
def _produce(graph: Graph, word: int, producer: Producer, manner: Manner, state: Any) -> int:
    """Write the producer's path, and return its length; 0 if it does not end."""
    node = graph.roots[word]
    for n in range(MOST_STEPS):
        edge = _step(graph, node, _edges(graph, node), producer, manner, stream(state, n), PARSE)
        producer.path[n], node = edge, graph.successor[edge]
        if node < 0:
            return n + 1
    return 0


@inner
def _forced(
    graph: Graph, data: Data, datum: int, producer: Producer, manner: Manner, state: Any
) -> int:
    """Robust interpretive parsing: at each step, the best way on that can still end as heard."""
    node = root = graph.roots[data.word[datum]]
    distance, listed = data.distance[data.starts[datum] : data.starts[datum + 1]], producer.listed
    for n in range(MOST_STEPS if distance[0] < UNREACHED else 0):
        count, furthest = 0, distance[node - root] if n >= WANDERING else UNREACHED
        for edge in _edges(graph, node):
            to = graph.successor[edge]
            if to == ~data.form[datum] or (to >= 0 and distance[to - root] < furthest):
                listed[count], count = edge, count + 1
        edge = _step(graph, node, listed[:count], producer, manner, stream(state, n), PARSE)
        producer.path[n], node = edge, graph.successor[edge]
        if node < 0:
            return n + 1
    return 0


@inner
def _says(graph: Graph, producer: Producer, length: int, form: int) -> bool:
    return length > 0 and graph.successor[producer.path[length - 1]] == ~form


@inner
def _parse(
    graph: Graph, data: Data, datum: int, producer: Producer, rule: UpdateRule, state: Any
) -> int:
    """Write a path that ends as heard, and return its length; 0 if none is found."""
    fresh, usual = rule.parsing in (EIP, RANDOM), _usual(rule)
    others = OTHER_LEXICONS if len(producer.odds) and uniform(stream(state, -100)) < 0.5 else 0
    tries = TRIES_IN_LATTICES if len(graph.columns) else MOST_TRIES
    for attempt in range(tries if fresh else others):
        own = stream(state, MOST_STEPS + attempt)
        if fresh:
            _draw(producer, rule.noise, rule, own)
        manner = usual if fresh else Manner(rule.model, ANY_VALUE)
        length = _produce(graph, data.word[datum], producer, manner, own)
        if rule.parsing == RANDOM or _says(graph, producer, length, data.form[datum]):
            return length
    if rule.parsing == RRIP:
        state = stream(state, -101)
        _draw(producer, rule.noise, rule, state)
    return 0 if fresh else _forced(graph, data, datum, producer, usual, state)


@inner
def _usual(rule: UpdateRule) -> Manner:
    return Manner(rule.model, LEAST_NOISE if rule.demote else 1.0)


@inner
def _correct(
    graph: Graph, word: int, length: int, producer: Producer, rule: UpdateRule, state: Any, now: int
) -> None:
    """Move towards each step of the producer's path that the draw would not have taken."""
    node, odds, spare = graph.roots[word], producer.odds, len(graph.edges)
    for n in range(length):
        good, stratum = producer.path[n], graph.stratum[node]
        bad = _step(graph, node, _edges(graph, node), producer, _usual(rule), stream(state, n), OWN)
        if good != bad and stratum >= 0:
            rows = (spare + PARSE, spare + OWN) if graph.lattice[node] >= 0 else (good, bad)
            update(producer.values[stratum], graph.violations, rows[0], rows[1], rule, now)
        elif good != bad and rule.demote:
            odds[graph.option[bad]] = min(odds[graph.option[bad]], odds[graph.option[good]] - 1)
        elif good != bad:
            odds[graph.option[good]] += rule.rate * np.exp(rule.fall * now)
            odds[graph.option[bad]] -= rule.rate * np.exp(rule.fall * now)
        node = graph.successor[good]


@inner
def _flawless(graph: Graph, data: Data, producer: Producer, rule: UpdateRule, state: Any) -> bool:
    """Whether every word is right with the noise off, however ties fall."""
    quiet = Manner(min(rule.model, HG), LEAST_NOISE)
    for attempt in range(TIE_DRAWS // 10 if len(graph.columns) else TIE_DRAWS):
        own = stream(state, MOST_STEPS + attempt)
        _draw(producer, LEAST_NOISE, rule, own)
        for n in range(len(data.word)):
            length = _produce(graph, data.word[n], producer, quiet, stream(own, n))
            if not _says(graph, producer, length, data.form[n]):
                return False
    return True


@kernel
def learn(
    producer: Producer,
    searches: Ints,
    graph: Graph,
    data: Data,
    rule: UpdateRule,
    seed: int,
    done: int,
    until: int,
    errors: int,
) -> tuple[int, bool, int]:
    """As `error_driven.learn`."""
    for now in range(done, until):
        state = stream(seed, now)
        datum = int(np.searchsorted(data.cumulative[:-1], uniform(state), "right"))
        _draw(producer, rule.noise, rule, state)
        length = _produce(graph, data.word[datum], producer, _usual(rule), state)
        wrong = not _says(graph, producer, length, data.form[datum])
        errors += wrong
        if wrong and searches[datum, REST]:
            searches[datum, REST] -= 1
        elif wrong:
            length = _parse(graph, data, datum, producer, rule, state)
            searches[datum, FAILURES] = 0 if length else searches[datum, FAILURES] + 1
            searches[datum, REST] = searches[datum, FAILURES] ** 2
            _draw(producer, rule.noise, rule, state)
            _correct(graph, data.word[datum], length, producer, rule, state, now)
        if (now + 1) % rule.period == 0:
            if errors <= rule.most_errors and _flawless(graph, data, producer, rule, state):
                return now + 1, True, errors
            errors = 0
    return until, False, errors


@kernel
def count_edges(
    producer: Producer, graph: Graph, rule: UpdateRule, draws: int, seed: int
) -> Floats:
    """How often each edge is taken in producing its word, over so many draws."""
    flow = np.zeros(len(graph.edges))
    for n in range(draws):
        state = stream(seed, n)
        _draw(producer, rule.noise, rule, state)
        for word in range(len(graph.roots) - 1):
            for step in range(_produce(graph, word, producer, _usual(rule), stream(state, word))):
                flow[producer.path[step]] += 1
    return flow / draws
