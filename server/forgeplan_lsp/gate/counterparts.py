"""Which artifact of one workspace is which of another."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.vocabulary import name_key

_NUMBERED_ID = re.compile(r"[A-Za-z]++-[0-9]++")
_WORDS_OF_A_STORY = 20


def _text_less_ids(artifact: Artifact) -> Hashable:
    """What a rename leaves as it is."""
    return artifact.kind, _NUMBERED_ID.sub("", artifact.text.value.replace(artifact.written_id, ""))


def _account_less_result(pack: Artifact) -> Hashable:
    """A pack that is renamed and has its result edited is no new one, if it tells the same story."""
    if not pack.is_evidence:
        return None
    stated = {pack.text.line_of(it.span.start) for it in evidence_fields(pack).counted.values()}
    lines = list(enumerate(pack.text.value.split("\n")))[pack.text.line_of(pack.body_start) :]
    words = _NUMBERED_ID.sub("", " ".join(line for number, line in lines if number not in stated)).split()
    return tuple(words) if len(words) >= _WORDS_OF_A_STORY else None


# The surest first: artifacts with distinct slugs may share an id. An empty key matches nothing.
_KEYS: tuple[Callable[[Artifact], Hashable], ...] = (
    lambda it: it.slug and (name_key(it.slug), it.path),
    lambda it: name_key(it.slug),
    lambda it: it.raw,
    lambda it: (name_key(it.id), it.path),
    lambda it: it.title and (name_key(it.id), it.title),
    lambda it: it.title and _text_less_ids(it),
    lambda it: name_key(it.id),
    _text_less_ids,
    _account_less_result,
    lambda it: it.title and not it.is_evidence and (it.kind, it.title),
)


def counterparts(before: Iterable[Artifact], after: Iterable[Artifact]) -> dict[Artifact, Artifact]:
    """One to one: what each artifact of `after` was in `before`."""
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
