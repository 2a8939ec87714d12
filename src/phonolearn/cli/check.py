from collections import Counter

from phonolearn import api
from phonolearn.cli import BAD_INPUT
from phonolearn.cli.arguments import Files, Json, Reading, keywords
from phonolearn.cli.screen import busy, heading, say, show_json, show_problems
from phonolearn.errors import InputError


def check(*files: Files, json: Json = False, reading: Reading = None) -> int:
    from phonolearn.analysis.check import Report

    try:
        with busy("Checking"):
            report = api.check(*files, **keywords(reading))
    except InputError as fault:  # too little was read to count anything
        show_problems(fault.problems, most=len(fault.problems))
        if json:
            show_json(Report((), 0, None, 0, fault.problems).to_json())
        return BAD_INPUT
    status = BAD_INPUT if report.errors else 0
    if json:
        show_json(report.to_json())
        return status
    counts = {
        "Inputs": f"{report.inputs:,}",
        "Candidates": f"{report.candidates:,}" if report.candidates else "",
        "Tokens": f"{report.tokens:,.10g}",
        f"Constraints ({len(report.constraints)})": ", ".join(report.constraints),
    }
    for name, value in counts.items():
        if value:
            say(f"{name}: {value}")
    if not report.problems:
        say("No problems found.")
    for severity, count in Counter(problem.severity for problem in report.problems).items():
        heading(f"{severity.capitalize()}s ({count:,})")
        say(
            "\n".join(f"  {problem}" for problem in report.problems if problem.severity == severity)
        )
    return status
