import pytest
from workflow_runs import PLOTS, run, write_config


@pytest.mark.parametrize(
    ("dataset", "named"),
    [
        ({"path": "a.csv", "layuot": "long"}, "'layuot' in datasets.x; did you mean 'layout'?"),
        ({"path": "absent.csv"}, "absent.csv: no such file"),
    ],
)
def test_a_fault_in_the_config_gets_one_line(tmp_path, dataset, named):
    write_config(tmp_path / "my.yaml", datasets={"x": dataset})
    lines = run(tmp_path, "--configfile", "my.yaml", succeeds=False).splitlines()
    assert named in lines[-1]
    assert len(lines) <= 2
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("text", "options", "named"),
    [
        ("", ["--configfile", "absent.yaml"], "absent.yaml"),
        ("", ["my.yaml"], "--configfile my.yaml"),
        ("", ["--config", "my.yaml"], "--configfile my.yaml"),
        ("", ["--config", "seed"], "key=value"),
        ("datasets:\n  a: {path: a.csv}\n b: 1", ["--configfile", "my.yaml"], "line 3"),
        ("plot,oak\nA,1", ["--configfile", "my.yaml"], "key: value"),
        ("output: my.yaml/out", ["--configfile", "my.yaml"], "my.yaml is a file"),
    ],
)
def test_a_fault_in_the_command_gets_one_line(tmp_path, text, options, named):
    (tmp_path / "my.yaml").write_text(text)
    lines = run(tmp_path, "--dry-run", *options, succeeds=False).splitlines()
    assert named in lines[-1]
    assert len(lines) <= 2


@pytest.mark.parametrize(
    ("cell", "settings", "named"),
    [("0.5", {}, "'ash'"), ("9", {"next_site": {"costs": {"moon": 2}}}, "datasets.bad.next_site")],
)
def test_a_fault_in_one_table_stops_all_heavy_jobs(tmp_path, cell, settings, named):
    (tmp_path / "good.csv").write_text(PLOTS.format(*"ABC"))
    (tmp_path / "bad.csv").write_text(PLOTS.format(*"ABC").replace(",9,", f",{cell},"))
    datasets = {
        name: {"path": f"{name}.csv", "layout": "site-by-species"} for name in ("good", "bad")
    }
    datasets["bad"] |= settings
    write_config(tmp_path / "my.yaml", datasets=datasets)
    printed = run(tmp_path, "--configfile", "my.yaml", succeeds=False)
    assert [
        line for line in printed.splitlines()[-5:] if line.startswith("Error: ") and named in line
    ]
    assert "Traceback" not in printed
    assert not list(tmp_path.glob("results/my/datasets/*/*.tsv"))
