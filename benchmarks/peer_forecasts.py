"""Forecasts from the R packages iNEXT and preseqR, kept in a folder so that R runs once."""

import hashlib
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gibbs.data.sample import Sample
from gibbs.numerics.arrays import Floats

SCRIPT = Path(__file__).with_suffix(".R")
CACHE = Path(tempfile.gettempdir()) / "gibbs-peer-forecasts"


def peer_forecasts(method: str, samples: Sequence[Sample], more_samples: Sequence[int]) -> Floats:
    """The answers of a function in the R script, by sample, size and column; NaN if declined."""
    tasks = "".join(
        ";".join(" ".join(map(str, part)) for part in (more_samples, s.frequencies, s.counts))
        + "\n"
        for s in samples
    )
    kept = CACHE / hashlib.sha256((method + tasks + SCRIPT.read_text()).encode()).hexdigest()
    if not kept.exists():
        command = ["Rscript", str(SCRIPT), method]
        answers = subprocess.run(command, input=tasks, text=True, capture_output=True, check=True)
        CACHE.mkdir(exist_ok=True)
        kept.write_text(answers.stdout)
    return np.loadtxt(kept).reshape(len(samples), len(more_samples), -1)
