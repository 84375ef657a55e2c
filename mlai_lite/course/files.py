"""Which files travel with the notebooks, and how to write one without ever leaving half of it."""

import os
from pathlib import Path


def data_files(folder: Path) -> list[Path]:
    """The files that lie beside the notebooks for them to read, such as a sample CSV."""
    return [
        path
        for path in sorted(folder.iterdir())
        if path.is_file() and path.suffix != ".ipynb" and not path.name.startswith(".")
    ]


def write_whole(path: Path, content: bytes) -> None:
    """Write a file, making its folder. A full disk or Ctrl-C leaves `path` as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if partial.exists():
            partial.unlink()
