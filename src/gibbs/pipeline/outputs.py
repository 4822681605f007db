"""Keep the output folder whole: one run at a time, no half-written file, no outdated one."""

import contextlib
import fcntl
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

_PARTIAL = ".partial-"
_MANIFEST = ".manifest.json"
_LAST_RUN = ".last_run"


@contextlib.contextmanager
def whole_file(path: str | Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once it is fully written."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{_PARTIAL}{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def claim_folder(folder: Path) -> IO[str]:
    """Lock `folder` while the returned file is open, and clear what a killed run left in it.

    Unlike Snakemake's own lock, this one ends with the process, however that ends.
    """
    folder.mkdir(parents=True, exist_ok=True)
    lock = (folder / ".lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise ValueError(f"another run is writing to {folder}") from None
    except OSError:
        pass  # Some cluster file systems have no locks.
    for leftover in folder.rglob(f"{_PARTIAL}{'[0-9a-f]' * 32}*"):
        leftover.unlink()
    return lock


def sign_run(folder: Path, records: Path) -> None:
    """Put one new signature in the output `folder` and beside Snakemake's `records` of it."""
    signature = uuid.uuid4().hex
    for file in _signature_files(folder, records):
        write_text(file, signature)


def outdating_files(folder: Path, records: Path) -> list[str]:
    """Inputs for the first jobs, which make all rerun if `records` are of some other run.

    Snakemake takes outputs that it has no record of, as in a moved folder, to be up to date.
    """
    signed, recorded = _signature_files(folder, records)
    signature = signed.read_text(encoding="utf-8") if signed.is_file() else ""
    # This also runs in a dry run, so it writes nothing in the output folder.
    marker = recorded.with_suffix(".outdated").absolute()
    if not recorded.exists() or recorded.read_text(encoding="utf-8") != signature:
        if folder.is_dir():
            write_text(marker, uuid.uuid4().hex)
        write_text(recorded, signature)
    return [str(marker)] if marker.exists() else []


def _signature_files(folder: Path, records: Path) -> tuple[Path, Path]:
    return folder / _LAST_RUN, records / hashlib.sha256(bytes(folder)).hexdigest()


def set_aside_superseded(folder: Path, current: Iterable[str]) -> None:
    """Move what the last run made, and this one does not, to `folder`/superseded."""
    manifest = folder / _MANIFEST
    names = sorted({os.path.relpath(path, folder) for path in current})
    former = json.loads(manifest.read_text(encoding="utf-8")) if manifest.exists() else []
    for name in set(former) - set(names):
        source, target = folder / name, folder / "superseded" / name
        if source.exists():
            if target.is_dir():
                shutil.rmtree(target)
            os.renames(source, target)
    write_text(manifest, json.dumps(names, indent=0))
