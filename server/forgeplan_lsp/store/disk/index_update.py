"""Works out the update for Forgeplan's index. Without it, Forgeplan would restore the old values."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.workspace import Workspace

# Forgeplan 0.31 would import any other kind as a note, and refuses a whole import for any other id.
_KINDS = ("prd", "epic", "spec", "rfc", "adr", "note", "problem", "solution", "evidence", "refresh", "memory")
_ID = regex(r"[A-Za-z][A-Za-z0-9-]*")


class Revision(NamedTuple):
    """One file before and after an edit. None if it did not exist."""

    before: File | None
    after: File | None


class IndexUpdate(NamedTuple):
    removed: list[str]  # ids
    rows: list[dict[str, Any]]
    relations: list[dict[str, str]]
    statuses: dict[str, str]  # by id, to set after the rows are imported


def list_revisions(change: Change) -> list[Revision]:
    return [
        Revision(
            None if file.before is None else parse_file(file.path, file.before),
            parse_file(file.destination, file.after),
        )
        for file in change.files
    ]


def needs_index_update(revision: Revision) -> bool:
    """A change to the body alone needs no update, because Forgeplan reads it from the file."""
    before, after = map(_indexed, revision)
    return (_fields(before), _links(before)) != (_fields(after), _links(after))


def plan_index_update(workspace: Workspace, edits: Iterable[Revision]) -> IndexUpdate:
    """`workspace` is the saved state. Replaces few rows: that is slow, and loses their embeddings."""
    graph, pairs = workspace.graph, [tuple(map(_indexed, revision)) for revision in edits]
    removed = {before.id for before, _ in pairs if before and not graph.holders(before.id)}
    relinked, replaced, status_changed = set[str](), set[str](), set[str]()
    for before, after in pairs:
        ids = {artifact.id for artifact in (before, after) if artifact}
        lost_links = {link for link in set(_links(before)) - set(_links(after)) if link[0] not in removed}
        if _links(before) != _links(after):
            relinked |= ids
        if lost_links or _needs_new_row(_fields(before), _fields(after)):
            replaced |= ids
        elif _fields(before) != _fields(after):
            status_changed |= ids
    rows = list(_holders(workspace, replaced))
    # Replacing a row deletes its links in both directions.
    sources = {graph[edge.other].id for row in rows for edge in graph.incoming(row.path)}
    with_all_links = relinked | replaced
    relations = [
        relation
        for source in _holders(workspace, with_all_links | sources)
        for relation in _relations(workspace, source)
        if source.id in with_all_links or relation["target"] in replaced
    ]
    stale = [row for row in rows if row.status == "stale"]  # `import` reads that status as draft
    statuses = {row.id: row.status for row in [*_holders(workspace, status_changed - replaced), *stale]}
    imported = [_fields(row) | {"body": row.body} for row in rows]
    return IndexUpdate(sorted(removed), imported, relations, statuses)


def _needs_new_row(before: dict[str, Any], after: dict[str, Any]) -> bool:
    """`forgeplan update` can set any status except active without replacing the row."""
    changed = {key for key in before | after if before.get(key) != after.get(key)}
    return bool(changed) and (changed != {"status"} or after["status"] == "active")


def _indexed(file: File | None) -> Artifact | None:
    is_known = isinstance(file, Artifact) and file.kind in _KINDS and _ID.fullmatch(file.id)
    return file if is_known and isinstance(file, Artifact) else None


def _holders(workspace: Workspace, ids: set[str]) -> Iterator[Artifact]:
    """The index has one row for an id, even if two files share it."""
    for name in sorted(ids):
        yield from filter(None, map(_indexed, workspace.graph.resolve(name)[:1]))


def _fields(artifact: Artifact | None) -> dict[str, Any]:
    if artifact is None:
        return {}
    written = artifact.frontmatter()
    return {
        "id": artifact.id,
        "kind": artifact.kind,
        "status": artifact.status,
        "title": artifact.title,
        "depth": artifact.depth,
        "tags": list(artifact.tags),
        **{key: written.get(key).scalar or None for key in ("valid_until", "author", "parent_epic")},
    }


def _links(artifact: Artifact | None) -> list[tuple[str, str]]:
    return sorted((link.target, link.relation) for link in artifact.links) if artifact else []


def _relations(workspace: Workspace, source: Artifact) -> Iterator[dict[str, str]]:
    for link in source.links:
        target = next((holder.id for holder in workspace.graph.resolve(link.target)), link.target)
        if _ID.fullmatch(target):
            yield {"source": source.id, "target": target, "relation": link.relation}
