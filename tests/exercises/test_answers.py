from textwrap import dedent

import pytest

from mlai_lite.exercises.answers import blank, checked_ids, edited


def cell(text):
    return dedent(text).strip("\n").replace("<<", "# BEGIN ANSWER").replace(">>", "# END ANSWER")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x = 1", "x = 1"),
        ("<<\nt = 2\na, b = t, t\n>>\nuse(b, a)", "#?\na = ...\nb = ...\nuse(b, a)"),
        (
            "def f(a):\n    <<\n    b = a\n    return b\n    >>\nuse(f, b)",
            "def f(a):\n    #?\n    return ...\nuse(f, b)",
        ),
        (
            "def f(a):\n    <<\n    b = a\n    >>\n    return b",
            "def f(a):\n    #?\n    b = ...\n    return b",
        ),
        ("<<\ndef f(a):\n    return a\n>>\nuse(f, a)", "#?\nf = ...\nuse(f, a)"),
        ("for i in x:\n    <<\n    K[i] = 1\n    >>", "for i in x:\n    #?\n    ..."),
        ("if x:\n    <<\n    f()\n    >>\n    g()", "if x:\n    #?\n    ...\n    g()"),
        ("<<\na = [i for i in x]\n>>\nuse(a, i)", "#?\na = ...\nuse(a, i)"),
        ("<<\na = 1\n>>\nuse(lambda a: a)", "#?\nuse(lambda a: a)"),
        ("<<\na = 1\n>>\n<<\nb = a\n>>\nuse(b)", "#?\n#?\nb = ...\nuse(b)"),
    ],
)
def test_blank(source, expected):
    assert blank(cell(source)) == expected.replace("#?", "# Your answer here")


@pytest.mark.parametrize("source", ["<<\na = 1", "a = 1\n>>", "<<\n<<\n>>\n>>", ">>\n<<"])
def test_unpaired_markers_cannot_leak_an_answer(source):
    with pytest.raises(ValueError, match="needs its own"):
        blank(cell(source))


def test_a_check_in_a_comment_is_no_check():
    assert checked_ids('# Try check("1.1").\ncheck(\n    "1.2", x)\n') == ["1.2"]


def test_two_checks_on_a_line_are_both_found():
    assert checked_ids('if check("1.1", a) and check("1.2", b): go()') == ["1.1", "1.2"]


def test_an_edit_touches_only_the_answer():
    source = cell("a = b\n<<\nb = a + a\n>>\nuse(a)")
    assert edited(source, {"a": "c", "+ c": "- 1"}) == cell("a = b\n<<\nb = c - 1\n>>\nuse(a)")
    with pytest.raises(ValueError, match="has no 'use'"):
        edited(source, {"use": ""})
