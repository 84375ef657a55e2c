"""What `build` stores of a cell's outputs, and what it counts as a change in them."""

import pytest
from nbformat.v4 import new_code_cell, new_output

from mlai_lite.course import outputs

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
)


def printed(text, *tags, whole=True):
    cell = new_code_cell(outputs=[new_output("stream", text=text)], metadata={"tags": list(tags)})
    return outputs.summary([cell], whole=whole)


@pytest.mark.parametrize("whole", [False, True])
def test_a_timing_counts_as_a_change_only_when_our_code_or_data_has_changed(whole):
    one, other = (printed(time, "nbval-ignore-output", whole=whole) for time in ("1 s", "2 s"))
    assert (one != other) == whole


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("error 1.2e-15", "error -3.55e-16", True),
        ("error 0.0e+00", "error 4.4e-14", True),
        ("-0.000", "0.000", True),
        ("0.1234567891", "0.1234567899", True),
        ("0.123", "0.124", False),
        ("-0.001", "0.001", False),
        ("1e-03", "2e-03", False),
        ("1.2e+15", "1.3e+15", False),
        ("100", "10", False),
    ],
)
def test_only_rounding_is_ignored_when_outputs_are_compared(one, other, same):
    assert (printed(one) == printed(other)) == same


def test_what_is_stored_depends_on_neither_timing_nor_a_kernel():
    still = {"image/png": PIXEL, "text/html": "<img class='mlai-still'>", "text/plain": "View"}
    cell = new_code_cell(
        outputs=[
            new_output("stream", name="stderr", text="a warning\n"),
            new_output("stream", text="before\n"),
            new_output("stream", text="\roptimize: 10 settings tried in 2 s"),
            new_output("stream", text="\roptimize: 20 settings tried in 3 s\n"),
            new_output("stream", text="after\n"),
            new_output("display_data", still),
            new_output("display_data", {"application/vnd.jupyter.widget-view+json": {}}),
        ]
    )
    outputs.tidy(cell)
    text, warning, picture = cell.outputs
    assert (text.text, warning.text) == ("before\nafter\n", "a warning\n")
    assert set(picture.data) == {"image/png", "text/plain"}
