"""The commands that are on the page, by their names on the command line."""

from phonolearn.gui.command import Command
from phonolearn.gui.commands import (
    analysing,
    comparing,
    converting,
    inducing,
    learning,
    predicting,
    stepping,
)

COMMANDS: dict[str, Command] = {
    "check": analysing.CHECK,
    "learn": learning.LEARN,
    "predict": predicting.PREDICT,
    "solve": analysing.SOLVE,
    "typology": analysing.TYPOLOGY,
    "compare": comparing.COMPARE,
    "induce": inducing.INDUCE,
    "phonotactics": inducing.PHONOTACTICS,
    "one-update": stepping.ONE_UPDATE,
    "human-fit": predicting.HUMAN_FIT,
    "convert": converting.CONVERT,
    "reproduce": comparing.REPRODUCE,
}
