from pathlib import Path

from gibbs.pipeline.job import job
from gibbs.pipeline.outputs import write_text
from gibbs.pipeline.tsv import read_tables
from gibbs.report.gallery import dataset_figures
from gibbs.report.latex import dataset_latex
from gibbs.report.style import save_figure

with job(snakemake):
    tables = read_tables(snakemake.input.tables)
    Path(snakemake.output.figures).mkdir(exist_ok=True)
    for stem, figure in dataset_figures(tables):
        save_figure(figure, Path(snakemake.output.figures, f"{stem}.png"))
    for stem, text in dataset_latex(tables):
        write_text(Path(snakemake.output.latex, f"{stem}.tex"), text)
