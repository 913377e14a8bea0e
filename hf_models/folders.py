"""Finding a model in what `nnlp train` saved."""

from pathlib import Path


def component_folder(name_or_path: str | Path, component: str) -> str:
    """A pipeline's folder stands for its component's. A Hub name stays as it is."""
    path = Path(name_or_path).expanduser()
    inner = path / component
    return str(inner if inner.is_dir() else path if path.is_dir() else name_or_path)
