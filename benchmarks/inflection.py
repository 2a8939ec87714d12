"""`induce` on invented lexicons with typos and gaps: python benchmarks/inflection.py [LEXEMES]

One row in 25 has a typo, and two in five have a hidden cell.
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np

import phonolearn

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

from invented_lexicons import conjugations, damaged, declensions, harmony, suppletion


def main(count: int) -> None:
    rng = np.random.default_rng(1)
    tables = {make.__name__: make(rng, count)[0] for make in (declensions, suppletion, harmony)}
    for name, whole in (tables | {"conjugations": conjugations(rng, count)}).items():
        heard, _, hidden = damaged(rng, whole, count // 25, 2 * count // 5)
        began = time.process_time()
        analysis = phonolearn.induce(heard)
        right = [x.predicted == hidden[x[:2]] for x in analysis.cells if x[:2] in hidden]
        print(
            f"{name}: {analysis.classes} classes, {len(analysis.listed)} listed, "
            f"{np.mean(right):.1%} of hidden cells, {time.process_time() - began:.1f} s, "
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB at most"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
