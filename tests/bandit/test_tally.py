import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from gibbs.bandit.tally import Ledger, Tally


def test_a_small_table_is_tallied_as_by_hand():
    counts = csr_array([[3, 1, 1, 0, 0], [0, 0, 2, 1, 0], [0, 0, 0, 0, 0]])
    assert {name: list(row) for name, row in Tally.from_counts(counts)._asdict().items()} == {
        "individuals": [5, 3, 0],
        "species": [3, 2, 0],
        "singletons": [2, 1, 0],
        "private_individuals": [4, 1, 0],
        "private_species": [2, 1, 0],
        "private_singletons": [1, 1, 0],
        "absent_species": [1, 2, 4],
        "private_doubletons": [0, 0, 0],
        "split_doubletons": [0, 0, 0],
    }


def test_doubletons_are_those_of_the_whole_survey():
    tally = Tally.from_counts(csr_array([[2, 2, 1, 1, 1], [0, 1, 1, 0, 1], [0, 0, 0, 1, 1]]))
    assert list(tally.private_doubletons) == [1, 0, 0]
    assert list(tally.split_doubletons) == [2, 1, 1]


@given(st.lists(st.tuples(st.integers(0, 2), st.lists(st.integers(0, 7), max_size=4))))
def test_the_ledger_agrees_with_a_recount(batches):
    ledger, table = Ledger(3), np.zeros((3, 8), int)
    for site, species in batches:
        ledger.observe(site, np.array(species, int))
        np.add.at(table[site], np.array(species, int), 1)
    np.testing.assert_array_equal(ledger.tally, Tally.from_counts(csr_array(table)))


def test_stored_zeros_are_not_species():
    counts = csr_array(([0, 2, 1], [0, 1, 0], [0, 2, 3]))
    assert list(Tally.from_counts(counts).private_species) == [1, 1]
    assert counts.nnz == 3


@pytest.mark.parametrize("cell", [-1, 0.5, np.nan])
def test_cells_must_be_counts(cell):
    with pytest.raises(ValueError, match="counts must be whole"):
        Tally.from_counts(csr_array([[1, cell]]))
