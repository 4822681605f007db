"""The full tree census of Condit et al. (2002), which cannot ship with the workflow."""

import hashlib
import os
import urllib.request
from pathlib import Path

from gibbs.pipeline.locations import RESOURCES

FILE_NAME = "conditwebtable.xls"
SHA256 = "9dcbc82fcb65ce152e4e694d04571069ede8ab8781ecbee8c3489ce49ee9552b"
TREES, SPECIES = 41_688, 802
HOW_TO_GET = (
    f"Put {FILE_NAME} (the supplement of doi:10.1126/science.1066854) in resources/ or in the "
    "folder that GIBBS_DATA names, or add --config download=true."
)
_LARGEST_DOWNLOAD = 10_000_000


def find_census() -> Path | None:
    folders = [Path("resources"), RESOURCES]
    if named := os.environ.get("GIBBS_DATA"):
        folders.insert(0, Path(named).expanduser())
    return next(filter(Path.is_file, (folder.absolute() / FILE_NAME for folder in folders)), None)


def download_census(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            content: bytes = response.read(_LARGEST_DOWNLOAD)
    except OSError as error:
        raise ValueError(f"could not fetch {url}: {error}") from None
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise ValueError(f"{url} is not the census: its sha256 should be {SHA256}")
    return content


def check_census(path: str, trees: int, species: int) -> None:
    """Keep other data from appearing under the census's name; any faithful copy will do."""
    if (trees, species) != (TREES, SPECIES):
        raise ValueError(
            f"{path} is not the census: it holds {trees:,} trees of {species:,} species, "
            f"not {TREES:,} of {SPECIES}"
        )
