"""Production in a word's lattice, each draw with its own underlying form and rankings."""

from typing import Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Bits, Ints
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.inference.kernels.lattices import (
    LONGEST,
    Blocks,
    Letters,
    branches,
    drawn_path,
    filled,
    same_items,
    spans_of,
    spelling_out,
    symbols_of,
    viterbi,
    ways_to,
)
from phonolearn.inference.kernels.primitives import ONE, inner, kernel, stream, uniform

EDGE_SYMBOL = 0
MOST_TRIES = 10_000  # to draw one of some tied forms


class Slots(NamedTuple):
    """A word's underlying forms: a row of slots, each with the fillers that a draw chooses from."""

    option: Ints  # (slots,) that of its first filler, if it has several
    stratum: Ints  # (slots,) at which it joins the word
    fillers: Ints  # (slots + 1,) ranges in `starts`
    starts: Ints  # (fillers + 1,) ranges in `symbols`
    symbols: Ints


@inner
def letters_of(symbols: Ints, spelling: Letters) -> Ints:
    length = 0
    for symbol in symbols:
        length += spelling.starts[symbol + 1] - spelling.starts[symbol]
    letters, length = np.empty(length, np.int64), 0
    for symbol in symbols:
        for n in range(spelling.starts[symbol], spelling.starts[symbol + 1]):
            letters[length] = spelling.letters[n]
            length += 1
    return letters


@inner
def _drawn_form(arcs: Ints, spelling: Letters, state: Any) -> Ints:
    """One of a lattice's forms, each equally likely however many paths spell it."""
    symbols = symbols_of(arcs, drawn_path(arcs, state))
    for attempt in range(MOST_TRIES if branches(arcs) else 0):
        paths = ways_to(spelling_out(arcs, letters_of(symbols, spelling), spelling))[-1]
        if paths == ways_to(arcs)[-1] or uniform(stream(state, 2 * attempt)) * paths < 1:
            break
        symbols = symbols_of(arcs, drawn_path(arcs, stream(state, 2 * attempt + 1)))
    return symbols


@inner
def _input(word: Slots, fillers: Ints, stratum: int, earlier: Ints) -> Ints:
    """The symbols at a stratum: its own slots, around the output of the stratum before."""
    form, length, placed = filled(len(word.symbols) + len(earlier) + 2, EDGE_SYMBOL), 1, False
    for slot in range(len(fillers)):
        if word.stratum[slot] == stratum:
            for n in range(word.starts[fillers[slot]], word.starts[fillers[slot] + 1]):
                form[length] = word.symbols[n]
                length += 1
        elif word.stratum[slot] < stratum and not placed:
            placed = True
            for n in range(1, len(earlier) - 1):
                form[length] = earlier[n]
                length += 1
    return form[: length + 1]


@kernel
def speak(
    word: Slots,
    pieces: Blocks,
    lean: Blocks,
    columns: Ints,
    spellings: tuple[Letters, Letters],
    planes: Bits,
    draws: Ints,
    orders: Ints,
    first: int,
    seed: int,
    overt: Ints,
    matches: Bits,
    said: Any,
) -> tuple[int, Ints]:
    """Produce a word under `draws[first:]`, each with its own underlying form and `orders`.

    `matches` gets the draws that spell `overt`. Unless it is empty, `said` (draws, 1 + strata,
    length) gets each slot's value and then each stratum's output. It stops at an input whose pieces
    are unknown, or an output too long for `said`. Returns where it stopped, and that input if any.
    """
    fillers, strata = np.empty(len(word.option), np.int64), orders.shape[1]
    for n in range(first, len(draws)):
        place, bit = draws[n] >> 6, ONE << np.uint64(draws[n] & 63)
        for slot in range(len(fillers)):
            value, last = 0, word.fillers[slot + 1] - word.fillers[slot] - 1
            while value < last and not (
                planes[place // CHUNK, word.option[slot] + value, place % CHUNK] & bit
            ):
                value += 1
            fillers[slot] = word.fillers[slot] + value
            if len(said):
                said[n, 0, slot] = value
        symbols = fillers[:0]
        for stratum in range(strata):
            form = _input(word, fillers, stratum, symbols)
            spans = spans_of(form, lean)
            if not len(spans) or len(form) > LONGEST + 2:
                return n, form
            order = orders[n, stratum]
            winners = viterbi(lean.arcs, spans, 2 * len(form), order, columns)
            if branches(winners) and not same_items(spans.ravel(), spans_of(form, pieces).ravel()):
                winners = viterbi(
                    pieces.arcs, spans_of(form, pieces), 2 * len(form), order, columns
                )
            state = stream(seed, draws[n] * strata + stratum)
            symbols = _drawn_form(winners, spellings[int(stratum + 1 == strata)], state)
            if len(said) and len(symbols) > said.shape[2]:
                return n, form[:0]
            for k in range(len(symbols) if len(said) else 0):
                said[n, 1 + stratum, k] = symbols[k]
        if same_items(letters_of(symbols, spellings[1]), overt):
            matches[place] |= bit
    return len(draws), fillers[:0]
