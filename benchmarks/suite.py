"""Driving the Hidden Structure Suite (github.com/gajajarosz/hidden-structure), already built."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

NEVER = 10**9


class Cost(NamedTuple):
    seconds: float  # of CPU
    megabytes: float  # peak resident memory


def cost_of(command, *, cwd=None, one_core=True):
    """Run a command to its end, by default on one core."""
    core = {min(os.sched_getaffinity(0))}
    with tempfile.NamedTemporaryFile("r") as report:
        # A child of this process would start with this one's peak of memory, so GNU time runs it.
        subprocess.run(
            ["time", "--format", "%U %S %M", "--output", report.name, *map(str, command)],
            cwd=cwd,
            stdout=subprocess.DEVNULL,
            preexec_fn=(lambda: os.sched_setaffinity(0, core)) if one_core else None,
            check=True,
        )
        user, system, kilobytes = map(float, report.read().split())
    return Cost(user + system, kilobytes / 1024)


def run_suite(class_path, program, **parameters):
    """One run of `program` (EDL or GLA) that never stops early and evaluates next to nothing.

    It takes a parameter file, since the Suite ignores some of its positional arguments.
    """
    quiet = {
        "PRINT_INPUT": "false",
        "FINAL_EVAL_SAMPLE": 1,
        "MINI_EVAL": 2,
        "MINI_EVAL_FREQ": NEVER,
        "QUIT_EARLY_FREQ": NEVER,
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "parameters.txt"
        file.write_text("".join(f'"{k}" : {v}\n' for k, v in (quiet | parameters).items()))
        return cost_of(["java", "-cp", class_path, "learner.learn", program, file])


def suite_iteration(class_path, program, iterations, **parameters):
    """The cost of one iteration, without starting Java and reading the files."""
    idle = run_suite(class_path, program, ITERATIONS=1, **parameters)
    whole = run_suite(class_path, program, ITERATIONS=iterations + 1, **parameters)
    return Cost((whole.seconds - idle.seconds) / iterations, whole.megabytes)
