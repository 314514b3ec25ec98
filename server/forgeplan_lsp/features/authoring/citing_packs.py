"""What other packs say about a pack. It is quoted for the reader to judge, and never interpreted."""

from collections.abc import Iterator, Sequence

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import clip, plural, printable
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.sentences import quote_sentences
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.rename.mentions import IdSearch

SENTENCE_CHARS = 400


class CitingSentence(TypedDict):
    line: int
    text: str


class CitingPack(TypedDict):
    id: str
    path: str
    title: str
    verdict: str | None
    result: str
    quotes: list[CitingSentence]


def cites(pack: Artifact, cited: Artifact) -> bool:
    """Whether the pack's title or visible text mentions the artifact. A link is not a citation."""
    return bool(_find_names(cited.names, pack.title) or _find_in_body(pack, cited.names))


def list_citing_packs(workspace: Workspace, cited: Artifact, successors: Sequence[str]) -> list[CitingPack]:
    """The packs with a handle in `successors` come first, and retired packs last."""
    packs = (pack for pack in workspace.artifacts() if pack.is_evidence)
    citing = {pack: quotes for pack in packs if (quotes := _quote_citations(pack, cited))}
    return [
        {
            "id": pack.id,
            "path": pack.path,
            "title": _as_quote(pack.title),
            "verdict": read_evidence_fields(pack).verdict,
            "result": _describe_result(workspace, pack),
            "quotes": citing[pack],
        }
        for pack in sorted(citing, key=lambda pack: (pack.handle not in successors, pack.retired))
    ]


def format_citing_packs(
    cited_id: str, packs: Sequence[CitingPack], most_packs: int | None = None, most_quotes: int | None = None
) -> Iterator[str]:
    """Yields lines of plain text."""
    if packs:
        yield f"Before you supersede {cited_id}, check that all its findings are closed. It is cited by:"
    for pack in packs[:most_packs]:
        yield f"{pack['id']} ({pack['result']}) {pack['title']}".rstrip()
        title_forms = (pack["title"], f"{pack['id']}: {pack['title']}")
        quotes = [quote for quote in pack["quotes"] if quote["text"] not in title_forms]
        yield from (f"  line {quote['line']}: {quote['text']}" for quote in quotes[:most_quotes])
        if hidden := len(quotes) - len(quotes[:most_quotes]):
            yield f"  and {plural(hidden, 'more sentence')}"
    if hidden := len(packs) - len(packs[:most_packs]):
        yield f"and {plural(hidden, 'more pack')}"


def _find_names(names: Sequence[str], text: str) -> list[int]:
    return [offset for name in names for offset in IdSearch(name).offsets(text)]


def _find_in_body(pack: Artifact, names: Sequence[str]) -> list[int]:
    start = pack.markdown.content_start
    return [start + offset for offset in _find_names(names, pack.markdown.visible[start:])]


def _quote_citations(pack: Artifact, cited: Artifact) -> list[CitingSentence]:
    names = [name for name in cited.names if name not in pack.names]  # two packs can have one id
    if not _find_names(names, pack.text.value):  # avoids parsing most packs
        return []
    places: dict[str, int] = {}
    for offset, text in quote_sentences(pack.markdown, _find_in_body(pack, names), SENTENCE_CHARS):
        places.setdefault(text, offset)
    title = _as_quote(pack.title)
    if _find_names(names, pack.title) and not any(title in text for text in places):
        places = {title: (pack.title_key_span or pack.id_span).start} | places
    return [{"line": pack.text.line_of(offset) + 1, "text": text} for text, offset in places.items()]


def _as_quote(text: str) -> str:
    return printable(clip(text, SENTENCE_CHARS))


def _describe_result(workspace: Workspace, pack: Artifact) -> str:
    fields = read_evidence_fields(pack)
    facts = [fields.verdict or "no result"]
    if fields.stated_level is not None:
        facts.append(f"CL{fields.stated_level}")
    if open_failure(pack, workspace.now):
        facts.append("its checks failed")
    elif pack.expired(workspace.now):
        facts.append("expired")
    if pack.status != "active":
        facts.append(printable(pack.status))
    return ", ".join(facts)
