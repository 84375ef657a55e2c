"""Making matplotlib's SVG smaller, with no change that can be seen."""

import re

_PATH = re.compile(rb'(?<= d=")[^"]*')
_PLACE = re.compile(rb'<use [^>]* x="[^"]*" y="[^"]*"|translate\([^)]*\)')
_LINES = re.compile(rb"L[^A-KM-Za-z]*")
_LIKE_MARKERS = re.compile(rb'<use [^>]*( style="[^"]*")/>\n(?:<use [^>]*\1/>\n)+')


def compact(svg: bytes) -> bytes:
    """Drop indents and repeats, and keep positions only to a hundredth of a point."""
    svg = re.sub(rb"\n +", b"\n", svg)
    svg = _PATH.sub(lambda path: _short_path(path[0]), svg)
    svg = _PLACE.sub(lambda place: _two_decimals(place[0]), svg)
    return _LIKE_MARKERS.sub(
        lambda run: b"<g%s>\n%s</g>\n" % (run[1], run[0].replace(run[1], b"")), svg
    )


def _two_decimals(text: bytes) -> bytes:
    return re.sub(rb"(?<=\.\d\d)\d+", b"", text)


def _short_path(path: bytes) -> bytes:
    path = re.sub(rb" ?([MLQCz]) ?", rb"\1", b" ".join(_two_decimals(path).split()))
    return _LINES.sub(lambda run: b"L" + run[0][1:].replace(b"L", b" "), path)  # one L serves a run
