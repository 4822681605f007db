"""The frame around every script: its log, its threads and how it fails."""

import contextlib
import logging
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gibbs.pipeline.locations import PACKAGE, ROOT

_FAULT = "Error: "


@contextlib.contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Log to the rule's file; a ValueError, which means bad input, ends the job with one line."""
    logging.basicConfig(
        filename=snakemake.log[0], filemode="w", encoding="utf-8", format="%(message)s"
    )
    logging.captureWarnings(True)
    log = logging.getLogger("gibbs")
    log.setLevel(logging.INFO)
    log.info("%s %s", snakemake.rule, dict(snakemake.wildcards))
    try:
        yield
    except Exception as error:
        log.exception("The job failed.")
        if not isinstance(error, ValueError):
            raise
        line = _FAULT + " ".join(str(error).splitlines())
        log.error(line)
        sys.exit(line)
    log.info("Done.")


def faults(log_folder: Path, since: float) -> list[str]:
    """The one-line reasons that this run's jobs left in their logs."""
    logs = [file for file in sorted(log_folder.rglob("*.log")) if file.stat().st_mtime >= since]
    lines = (line for file in logs for line in file.read_text(encoding="utf-8").splitlines())
    return list(dict.fromkeys(line for line in lines if line.startswith(_FAULT)))


def prepare_environment(folder: Path) -> None:
    """Set what jobs inherit: the source for conda, and `folder` for caches that have no home."""
    os.environ["GIBBS_SOURCE"] = str(ROOT)
    if not os.access(PACKAGE, os.W_OK):
        os.environ.setdefault("NUMBA_CACHE_DIR", str(folder.absolute() / "numba"))
    if not os.access(Path.home(), os.W_OK):
        os.environ.setdefault("MPLCONFIGDIR", str(folder.absolute() / "matplotlib"))
