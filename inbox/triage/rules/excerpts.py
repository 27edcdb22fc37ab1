"""Where several texts differ, briefly enough for a line of the table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter

from inbox.core.text import one_line

MAX_EXCERPT = 200
_CONTEXT = 4  # tokens on each side of a difference
_DEPTH = 4
# An amount or a time is one token, so that it is marked whole.
_TOKEN = re.compile(r" ?(?:\d[\d.,:]{0,30}\d|\w{1,40}|\S)")

_Tokens = list[str]


@dataclass(frozen=True)
class Piece:
    text: str
    differs: bool = False


@dataclass(frozen=True)
class Excerpt:
    pieces: tuple[Piece, ...]
    is_complete: bool = True  # no difference was cut off


def opening_of(text: str) -> Excerpt:
    """For a text that could not be compared, so that any of it may differ."""
    return _cut([Piece(one_line(text))])


@lru_cache(maxsize=64)
def excerpts(texts: tuple[str, ...]) -> dict[str, Excerpt]:
    """For each text, the parts that not all of them share, with a few words around each."""
    runs = list(_runs([_TOKEN.findall(f" {one_line(text)}") for text in texts], _DEPTH))
    return {
        text: _excerpt(
            [(each[at], differs) for each, differs in runs], is_short=len(text) <= MAX_EXCERPT // 2
        )
        for at, text in enumerate(texts)
    }


def _runs(texts: Sequence[_Tokens], depth: int) -> Iterator[tuple[Sequence[_Tokens], bool]]:
    """The texts in step, as runs that are shared or that differ. Linear, where difflib is quadratic."""
    start = _shared_length(texts)
    end = _shared_length([text[start:][::-1] for text in texts])
    middles = [text[start : len(text) - end] for text in texts]
    yield [text[:start] for text in texts], False
    anchors = _anchors(middles) if depth else []
    if anchors:
        bounds = [[0] * len(texts), *anchors, [len(middle) for middle in middles]]
        for begins, ends in pairwise(bounds):
            yield from _runs([text[a:b] for text, a, b in zip(middles, begins, ends, strict=True)], depth - 1)
    elif any(middles):
        yield middles, True
    yield [text[len(text) - end :] for text in texts], False


def _shared_length(texts: Sequence[_Tokens]) -> int:
    unlike = (at for at, tokens in enumerate(zip(*texts, strict=False)) if len(set(tokens)) > 1)
    return next(unlike, min(map(len, texts)))


def _anchors(texts: Sequence[_Tokens]) -> list[list[int]]:
    """Where each text has the tokens that all have exactly once, and in the same order."""
    once = set.intersection(*({token for token, n in Counter(text).items() if n == 1} for text in texts))
    places = [{token: at for at, token in enumerate(text) if token in once} for text in texts]
    anchors: list[list[int]] = []
    for token in places[0]:
        here = [place[token] for place in places]
        if not anchors or all(now > last for now, last in zip(here, anchors[-1], strict=True)):
            anchors.append(here)
    return anchors


def _excerpt(runs: Sequence[tuple[_Tokens, bool]], *, is_short: bool) -> Excerpt:
    # An empty run that differs is kept: it is where the others have more.
    kept = (run for run in runs if run[0] or run[1])
    joined = [
        ([t for tokens, _ in same for t in tokens], differs) for differs, same in groupby(kept, itemgetter(1))
    ]
    pieces = []
    for at, (tokens, differs) in enumerate(joined):
        before, after = _CONTEXT * (at > 0), _CONTEXT * (at < len(joined) - 1)
        if not differs and not is_short and len(tokens) > before + after + 1:
            tokens = [*tokens[:before], " … ", "".join(tokens[len(tokens) - after :]).lstrip()]
        text = "".join(tokens)
        pieces += [Piece(" " * text.startswith(" ")), Piece(text.lstrip(), differs)]
    return _cut([piece for piece in pieces if piece.text])


def _cut(pieces: Sequence[Piece]) -> Excerpt:
    room = MAX_EXCERPT
    for at, piece in enumerate(pieces):
        if len(piece.text) > room:
            return Excerpt((*pieces[:at], Piece(piece.text[:room], piece.differs), Piece("…")), False)
        room -= len(piece.text)
    return Excerpt(tuple(pieces))
