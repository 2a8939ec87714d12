"""What a learner with abstract underlying forms makes of [nak] (exercises in Jarosz's slides).

With m = P(*CodaVoice ≫ Ident) and q = P(the stem ends in /g/), the rewards have a closed form,
which stands beside each measured figure. The slides give no answers of their own.
"""

from collections.abc import Mapping
from functools import cache, partial
from statistics import mean

from phonolearn.data.words import Observation
from phonolearn.experiments.trials import Runner, Trial
from phonolearn.learners.settings import Settings
from phonolearn.replications.replication import Finding, Replication, grouped
from phonolearn.results.result import Result
from phonolearn.results.tables import Row
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import Morpheme, WithLexicon
from phonolearn.theories.phonology import Phonology

RATE = 0.1
WORDS = {"nak": "stem", "nagi": "stem+i", "naki": "stem+i", "nakut": "stem+ut"}
SCENARIOS = {
    "nak, nak": {"nak": 1},
    "nak, nak+i": {"nak": 1, "naki": 1},
    "nak+i, nak+ut": {"naki": 1, "nakut": 1},
    "nak, nag+i": {"nak": 1, "nagi": 1},
    "nine nak, one nag+i": {"nak": 9, "nagi": 1},
}


@cache
def devoicing_theory() -> WithLexicon:
    constraints = {"*CodaVoice": "g #", "Ident": {"faithfulness": "k <-> g"}}
    description = {"segments": "n a k g i u t", "operations": {"voicing": "k <-> g"}}
    forms = {"stem": "na{k,g}", "i": "i", "ut": "ut"}
    morphemes = [Morpheme.described(name, [form]) for name, form in forms.items()]
    return WithLexicon(Phonology(description | {"constraints": constraints}), morphemes)


def scenario(heard: Mapping[str, int], *, devoices: bool) -> Dataset:
    """With `devoices`, the learner has the phonotactics already: *CodaVoice ≫ Ident."""
    words = tuple(Observation(WORDS[overt], overt, count) for overt, count in heard.items())
    return Dataset(devoicing_theory(), words, fixed=(("*CodaVoice", "Ident"),) * devoices)


def rewards(overt: str, m: float, q: float) -> tuple[float, float]:
    """The exact rewards of m and q from one word."""
    if overt == "nak":
        return m / (m + (1 - m) * (1 - q)), q * m / (q * m + 1 - q)
    return m, float(overt == "nagi")


def _expected(heard: Mapping[str, int], m: float, steps: int, rate: float) -> float:
    """q, if each step were by the mean of the exact rewards."""
    q, total = 0.5, sum(heard.values())
    for _ in range(steps):
        to_m, to_q = (
            sum(n * rewards(w, m, q)[k] for w, n in heard.items()) / total for k in (0, 1)
        )
        m, q = m + rate * (to_m - m), q + rate * (to_q - q)
    return q


def _voicing(result: Result) -> Row:
    return {"q": result.best.grammar.numbers["stem[1] = g"]}


def reproduce(runner: Runner, *, quick: bool, seed: int) -> Replication:
    runs, trials, expected = 30 if quick else 200, [], {}
    for devoices, start in ((True, "devoicing known"), (False, "nothing known")):
        jobs = [(f"reward from [{word}]", {word: 1}, 1, 1.0) for word in ("nak", "nagi", "naki")]
        jobs += [(f"{n} words of {s}", SCENARIOS[s], n, RATE) for s in SCENARIOS for n in (10, 50)]
        for title, heard, steps, rate in jobs:
            name, dataset = f"{start}: {title}", partial(scenario, heard, devoices=devoices)
            online = {"learner": "edl-online", "rate": rate, "phonotactic": 0, "early_stop": False}
            length = {"iterations": steps, "every": steps, "runs": runs, "seed": seed}
            trial = Trial({"name": name}, dataset, Settings.of(online | length), measure=_voicing)
            trials += trial.repeated()
            expected[name] = _expected(heard, 1 if devoices else 0.5, steps, rate)
    cells = [
        Finding(
            name,
            None,
            round(100 * mean(r["q"] for r in rows), 1),
            f"theory {100 * expected[name]:.1f}",
        )
        for name, rows in grouped(runner.rows(trials), "name").items()
    ]
    notes = (
        "The slides pose these as exercises, without answers. 'Theory' takes each step by the mean "
        "of the exact rewards. The frequencies are invented.",
        "The figure is also how often a new suffixed form is voiced. One who devoices and has "
        "heard only [nak] voices it half the time; one who stores surface forms never does.",
    )
    title = f"Abstract underlying forms: percent /nag/ rather than /nak/, the mean of {runs} runs"
    return Replication(title, tuple(cells), seed, notes)
