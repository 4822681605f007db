"""Time the commands that users type, from the start of the process to the report."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml
from cases.readers import simulated_counts, write_matrix
from timing import duration, row

ROOT = Path(__file__).parents[1]
TOOLS = Path(sys.executable).parent
GIBBS = [TOOLS / "gibbs", "run", "--cores", "2"]
SNAKEMAKE = [TOOLS / "snakemake", "--cores", "2", "--snakefile", ROOT / "Snakefile"]

# A small process starts the command, since a child's peak memory counts its parent's at the fork.
_WATCHER = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def timed(command: list, folder: Path, cache: str) -> tuple[float, float]:
    """Seconds, and the gigabytes of the largest process."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / cache)}
    start = time.perf_counter()
    watched = [sys.executable, "-S", "-c", _WATCHER, *command]
    result = subprocess.run(watched, cwd=folder, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stderr[-3000:])
    return time.perf_counter() - start, int(result.stdout) * 1024e-9


def report(job: str, command: list, folder: Path, target: float | None = None) -> None:
    """Run with an empty cache of compiled kernels, then again from scratch, then with no change."""
    runs = []
    for _ in range(2):
        shutil.rmtree(folder / "results", ignore_errors=True)
        runs.append(timed(command, folder, f"cache of {job}"))
    (cold, _), (warm, _) = runs
    idle, _ = timed(command, folder, f"cache of {job}")
    verdict = duration(target) + ("" if cold <= target else " (missed)") if target else ""
    memory = f"{max(gigabytes for _, gigabytes in runs):.2f} GB"
    print(row(job, *map(duration, (cold, warm, idle)), memory, verdict), flush=True)


def configured(folder: Path, **config: object) -> list[str]:
    (folder / "benchmark.yaml").write_text(yaml.safe_dump(config))
    return ["--configfile", "benchmark.yaml"]


def main() -> None:
    print(row("command", "cold", "warm", "nothing to do", "largest job", "target"))
    print(row(*["---"] * 6))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report("`import gibbs`", [sys.executable, "-c", "import gibbs"], folder, 0.5)
        report("`snakemake`: the thesis", SNAKEMAKE, folder, 120)
        report("`gibbs run`: the thesis", GIBBS, folder, 120)

        single = {
            "path": str(ROOT / "config/examples/data/library_hist.txt"),
            "layout": "frequencies",
        }
        options = configured(folder, datasets={"one": single})
        report("`snakemake`: one sample", SNAKEMAKE + options, folder, 15)
        report("`gibbs run`: one sample", GIBBS + options, folder, 15)

        for sites, target in (40, None), (400, 120):
            write_matrix(folder / "table.tsv", simulated_counts(sites, 50_000, 7500), "site", "otu")
            options = configured(
                folder, datasets={"otus": {"path": "table.tsv", "layout": "site-by-species"}}
            )
            report(f"`gibbs run`: {sites} sites × 50,000 species", GIBBS + options, folder, target)

        scenario = {"zipf": [1.3] * 4 + [2] * 4}
        for runs in 60, 600:
            contest = {"runs": runs, "chunk_size": 30, "scenarios": {"zipf": scenario}}
            options = configured(folder, datasets={}, bandit=contest)
            report(f"`gibbs run`: one scenario, {runs} runs", GIBBS + options, folder)
