"""Plans a new artifact, and a new workspace if there is none."""

import re
from collections.abc import Collection, Iterable, Sequence

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import listing, printable
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, plan_create, plan_edit
from forgeplan_lsp.engine.syntax.frontmatter_edits import NewLink
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Edit, Span
from forgeplan_lsp.engine.syntax.user_text import validate_title
from forgeplan_lsp.engine.syntax.yaml_tree import format_yaml_scalar
from forgeplan_lsp.engine.vocabulary import (
    CONFIG_PATH,
    FOLDER_KINDS,
    ID_PREFIXES,
    IGNORE_PATH,
    mint_key,
    tidy_id,
)
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.links import target_name
from forgeplan_lsp.features.authoring.new.numbering import choose_next_id, list_numbers
from forgeplan_lsp.features.authoring.new.templates import Draft, build_draft_text

_UNVERSIONED = (
    "lance/",
    ".fastembed_cache/",
    "state/",
    "trash/",
    "logs/",
    "session.yaml",
    ".lock",
    ".forgeplan-lsp.*",
)


def plan_draft(
    workspace: Workspace,
    name: str,
    kind: str,
    title: str,
    depth: str | None = None,
    links: Sequence[NewLink] = (),
    follows_up: str = "",
    requirement: str = "",
) -> Proposal:
    title = validate_title(title)
    key = make_new_key(workspace, kind, title)
    draft = Draft(name, key, kind, title, depth, tuple(links), follows_up, requirement)
    change = plan_create(draft.path, build_draft_text(workspace, draft))
    if not workspace.files:
        change |= plan_new_workspace(workspace)
    work = "Write its sections"
    if kind == "evidence":
        work = "Fill in its verdict and congruence_level, and write what was measured"
    return Proposal(draft.id, change, f"Created {draft.path}. {work}.")


def plan_evidence_draft(
    workspace: Workspace, artifact: Artifact, used_names: Iterable[str] = (), requirements: Sequence[str] = ()
) -> Proposal:
    """Plans a blank pack. It cites the old pack or the requirements in its body, which a new title keeps.

    A preview can omit `used_names`, which are read from git.
    """
    title, subjects = f"Evidence for {artifact.id} {listing(requirements, 4)}", [artifact]
    if artifact.is_evidence:
        title = f"Follow-up to {artifact.id}"
        subjects = [subject for subject in find_subjects(workspace, artifact) if not subject.retired]
    names = dict.fromkeys(target_name(workspace, subject, must_be_unique=False) for subject in subjects)
    return plan_draft(
        workspace,
        choose_next_id(workspace, "evidence", used_names),
        "evidence",
        _as_title(title),
        links=[NewLink(name, "informs") for name in names],
        follows_up=artifact.handle if artifact.is_evidence else "",
        requirement=", ".join(f"{name} {each}" for name in names for each in requirements),
    )


def find_subjects(workspace: Workspace, pack: Artifact) -> list[Artifact]:
    """Returns the artifacts that the pack is evidence for."""
    linked = (workspace.graph[path] for path in sorted(workspace.graph.evidence_relations(pack.path)))
    return [artifact for artifact in linked if not artifact.is_evidence]


def plan_template(workspace: Workspace, empty: File, used_names: Collection[str]) -> Proposal | None:
    """Fills an empty file with the template for its kind."""
    folder, _, stem = empty.path.removesuffix(".md").partition("/")
    kind = FOLDER_KINDS.get(folder, "")
    if kind not in ID_PREFIXES:
        return None
    numbered = re.match(rf"{ID_PREFIXES[kind]}-[0-9]{{1,9}}(?![0-9])", stem, re.IGNORECASE)
    is_free = numbered and _is_free(workspace, kind, numbered[0], set(used_names) - {empty.path})
    name = tidy_id(numbered[0]) if numbered and is_free else choose_next_id(workspace, kind, used_names)
    words = _as_title(re.sub(r"[-_]", " ", stem[numbered.end() if numbered else 0 :])) or "Untitled"
    title = words[0].upper() + words[1:]
    draft = Draft(name, make_new_key(workspace, kind, title), kind, title)
    change = plan_edit(empty, Edit(Span(0, len(empty.text.value)), build_draft_text(workspace, draft)))
    return Proposal(name, change, "Write its sections.")


def _is_free(workspace: Workspace, kind: str, name: str, others: Iterable[str]) -> bool:
    return not workspace.graph.holders(name) and list_numbers(kind, [name]).isdisjoint(
        list_numbers(kind, others)
    )


def _as_title(text: str) -> str:
    return " ".join(printable(text).split())[: limits.TITLE_CHARS]


def make_new_key(workspace: Workspace, kind: str, title: str) -> str | None:
    from secrets import token_hex  # slow to import

    has_keys = any(artifact.slug and artifact.key for artifact in workspace.graph.artifacts.values())
    return mint_key(kind, title, token_hex(16)) if has_keys else None


def plan_new_workspace(workspace: Workspace) -> Change:
    around = workspace.folder_contents
    config = plan_create(
        CONFIG_PATH, f"version: 1\nproject_name: {format_yaml_scalar(around.project_name or 'project')}\n"
    )
    if IGNORE_PATH in around.entries:
        return config
    return config | plan_create(IGNORE_PATH, "".join(f"/{name}\n" for name in _UNVERSIONED))
