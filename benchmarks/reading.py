"""CPU time and peak memory of reading: python benchmarks/reading.py [FILE...]

With no files: the 15,344 metrical candidates in each format that we write, then a table of a
million rows. Each is read in a process of its own, after the imports, and the best of 5 is shown.
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from phonolearn.data.words import Observation
from phonolearn.io.converting import convert
from phonolearn.io.reading import read
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.metrical import Metrical


def measure(paths: list[str]) -> None:
    seconds: list[float] = []
    while len(seconds) < 5 and sum(seconds) < 3:
        start = time.process_time()
        candidates = len(read(*paths).theory.overt)
        seconds.append(time.process_time() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(
        f"{Path(paths[0]).name:20}{candidates:>10,} candidates{min(seconds):7.2f} s{peak:6.0f} MB"
    )


def stress() -> Dataset:
    words = [" ".join(word) for length in range(2, 6) for word in product("LH", repeat=length)]
    words += [" ".join("L" * length) for length in (6, 7)]
    return Dataset(Metrical(), tuple(Observation(w, f"{w[0]}1{w[1:]}") for w in words))


def write_million(path: Path) -> None:
    """100,000 invented tableaux of 10 candidates and 12 constraints."""
    rng = random.Random(1)
    with path.open("w") as file:
        file.write("input,overt,frequency," + ",".join(f"C{k}" for k in range(12)) + "\n")
        for tableau, candidate in product(range(100_000), range(10)):
            marks = ",".join(rng.choices("000123", k=12))
            file.write(f"in{tableau},out{tableau}.{candidate},{int(candidate == 0)},{marks}\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        targets = ("table", "otsoft", "praat", "suite")
        jobs = [convert(stress(), to, folder / to).paths for to in targets]
        write_million(folder / "million.csv")
        for paths in [*jobs, [folder / "million.csv"]]:
            subprocess.run([sys.executable, __file__, *paths], check=True)


if __name__ == "__main__":
    measure(sys.argv[1:]) if sys.argv[1:] else main()
