"""Matches each artifact of one workspace with its version in another, also across renames."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.vocabulary import name_key

_NUMBERED_ID = regex(r"[A-Za-z]++-[0-9]++")
_MIN_PROSE_WORDS = 20


def _text_without_ids(artifact: Artifact) -> Hashable:
    """Returns the parts of an artifact that a rename does not change."""
    return artifact.kind, _NUMBERED_ID.sub("", artifact.text.value.replace(artifact.written_id, ""))


def _prose_without_result(pack: Artifact) -> Hashable:
    """Returns a pack's prose, which identifies it even after a rename and an edit of its result."""
    if not pack.is_evidence:
        return None
    stated = {
        pack.text.line_of(statement.span.start) for statement in read_evidence_fields(pack).counted.values()
    }
    lines = list(enumerate(pack.text.value.split("\n")))[pack.text.line_of(pack.body_start) :]
    words = _NUMBERED_ID.sub("", " ".join(line for number, line in lines if number not in stated)).split()
    return tuple(words) if len(words) >= _MIN_PROSE_WORDS else None


# Most reliable first: artifacts with different slugs may share an id. An empty key matches nothing.
_KEYS: tuple[Callable[[Artifact], Hashable], ...] = (
    lambda artifact: artifact.slug and (name_key(artifact.slug), artifact.path),
    lambda artifact: name_key(artifact.slug),
    lambda artifact: artifact.raw,
    lambda artifact: (name_key(artifact.id), artifact.path),
    lambda artifact: artifact.title and (name_key(artifact.id), artifact.title),
    lambda artifact: artifact.title and _text_without_ids(artifact),
    lambda artifact: name_key(artifact.id),
    _text_without_ids,
    _prose_without_result,
    lambda artifact: artifact.title and not artifact.is_evidence and (artifact.kind, artifact.title),
)


def match_counterparts(before: Iterable[Artifact], after: Iterable[Artifact]) -> dict[Artifact, Artifact]:
    """Maps each artifact of `after` to its version in `before`, one to one."""
    old, new = dict.fromkeys(before), list(after)
    pairs = {artifact: artifact for artifact in new if artifact in old}
    for key_of in _KEYS:
        taken = set(pairs.values())
        old = {earlier: None for earlier in old if earlier not in taken}
        new = [later for later in new if later not in pairs]
        waiting: defaultdict[Hashable, deque[Artifact]] = defaultdict(deque)
        for earlier in old if new else ():
            if key := key_of(earlier):
                waiting[key].append(earlier)
        for later in new if waiting else ():
            if candidates := waiting.get(key_of(later)):
                pairs[later] = candidates.popleft()
    return pairs
