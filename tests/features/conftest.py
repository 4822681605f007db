import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from gibbs.data.survey import Survey


@pytest.fixture(scope="session")
def survey_of():
    def build(table):
        counts = csr_array(table).astype(np.int64)
        sites, species = (tuple(map(str, range(size))) for size in counts.shape)
        return Survey(counts, sites, species)

    return build


@pytest.fixture(scope="session")
def plots(resources, survey_of):
    return {
        name: survey_of(pd.read_csv(resources / f"{name}.tsv", sep="\t", index_col=0).to_numpy())
        for name in ("bci", "canal_plots")
    }
