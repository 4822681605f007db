from gibbs.pipeline.job import job
from gibbs.pipeline.outputs import write_text
from gibbs.pipeline.stages import check_inputs

with job(snakemake):
    advice = snakemake.params.advice
    files = dict(zip(advice, snakemake.input.counts, strict=True))
    check_inputs(files, advice, snakemake.params.scenarios)
    write_text(snakemake.output.flag, "")
