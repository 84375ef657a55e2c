"""Every Python example in the manual runs, and every link between its pages leads somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(text):
    """A page's Python blocks as one script, each line keeping its number for the traceback."""
    script = ""
    for block in re.finditer(r"^ *```python\n(.*?)^ *```$", text, flags=re.MULTILINE | re.DOTALL):
        script += "\n" * (text.count("\n", 0, block.start(1)) - script.count("\n"))
        script += dedent(block[1])
    return script


def test_examples_keep_their_order_and_line_numbers():
    page = "Prose\n```python\na = 1\n```\n```text\nno\n```\n- Item\n  ```python\n  b = a\n  ```\n"
    assert examples(page).split("\n") == ["", "", "a = 1", *[""] * 6, "b = a", ""]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    script = tmp_path / f"{page.stem}_md.py"
    script.write_text(examples(text), encoding="utf-8")
    assert bool(examples(text)) == ("```python" in text)
    result = subprocess.run(
        [sys.executable, script],
        cwd=tmp_path,
        env={**os.environ, "MPLBACKEND": "Agg", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\(([^:)#\s]+)[)#]", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
