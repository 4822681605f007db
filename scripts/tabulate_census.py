from gibbs.data.read import read_dataset
from gibbs.pipeline.job import job
from gibbs.pipeline.tsv import write_study
from gibbs.reproduction.census import census_tables

with job(snakemake):
    census = read_dataset(snakemake.input.census, layout="species-by-site")
    write_study(census_tables(census.survey), snakemake.output.tables, snakemake.output.checks)
