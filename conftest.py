"""Have nbval run every notebook, and compare what the solutions print with what they stored."""

import os
from contextlib import ExitStack
from unittest import mock

import pytest
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel
from nbval.plugin import IPyNbFile

from mlai_lite.course import execute, outputs


class Notebook(IPyNbFile):
    """nbval's collector, with a kernel like the one that `mlai-lite build` uses."""

    def setup(self):
        # HTML and SVG hold pictures. Every number in them is also in the plain text.
        self.skip_compare += ("text/html", "image/svg+xml")
        self.skip_compare += ("stderr",)  # where a slow machine shows progress
        self.sanitize_patterns = outputs.NOT_COMPARED
        self.cleanup = ExitStack()
        folder = self.cleanup.enter_context(execute.scratch_folder(self.path.parent))
        with mock.patch.dict(os.environ, execute.kernel_environment(folder / ".ipython")):
            self.kernel = RunningKernel(CURRENT_ENV_KERNEL_NAME, cwd=str(folder))

    def teardown(self):
        with self.cleanup:
            super().teardown()


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path, parent):
    collectors = yield
    if file_path.suffix == ".ipynb":  # in place of nbval's own, should --nbval be given too
        return [Notebook.from_parent(parent, path=file_path)]
    return collectors
