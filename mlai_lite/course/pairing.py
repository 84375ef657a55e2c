"""Work out which cell of a new version each cell of a student's notebook stands for.

The version that they were handed, the *base*, is known only by the ids of its cells. An id is a
digest of a cell's text, so it shows whether the student has changed that text, and whether we have.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from itertools import product

from nbformat import NotebookNode

from mlai_lite.course.fingerprints import cell_id
from mlai_lite.exercises.answers import checked_ids

ALIKE = 0.5  # the share of their words that two versions of a cell have in common, at least
Base = Mapping[str, str | None]  # by id, the text of each cell, if either side still has it


@dataclass
class Pair:
    """A cell of the student's, and what we know of it. A wrong guess at `place` loses nothing."""

    cell: NotebookNode
    origin: str | None = None  # its id in the base
    place: int | None = None  # its position in the new version
    untouched: bool = False  # its text is certainly ours, and so may be replaced
    moved: bool = False


def text(cell: NotebookNode) -> str:
    """A cell's text, without what editors change unasked."""
    return str(cell.source).replace("\r\n", "\n").strip()


def pair(
    base: Sequence[str], theirs: Sequence[NotebookNode], ours: Sequence[NotebookNode]
) -> tuple[list[Pair], set[int]]:
    """A Pair for each of their cells, and the positions of our cells that the base lacks."""
    texts = _recognise(base, [*theirs, *ours])
    pairs = _trace(texts, theirs)
    kept, rewritten = _follow(texts, ours)
    for one in pairs:
        one.place = kept.get(one.origin or "")
    _guess_places(pairs, ours, rewritten, lost=set(base) - {one.origin for one in pairs})
    return pairs, set(range(len(ours))) - set(kept.values())


def _recognise(base: Sequence[str], cells: Iterable[NotebookNode]) -> Base:
    texts: dict[str, str | None] = dict.fromkeys(base)
    # An id covers any blank lines that our cell began or ended with.
    for source, plain in {(each, text(c)) for c in cells for each in (c.source, text(c))}:
        occurrence = 1
        while (id := cell_id(source, occurrence)) in texts:
            texts[id] = plain
            occurrence += 1
    return texts


def _match_texts(
    base: Base, cells: Sequence[NotebookNode], known: dict[str, int]
) -> dict[str, int]:
    """Where the base's cells are among `cells`: as `known`, or else the first with their text."""
    spare, taken = defaultdict[str | None, list[int]](list), set(known.values())
    for place, cell in enumerate(cells):
        if place not in taken:
            spare[text(cell)].append(place)
    return known | {
        id: spare[old].pop(0) for id, old in base.items() if id not in known and spare[old]
    }


def _trace(base: Base, theirs: Sequence[NotebookNode]) -> list[Pair]:
    """Find their cells in the base: by id or, since editors rewrite ids, by text."""
    pairs = [Pair(cell) for cell in theirs]
    # A duplicate may share its id, which then goes to the first of the two.
    by_id = {c.id: n for n, c in reversed(list(enumerate(theirs))) if c.get("id") in base}
    for id, n in _match_texts(base, theirs, by_id).items():
        pairs[n].origin, pairs[n].untouched = id, base[id] == text(theirs[n])

    traced = [one for one in pairs if one.origin]
    order = SequenceMatcher(None, list(base), [one.origin for one in traced], autojunk=False)
    for change, _, _, start, stop in order.get_opcodes():
        for one in traced[start:stop]:
            one.moved = change != "equal"
    return pairs


def _follow(base: Base, ours: Sequence[NotebookNode]) -> tuple[dict[str, int], dict[str, int]]:
    """Where the base's cells are now: those that we kept, and those rewritten where they stood."""
    ids, kept, rewritten = list(base), dict[str, int](), dict[str, int]()
    # Aligned first, so that cells with the same text are told apart by their neighbours.
    aligned = SequenceMatcher(None, list(base.values()), list(map(text, ours)), autojunk=False)
    for change, i, i_end, j, j_end in aligned.get_opcodes():
        if i_end - i == j_end - j:
            found = kept if change == "equal" else rewritten
            found.update(zip(ids[i:i_end], range(j, j_end), strict=True))
    return _match_texts(base, ours, kept), rewritten


def _guess_places(
    pairs: Sequence[Pair], ours: Sequence[NotebookNode], rewritten: dict[str, int], lost: set[str]
) -> None:
    """Pair off what is left, the likeliest first.

    Most cells are found with their exercise, or where they stood. Only the rest are compared each
    with each.
    """
    free = set(range(len(ours))) - {one.place for one in pairs}
    # A cell of no known origin is the student's own, unless it could be one that has lost its id.
    left = [one for one in pairs if one.place is None and (one.origin or lost)]

    def pair_off(candidates: Iterable[tuple[Pair, int]]) -> None:
        guesses = []
        for one, place in candidates:
            in_its_stead = not one.untouched and rewritten.get(one.origin or "") == place
            likeness = _likeness(one.cell, ours[place]) + ALIKE * in_its_stead
            if likeness >= ALIKE:
                guesses.append((likeness + ALIKE * bool(one.origin), one, place))
        for _, one, place in sorted(guesses, key=lambda guess: -guess[0]):
            if one.place is None and place in free:
                one.place = place
                free.remove(place)

    homes = {id: place for place in free for id in checked_ids(ours[place].source)}
    pair_off((one, homes[id]) for one in left for id in checked_ids(one.cell.source) if id in homes)
    pair_off((one, rewritten[one.origin]) for one in left if one.origin in rewritten)
    pair_off(product([one for one in left if one.place is None], sorted(free)))


def _likeness(one: NotebookNode, other: NotebookNode) -> float:
    """The share of words in common, plus 1 for the same exercise; -1 if they cannot be one cell."""
    (words, ids), (other_words, other_ids) = _contents(one.source), _contents(other.source)
    if one.cell_type != other.cell_type or (ids and other_ids and not ids & other_ids):
        return -1
    share = 2 * len(words & other_words) / max(1, len(words) + len(other_words))
    return share + bool(ids & other_ids)


@cache
def _contents(source: str) -> tuple[set[tuple[str, int]], set[str]]:
    """A cell's words, numbered so that a repeat counts, and its exercises."""
    counts = Counter(source.split())
    return {(word, n) for word in counts for n in range(counts[word])}, set(checked_ids(source))
