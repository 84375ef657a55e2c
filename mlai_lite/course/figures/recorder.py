"""Runs inside a lab's kernel, where it takes over the showing of figures and views."""

import gc
import io
import re
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from IPython.display import publish_display_data
from matplotlib.figure import Figure
from matplotlib.text import Text

from mlai_lite import plot, widgets
from mlai_lite.course.figures.camera import Camera
from mlai_lite.course.figures.running import FIGURE, NAMED, VIEW, Job
from mlai_lite.plot import export

_FRAME_NUMBER = re.compile(r"(?<!\d)\d{3}$")


class Recorder:
    """Told when each cell begins and ends. Each picture is drawn at the moment it is shown."""

    def __init__(self, shell: Any, job: tuple[Any, ...]) -> None:
        self._job = Job(*job)
        self._diagrams = Path("diagrams").resolve()
        self._sequences: dict[str, dict[str, Figure]] = defaultdict(dict)
        self._made: dict[str, Any] = {"files": 0, "stills": {}, "controls": {}}
        self.begin(None, "", [])
        shell.display_formatter.ipython_display_formatter.for_type(Figure, self._show)
        shell.display_formatter.ipython_display_formatter.for_type(ipywidgets.Box, self._show)
        export.listeners.append(self._keep_written)
        gc.freeze()  # figures bring on many collections, which need not search the libraries

    def begin(self, name: str | None, place: str, favoured: list[str]) -> None:
        """A view that has no name can still be swept, by its place."""
        self._name, self._place, self._favoured = name, place, favoured
        self._shown: list[Any] = []
        self._errors: list[Exception] = []

    def end(self) -> None:
        plt.close("all")
        if self._errors:
            raise self._errors[0]
        if self._name and len(self._shown) != 1:
            raise ValueError(
                f"The cell for {self._name} drew {len(self._shown)} figures. It must draw just "
                "one, or end with widgets.explore(...)."
            )

    def finish(self) -> None:
        """Render the named figures, now that all the frames of each sequence are known."""
        for frames in self._sequences.values():
            self._render(dict(sorted(frames.items())))
        publish_display_data({NAMED: self._made})

    def _show(self, thing: Any) -> None:
        if isinstance(thing, ipywidgets.Box) and not hasattr(thing, "controls"):
            for child in thing.children:
                if isinstance(child, ipywidgets.Box):
                    self._show(child)
        elif not any(thing is earlier for earlier in self._shown):
            self._shown.append(thing)
            sys.stdout.flush()  # so that earlier text comes before the picture
            try:
                with redirect_stdout(io.StringIO()):  # what `draw` prints goes with its frame
                    (self._show_figure if isinstance(thing, Figure) else self._show_view)(thing)
            except Exception as error:  # IPython would print it, and carry on
                self._errors.append(error)

    def _show_figure(self, figure: Figure) -> None:
        if self._job.purpose == "site":
            (still,) = _both_themes([export.snapshot(figure)])
            publish_display_data({FIGURE: still | {"description": describe(figure)}})
            if self._name and not _FRAME_NUMBER.search(self._name):  # it needs no common page
                self._made["stills"][self._name] = still
                return
        if self._name:
            self._keep(self._name, figure)

    def _show_view(self, view: Any) -> None:
        job, name = self._job, self._name or self._place
        if unknown := set(self._favoured) - set(view.controls):
            raise ValueError(
                f"sweep= names {min(unknown)}. Choose from {', '.join(view.controls)}."
            )
        has_figure = isinstance(view, widgets.View)  # display_plots has only its files
        if job.sweep:
            self._made["controls"][name] = dict.fromkeys(view.controls)
            if has_figure and job.sweep in view.controls and fnmatchcase(name, job.only):
                self._sweep(name, view, job.sweep)
            return
        if not self._name and job.purpose != "site":
            return
        figure = view.figure() if has_figure else Figure()
        if self._name and has_figure:
            self._keep(name, figure)
        if job.purpose != "files":
            camera = Camera(view)
            if self._name:
                self._made["controls"][name] = camera.alone()
            if job.purpose == "site":
                film = camera.together(self._favoured)
                publish_display_data({VIEW: film | {"description": describe(figure)}})

    def _keep_written(self, path: Path, figure: Figure) -> None:
        if path.resolve().is_relative_to(self._diagrams):
            self._keep(
                path.resolve().relative_to(self._diagrams).with_suffix("").as_posix(), figure
            )

    def _keep(self, name: str, figure: Figure) -> None:
        if not self._job.sweep and fnmatchcase(name, self._job.only):
            self._sequences[_FRAME_NUMBER.sub("#", name)][name] = export.snapshot(figure)

    def _render(self, figures: dict[str, Figure], gif: str = "") -> None:
        job = self._job
        if job.purpose != "files":
            self._made["stills"] |= zip(figures, _both_themes(list(figures.values())), strict=True)
            return
        for kind in job.formats:
            if kind == "gif":
                plot.write_gif(Path(job.out, gif), figures.values(), dark=job.dark)
            else:
                paths = [Path(job.out, f"{name}.{kind}") for name in figures]
                plot.write_frames(paths, figures.values(), dark=job.dark)
            self._made["files"] += 1 if kind == "gif" else len(figures)

    def _sweep(self, name: str, view: widgets.View, control: str) -> None:
        sweep = view.sweep(control, self._job.frames)
        figures = {}
        for number, (value, readout) in enumerate(zip(sweep.values, sweep.readouts, strict=True)):
            figure = figures[f"{name}-{control}{number:03}"] = view.figure(**{control: value})
            # No slider will be there to show the value, so the picture must.
            if not any(f"{sweep.label} =" in text.get_text() for text in figure.findobj(Text)):
                caption = f"{sweep.label} = {readout}"
                figure.text(0.5, 1, caption, ha="center", va="bottom", size="large")
        self._render(figures, gif=f"{name}-{control}.gif")
        # The end of an earlier, longer sweep would pass for part of this one.
        for number, kind in product(range(len(figures), 1000), self._job.formats):
            Path(self._job.out, f"{name}-{control}{number:03}.{kind}").unlink(missing_ok=True)


def describe(figure: Figure) -> str:
    """What a figure's own words say of it: each panel's title, axes and legend."""
    panels = [figure.get_suptitle()]
    for ax in figure.axes:
        titles = [ax.get_title(side) for side in ("left", "center", "right")]
        axes = " against ".join(filter(None, [ax.get_ylabel(), ax.get_xlabel()]))
        keys = (
            [text.get_text() for text in legend.get_texts()] if (legend := ax.get_legend()) else []
        )
        panels.append(", ".join(filter(None, [*titles, axes, *keys])))
    words = "; ".join(dict.fromkeys(filter(None, panels)))
    return " ".join(
        re.sub(r"\\math\w+|[$\\{}]", "", f"A plot: {words}" if words else "A plot").split()
    )


def _both_themes(figures: list[Figure]) -> list[dict[str, str]]:
    """This darkens the figures for good."""
    light, night = (export.render_frames(figures, "svg", dark=each) for each in (False, True))
    return [{"light": a.decode(), "dark": b.decode()} for a, b in zip(light, night, strict=True)]
