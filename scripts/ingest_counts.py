from gibbs.data.read import read_dataset
from gibbs.pipeline.census import check_census
from gibbs.pipeline.job import job
from gibbs.pipeline.outputs import whole_file

with job(snakemake):
    dataset = read_dataset(**snakemake.params.reading)
    if snakemake.params.is_census:
        trees = dataset.pooled()
        check_census(snakemake.input.files[0], trees.individuals, trees.species)
    with whole_file(snakemake.output.counts) as scratch:
        dataset.save(scratch)
