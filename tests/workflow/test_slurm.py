"""On demand, where `sbatch` works: pytest -m slurm --basetemp FOLDER_THAT_THE_NODES_SHARE."""

import subprocess
import time

import pytest
from workflow_runs import PLOTS, command, environment, run, tables_of, write_config

pytestmark = pytest.mark.slurm
ON_SLURM = ("--workflow-profile", "slurm", "--seconds-between-status-checks", "2")


def test_the_thesis_gives_the_same_tables_as_a_local_run(tmp_path):
    run(tmp_path, "--config", "output=local")
    printed = run(tmp_path, *ON_SLURM, "--config", "output=cluster")
    assert "submitted with SLURM jobid" in printed
    assert tables_of(tmp_path / "cluster") == tables_of(tmp_path / "local") != {}


def test_a_users_config_survives_a_cancelled_job(tmp_path):
    (tmp_path / "wood.csv").write_text(PLOTS.format(*"ABC"))
    write_config(
        tmp_path / "wood.yaml",
        datasets={"my wood": {"path": "wood.csv", "layout": "site-by-species"}},
        bandit={"scenarios": {"mine": {"dataset": "my wood"}}, "runs": 60, "chunk_size": 30},
    )
    run(tmp_path, "--configfile", "wood.yaml", "--config", "output=local")
    with (log := tmp_path / "printed").open("w") as printed:
        options = command("--configfile", "wood.yaml", *ON_SLURM)
        cluster = subprocess.Popen(options, cwd=tmp_path, env=environment(), stderr=printed)
    while not (running := running_simulations(tmp_path)):
        assert cluster.poll() is None, log.read_text()
        time.sleep(0.5)
    subprocess.run(["scancel", running[0]], check=True)
    assert cluster.wait() == 0, log.read_text()
    assert "Trying to restart job" in log.read_text()
    assert tables_of(tmp_path / "results" / "wood") == tables_of(tmp_path / "local")


def running_simulations(folder):
    """The ids of this test's simulation jobs, once one has begun its work."""
    if not list(folder.glob("results/wood/logs/simulate_contest/*/*.log")):
        return []
    query = ["squeue", "--me", "--noheader", "--states=R", "--format=%i|%Z|%k"]
    jobs = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    return [job.split("|")[0] for job in jobs if f"|{folder}|" in job and "simulate" in job]
