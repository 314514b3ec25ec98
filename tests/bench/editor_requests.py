"""Times every request of an editor. Each is the first after a keystroke in the open decision."""

from functools import partial
from itertools import islice

from tests.bench.interfaces import Failed
from tests.bench.samples import SOURCE_FILE, make_unused_id
from tests.bench.sessions import ask_for_actions, scanned_editor
from tests.bench.subjects import find_places, position_after
from tests.bench.timings import Timings
from tests.editor_client import uri_of

_PLACES_BY_REQUEST = {
    "hover": ("id", "status", "link target", "requirement", "id in the body"),
    "completion": ("status", "link target", "relation"),
    "definition": ("link target", "requirement", "id in the body"),
    "references": ("id", "requirement"),
    "prepareRename": ("id",),
}


def time_requests(folder, decisions, count, _rounds):
    timings = Timings()
    decisions = _take_sample(decisions, count)
    with scanned_editor(folder) as editor:
        editor.notify("forgeplan/subscribe")
        editor.wait(lambda: all(editor.uri(it.path) in editor.rows for it in decisions), 600)
        for decision in decisions:
            end = position_after(decision.text.value)
            editor.open(decision.path)
            for row, ask in _list_requests(editor, decision):
                editor.settle()  # so that the time includes no work left from the last request
                editor.change(decision.path, "x", {"start": end, "end": end})
                timings.measure(row, decision.id, ask)
            editor.close(decision.path)
            editor.received.clear()
    return timings


def _take_sample(decisions, count):
    """The first `count`, and the first with a requirement, which a small sample could miss."""
    with_requirement = islice((it for it in decisions if "requirement" in find_places(it)), 1)
    return list(dict.fromkeys([*decisions[:count], *with_requirement]))


def _list_requests(editor, decision):
    path, places = decision.path, find_places(decision)
    for kind, position in places.items():
        yield f"codeAction: {kind}", partial(ask_for_actions, editor, path, position)
    for request, kinds in _PLACES_BY_REQUEST.items():
        context = {"context": {"includeDeclaration": True}} if request == "references" else {}
        for kind in filter(places.get, kinds):
            yield f"{request}: {kind}", partial(editor.ask, request, path, position=places[kind], **context)
    if "link target" in places:
        for item in editor.ask("completion", path, position=places["link target"])["items"][:1]:
            yield "completionItem/resolve", partial(editor.request, "completionItem/resolve", **item)
    whole = {"start": position_after(""), "end": position_after(decision.text.value)}
    fix_all = {"diagnostics": [], "only": ["source.fixAll"]}
    yield "codeAction: fix all", partial(editor.ask, "codeAction", path, range=whole, context=fix_all)
    yield "codeLens", partial(editor.ask, "codeLens", path)
    yield "inlayHint", partial(editor.ask, "inlayHint", path, range=whole)
    yield "documentLink", partial(editor.ask, "documentLink", path)
    yield "workspace/symbol", partial(editor.request, "workspace/symbol", query=decision.title[:8])
    yield "forgeplan/trustMap", partial(_require_answer, editor, "forgeplan/trustMap", uri=editor.uri(path))
    cited = {"uri": uri_of(editor.folder / SOURCE_FILE), "text": f"# {decision.id}", "character": 3}
    yield "forgeplan/cited", partial(_require_answer, editor, "forgeplan/cited", **cited)
    if "id" in places:
        yield "rename", partial(_preview_rename, editor, decision, places["id"])


def _require_answer(editor, method, **params):
    answer = editor.request(method, **params)
    if not answer or "error" in answer:
        raise Failed(answer or "There was no answer.")


def _preview_rename(editor, decision, position):
    """The edit comes back as the answer, and is not applied."""
    edit = editor.ask("rename", decision.path, position=position, newName=make_unused_id(decision))
    if not (edit and edit.get("documentChanges")):
        raise Failed("The rename has no edits.")
