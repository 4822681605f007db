"""How one benchmark case is stated and timed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Case:
    """One job at one size.

    `run` does the job; `per` divides its time where it repeats a unit of work. Each of `peers`
    does the same job with another tool, and returns the seconds that it took.
    """

    feature: str
    size: str
    run: Callable[[], object]
    target_seconds: float | None = None
    per: int = 1
    peers: dict[str, Callable[[], float]] = field(default_factory=dict)


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def measure(job: Callable[[], object]) -> tuple[float, float]:
    """Seconds for the first call, and the median of the later calls that fit in about a second."""
    first, later = seconds(job), [seconds(job)]
    while sum(later) < 1 and len(later) < 50:
        later.append(seconds(job))
    return first, statistics.median(later)


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.2g}') if seconds < 10 else round(seconds):g} {unit}"


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
