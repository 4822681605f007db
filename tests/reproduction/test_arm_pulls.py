from dataclasses import replace

import pytest

from gibbs.bandit.simulation import simulate
from gibbs.reproduction.arm_pulls import arm_pull_tables

EXPLOITATION = {"zipf": [1.3] * 2 + [2] * 6}


@pytest.fixture(scope="module")
def published(resources):
    return resources / "published_arm_pulls.tsv"


@pytest.fixture(scope="module")
def chunk():
    names = ["round-robin", "uniform", "hpy-ts", "good-turing"]
    return simulate(
        "pure-exploitation", EXPLOITATION, data="incidence", runs=range(1, 26), strategies=names
    )


def test_a_table_shows_the_first_runs_of_the_printed_strategies(chunk, published):
    ((stem, table),) = arm_pull_tables([chunk], published).tables.items()
    assert stem == "table_5_6"
    assert list(table.columns[:5]) == ["strategy", "run", "1 (1.3)", "2 (1.3)", "3 (2)"]
    assert list(table.strategy.unique()) == ["hpy-ts", "good-turing", "uniform", "oracle"]
    assert list(table.run) == list(range(1, 21)) * 4
    assert (table.iloc[:20, 2:].to_numpy() == chunk.pulls[:20, 3]).all()


def test_shares_and_claims_are_set_beside_the_printed_ones(chunk, published):
    checks = {check.item: check for check in arm_pull_tables([chunk], published).checks}
    assert len(checks) == 8
    uniform = checks["Table 5.6: share of pulls on the best arms, uniform"]
    binomial_error = (0.25 * 0.75 / 30 * (1 / 20 + 1 / 25)) ** 0.5
    assert uniform.tolerance == pytest.approx(3 * binomial_error, rel=0.3)
    assert uniform.verdict == "reproduced"
    assert checks["Figure 5.1, incidence: hpy-ts beats uniform"].verdict == "reproduced"


def test_the_checks_fail_when_strategies_are_mixed_up(chunk, published):
    swapped = replace(chunk, strategies=("oracle", "round-robin", "hpy-ts", "uniform", "other"))
    checks = arm_pull_tables([swapped], published).checks
    assert [check.verdict for check in checks if "uniform" in check.item] == ["not reproduced"] * 2


@pytest.mark.parametrize(
    ("scenario", "sizes", "tables"),
    [
        ("pure-exploitation", {"runs": [1]}, ["table_5_5"]),
        ("pure-exploitation", {"runs": [1, 2], "draws": 20}, ["table_5_5"]),
        ("my-own", {"runs": [1, 2]}, []),
    ],
)
def test_other_studies_are_not_compared_with_print(published, scenario, sizes, tables):
    study = arm_pull_tables([simulate(scenario, EXPLOITATION, strategies=[], **sizes)], published)
    assert (list(study.tables), study.checks) == (tables, [])
