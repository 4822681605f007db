from pathlib import Path

from gibbs.pipeline.job import job
from gibbs.pipeline.tsv import read_table
from gibbs.report.figures.contest import contest_figure
from gibbs.report.style import save_figure

with job(snakemake):
    curves = read_table(snakemake.input.curves)
    for scenario, path in zip(snakemake.params.scenarios, snakemake.output.png, strict=True):
        save_figure(contest_figure(curves, scenario), Path(path))
