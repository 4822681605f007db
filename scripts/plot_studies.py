from pathlib import Path

from gibbs.pipeline.job import job
from gibbs.pipeline.tsv import read_tables
from gibbs.report.gallery import study_figure
from gibbs.report.style import save_figure

with job(snakemake):
    tables = read_tables(snakemake.input.tables)
    for path in map(Path, snakemake.output.png):
        save_figure(study_figure(path.stem, tables), path)
