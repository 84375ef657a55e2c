"""Merging a new version of a notebook into a student's copy."""

from collections import Counter
from copy import deepcopy
from unittest.mock import Mock
from uuid import uuid4

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from mlai_lite.course import copies, pairing
from mlai_lite.course.merge import MARK, merge
from mlai_lite.exercises.feedback import Status
from mlai_lite.exercises.page import marks

SETUP = "import numpy as np\nalpha = 4"
QUESTION = "md Exercise 1.1: square the number that you are given"
BLANK = 'def square(x):\n    return ...\ncheck("1.1", square)'
ANSWER = BLANK.replace("...", "x * x")
PLOT = "plot(x, y, color='red', label='data')"
LAB = [SETUP, QUESTION, BLANK, PLOT]


def cell(text):
    return new_markdown_cell(text) if text.startswith("md") else new_code_cell(text)


def built(texts):
    return nbformat.reads(copies.to_bytes([cell(text) for text in texts]).decode(), 4)


def shown(notebook):
    return ["NOTE" if MARK in cell.source else cell.source for cell in notebook.cells]


def update(theirs, ours):
    merged, changes = merge(theirs.metadata.mlai_lite.ids.split(), theirs, ours)
    assert len({cell.id for cell in merged.cells}) == len(merged.cells)
    nbformat.validate(deepcopy(merged))
    return merged, changes


def rewrite_ids(notebook):
    for cell in notebook.cells:
        cell.id = str(uuid4())


@pytest.fixture(params=["ids kept", "ids rewritten"])
def answered(request):
    notebook = built(LAB)
    notebook.cells[2].source = ANSWER
    if request.param == "ids rewritten":
        rewrite_ids(notebook)
    return notebook


def test_a_correction_arrives_and_the_answer_stays(answered):
    answered.cells[0].outputs = [new_output("stream", text="mine")]
    answered.cells[0].metadata.tags = ["important"]
    merged, changes = update(answered, built([f"{SETUP}0", QUESTION, BLANK, "md New"]))
    assert shown(merged) == [f"{SETUP}0", QUESTION, ANSWER, "md New"]
    assert merged.cells[0].outputs[0].text == "mine"
    assert merged.cells[0].metadata.tags == ["important"]
    assert str(changes) == "cells: 1 corrected, 1 added, 1 removed."


def test_where_both_changed_a_cell_theirs_runs_last(answered):
    new = BLANK.replace("(x)", "(number)")
    merged, changes = update(answered, built([SETUP, QUESTION, new, PLOT]))
    assert shown(merged) == [SETUP, QUESTION, "NOTE", new, ANSWER, PLOT]
    assert changes.revised == ["1.1"]

    newer = BLANK.replace("(x)", "(value)")
    merged, changes = update(merged, built([SETUP, QUESTION, newer, PLOT]))
    assert shown(merged) == [SETUP, QUESTION, "NOTE", "NOTE", newer, ANSWER, PLOT]
    assert changes.revised == ["1.1"]


def test_the_same_note_does_not_pile_up(answered):
    for word in ("here", "there", "anywhere"):
        answered, _ = update(answered, built([SETUP, f"{QUESTION} {word}", BLANK, PLOT]))
    assert shown(answered) == [SETUP, f"{QUESTION} anywhere", "NOTE", ANSWER, PLOT]


def test_a_new_question_is_pointed_out_only_to_those_who_answered(answered):
    ours = built([SETUP, f"{QUESTION} here", BLANK, PLOT])
    merged, _ = update(answered, ours)
    assert shown(merged) == [SETUP, f"{QUESTION} here", "NOTE", ANSWER, PLOT]
    assert "Exercise 1.1 has been revised" in merged.cells[2].source
    assert shown(update(built(LAB), ours)[0]) == shown(ours)


def test_a_new_check_is_pointed_out_though_no_cell_changed(answered):
    ours = built(LAB)
    answered.metadata.mlai_lite.exercises = {"1.1": "loose"}
    ours.metadata.mlai_lite.exercises = {"1.1": "tight"}
    assert shown(update(answered, ours)[0]) == [SETUP, QUESTION, "NOTE", ANSWER, PLOT]


@pytest.mark.parametrize("status", [Status.RIGHT, Status.WRONG])
def test_a_verdict_lasts_until_the_marking_changes(answered, status):
    card = {"text/plain": f"{status.mark} Exercise 1.1: {status.wording}"}
    printed = new_output("stream", text="mine")
    answered.cells[2].outputs = [printed, new_output("display_data", card)]
    answered.cells.append(deepcopy(answered.cells[2]))
    ours = built([SETUP, f"{QUESTION} here", BLANK, PLOT])
    answered.metadata.mlai_lite.exercises = ours.metadata.mlai_lite.exercises = {"1.1": "old"}
    assert [mark.status for mark in marks(update(answered, ours)[0].cells)] == [status] * 2

    ours.metadata.mlai_lite.exercises = {"1.1": "new"}
    merged, changes = update(answered, ours)
    assert [mark.status for mark in marks(merged.cells)] == [Status.UNATTEMPTED] * 2
    assert merged.cells[3].outputs == [printed] and changes.revised == ["1.1"]


def test_a_tick_counts_as_an_answer_though_nothing_was_typed():
    theirs = built(LAB)
    tick = {"text/plain": f"✓ Exercise 1.1: {Status.RIGHT.wording}"}
    theirs.cells[2].outputs = [new_output("display_data", tick)]
    assert update(theirs, built([SETUP, f"{QUESTION} here", BLANK, PLOT]))[1].revised == ["1.1"]


def test_an_answer_and_its_scratch_cell_follow_an_exercise_that_we_move(answered):
    answered.cells.insert(3, cell("square(3)"))
    merged, _ = update(answered, built([PLOT, "md a", "md b", QUESTION, BLANK, SETUP]))
    assert shown(merged) == [PLOT, "md a", "md b", QUESTION, ANSWER, "square(3)", SETUP]


def test_cells_that_they_moved_deleted_or_duplicated_stay_so(answered):
    setup, _, answer, plot = answered.cells
    answered.cells = [plot, setup, answer, deepcopy(answer)]
    merged, _ = update(answered, built([SETUP, QUESTION, BLANK, f"{PLOT} # new", "md End"]))
    assert shown(merged) == [f"{PLOT} # new", SETUP, ANSWER, ANSWER, "md End"]


def test_a_cell_that_they_wrote_over_is_still_paired_with_its_correction():
    theirs = built(LAB)
    theirs.cells[3].source = "hist(y)"
    merged, _ = update(theirs, built([*LAB[:3], f"{PLOT} # new"]))
    assert shown(merged) == [*LAB[:3], "NOTE", f"{PLOT} # new", "hist(y)"]


def test_an_answer_to_a_withdrawn_exercise_is_kept_apart_from_another():
    theirs, other = built(LAB), BLANK.replace("1.1", "1.2")
    theirs.cells[2].source = ANSWER
    merged, _ = update(theirs, built([SETUP, QUESTION, other, PLOT]))
    assert shown(merged) == [SETUP, QUESTION, other, "NOTE", ANSWER, PLOT]


def test_cells_with_the_same_text_are_told_apart():
    theirs = built(["md Why?", "md Write here"])
    theirs.cells[1].source = "md Because"
    merged, _ = update(theirs, built(["md How?", "md Write here", "md Why?", "md Write here"]))
    assert shown(merged) == ["md How?", "md Write here", "md Why?", "md Because"]


def test_an_answer_that_has_lost_its_id_stays_under_its_question():
    lab = ["md Why?", "md Write here", "md How?", "md Write here"]
    theirs = built(lab)
    theirs.cells[1].source += " because"
    rewrite_ids(theirs)
    assert shown(update(theirs, built([*lab, PLOT]))[0]) == [*shown(theirs), PLOT]


def test_a_cell_that_we_began_with_a_blank_line_is_still_known_as_ours():
    theirs = built([f"\n{SETUP}", QUESTION, f"\n{BLANK}"])
    theirs.cells[2].source = ANSWER
    merged, changes = update(theirs, built([f"\n{SETUP}0", QUESTION, f"\n{BLANK}"]))
    assert shown(merged) == [f"\n{SETUP}0", QUESTION, ANSWER]
    assert str(changes) == "cells: 1 corrected."


def test_cells_corrected_where_they_stood_are_not_compared_each_with_each(monkeypatch):
    def lab(remark):
        exercises = ((f"{QUESTION} {n}{remark}", BLANK.replace("1.1", f"1.{n}")) for n in range(50))
        return built([text for exercise in exercises for text in exercise])

    likeness = Mock(wraps=pairing._likeness)
    monkeypatch.setattr(pairing, "_likeness", likeness)
    assert str(update(lab(""), lab(" again"))[1]) == "cells: 50 corrected."
    assert likeness.call_count == 50


# Few words, so that cells often look alike, or are the same.
WORDS = st.sampled_from(["md", "a", "b", "c", '\ncheck("1.1")', '\ncheck("1.2")'])
TEXTS = st.lists(WORDS, min_size=1, max_size=4).map(lambda words: " ".join(words).strip())
VERSIONS = st.lists(TEXTS, min_size=1, max_size=8)
ACTIONS = st.sampled_from(["append", "replace", "add", "delete", "move", "duplicate", "run"])
EDITS = st.lists(st.tuples(ACTIONS, st.integers(0, 20), st.integers(0, 20), TEXTS), max_size=8)


def edited(notebook, edits, signature):
    """Whatever is typed ends with `signature`."""
    notebook = deepcopy(notebook)
    cells = notebook.cells
    for action, one, other, words in edits:
        one, other, words = one % len(cells), other % len(cells), f"{words} {signature}"
        if action == "append":
            cells[one].source += f" {words}"
        elif action == "replace":
            cells[one].source = words
        elif action == "add":
            cells.insert(one, cell(words))
        elif action == "delete" and len(cells) > 1:
            del cells[one]
        elif action == "move":
            cells.insert(other, cells.pop(one))
        elif action == "duplicate":
            cells.insert(other, deepcopy(cells[one]))
        elif action == "run" and cells[one].cell_type == "code":
            cells[one].outputs = [new_output("stream", text=words)]
    return notebook


def work(notebook):
    typed = (cell for cell in notebook.cells if "mine" in cell.source)
    return Counter((cell.source, str(cell.get("outputs"))) for cell in typed)


@settings(max_examples=200)
@given(VERSIONS, st.lists(st.tuples(EDITS, EDITS, st.booleans()), min_size=1, max_size=3))
def test_nothing_typed_is_lost_and_every_correction_arrives(texts, weeks):
    ours = theirs = built(texts)
    for week, (our_edits, their_edits, new_editor) in enumerate(weeks):
        theirs = edited(theirs, their_edits, "mine")
        ours = built([cell.source for cell in edited(ours, our_edits, f"week{week}").cells])
        if new_editor:
            rewrite_ids(theirs)
        merged, _ = update(theirs, ours)
        assert work(merged) == work(theirs)
        assert {text for text in shown(ours) if f"week{week}" in text} <= set(shown(merged))
        theirs = merged


@settings(max_examples=100)
@given(VERSIONS, EDITS, st.booleans())
def test_with_nothing_new_their_cells_stay_as_they_are(texts, edits, new_editor):
    theirs = edited(built(texts), edits, "mine")
    if new_editor:
        rewrite_ids(theirs)
    merged, _ = update(theirs, built(texts))
    assert [{**cell, "id": ""} for cell in merged.cells] == [
        {**cell, "id": ""} for cell in theirs.cells
    ]


@settings(max_examples=100)
@given(VERSIONS, EDITS, st.booleans())
def test_an_untouched_copy_becomes_the_new_version(texts, edits, new_editor):
    theirs = built(texts)
    ours = built([cell.source for cell in edited(theirs, edits, "new").cells])
    if new_editor:
        rewrite_ids(theirs)
    assert update(theirs, ours)[0] == ours
