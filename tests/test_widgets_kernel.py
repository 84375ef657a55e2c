"""Views in a kernel with no browser."""

import nbformat
from nbclient import NotebookClient
from nbconvert import HTMLExporter

SETUP = """
import gc, ipywidgets, matplotlib.figure, matplotlib.pyplot as plt, psutil
from mlai_lite import widgets

def usage():
    gc.collect()
    figures = sum(isinstance(item, matplotlib.figure.Figure) for item in gc.get_objects())
    counts = figures, len(plt.get_fignums()), len(ipywidgets.widgets.widget._instances)
    return counts, psutil.Process().memory_info().rss / 1e6
"""
VIEW = """
widgets.explore(
    lambda ax, n, at: (ax.plot([0, n]), ax.axis("off")), figsize=(2, 1),
    n=widgets.slider(1, 0, 5), at=widgets.position(0, 0),
)
"""


def run(*cells):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    return NotebookClient(notebook, kernel_name="python3", store_widget_state=False).execute()


def test_running_a_cell_a_hundred_times_leaks_no_figures_and_little_memory():
    notebook = run(SETUP, *[VIEW] * 5, "usage()", *[VIEW] * 100, "usage()")
    (counts, megabytes), (counts_after, megabytes_after) = (
        eval(notebook.cells[index].outputs[0].data["text/plain"]) for index in (6, -1)
    )
    assert counts_after == counts
    assert megabytes_after - megabytes < 40

    del notebook.cells[2:]
    page, _ = HTMLExporter().from_notebook_node(notebook)
    assert 'class="mlai-still' in page, "with no kernel, the reader sees the picture"
    assert "widget-view+json" not in page
