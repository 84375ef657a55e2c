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
Places = dict[str, int]  # by id, a position in another version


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
    kept, rewritten = _locate(texts, ours, {})
    pairs = [Pair(cell) for cell in theirs]
    # A duplicate may share its id, which then goes to the first of the two.
    by_id = {c.id: n for n, c in reversed(list(enumerate(theirs))) if c.get("id") in texts}
    traced, _ = _locate(texts, theirs, by_id)
    for id, n in traced.items():
        pairs[n] = Pair(theirs[n], id, kept.get(id), untouched=texts[id] == text(theirs[n]))
    _guess_places(pairs, ours, rewritten, lost=texts.keys() - traced.keys())
    _find_moves(pairs, base, kept)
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


def _locate(base: Base, cells: Sequence[NotebookNode], known: Places) -> tuple[Places, Places]:
    """Where the base's cells are: those `known` or unchanged, and those rewritten in place."""
    ids, found, rewritten, taken = list(base), dict(known), Places(), set(known.values())
    # Aligned first, so that cells with the same text are told apart by their neighbours.
    aligned = SequenceMatcher(None, list(base.values()), list(map(text, cells)), autojunk=False)
    for change, i, i_end, j, j_end in aligned.get_opcodes():
        if i_end - i == j_end - j:
            for id, place in zip(ids[i:i_end], range(j, j_end), strict=True):
                if id not in known and place not in taken:
                    (found if change == "equal" else rewritten)[id] = place
    spare = defaultdict[str | None, list[int]](list)
    for place in sorted(set(range(len(cells))) - set(found.values())):
        spare[text(cells[place])].append(place)
    moved = {id: spare[base[id]].pop(0) for id in base if id not in found and spare[base[id]]}
    return found | moved, rewritten


def _find_moves(pairs: Sequence[Pair], base: Sequence[str], kept: Places) -> None:
    """Mark the cells that the student has taken out of the base's order."""
    ids: dict[int | None, str] = {place: id for id, place in kept.items()}
    placed = [(one, id) for one in pairs if (id := one.origin or ids.get(one.place))]
    order = SequenceMatcher(None, base, [id for _, id in placed], autojunk=False)
    for change, _, _, start, stop in order.get_opcodes():
        for one, _ in placed[start:stop]:
            one.moved = change != "equal"


def _guess_places(
    pairs: Sequence[Pair], ours: Sequence[NotebookNode], rewritten: Places, lost: set[str]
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
