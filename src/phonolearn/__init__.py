"""Learn phonological grammars when structure is hidden: feet, underlying forms, derivations."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from phonolearn.version import __version__ as __version__

if TYPE_CHECKING:
    from phonolearn.api import *  # noqa: F403
    from phonolearn.data.words import Observation as Observation
    from phonolearn.errors import InputError as InputError
    from phonolearn.errors import Stop as Stop
    from phonolearn.io.reading import read as read
    from phonolearn.learners.settings import Settings as Settings
    from phonolearn.results.human_fit import human_fit as human_fit
    from phonolearn.results.phonotactics import Phonotactics as Phonotactics
    from phonolearn.results.result import Result as Result
    from phonolearn.results.saving import load as load
    from phonolearn.theories.dataset import Dataset as Dataset
    from phonolearn.theories.function import FunctionTheory as FunctionTheory
    from phonolearn.theories.metrical import Metrical as Metrical
    from phonolearn.theories.phonology import Phonology as Phonology

# Each name is imported on first use, so that `--help` and `check` never wait for numba.
_HOMES = {
    "Dataset": "theories.dataset",
    "FunctionTheory": "theories.function",
    "InputError": "errors",
    "Metrical": "theories.metrical",
    "Observation": "data.words",
    "Phonology": "theories.phonology",
    "Phonotactics": "results.phonotactics",
    "Result": "results.result",
    "Settings": "learners.settings",
    "Stop": "errors",
    "check": "api",
    "convert": "api",
    "compare": "api",
    "example": "api",
    "human_fit": "results.human_fit",
    "induce": "api",
    "learn": "api",
    "load": "results.saving",
    "phonotactics": "api",
    "predict": "api",
    "read": "io.reading",
    "reproduce": "api",
    "run": "api",
    "solve": "api",
    "stress_language": "examples.stress_languages",
    "typology": "api",
    "write_example": "api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'phonolearn' has no attribute {name!r}")
    return getattr(import_module(f"phonolearn.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
