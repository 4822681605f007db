from collections import Counter

import pytest

from gibbs.data.read import read_dataset
from gibbs.reproduction.census import census_tables


def test_the_census_gives_the_printed_tables_but_for_two_slips(outside_data):
    census = read_dataset(outside_data / "conditwebtable.xls", layout="species-by-site").survey
    study = census_tables(census)
    indices = study.tables["table_5_2"]
    assert list(indices.site) == ["BCI", "P", "C", "S"]
    assert list(indices.shannon) == pytest.approx([4.2704, 5.2500, 3.4122, 3.9534], abs=5e-5)
    assert list(study.tables["table_5_1"].BCI) == pytest.approx([1, 0.4126, 0.358, 0.44], abs=5e-5)
    assert Counter(check.verdict for check in study.checks) == {"reproduced": 8, "corrected": 9}


def test_other_plots_do_not_pass_for_the_census(resources):
    plots = read_dataset(resources / "canal_plots.tsv", layout="site-by-species").survey
    study = census_tables(plots, {"BCI": "^P0", "P": "^P[1-4]", "C": "^C", "S": "^S"})
    verdicts = {check.item: check.verdict for check in study.checks}
    assert len(verdicts) == 17
    assert verdicts["Section 5.4.2: trees in the census"] == "not reproduced"
    assert verdicts["Table 5.1: Sørensen, BCI-P"] == "not reproduced"
