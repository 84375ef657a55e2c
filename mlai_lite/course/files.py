"""Which files travel with the notebooks."""

from pathlib import Path

_NOT_DATA = {"source", "solutions", "diagrams", "__pycache__"}


def beside(notebooks: Path) -> list[Path]:
    """The files that notebooks may read, such as data and checks, relative to their folder."""
    paths = (path.relative_to(notebooks) for path in notebooks.rglob("*") if path.is_file())
    return sorted(
        path
        for path in paths
        if path.suffix != ".ipynb"
        and not any(part.startswith(".") or part in _NOT_DATA for part in path.parts)
    )


def named_in(text: str, notebooks: Path) -> dict[Path, bytes]:
    """The content of each of those files that some text names."""
    return {
        path: (notebooks / path).read_bytes() for path in beside(notebooks) if path.name in text
    }
