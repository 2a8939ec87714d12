"""Statistics over the rows of many runs."""

import math
from collections.abc import Iterable, Iterator
from statistics import fmean, median, stdev

from phonolearn.results.tables import Row


def groups(rows: Iterable[Row], labels: list[str]) -> list[list[Row]]:
    """The rows that agree in some columns, whose values may be lists."""
    found: dict[str, list[Row]] = {}
    for row in rows:
        found.setdefault(repr([row[name] for name in labels]), []).append(row)
    return list(found.values())


def summary_by(labels: list[str], runs: list[Row]) -> Iterator[Row]:
    """A row for each combination of an experiment's labels."""
    for group in groups(runs, labels):
        costs = [row["iterations"] for row in group if row["success"]]
        yield {name: group[0][name] for name in labels} | {
            "runs": len(group),
            "successes": len(costs),
            "median_iterations": median(costs) if costs else None,
            "mean_accuracy": fmean(row["accuracy"] for row in group),
            "best_log_likelihood": max(row["log_likelihood"] for row in group),
        }


def entrant_summary(rows: list[Row], runs: int, folds: int, tokens: float) -> Row:
    """One entrant's row, from its runs on all the data and then those on the folds."""
    from scipy.stats import binomtest

    rows, held_out = rows[:runs], rows[runs:]
    won = [row for row in rows if row["success"]]
    interval = binomtest(len(won), runs).proportion_ci(method="wilson")
    best = max(rows, key=lambda row: row["log_likelihood"])
    free, deviance = best["parameters"], -2 * best["log_likelihood"]
    held_out_sum = folds * fmean(row["test_log_likelihood"] for row in held_out) if folds else None
    return {
        "learner": best["learner"],
        "constraints": best["constraints"],
        "runs": runs,
        "success": len(won) / runs,
        "success_low": float(interval.low),
        "success_high": float(interval.high),
        "data": median(row["data"] for row in won) if won else None,
        "seconds": median(row["seconds"] for row in won) if won else None,
        "accuracy": fmean(row["accuracy"] for row in rows),
        "log_likelihood": fmean(row["log_likelihood"] for row in rows),
        "best_log_likelihood": best["log_likelihood"],
        "impossible_runs": sum(row["log_likelihood"] == -math.inf for row in rows),
        "parameters": free,
        "aic": None if free is None else deviance + 2 * free,
        "bic": None if free is None else deviance + free * math.log(tokens),
        "held_out_log_likelihood": held_out_sum,
    }


def welch(first: list[Row], second: list[Row], measure: str) -> Row:
    """Welch's two-sample t-test, two-sided. There is none if neither sample varies, or of −∞."""
    from scipy.stats import ttest_ind_from_stats

    def sample(rows: Iterable[Row]) -> list[float]:
        return [float(row[measure]) for row in rows if row["success"] or measure != "data"]

    a, b, t, p = sample(first), sample(second), None, None
    finite = all(map(math.isfinite, a + b))
    if finite and min(len(a), len(b)) > 1 and (stdev(a) or stdev(b)):
        described = fmean(a), stdev(a), len(a), fmean(b), stdev(b), len(b)
        t, p = map(float, ttest_ind_from_stats(*described, equal_var=False))
    return {
        "learner": first[0]["learner"],
        "constraints": first[0]["constraints"],
        "other_learner": second[0]["learner"],
        "other_constraints": second[0]["constraints"],
        "measure": measure,
        "difference": fmean(a) - fmean(b) if a and b and finite else None,
        "t": t,
        "p": p,
    }
