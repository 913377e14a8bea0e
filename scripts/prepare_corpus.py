"""Copy a corpus into the project's corpus folder, refusing a file whose checksum is wrong.

`spacy project assets` reports a wrong checksum but keeps the file and exits with 0.
"""

import hashlib
import shutil
import sys
from pathlib import Path

import smart_open
import srsly
import typer

SPLITS = ("train", "dev", "test")


def prepare(corpora: Path, prefix: str, output: Path, suffix: str = "conllu") -> None:
    """Read CORPORA/PREFIX-{train,dev,test}.SUFFIX, plain or gzipped, into OUTPUT."""
    assets = srsly.read_yaml("project.yml")["assets"]
    checksums = {Path(asset["dest"]).name: asset["checksum"] for asset in assets}
    sources = {split: _find(corpora / f"{prefix}-{split}.{suffix}") for split in SPLITS}
    for source in sources.values():
        _verify(source, checksums.get(source.name.removesuffix(".gz")))
    output.mkdir(parents=True, exist_ok=True)
    for split, source in sources.items():
        with (
            smart_open.open(source, "rb") as file,
            (output / f"{split}.{suffix}").open("wb") as copy,
        ):
            shutil.copyfileobj(file, copy)


def _find(path: Path) -> Path:
    for candidate in (path, path.with_name(f"{path.name}.gz")):
        if candidate.is_file():
            return candidate
    sys.exit(f"Error: {path} is missing; run `spacy project assets`, or set --vars.corpora.")


def _verify(path: Path, expected: str | None) -> None:
    if expected is None:
        print(f"{path}: not one of the project's assets, so it has no checksum")
        return
    with smart_open.open(path, "rb") as file:
        found = hashlib.md5(file.read(), usedforsecurity=False).hexdigest()
    if found != expected:
        sys.exit(
            f"Error: {path} has the checksum {found}, not {expected}; "
            "fetch it again, or put your version's checksum in project.yml."
        )
    print(f"{path}: checksum verified")


if __name__ == "__main__":
    typer.run(prepare)
