from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats
from scipy.sparse import csr_array

from gibbs.bandit.chunk import Chunk
from gibbs.bandit.populations import ZipfScenario
from gibbs.bandit.simulation import simulate
from gibbs.bandit.summary import curves, pulls, summary
from gibbs.data.survey import Survey

ZIPF = {"zipf": [1.2, 1.2, 2], "species": 200, "support": 150}
SURVEY = Survey(
    csr_array(
        [[5, 5, 5, 5, 0], [0, 0, 0, 0, 0], [9, 0, 0, 0, 1], [0, 2, 0, 0, 0], [6, 6, 0, 0, 0]]
    ),
    ("001", "empty", "NA", "small", "even"),
    tuple("abcde"),
)


def contest(settings=ZIPF, survey=None, **changes):
    sizes = {"runs": range(6), "initial": 5, "draws": 20, "batch": 5}
    strategies = ("recommended", "hpy-ts", "uniform")
    return simulate("s", settings, survey, **{**sizes, "strategies": strategies, **changes})


def test_tables_do_not_depend_on_chunks_or_their_order(tmp_path):
    for name, runs in (("late", [4, 5]), ("early", range(4))):
        contest(runs=runs).save(tmp_path / name)
    pieces, whole = [Chunk.load(tmp_path / name) for name in ("late", "early")], [contest()]
    for table in (summary, curves, pulls):
        assert_frame_equal(table(pieces), table(whole), check_exact=True)


def test_a_strategy_s_result_depends_on_the_seed_and_not_on_its_rivals():
    together, alone = contest(), contest(strategies=["hpy-ts"])
    np.testing.assert_array_equal(together.pulls[:, 2], alone.pulls[:, 1])
    assert (contest(strategies=["hpy-ts"], seed=2).pulls != alone.pulls).any()


def test_strategies_meet_the_same_individuals():
    chunk = contest({"zipf": [0.5, 0.5]}, runs=range(40), strategies=["uniform", "round-robin"])
    same_pulls = (chunk.pulls[:, 1] == chunk.pulls[:, 2]).all(axis=1)
    assert same_pulls.any()
    np.testing.assert_array_equal(*chunk.new_species[same_pulls, 1:].T)


@pytest.mark.parametrize("data", ["abundance", "incidence"])
def test_discoveries_in_turn_have_their_closed_form_mean(data):
    shares = SURVEY.counts.toarray()[[0, 2, 4]] / [[20], [10], [12]]
    missed = (1 - shares).prod(axis=0)
    expected = (missed - missed**5).sum()
    sizes = {"initial": 1, "draws": 12, "batch": 2, "runs": range(300), "data": data}
    chunk = contest({"min_individuals": 10}, SURVEY, strategies=["round-robin"], **sizes)
    for found in (chunk.new_species[:, 1], chunk.expected_species[:, 1]):
        assert found.mean() == pytest.approx(expected, abs=3.5 * stats.sem(found))


def test_zipf_arms_have_fresh_supports_and_the_stated_law():
    rng, scenario = np.random.default_rng(1), ZipfScenario((1.3, 2))
    first, second = scenario.populations(rng), scenario.populations(rng)
    np.testing.assert_allclose(first[0].proportions, stats.zipfian(1.3, 2500).pmf(range(1, 2501)))
    for other in (first[1], second[0]):
        assert len(np.intersect1d(first[0].species, other.species)) == pytest.approx(2083, abs=40)
        assert (first[0].species == other.species).sum() < 10


def test_each_run_takes_a_random_few_of_the_sites_that_are_large_enough():
    table = pulls([contest({"sites": 2, "min_individuals": 10}, SURVEY, runs=range(20))])
    assert set(table.arm) == {"001", "NA", "even"}
    assert set(table.groupby(["strategy", "run"]).size()) == {2}
    assert table.best[table.arm == "001"].all()


def test_the_tables_agree_with_the_runs():
    chunk = contest(data="incidence")
    totals, by_draw = summary([chunk]).set_index("strategy"), curves([chunk])
    regret = chunk.new_species[:, 0] - chunk.new_species[:, 3]
    assert totals.regret_se["uniform"] == pytest.approx(stats.sem(regret))
    assert totals.best_arms_share["uniform"] == pytest.approx(chunk.pulls[:, 3, :2].sum() / 24)
    curve = by_draw[by_draw.strategy == "uniform"].set_index("draws")
    assert list(curve.index) == [0, 5, 10, 15, 20]
    assert curve.new_species[20] == pytest.approx(totals.new_species["uniform"])
    expected_regret = chunk.expected_species[:, 0] - chunk.expected_species[:, 3]
    band = stats.ttest_1samp(expected_regret, 0).confidence_interval()
    ends = curve.loc[20, ["expected_regret_lower_95", "expected_regret_upper_95"]]
    assert tuple(ends) == pytest.approx(band, abs=0.01)
    assert set(pulls([chunk], runs=2).groupby(["strategy", "run"]).pulls.sum()) == {4}


def test_one_run_has_means_but_no_errors():
    table = summary([contest(runs=[1])])
    assert table.new_species.notna().all()
    assert table.new_species_se.isna().all()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"strategies": ["hpy_ts"]}, "there is no strategy 'hpy_ts'"),
        ({"data": "presence"}, "abundance or incidence"),
        ({"data": "incidence", "batch": 7}, "do not divide into batches of 7"),
        ({"draws": 10**7}, "limited to 100,000"),
        ({"initial": 0}, "initial must be whole"),
        ({"runs": []}, "at least one run"),
        ({"sweeps": 0}, "sweeps must be whole"),
        ({"good_turing_constant": -1}, "from 0 up"),
        ({"settings": {"zipf": [1.3]}}, "two or more exponents"),
        ({"settings": {"zipf": [1, 2], "support": 4000}}, "at least as many species"),
        ({"settings": {"zipf": [1, 2], "species": 10**9}}, "limited to"),
        ({"settings": {"zipf": [1, 2], "sites": 3}}, "but not 'sites'"),
        ({"settings": {"zipf": [1] * 1000}, "draws": 90_000}, "too many for a contest"),
        ({"settings": {}}, "needs `zipf` exponents"),
        ({"settings": {"sites": 5}, "survey": SURVEY}, "needs 5 sites .* have 4"),
        ({"settings": {"min_individuals": 15}, "survey": SURVEY}, "needs 2 sites .* have 1"),
        ({"settings": {}, "survey": replace(SURVEY, presence=True)}, "not presence and absence"),
    ],
)
def test_a_bad_contest_is_refused_with_the_reason(arguments, reason):
    with pytest.raises(ValueError, match=reason):
        contest(**arguments)


def test_chunks_that_do_not_belong_together_are_refused():
    chunk = contest(runs=[1])
    with pytest.raises(ValueError, match="repeat a run"):
        summary([chunk, chunk])
    with pytest.raises(ValueError, match="different settings"):
        summary([chunk, contest(runs=[2], draws=10)])
    with pytest.raises(ValueError, match="no runs"):
        summary([])
