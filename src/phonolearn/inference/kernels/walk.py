"""Production for many draws at once: sets of draws flow down a theory's graph as bit masks."""

import numpy as np

from phonolearn.data.arrays import Bits, Ints
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.inference.kernels.primitives import (
    NONE,
    ONE,
    any_set,
    count_each,
    flip,
    include,
    kernel,
    load,
    lowest_set,
    new_coins,
    scratch,
    store,
    stream,
    summed,
)
from phonolearn.inference.theory import MOST_STEPS

# A node: its edges, whether chance decides between them, the node that holds more of its edges,
# and the goal that it is for. A goal is ~n for overt form n, or ANY_FORM when all are wanted.
FIRST, END, TIED, NEXT, GOAL = range(5)
ANY_FORM, EVERY_GOAL = 0, 1
NO_NODE = -1
SUCCESSOR = 2  # an edge: FIRST and END of its literals, then a node, or ~n for overt form n
UNBUILT = -1  # as a node's FIRST
_SPENT = -2  # as the next edge, when no draw is left to take one
_LITERALS_AT_A_TIME = 32
DONE, INCOMPLETE, RUNAWAY = 0, 1, 2  # what became of a word
WORD, EDGE, PARENT, DRAWS = range(4)  # a row of the log


@kernel
def walk(
    nodes: Ints,
    edges: Ints,
    literals: Ints,
    planes: Bits,
    drawn: Bits,
    targets: Ints,
    words: Ints,
    seed: int,
    status: Ints,
    matches: Bits,
    log: Ints,
    first: int,
    after: int,
) -> tuple[int, int]:
    """Produce `words[first:after]`, which are rows of `targets`, under every draw.

    A target is a first node and an overt form. With an empty `log`, `matches[word]` gets the draws
    that say that form. Otherwise the log gets a row for each edge taken. A node that is reached
    but not yet built gets in its END 1 + a draw that reached it, and in its TIED the goal; the
    word is INCOMPLETE. Returns the worst `status`, and the rows that the log needs.
    """
    chunks, options = planes.shape[:2]
    span = chunks * CHUNK
    waiting = scratch((MOST_STEPS + 1) * span)  # by depth: draws yet to take an edge
    path = np.empty((MOST_STEPS + 1, 4), np.int64)  # by depth: node, next edge, log row, ties met
    worst, logged, none = DONE, 0, load(drawn, 0, CHUNK) & NONE
    for n in range(first, after):
        word = words[n]
        status[word] = DONE
        for at in range(0, span, CHUNK):
            store(waiting, at, load(drawn, at, CHUNK))
            if not len(log):
                store(matches, word * span + at, none)
        depth, root, goal = 0, targets[word, 0], ANY_FORM if len(log) else targets[word, 1]
        path[0, 0], path[0, 1], path[0, 2], path[0, 3] = root, nodes[root, FIRST], -1, 0
        while depth >= 0:
            node, edge = path[depth, 0], path[depth, 1]
            if edge == UNBUILT:
                for at in range(span):
                    if waiting[depth * span + at]:
                        nodes[node, END] = 1 + 64 * at + lowest_set(waiting[depth * span + at])
                status[word], worst, nodes[node, TIED] = INCOMPLETE, INCOMPLETE, goal
            end, tied, meant = nodes[node, END], nodes[node, TIED], nodes[node, GOAL]
            if not (0 <= edge < end and (meant == EVERY_GOAL) | (meant == goal)):
                # A node that is meant for one overt form has all the edges that lead to it.
                if edge >= 0 and nodes[node, NEXT] != NO_NODE and not meant == goal < 0:
                    path[depth, 0], path[depth, 1] = (
                        nodes[node, NEXT],
                        nodes[nodes[node, NEXT], FIRST],
                    )
                else:
                    depth -= 1
                continue
            successor, other_form = 0, True
            while other_form and edge < end:
                successor, edge = edges[np.uint64(edge), SUCCESSOR], edge + 1
                other_form = (successor < 0) & (successor != goal) & (not tied) & (not len(log))
            path[depth, 1], edge = edge, edge - 1
            if other_form:
                continue
            taken = left = none
            for chunk in range(chunks):
                at = depth * span + chunk * CHUNK
                before = lanes = load(waiting, at, CHUNK)
                if tied:
                    # A draw's coins do not depend on the order in which the graph was built.
                    state = stream(stream(seed, word), (end - edge) * MOST_STEPS + path[depth, 3])
                    lanes = flip(lanes, 1 / (end - edge), new_coins(stream(state, chunk), lanes))[0]
                literal, last = edges[edge, FIRST], edges[edge, END]
                clause = none
                while literal < last and any_set(lanes):
                    # No branch ends a clause, because the processor could not foresee it.
                    stop = min(literal + _LITERALS_AT_A_TIME, last)
                    while literal < stop:
                        own = literals[np.uint64(literal)]
                        going_on = np.uint64(own & 1) - ONE
                        clause = clause | load(
                            planes, (chunk * options + (own >> 1)) * CHUNK, CHUNK
                        )
                        lanes, clause = lanes & (clause | going_on), clause & going_on
                        literal += 1
                store(waiting, at, before ^ lanes)
                store(waiting, at + span, lanes)
                taken, left = taken | lanes, left | before ^ lanes
            if not any_set(left):
                path[depth, 1] = _SPENT
            if not any_set(taken):
                continue
            draws = 0
            for at in range(0, span, CHUNK):
                lanes = load(waiting, (depth + 1) * span + at, CHUNK)
                if len(log):
                    draws += summed(count_each(lanes))
                elif successor == targets[word, 1]:
                    include(matches, word * span + at, lanes)
            if logged < len(log):
                log[logged, WORD], log[logged, EDGE] = word, edge
                log[logged, PARENT], log[logged, DRAWS] = path[depth, 2], draws
            if successor >= 0:
                depth += 1
                if depth == MOST_STEPS:
                    status[word] = RUNAWAY
                    return RUNAWAY, logged
                path[depth, 0], path[depth, 1], path[depth, 2] = (
                    successor,
                    nodes[successor, FIRST],
                    logged,
                )
                path[depth, 3] = path[depth - 1, 3] + tied
            logged += 1
    return worst, logged
