"""Syllables, feet and their constraints, worked out in the slow and obvious way."""

from itertools import combinations, pairwise, product

VOWELS = ("a", "i", "aː")
SONORITY = {"t": 1, "d": 1, "s": 2, "n": 3, "l": 4}


def syllabifications(segments):
    """Each way to cut a word so that every piece has one vowel, as (onset, vowel, coda)."""
    size = sum(own in VOWELS for own in segments)
    for cuts in combinations(range(1, len(segments)), size - 1):
        pieces = [segments[a:b] for a, b in pairwise([0, *cuts, len(segments)])]
        places = [[n for n, own in enumerate(piece) if own in VOWELS] for piece in pieces]
        if all(len(own) == 1 for own in places):
            yield [(p[:n], p[n], p[n + 1 :]) for p, (n,) in zip(pieces, places, strict=True)]


def syllable_marks(syllables):
    onsets, codas = [s[0] for s in syllables], [s[2] for s in syllables]
    steps = [SONORITY[a] >= SONORITY[b] for own in onsets for a, b in pairwise(own)]
    steps += [SONORITY[a] <= SONORITY[b] for own in codas for a, b in pairwise(own)]
    contacts = [(a[-1], b[0]) for a, b in zip(codas, onsets[1:], strict=False) if a and b]
    return {
        "Onset": sum(not own for own in onsets),
        "NoCoda": sum(map(bool, codas)),
        "*Complex": sum(len(own) > 1 for own in onsets + codas),
        "*VoicedCoda": sum(own.count("d") for own in codas),
        "SonSeq": sum(steps),
        "SyllableContact": sum(SONORITY[a] < SONORITY[b] for a, b in contacts),
        "*Superheavy": sum(len(vowel) + len(coda) > 2 for _, vowel, coda in syllables),
    }


def footings(first, length):
    """Every way to place feet, each (first, last, head), on the syllables from `first` on."""
    if first == length:
        yield ()
        return
    yield from footings(first + 1, length)
    for last in range(first, min(first + 2, length)):
        for head, rest in product(range(first, last + 1), list(footings(last + 1, length))):
            yield ((first, last, head), *rest)


def metrical_parses(heavy):
    """Each syllable's stress, the feet, and the marks."""
    end = len(heavy) - 1
    for feet in footings(0, len(heavy)):
        for main in feet:
            heads = {foot[2]: 1 if foot is main else 2 for foot in feet}
            stress = [heads.get(n, 0) for n in range(len(heavy))]
            marks = {
                "WSP": sum(h and not s for h, s in zip(heavy, stress, strict=True)),
                "SWP": sum(bool(s) and not h for h, s in zip(heavy, stress, strict=True)),
                "FtNonfinal": sum(head == last for _, last, head in feet),
                "Iambic": sum(head < last for _, last, head in feet),
                "Trochee": sum(head > first for first, _, head in feet),
                "Parse": len(heavy) - sum(last - first + 1 for first, last, _ in feet),
                "FootBin": sum(first == last and not heavy[first] for first, last, _ in feet),
                "WFL": feet[0][0] > 0,
                "WFR": feet[-1][1] < end,
                "Main-L": main[0],
                "Main-R": end - main[1],
                "AFL": sum(foot[0] for foot in feet),
                "AFR": sum(end - foot[1] for foot in feet),
                "Nonfinal": feet[-1][1] == end,
                "NonFinality": stress[-1] > 0,
                "Leftmost": main[2],
                "Rightmost": end - main[2],
                "*Clash": sum(bool(a and b) for a, b in pairwise(stress)),
                "*Lapse": sum(not (a or b) for a, b in pairwise(stress)),
            }
            yield stress, feet, marks
