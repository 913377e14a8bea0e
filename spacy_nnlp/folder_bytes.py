"""A `save_pretrained` folder as bytes: its files, by name."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import srsly


def folder_to_bytes(save: Callable[[str], object]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        save(folder)
        files = {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}
    return bytes(srsly.msgpack_dumps(files))


def load_from_bytes(data: bytes, load: Callable[[str], object]) -> None:
    """An empty folder is not loaded."""
    if files := srsly.msgpack_loads(data):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in files.items():
                Path(folder, Path(name).name).write_bytes(content)
            load(folder)
