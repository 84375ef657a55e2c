"""A small course of a lecturer's own, whose lab is run once for all the tests that need it."""

from mlai_lite.course import sources
from mlai_lite.course.cli import main
from mlai_lite.course.figures import recordings

LAB = """\
# %%
import matplotlib.pyplot as plt
from mlai_lite import plot, widgets
plot.use_style()
print("before")
plt.plot([9, 9], color="#abcdef")
plt.show()
print("after")

# %% figure="toy/still"
plt.plot([1, 2], color="#123456", label="rise")
plt.gca().set(xlabel="year", ylabel="pace")
plt.legend()
plt.show()

# %% figure="toy/line" sweep="slope"
def draw(ax, slope, offset):
    ax.plot([0, 1], [offset, offset + slope])
    print("from", offset)
    ax.set(ylim=(0, 5), xticks=[], yticks=[])

widgets.explore(draw, slope=widgets.slider(2, 1, 3), offset=widgets.slider(0, 0, 1))

# %%
fig, ax = plt.subplots(layout="constrained")
plot.write_figure("diagrams/toy/fit000.svg")
ax.twinx().set_ylabel("a\\nvery\\nwide\\nlabel\\nindeed")
plot.write_figure("diagrams/toy/fit001.svg")
plot.write_figure("report.pdf")
"""

DECK = r"""# A <b>toy</b> $\lambda$

---

## Builds

+ one costs \$5
+ two

. . .

$$
\begin{aligned} a &= \underbrace{\textcolor{blue}{b + c + d}} \\ &< \text{</script>} \end{aligned}
$$

Notes:
Say $x^2$ aloud.

---

## Slider

![a line](toy/line?slope)

---

## Frames

```python
---
x = "$"
```

||| 30

![a fit](toy/fit*)

---

## Last

![still](toy/still)
"""


def write_course(root, lab=LAB):
    (root / "notebooks/source").mkdir(parents=True)
    (root / "notebooks/source/01_toy.py").write_text(lab, encoding="utf-8")
    (root / "slides").mkdir()
    (root / "slides/01_toy.md").write_text(DECK, encoding="utf-8")
    return root


def recorded(lab, site=False):
    return recordings.of({lab: sources.read(lab)}, site=site)[lab]


def built_course(tmp_path_factory):
    """The course, with its lab recorded for the site and its deck built from that recording."""
    root = tmp_path_factory.getbasetemp() / "a cöurse of lectures"
    if not root.exists():
        recorded(write_course(root) / "notebooks/source/01_toy.py", site=True)
        assert main(["slides", "--from", str(root)]) == 0
    return root
