"""Which artifact of one workspace is which of another."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import name_key
from forgeplan_lsp.engine.workspace import Workspace

# The surest first: artifacts with distinct slugs may share an id. An empty key matches nothing.
_KEYS: tuple[Callable[[Artifact], Hashable], ...] = (
    lambda it: it.slug and (name_key(it.slug), it.path),
    lambda it: name_key(it.slug),
    lambda it: (name_key(it.id), it.path),
    lambda it: (name_key(it.id), it.raw),
    lambda it: name_key(it.id),
)


def counterparts(before: Workspace, after: Workspace) -> dict[Artifact, Artifact]:
    """One to one, by slug and then by id: what each artifact of `after` was in `before`."""
    pairs: dict[Artifact, Artifact] = {}
    for key_of in _KEYS:
        taken = set(pairs.values())
        waiting: defaultdict[Hashable, deque[Artifact]] = defaultdict(deque)
        for earlier in before.artifacts():
            if earlier not in taken and (key := key_of(earlier)):
                waiting[key].append(earlier)
        for later in after.artifacts():
            if later not in pairs and (candidates := waiting.get(key_of(later))):
                pairs[later] = candidates.popleft()
    return pairs
