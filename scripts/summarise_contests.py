from gibbs.bandit.chunk import Chunk, gather
from gibbs.bandit.summary import curves, pulls, summary
from gibbs.pipeline.job import job
from gibbs.pipeline.tsv import write_tables

with job(snakemake):
    chunks = gather(map(Chunk.load, snakemake.input.chunks))
    tables = {"summary": summary(chunks), "curves": curves(chunks), "pulls": pulls(chunks)}
    write_tables(tables, snakemake.output.tables)
