from gibbs.bandit.chunk import Chunk
from gibbs.pipeline.job import job
from gibbs.pipeline.tsv import write_study
from gibbs.reproduction.arm_pulls import arm_pull_tables

with job(snakemake):
    chunks = map(Chunk.load, snakemake.input.chunks)
    study = arm_pull_tables(chunks, snakemake.input.published, **snakemake.params.settings)
    write_study(study, snakemake.output.tables, snakemake.output.checks)
