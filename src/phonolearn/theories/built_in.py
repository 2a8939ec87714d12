"""The theories that need only a name, in `--theory` or in a theory file."""

from collections.abc import Callable

from phonolearn.inference.theory import Theory
from phonolearn.theories.metrical import Metrical
from phonolearn.theories.stress_parameters import StressParameters
from phonolearn.theories.syntax import four_parameters, three_parameters

BUILT_IN: dict[str, Callable[[], Theory]] = {
    "metrical": Metrical,
    "stress-parameters": StressParameters,
    "syntax-3": three_parameters,
    "syntax-4": four_parameters,
}
