from pathlib import Path

import pandas as pd

from gibbs.pipeline.job import job
from gibbs.pipeline.outputs import write_text
from gibbs.pipeline.tsv import read_table, write_table
from gibbs.report.latex import latex_table

with job(snakemake):
    write_table(pd.concat(map(read_table, snakemake.input.checks)), *snakemake.output.comparison)
    for source, path in zip(snakemake.input.tables, snakemake.output.latex, strict=True):
        write_text(path, latex_table(read_table(source), Path(source).stem))
