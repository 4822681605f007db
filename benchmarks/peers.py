"""Time another tool in a process of its own, which reads its numbers from standard input."""

import math
import shutil
import subprocess
import sys
from collections.abc import Iterable

PATIENCE_SECONDS = 60


def _reported_seconds(command: list[str], numbers: Iterable[object]) -> float:
    """NaN where the tool is absent, and infinity where it runs out of patience."""
    if not shutil.which(command[0]):
        return math.nan
    text = " ".join(map(str, numbers))
    try:
        result = subprocess.run(
            command,
            input=text,
            capture_output=True,
            text=True,
            check=True,
            timeout=PATIENCE_SECONDS + 10,
        )
    except subprocess.TimeoutExpired:
        return math.inf
    return float(result.stdout.split()[-1])


def r_seconds(setup: str, call: str, numbers: Iterable[object]) -> float:
    """`setup` finds the numbers in x. A quick `call` is timed warm, over many repeats."""
    script = (
        f"x <- scan('stdin', quiet = TRUE); suppressMessages({{ {setup} }});"
        f"job <- function() {{ {call} }}; took <- system.time(job())[[3]];"
        "runs <- ceiling(0.5 / max(took, 0.005));"
        "if (took < 2) took <- system.time(for (run in 1:runs) job())[[3]] / runs;"
        "cat('', took)"
    )
    return _reported_seconds(["Rscript", "-e", script], numbers)


def python_seconds(setup: str, call: str, numbers: Iterable[object]) -> float:
    script = (
        f"import sys, time, numpy; x = numpy.array(sys.stdin.read().split(), int); {setup};"
        f"start = time.perf_counter(); {call}; print(time.perf_counter() - start)"
    )
    return _reported_seconds([sys.executable, "-c", script], numbers)
