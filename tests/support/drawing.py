"""Grammars to draw from, and draws as plain rankings."""

import numpy as np

from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.inference.options import Options


def grammar_of(matrix):
    options = Options(tuple(map(str, range(len(matrix)))), ("",), ())
    p, pairs = np.empty(options.count), options.ranking[0] >= 0
    p[options.ranking[0][pairs]] = np.array(matrix)[pairs]
    return ChoiceGrammar.closed(options, p)


def random_matrix(rng, size):
    upper = np.triu(rng.random((size, size)), 1)
    return upper + np.triu(1 - upper, 1).T


def lane_of(draws, rounds, lane):
    """(rounds, options): whether each of a lane's draws has each option."""
    words = draws.planes.transpose(0, 2, 1).reshape(-1, draws.planes.shape[1])
    drawn = np.flatnonzero(np.unpackbits(draws.drawn.view(np.uint8), bitorder="little"))
    word, bit = np.divmod(drawn.reshape(rounds, -1)[:, lane], 64)
    return (words[word] >> bit[:, None].astype(np.uint64) & np.uint64(1)) == 1


def rankings_in(draws, options, rounds, lane):
    """A lane's rankings, each checked to be a total order."""
    above = lane_of(draws, rounds, lane)[:, options.ranking[0]] & (options.ranking[0] >= 0)
    places = above.sum(axis=1)
    assert (np.sort(places) == np.arange(places.shape[1])).all()
    return list(map(tuple, places.argsort().tolist()))
