"""Random streams that depend on what a job is, never on when or where it runs."""

import hashlib
import json

import numpy as np

Seed = int | np.random.Generator | None


def derive_rng(seed: int, *identity: str | int) -> np.random.Generator:
    """The stream for one piece of work, such as `derive_rng(1, "trees", "abundance", 17)`."""
    digest = hashlib.sha256(json.dumps([str(part) for part in (seed, *identity)]).encode())
    return np.random.default_rng(int.from_bytes(digest.digest()))
