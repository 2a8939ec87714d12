"""CPU time of whole commands on the examples, with nothing compiled and then afterwards.

python benchmarks/first_answer.py
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from suite import cost_of

import phonolearn

EXAMPLES = ("hidden-feet", "variation", "final-devoicing", "stress", "turkish")


def seconds(command, data, times):
    line = [sys.executable, "-m", "phonolearn", command, data]
    line += ["--seed", "1"] * (command == "learn")
    return median(cost_of(line).seconds for _ in range(times))


if __name__ == "__main__":
    for name in EXAMPLES:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["NUMBA_CACHE_DIR"] = str(Path(folder, "cache"))
            phonolearn.write_example(name, data := Path(folder, name))
            first = seconds("learn", data, 1)
            later = (f"{x} {seconds(x, data, 5):.2f} s" for x in ("learn", "check", "solve"))
            print(f"{name}: first {first:.1f} s; then", ", ".join(later), flush=True)
