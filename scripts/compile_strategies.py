from gibbs.bandit.simulation import simulate
from gibbs.pipeline.job import job
from gibbs.pipeline.outputs import write_text

with job(snakemake):
    for data in ("abundance", "incidence"):
        short = snakemake.params.design | {"initial": 10, "draws": 4, "batch": 2}
        simulate("compilation", {"zipf": [1.5, 2]}, data=data, runs=[1], **short)
    write_text(snakemake.output.flag, "")
