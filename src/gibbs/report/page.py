"""The report: one page that needs no network and no script."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from gibbs.data.dataset import Dataset
from gibbs.pipeline.catalogue import ADVICE_TABLES, DATASET_TABLES
from gibbs.pipeline.tsv import read_table
from gibbs.report.blocks import Paragraph, Section
from gibbs.report.dataset_section import dataset_section
from gibbs.report.methods import REFERENCES, software
from gibbs.report.study_sections import study_sections, verdict_section

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def render_page(folder: Path, outline: Mapping[str, Any], datasets: Mapping[str, Dataset]) -> str:
    """From a run's output folder, and the outline of what that run built."""
    sections, seed = [], outline["seed"]
    if outline["studies"] and len(comparison := read_table(folder / "comparison.tsv")):
        sections.append(verdict_section(comparison))
    if outline["awaiting"]:
        sections.append(Section("Items that await the census", [Paragraph(outline["awaiting"])]))
    own = []
    for name, settings in outline["datasets"].items():
        place = folder / "datasets" / name
        files = (place / f"{stem}.tsv" for stem in DATASET_TABLES + ADVICE_TABLES)
        tables = {file.stem: read_table(file) for file in files if file.exists()}
        own.append(dataset_section(name, place, datasets[name], tables, settings, seed))
    studies = study_sections(folder, outline)
    sections += studies + own if outline["studies"] else own + studies
    return _TEMPLATES.get_template("report.html").render(
        title="Gibbs-type priors, reproduced" if outline["studies"] else "Species discovery",
        sections=sections,
        references=REFERENCES,
        software=software(seed),
    )
