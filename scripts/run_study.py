from gibbs.data.dataset import Dataset
from gibbs.pipeline.job import job
from gibbs.pipeline.stages import run_study
from gibbs.pipeline.tsv import read_tables, write_study

with job(snakemake):
    datasets = [Dataset.load(file) for file in snakemake.input.counts]
    params, needed = snakemake.params, read_tables(snakemake.input.needed)
    study = run_study(params.study, params.settings, datasets, needed, params.seed)
    write_study(study, snakemake.output.tables, snakemake.output.checks)
