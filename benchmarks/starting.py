"""Time the first `make lab` beside version 0.1.0's: `python -m benchmarks.starting`.

Each row is a new clone with empty caches, so this needs a network. The clock stops when JupyterLab
prints its address. We install without compiling, which slows the first imports, so those are timed
too. Commit first: the clones hold only what is committed.
"""

import argparse
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "8660840"
FIRST_CELL = "import ipykernel.kernelapp; from mlai_lite import datasets, exercises, plot, widgets"


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def first_lab(commit: str, uv: str, folder: Path) -> tuple[float, float, float, float]:
    """Seconds to the address, to the first cell's end, and of processor time; and megabytes."""
    clone = folder / "clone"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
    subprocess.run(["git", "-C", clone, "checkout", "--quiet", commit], check=True)
    private = ["PIP_CACHE_DIR", "UV_CACHE_DIR", "JUPYTER_RUNTIME_DIR", "MPLCONFIGDIR"]
    environment = os.environ | {name: str(folder / name) for name in private}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    start, used = time.perf_counter(), processor_seconds()
    with subprocess.Popen(
        ["make", "lab", f"UV={uv}", f"PYTHON={sys.executable}", "ARGS=--no-browser"],
        cwd=clone,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as make:
        log = ""
        while "?token=" not in log:
            log += make.stdout.readline() or sys.exit(log)
        address = time.perf_counter() - start
        os.killpg(make.pid, signal.SIGKILL)  # a server that is just starting can miss a SIGTERM
        make.communicate()

    start = time.perf_counter()
    subprocess.run([clone / ".venv/bin/python", "-c", FIRST_CELL], env=environment, check=True)
    ready = address + time.perf_counter() - start
    size = sum(path.lstat().st_size for path in (clone / ".venv").rglob("*"))
    return address, ready, processor_seconds() - used, size / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uv", default=shutil.which("uv"), help="where uv is, if not on the PATH")
    uv = parser.parse_args().uv
    head = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True).strip()
    rows = {"0.1.0, pip": (FIRST_RELEASE, ""), "now, pip": (head, "")}
    if uv:
        rows["now, uv"] = (head, uv)

    print("| | To the address (s) | To the first cell (s) | Processor (s) | Disk (MB) |")
    print("|---|---|---|---|---|")
    before = None
    for name, (commit, installer) in rows.items():
        with tempfile.TemporaryDirectory() as folder:
            now = first_lab(commit, installer, Path(folder))
        before = before or now
        cells = (f"{new:.0f} ({new / old:.2f}×)" for new, old in zip(now, before, strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
