"""A view on a page with no kernel: its controls choose among frames that were drawn ahead."""

import json
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

SCRIPT = Path(__file__).with_suffix(".js")
STYLE = Path(__file__).with_suffix(".css")

_STILL = "A still picture. Open the lab in Jupyter to click or drag on it."
_PARTIAL = "Here only these controls work. Open the lab in Jupyter to click or drag on the rest."
# A shadow root keeps one frame's ids and styles from reaching another's, or the page.
_FRAME_STYLE = (
    "<style>div{display:flex;flex-direction:column;height:100%}"
    "svg{flex:1;width:100%;min-height:0;overflow:visible}"
    "pre{margin:.5em;white-space:pre-wrap;font-size:.8em}</style>"
)


def html(view: Mapping[str, Any], description: str, src: str) -> str:
    """One element, which fetches `frames_file(view)` from `src` if it has any controls."""
    controls = "".join(_control(**control) for control in view["controls"])
    frames = f'data-src="{escape(src)}"' if controls else ""
    note = (_PARTIAL if controls else _STILL) if view.get("partial") else ""
    width, height = view["size"]
    sliders = [control for control in view["controls"] if control["kind"] == "slider"]
    label = max((len(each["label"]) for each in sliders), default=0)
    readout = max((len(text) for each in sliders for text in each["readouts"]), default=0)
    sizes = f"--view-shape: {width:g} / {height:g}; --label: {label}.5ch; --readout: {readout}ch"
    first = view["first"].replace("\n", "&#10;")
    return (
        f'<static-view {frames} style="{sizes}">'
        + (f'<fieldset disabled aria-label="Controls">{controls}</fieldset>' if controls else "")
        + f'<div class="view-frame"><template shadowrootmode="open" shadowrootclonable>'
        f'{_FRAME_STYLE}<p id="about" hidden>{escape(description)}</p>'
        f"<div>{first}</div></template></div>"
        f'<p class="view-note" role="status">{note}</p></static-view>'
    )


def frames_file(view: Mapping[str, Any]) -> bytes:
    """The frames as a script, since a page that is opened from a disk may fetch nothing else."""
    return f"document.currentScript.frames={json.dumps(view['frames'])}\n".encode()


def _control(kind: str, label: str, readouts: list[str], start: int) -> str:
    label, readout = escape(label), escape(readouts[start])
    stops = f'data-readouts="{escape(json.dumps(readouts))}" autocomplete="off"'
    if kind == "seed":
        return f'<button type="button" value="{start}" {stops}>{label}</button>'
    if kind == "toggle":
        return f'<label><input type="checkbox" {stops}{" checked" * start}>{label}</label>'
    if kind == "menu":
        options = "".join(
            f"<option{' selected' * (index == start)}>{escape(option)}</option>"
            for index, option in enumerate(readouts)
        )
        return f'<label>{label}<select aria-label="{label}" {stops}>{options}</select></label>'
    return (
        f'<label class="view-slider"><span>{label}</span><input type="range" min="0" '
        f'max="{len(readouts) - 1}" value="{start}" aria-label="{label}" '
        f'aria-valuetext="{readout}" {stops}>'
        f'<span class="view-readout" aria-hidden="true">{readout}</span></label>'
    )
