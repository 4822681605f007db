from gibbs.analysis.advice import advise
from gibbs.data.dataset import Dataset
from gibbs.pipeline.job import job
from gibbs.pipeline.tsv import write_tables

with job(snakemake):
    dataset = Dataset.load(snakemake.input.counts)
    tables = advise(dataset, snakemake.params.seed, snakemake.threads, **snakemake.params.advice)
    write_tables(tables, snakemake.output.tables)
