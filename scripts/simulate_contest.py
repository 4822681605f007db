from gibbs.bandit.simulation import simulate
from gibbs.data.dataset import Dataset
from gibbs.pipeline.job import job
from gibbs.pipeline.outputs import whole_file

with job(snakemake):
    name, params = snakemake.wildcards.scenario, snakemake.params
    scenario = dict(params.scenario)
    survey = Dataset.load(*snakemake.input.counts).survey if scenario.pop("dataset", None) else None
    first, last = map(int, snakemake.wildcards.runs.split("-"))
    for data, path in zip(params.data, snakemake.output.chunks, strict=True):
        runs = range(first, last + 1)
        chunk = simulate(
            name, scenario, survey, data=data, runs=runs, seed=params.seed, **params.design
        )
        with whole_file(path) as scratch:
            chunk.save(scratch)
