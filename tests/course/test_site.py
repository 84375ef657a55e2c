"""A small course is built twice, with its answers and without, and read in a real browser."""

import base64
import functools
import gzip
import http.server
import io
import re
import runpy
import shutil
import threading
import zipfile
from urllib.parse import unquote, urlsplit

import nbformat
import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import expect

import mlai_lite as mlai
from mlai_lite._support import materials
from mlai_lite.course import sources
from mlai_lite.course.cli import main
from mlai_lite.course.errors import CourseError
from mlai_lite.course.figures.running import Recording
from mlai_lite.course.site import downloads, formulas, front, generator, myst, output
from mlai_lite.course.site.contents import Contents

LAB = r"""# %% [markdown]
# # Lab 9: Tides & currents
#
# $\newcommand{\period}{T}$
#
# The sea has a period $\period$, and a boat costs $5 or $10.
#
# See [the tables](../docs/tables.md#2-spring-tides), and [ours](solutions/09_tides.ipynb).
#
# $$\newcommand{\height}{\mathbf{h}}$$
#
# $$a = 1, \qquad \frac{b}{2} = 3 \tag{1}$$
#
# % of the time, it is $\height$:
#
# $$
# \height = a_1 + a_2 + a_3 + a_4 + a_5 + a_6 + a_7 + a_8 + a_9 + b_1 + b_2 + b_3 + b_4 + b_5 + b_6
# $$

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from mlai_lite import widgets
from mlai_lite.exercises import check, progress, side_by_side

print("<b>printed</b> ``` and a line that is a good deal too long for the screen of any phone")
pd.read_csv("tides.csv")

# %% figure="tides/still" alt="A line that rises <steeply>"
plt.plot([0, 1], [0, 9]);

# %% [markdown]
# ### Exercise 9.1: the range
#
# **Think.** How far does the sea rise?
#
# Do not **Predict.**

# %% figure="tides/reward" alt="A dot"
# BEGIN ANSWER
rise = 4321 * 2
# END ANSWER

if check("9.1", rise):
    plt.scatter(0, 0)

# %% tags=["check"]
from mlai_lite.exercises.kinds import Value

Value(why="It is zanzibar twice over.", hints=["Double the `<amplitude>`."])

# %% [markdown] tags=["answer"] summary="Why <so>"
# ## A heading in a fold
#
# Because of the quagga.

# %%
print("Later:", rise)
side_by_side(widgets.toggle, widgets.toggle)

# %% tags=["verify"]
assert rise > 0, "narwhal"

# %% [markdown]
# ## Waves of period $\tau$
#
# <div style="height: 4000px"></div>

# %%
def draw(ax, number, flip):
    ax.plot([0, 1], [0, -number if flip else number])
    ax.set(ylim=(-3, 3), ylabel="height", xlabel="hour")
    print(f"drawn at {number} {flip}")


widgets.explore(draw, number=widgets.slider(1, 1, 3), flip=widgets.toggle())

# %%
progress(9)
"""
FILES = {
    "notebooks/source/09_tides.py": LAB,
    "notebooks/tides.csv": "hour,height\n0,1.5\n6,-1.5\n",
    "slides/09_tides.md": "# Tides\n\n---\n\n## The okapi answer\n\n![A line](tides/still)\n",
    "README.md": (
        "# Sea <i>&</i> sky\n\n![A badge](https://example.org/badge.svg)\n\nAll about *tides*.\n\n"
        "[Tables](docs/tables.md), [the deck](slides/09_tides.md), [reading](<a list.txt>),\n"
        "[the source](notebooks/source/09_tides.py), [keys](.env), [outside](../private.txt).\n"
    ),
    "docs/tables.md": (
        "# Tables\n\n## 2. Spring tides\n\n![A square](square.png)\n\n"
        "<!-- <img src='old.png'> -->\n\n"
        '<p align="center"><img src="a dot.svg" alt="Dot"><img src="//example.org/a.png"></p>\n'
    ),
    "docs/a dot.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
    "docs/an untitled page.md": "Words about the [lab](../notebooks/09_tides.ipynb).\n",
    "a list.txt": "Some books",
    ".env": "ibex",
    "../private.txt": "ibex",
}
ANSWERS = [b"4321", b"8642", b"zanzibar", b"quagga", b"okapi", b"# Yours"]
LAB_PAGE = "labs/09_tides.html"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("site") / "my course", FILES)
    Image.new("RGB", (9, 9)).save(folder / "docs/square.png")
    return folder


@pytest.fixture(scope="module")
def site(course):
    out = course.parent / "served" / "under" / "here"
    assert main(["site", "--from", str(course), "--out", str(out)]) == 0
    return out


@pytest.fixture(scope="module")
def address(site):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    handler = functools.partial(Quiet, directory=site.parents[1])
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/under/here/"
        server.shutdown()


@pytest.fixture
def page(browser, address):
    """A phone, on which any error, missing file or request beyond the site fails the test."""
    page = browser.new_page(base_url=address, viewport={"width": 390, "height": 844})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("response", lambda response: response.status < 400 or faults.append(response.url))
    page.route(lambda url: not url.startswith(address), lambda r: r.abort() or faults.append(r))
    yield page
    page.close()
    assert faults == []


def everything_in(site):
    """Every byte of a site, with its archives and its frames unpacked."""
    found = []
    for path in filter(lambda path: path.is_file(), site.rglob("*")):
        content = path.read_bytes()
        if path.suffix == ".zip":
            archive = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(map(archive.read, archive.namelist()))
        if path.suffix == ".js" and path.parent.name == "pictures":
            content = gzip.decompress(base64.b64decode(re.search(rb'"(.*)"', content)[1]))
        if path.parent.name != "_static":  # the theme's files and the fonts hold every number
            found.append(re.sub(rb' d="[^"]*"|[\d.]\d{4}\d+|\.\d+|\w{16,}', b"", content))
    return b"\n".join(found)


def test_every_link_leads_to_a_file_and_a_place_in_it(site):
    followed = set()
    for page in [*site.glob("*.html"), *site.glob("[dlm]*/*.html")]:
        for link in re.findall(r' (?:href|src|data-src)="([^"]*)"', page.read_text("utf-8")):
            url = urlsplit(link)
            if not (url.scheme or url.netloc) and url.path:
                target = (page.parent / unquote(url.path)).resolve()
                assert target.is_file() and target.is_relative_to(site), (page, link)
                assert not url.fragment or f'id="{url.fragment}"' in target.read_text("utf-8")
                followed.add(target.relative_to(site).as_posix() + f"#{url.fragment}".rstrip("#"))
    assert followed >= {
        LAB_PAGE,
        "labs/09_tides.ipynb",
        "slides/09_tides.html",
        "docs/tables.html#2-spring-tides",
        "docs/an untitled page.html",
        "files/a list.txt",
        "files/docs/square.png",
        "files/docs/a dot.svg",
    }


def test_no_page_shows_an_image_from_another_server(site):
    pages = "".join(page.read_text("utf-8") for page in site.rglob("*.html"))
    assert set(re.findall(r'(\w+)="(?:https:)?//example.org', pages)) == {"href"}


def test_a_link_publishes_no_hidden_file_and_none_outside_the_course(site):
    assert b"ibex" not in everything_in(site)


def test_a_site_of_chosen_labs_publishes_no_source_that_a_page_links_to(course):
    source = course / "notebooks/source/09_tides.py"
    assert Contents(course, [], solutions=True).may_publish(source)
    assert not Contents(course, ["9"], solutions=True).may_publish(source)


def test_the_download_is_the_students_notebook_with_what_it_needs(site):
    archive = zipfile.ZipFile(site / "labs/09_tides.zip")
    assert set(archive.namelist()) == {"09_tides.ipynb", "tides.csv", "checks/09_tides.json"}
    notebook = nbformat.read(site / "labs/09_tides.ipynb", 4)
    assert notebook.cells[0].source.startswith("# Lab 9")
    assert any("rise = ..." in cell.source for cell in notebook.cells)


def test_a_download_stops_if_our_checks_would_mark_its_exercises(tmp_path, monkeypatch):
    write(tmp_path, {"notebooks/source/01_tides.py": LAB.replace("9.1", "1.1")})
    contents = Contents(tmp_path, [], solutions=False)
    list(downloads.links(contents, contents.labs[0], tmp_path))
    first = nbformat.read(tmp_path / "labs/01_tides.ipynb", 4).cells[0].source
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError, match=r"Without checks/01_tides\.json"):
        exec(first, {})
    write(tmp_path, {"checks/01_tides.json": "{}"})
    exec(first, {})


def test_the_download_of_our_lab_has_the_checks_that_its_build_gave(tmp_path):
    contents = Contents(materials.ROOT, ["7"], solutions=True)  # an exercise there reads a file
    (lab,) = contents.labs
    list(downloads.links(contents, lab, tmp_path))
    notebook = nbformat.read(tmp_path / "labs" / f"{lab.stem}.ipynb", 4)
    assert notebook.cells[0].source.startswith("# Lab 7")
    checks = f"checks/{lab.stem}.json"
    archive = zipfile.ZipFile(tmp_path / "labs" / f"{lab.stem}.zip")
    assert archive.read(checks) == (materials.NOTEBOOKS / checks).read_bytes()


def test_no_solutions_leaves_no_answer_even_from_an_earlier_build(course, site, tmp_path):
    assert [answer for answer in ANSWERS if answer not in everything_in(site)] == []
    out = shutil.copytree(site, tmp_path / "site")
    (out / "CNAME").write_text("mine")
    assert main(["site", "--from", str(course), "--out", str(out), "--no-solutions"]) == 0
    published = everything_in(out)
    assert [answer for answer in [*ANSWERS, b"narwhal"] if answer in published] == []
    assert b"How far does the sea rise" in published and b"Double the" in published
    assert (out / "labs/09_tides.ipynb").is_file() and (out / "CNAME").read_text() == "mine"


def test_a_folder_of_other_files_is_refused_before_anything_runs(course, tmp_path, capsys):
    write(tmp_path, {"index.html": "mine"})
    assert main(["site", "--from", str(course), "--out", str(tmp_path)]) == 1
    printed = capsys.readouterr()
    assert "holds other files" in printed.err and not printed.out
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


def test_a_file_added_to_the_site_is_never_replaced(tmp_path):
    out = tmp_path / "out"
    output.prepare(out)
    output.replace(out, write(tmp_path / "first", {"a.html": "ours"}))
    write(out, {"b.html": "mine"})
    with pytest.raises(CourseError, match=r"b\.html is not ours"):
        output.replace(out, write(tmp_path / "second", {"b.html": "ours"}))
    assert (out / "b.html").read_text() == "mine" and (out / "a.html").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [(r"$\nonsense$", r"bad maths.*nonsense"), ("![A map](map.png)", "shows map.png")],
)
def test_a_fault_in_a_page_stops_the_build_and_names_it(course, tmp_path, text, message):
    contents = Contents(course, [], solutions=True)
    with pytest.raises(CourseError, match=rf"front_page\.py.*{message}"):
        generator.build(contents, {contents.front: f"# Title\n\n{text}"}, tmp_path)


def test_a_figure_on_the_front_page_stands_for_its_lab(tmp_path):
    labs = {
        f"0{n}_lab": f'# %% [markdown]\n# # Lab {n}: L{n}\n\n# %% figure="f{n}"\n1' for n in "123"
    }
    labs["front_page"] = "# %% [markdown]\n# # Hi\n#\n# ![Two](f2)\n#\n# ![Three](f3)\n#\n# Bye"
    write(tmp_path, {f"notebooks/source/{name}.py": text for name, text in labs.items()})
    figure = Figure(figsize=(10, 5))
    for box in [(0, 0, 0.2, 0.2), (0.5, 0.5, 0.5, 0.25)]:
        figure.add_axes(box).plot([0, 1])
    figure.savefig(svg := io.StringIO(), format="svg")
    run = Recording([], 0, {"f2": dict.fromkeys(["light", "dark"], svg.getvalue())}, {})
    contents = Contents(tmp_path, ["1", "2"], solutions=True)
    text = front.markdown(contents, dict.fromkeys(contents.sources, run), tmp_path)
    found = re.findall(r"L\d|Two|Three|Bye|More labs", text)
    assert found == ["L2", "Two", "Two", "Bye", "More labs", "L1"]
    (thumbnail,) = tmp_path.glob("pictures/*")
    assert 'viewBox="360 90 360 90"' in thumbnail.read_text()


@pytest.mark.parametrize(
    ("tex", "count"),
    [
        (r"\left(a\right) = \{1\}, \qquad b \leftarrow 2,\qquad c", 3),
        (r"\boxed{a, \qquad b}", 1),
        (r"\left[a, \qquad b\right]", 1),
        (r"\begin{aligned} a, \qquad b \end{aligned}", 1),
    ],
)
def test_only_whole_equations_are_set_apart(tex, count):
    assert len(formulas._equations(tex)) == count


def test_the_opening_is_the_title_and_the_first_words():
    text = "```\n# a comment\n```\n\nTitle\n=====\n\n[![CI](a)](b)\n\n> So\n\nOne\ntwo.\n\nMore."
    assert myst.opening(text, "name") == ("Title", "One\ntwo.")
    assert myst.opening("## Only a part", "name") == ("name", "")


@pytest.mark.browser
def test_a_lab_reads_as_it_was_written(page):
    page.goto("index.html")
    expect(page).to_have_title("Sea & sky")
    page.locator("article").get_by_role("link", name="Tides & currents").click()
    article = page.locator("article")
    for words in ["costs $5 or $10", "% of the time", "<b>printed</b> ```", "Later: 8642", "-1.5"]:
        expect(article.get_by_text(words).last).to_be_visible()
    expect(article.locator("mi[mathvariant=bold]")).to_have_text(["h", "h"])
    expect(article.get_by_role("heading", name="Waves of period τ")).to_be_visible()
    expect(article.get_by_role("img", name="A line that rises <steeply>")).to_have_count(1)
    expect(article.get_by_role("img", name="height against hour")).to_have_count(1)
    expect(article).not_to_contain_text(re.compile("narwhal|Well done|: right"))
    expect(article.locator(".exercise .question")).to_have_text(re.compile("^Think"))
    folds = {
        "Hint": "<amplitude>",
        "Worked answer": "4321",
        "Why <so>": "quagga",
        "With the worked": "# Yours",
        "Code": "plt.plot",
    }
    for summary, words in folds.items():
        expect(article.get_by_text(words)).to_be_hidden()
        article.locator("summary", has_text=re.compile(summary)).first.press("Enter")
        expect(article.get_by_text(words)).to_be_visible()


@pytest.mark.browser
def test_frames_load_when_near_and_then_follow_the_controls(page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(LAB_PAGE, wait_until="networkidle")
    assert not [url for url in requests if re.search(r"pictures/.*\.js", url)]
    view = page.locator("static-view")
    view.scroll_into_view_if_needed()
    expect(view.get_by_role("slider")).to_be_enabled()
    view.get_by_role("slider").press("End")
    view.get_by_role("checkbox").check()
    expect(view.get_by_text("drawn at 3 True")).to_be_visible()


@pytest.mark.browser
def test_the_figures_follow_the_theme_switch(page):
    page.goto(LAB_PAGE)
    light = page.locator("figure img:visible").get_attribute("src")
    page.locator(".theme-toggle:visible").click()
    assert page.locator("figure img:visible").get_attribute("src") != light
    expect(page.locator("static-view")).to_have_css("color-scheme", "dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 25, 29)")


@pytest.mark.browser
def test_search_finds_a_lab(page):
    page.goto("search.html?q=rise")
    expect(page.locator("ul.search a")).to_have_text(["Lab 9: Tides & currents"])


@pytest.mark.browser
@pytest.mark.parametrize(
    ("name", "scheme"), [("index.html", "light"), (LAB_PAGE, "light"), (LAB_PAGE, "dark")]
)
def test_a_page_fits_a_phone_and_passes_axe(page, name, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto(name)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
    page.wait_for_load_state("networkidle")
    for part in ["html", ".content"]:
        assert page.locator(part).evaluate("(part) => part.scrollWidth") == 390
    violations = Axe().run(page).response["violations"]
    assert [each for each in violations if each["impact"] in ("serious", "critical")] == []


def test_every_picture_in_our_labs_has_a_description():
    shows = re.compile(r"(?m)^(plt\.show|widgets\.(explore|display_plots))\(")
    cells = [cell for source in sources.find() for cell in sources.read(source)]
    pictures = [cell for cell in cells if "figure" in cell.metadata or shows.search(cell.source)]
    assert pictures
    assert [cell.metadata.origin for cell in pictures if not cell.metadata.get("alt")] == []


def test_the_front_page_draws_a_gaussian_process():
    names = runpy.run_path(materials.NOTEBOOKS / "source" / "front_page.py")
    ax = Figure().subplots()
    names["draw"](ax, observations=4, lengthscale=0.8)
    kernel = mlai.kernel(mlai.eq_cov, lengthscale=0.8)
    model = mlai.GP(names["x"][:4], names["y"][:4], kernel, sigma2=1e-4)
    mean, variance = model.predict(names["grid"])
    np.testing.assert_allclose(ax.lines[0].get_ydata(), mean.ravel(), atol=1e-6)
    top = ax.collections[0].get_paths()[0].vertices[:, 1].max()
    assert top == pytest.approx((mean + 2 * np.sqrt(variance)).max())

    names["draw"](prior := Figure().subplots(), observations=0, lengthscale=0.8)
    assert prior.collections[0].get_paths()[0].vertices[:, 1].max() == pytest.approx(2)
