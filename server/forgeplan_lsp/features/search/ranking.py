"""Ranks artifacts and their lines with SQLite's FTS5, in memory."""

from collections.abc import Collection, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from forgeplan_lsp.engine.formatting import clip_around
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.features.search.query import WORD_BREAK, prepare_text

if TYPE_CHECKING:
    from sqlite3 import Connection

_TITLE_WEIGHT = 10
_LINES_QUOTED = 2
_LINE_CHARS = 160
_MATCH_MARK = "\x1e"


class Match(NamedTuple):
    artifact: Artifact
    score: float  # relative to the best match, which has 1


def rank_artifacts(
    artifacts: Sequence[Artifact], expression: str, named: Collection[Artifact]
) -> Job[list[Match]]:
    """Best first. An artifact that the query names comes before those that only mention it."""
    with closing(_open_index("title, body")) as index:
        for number, artifact in enumerate(artifacts):
            title = normalize("NFC", " ".join((artifact.id, artifact.title, *artifact.tags)))
            row = number, prepare_text(title), prepare_text(_read_body(artifact))
            index.execute("INSERT INTO texts (rowid, title, body) VALUES (?, ?, ?)", row)
            yield
        found = index.execute("SELECT rowid, -bm25(texts, ?, 1) FROM texts(?)", (_TITLE_WEIGHT, expression))
        scores = {artifacts[number]: score for number, score in found}
    best = max(scores.values(), default=1.0)
    scores |= {artifact: best + scores.get(artifact, best) for artifact in artifacts if artifact in named}
    ranked = sorted(scores, key=lambda artifact: -scores[artifact])
    return [Match(artifact, scores[artifact] / scores[ranked[0]]) for artifact in ranked]


def find_best_lines(artifact: Artifact, expression: str) -> list[str]:
    """The lines of the body that match best, in the order of the file, each after its number."""
    first_number = artifact.text.line_of(artifact.markdown.content_start) + 1
    lines = {
        number: " ".join(line.split())
        for number, line in enumerate(_read_body(artifact).split("\n"), first_number)
        if line.strip()
    }
    with closing(_open_index("line")) as index:
        rows = ((number, prepare_text(line)) for number, line in lines.items())
        index.executemany("INSERT INTO texts (rowid, line) VALUES (?, ?)", rows)
        best = index.execute(
            "SELECT rowid, highlight(texts, 0, ?, '') FROM texts(?) ORDER BY rank LIMIT ?",
            (_MATCH_MARK, expression, _LINES_QUOTED),
        ).fetchall()
    offsets = {number: marked.replace(WORD_BREAK, "").find(_MATCH_MARK) for number, marked in sorted(best)}
    return [f"{number}: {clip_around(lines[number], at, _LINE_CHARS)}" for number, at in offsets.items()]


def _read_body(artifact: Artifact) -> str:
    body = artifact.markdown
    return normalize("NFC", body.visible[body.content_start :])


def _open_index(columns: str) -> "Connection":
    import sqlite3  # the servers import every command when they start

    index = sqlite3.connect(":memory:")
    index.execute("PRAGMA temp_store = MEMORY")
    index.execute(f"CREATE VIRTUAL TABLE texts USING fts5({columns}, tokenize = 'porter unicode61')")
    return index
