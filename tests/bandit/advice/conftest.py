import numpy as np
import pytest
from scipy.sparse import csr_array

from gibbs.data.survey import Survey


@pytest.fixture(scope="session")
def survey_of():
    def build(table, presence=False):
        counts = csr_array(np.array(table, dtype=np.int64))
        sites = tuple(f"site {i}" for i in range(counts.shape[0]))
        return Survey(counts, sites, tuple(f"sp{k}" for k in range(counts.shape[1])), presence)

    return build


@pytest.fixture(scope="session")
def populations():
    """A rich, a middling and a poor site, each a Zipf law on its own order of 4,000 species."""
    rng = np.random.default_rng(1)
    weights = np.array([rng.permutation(np.arange(1, 4001.0) ** -s) for s in (1.1, 1.4, 2.2)])
    return weights / weights.sum(axis=1, keepdims=True)


@pytest.fixture(scope="session")
def survey(survey_of, populations):
    return survey_of(np.random.default_rng(2).multinomial(1500, populations))
