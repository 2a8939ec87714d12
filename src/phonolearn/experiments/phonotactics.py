"""From a list of words to a phonotactic grammar, and from that to the scores of new words."""

import platform
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from phonolearn.data.text import typed
from phonolearn.errors import Location, Problem, error
from phonolearn.experiments.workers import Progress
from phonolearn.induction.phonotactics.alphabet import Corpus, Script
from phonolearn.induction.phonotactics.grammar import PhonotacticGrammar
from phonolearn.induction.phonotactics.learning import PhonotacticLearner, corpus_of
from phonolearn.induction.phonotactics.settings import PhonotacticSettings
from phonolearn.io.feature_chart import read_chart
from phonolearn.io.phonotactic_words import WordList, read_words, spaced_segments
from phonolearn.learners.settings import Settings, flag
from phonolearn.phonology.description import placed
from phonolearn.results.phonotactics import Phonotactics
from phonolearn.results.ratings import Scores


@dataclass(frozen=True)
class PhonotacticTask:
    """All that has been read and checked before learning begins."""

    corpus: Corpus
    file: str
    test: WordList
    settings: PhonotacticSettings
    seed: int
    problems: tuple[Problem, ...]

    @classmethod
    def read(
        cls,
        words: Any,
        test: Any,
        features: Any,
        sheet: str | None,
        seed: int | None,
        options: Mapping[str, Any],
    ) -> PhonotacticTask:
        settings, seed = PhonotacticSettings.of(options), Settings(seed=seed).seed
        heard = read_words(words, rated=False, sheet=sheet)
        new = WordList("", [], {}, []) if test is None else read_words(test, rated=True)
        description, problems = spaced_segments(heard) if features is None else read_chart(features)
        script = Script(description)
        with placed(lambda: Location(heard.name)):
            corpus = corpus_of(script, heard.words, settings)
        script.split_all(new.words)  # so that a slip in them does not wait for the learning
        seed = secrets.randbits(31) if seed is None else seed
        problems = [*heard.problems, *problems, *new.problems]
        return cls(corpus, heard.name, new, settings, seed, tuple(problems))

    def learn(self, progress: Progress | None = None) -> Phonotactics:
        learner = PhonotacticLearner(self.corpus, self.settings)
        learner.learn(progress)
        grammar = learner.grammar()
        test = score_words(grammar, self.test._replace(problems=[]), self.seed)
        return Phonotactics(
            grammar,
            test,
            self.settings,
            self.seed,
            self.file,
            len(self.corpus.counts),
            learner.log_likelihood(grammar),
            (*self.problems, *learner.limits_met(), *test.problems),
            {
                "python": platform.python_version(),
                "numpy": np.__version__,
                "scipy": scipy.__version__,
            },
        )


def score_words(grammar: PhonotacticGrammar, new: WordList, seed: int) -> Scores:
    scores, problems = grammar.score(new.words), list(new.problems)
    pairs = zip(new.words, scores, strict=True)
    if strange := [word for word, score in pairs if score.log_probability is None]:
        message = f"'{strange[0].form}' has a segment that is in no word of the list"
        message += f", and so have {len(strange) - 1:,} more." if strange[1:] else "."
        remedy = "That counts against it. Check that both files spell their sounds alike."
        problems.append(Problem("unheard-segment", message, remedy, strange[0].where, "warning"))
    return Scores(tuple(scores), new.ratings, seed, tuple(problems))


def predict_scores(
    result: Phonotactics,
    sources: Sequence[Any],
    inputs: str | Sequence[str] | None,
    *,
    sheet: str | None = None,
    **others: Any,
) -> Scores:
    """`predict`, for one file of words or for `inputs`."""
    if unused := [flag(name) for name, value in others.items() if value is not None]:
        message = f"A phonotactic grammar has no use for {', '.join(unused)}."
        raise error("bad-setting", message, "Leave that out.")
    if len(sources) + bool(inputs) != 1:
        remedy = "Name one file, or else put --input before each word."
        raise error("bad-setting", "A phonotactic grammar scores one list of words.", remedy)
    new = read_words(typed(inputs) if inputs else sources[0], rated=True, sheet=sheet)
    return score_words(result.grammar, new, result.seed)
