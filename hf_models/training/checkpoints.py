"""Finding where an interrupted run left off."""

from pathlib import Path

STATE_FILE = "trainer_state.json"
"""The Trainer writes this file last, and so does the training of vectors."""


def last_checkpoint(checkpoints: Path) -> Path | None:
    """The latest that is whole."""
    states = checkpoints.glob(f"checkpoint-*/{STATE_FILE}")
    whole = [state.parent for state in states if state.stat().st_size]
    return max(whole, key=step_of, default=None)


def step_of(checkpoint: Path) -> int:
    return int(checkpoint.name.rpartition("-")[2])
