from gibbs.pipeline.census import download_census
from gibbs.pipeline.job import job
from gibbs.pipeline.outputs import whole_file

with job(snakemake), whole_file(snakemake.output.census) as scratch:
    scratch.write_bytes(download_census(snakemake.params.url))
