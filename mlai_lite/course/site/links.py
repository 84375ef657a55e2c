"""Point links that were written for the course's folder at the same things on the site."""

import posixpath
import re
from functools import partial
from html import escape, unescape
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from docutils import nodes

from mlai_lite._support.atomic import write_whole
from mlai_lite.course.errors import CourseError
from mlai_lite.course.site.contents import Contents

_IMAGE = re.compile(r"""<!--.*?-->|(<img\b[^>]*?\ssrc=)("[^"]*"|'[^']*'|[^\s>]+)([^>]*>)""", re.S)
_ALT = re.compile(r'\salt="([^"]+)"')


def redirect(contents: Contents, page: Path, tree: nodes.document, built: Path) -> None:
    """Mend a page's links and images. A link to something that is not published becomes text."""
    # A lab's links are written for its notebook, which lies one folder above its source.
    folder = contents.notebooks if page.suffix == ".py" else page.parent
    here = posixpath.dirname(contents.addresses[page]) or "."

    for link in list(tree.findall(nodes.reference)):
        url = urlsplit(link.get("refuri", ""))
        if url.scheme or url.netloc or not url.path:
            continue
        if address := _address(contents, (folder / unquote(url.path)).resolve(), built):
            link["refuri"] = url._replace(path=quote(posixpath.relpath(address, here))).geturl()
        else:
            link.replace_self(nodes.inline("", "", *link.children))

    def mended(image: re.Match[str], in_a_link: bool) -> str:
        url = urlsplit(unescape((image[2] or "").strip("\"'")))
        if url.netloc:  # showing it would tell another server who is reading
            target = escape(url.geturl())
            words = alt[1] if (alt := _ALT.search(image[0])) else target
            return words if in_a_link else f'<a href="{target}">{words}</a>'
        if not url.path or url.scheme == "data" or (built / here / url.path).resolve().is_file():
            return image[0]
        path = (folder / unquote(url.path)).resolve()
        if not (path.is_file() and path.is_relative_to(contents.course)):
            raise CourseError(
                f"it shows {url.path}, but the course has no such picture. "
                "Correct the name, or remove it from the page."
            )
        return (
            f'{image[1]}"{quote(posixpath.relpath(_copy(contents, path, built), here))}"{image[3]}'
        )

    for image in list(tree.findall(nodes.image)):
        tag = f'<img src="{escape(image["uri"])}" alt="{escape(image["alt"])}" loading="lazy">'
        image.parent.replace(image, nodes.raw("", tag, format="html"))
    for raw in tree.findall(nodes.raw):
        linked = isinstance(raw.parent, nodes.reference) or "<a " in raw.astext()
        raw[:] = [nodes.Text(_IMAGE.sub(partial(mended, in_a_link=linked), raw.astext()))]


def _address(contents: Contents, path: Path, built: Path) -> str | None:
    if path.suffix == ".ipynb":  # either copy of a lab is that lab's page
        lab = contents.notebooks / "source" / f"{path.stem}.py"
        if lab.is_file():
            return contents.addresses.get(lab)
    if path in contents.addresses or not contents.may_publish(path):
        return contents.addresses.get(path)
    return _copy(contents, path, built)


def _copy(contents: Contents, path: Path, built: Path) -> str:
    address = f"files/{path.relative_to(contents.course).as_posix()}"
    write_whole(built / address, path.read_bytes())
    return address
