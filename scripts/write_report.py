from pathlib import Path

from gibbs.data.dataset import Dataset
from gibbs.pipeline.job import job
from gibbs.pipeline.outputs import set_aside_superseded, write_text
from gibbs.report.page import render_page

with job(snakemake):
    folder = Path(snakemake.output.page).parent
    outline = snakemake.params.outline
    datasets = dict(
        zip(outline["datasets"], map(Dataset.load, snakemake.input.counts), strict=True)
    )
    set_aside_superseded(folder, snakemake.input)
    write_text(snakemake.output.page, render_page(folder, outline, datasets))
