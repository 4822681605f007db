"""Time every feature, through Python and through the commands, and print Markdown tables.

    uv run --group peers python benchmarks/run.py [TOPIC ...]

A topic is a module of cases/, or `commands`. The R peers run where Rscript is on the PATH, and
the census where GIBBS_DATA names its folder.
"""

import argparse
import importlib
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from peers import PATIENCE_SECONDS
from timing import Case, duration, measure, row

TOPICS = [*sorted(file.stem for file in Path(__file__).with_name("cases").glob("*.py")), "commands"]


def compared(peer: str, theirs: float, ours: float) -> str:
    if math.isfinite(theirs):
        return f"{peer} {duration(theirs)} ({theirs / ours:,.1f}×)"
    return f"{peer} {'absent' if math.isnan(theirs) else f'over {PATIENCE_SECONDS} s'}"


def time_case(case: Case) -> str:
    cold, warm = (seconds / case.per for seconds in measure(case.run))
    target = ""
    if case.target_seconds:
        target = duration(case.target_seconds) + (
            "" if warm <= case.target_seconds else " (missed)"
        )
    others = [compared(name, peer(), warm) for name, peer in case.peers.items()]
    return row(case.feature, case.size, duration(cold), duration(warm), target, "; ".join(others))


def time_topic(topic: str) -> None:
    if topic == "commands":
        return importlib.import_module("commands").main()
    print(row("job", "input", "first call", "warm", "target", "peers"), row(*["---"] * 6), sep="\n")
    for case in importlib.import_module(f"cases.{topic}").cases():
        print(time_case(case), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(TOPICS))
    parser.add_argument("--in-process", action="store_true", help="keep numba's cache")
    options = parser.parse_args()
    for topic in options.topics or TOPICS:
        if options.in_process:
            time_topic(topic)
            continue
        print(f"\n### {topic.capitalize()}\n", flush=True)
        # A process and a cache of its own make each topic's first calls cold.
        with tempfile.TemporaryDirectory() as cache:
            cold = os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run([sys.executable, __file__, "--in-process", topic], env=cold, check=True)


if __name__ == "__main__":
    main()
