"""Where a run writes, such that a trained pipeline is whole or absent, and never lost."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hf_models.errors import InputError
from hf_models.training.checkpoints import discard, last_checkpoint, writing


def checkpoints_of(output: Path) -> Path:
    path = output.resolve()
    return path.with_name(f"{path.name}.partial") / "checkpoints"


def fingerprint_of(run: Any) -> str:
    """`run` is all that decides the result, as JSON values."""
    return hashlib.sha256(json.dumps(run, sort_keys=True).encode()).hexdigest()


class OutputFolder:
    """The run works in DIR.partial, and its pipeline is renamed to DIR at the very end."""

    def __init__(self, path: Path, overwrite: bool, resume: bool) -> None:
        self.path, self.checkpoints = path.resolve(), checkpoints_of(path)
        self._work = self.checkpoints.parent
        self._fingerprint = self._work / "fingerprint"
        self._lock = FileLock(self._work / "lock", blocking=False)
        self._overwrite, self._resume = overwrite, resume
        self._check_destination()
        is_ours = self._fingerprint.is_file() or [*self._work.glob("*")] == [self._work / "lock"]
        if _is_occupied(self._work) and not is_ours:
            raise InputError(f"{self._work} is in the way; move it, or choose another --output.")

    def begin(self, fingerprint: str = "") -> None:
        """A resumed run must have the same fingerprint."""
        self._work.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(f"Another run is writing {self.path}; wait for it to end.") from None
        if last_checkpoint(self.checkpoints):
            if self._resume and self._fingerprint.read_text() == fingerprint:
                return
            if self._resume:
                raise InputError(
                    f"The run in {self._work} had other corpora or settings, or another device; "
                    "repeat its command, or use --overwrite in place of --resume to start afresh."
                )
            if not self._overwrite:
                raise InputError(
                    f"{self._work} holds an interrupted run; "
                    "add --resume to go on with it, or --overwrite to start afresh."
                )
        discard(self.checkpoints)
        self._fingerprint.write_text(fingerprint)

    def finish(self, nlp: Any) -> None:
        """`nlp` is a pipeline, or a model that has no component."""
        new, old = self._work / "new", self._work / "old"
        with writing(new):
            nlp.to_disk(new)
        self._check_destination()
        if self.path.exists():
            shutil.rmtree(old, ignore_errors=True)
            self.path.rename(old)
        new.rename(self.path)
        for part in (self.checkpoints, old):  # While the fingerprint still marks them as ours.
            discard(part)
        self._lock.release()
        shutil.rmtree(self._work)

    def _check_destination(self) -> None:
        if Path.cwd().is_relative_to(self.path) or self.path.is_mount():
            raise InputError(f"{self.path} cannot be replaced; give --output a new folder in it.")
        if not _is_occupied(self.path):
            return
        if not _is_ours(self.path):
            raise InputError(f"{self.path} exists and is no pipeline; choose another --output.")
        if not self._overwrite:
            raise InputError(
                f"{self.path} holds a pipeline; choose another --output, or add --overwrite."
            )


def _is_ours(path: Path) -> bool:
    """A pipeline, or a model that `nnlp train` saved by itself."""
    if all((path / name).is_file() for name in ("config.cfg", "meta.json")):
        return True
    config = path / "config.json"
    return config.is_file() and b'"nnlp_tuning"' in config.read_bytes()


def _is_occupied(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists()
