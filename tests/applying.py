"""Applies a WorkspaceEdit on disk as an editor would, using only the rules of the protocol."""

import re

from tests.editor_client import path_of

_BOM = "\ufeff"


def apply_on_disk(edit):
    for uri, edits in edit.get("changes", {}).items():
        _edit(path_of(uri), edits)
    for step in edit.get("documentChanges", ()):
        if step.get("kind") == "create":
            path_of(step["uri"]).parent.mkdir(exist_ok=True)
            path_of(step["uri"]).touch(exist_ok=False)
        elif step.get("kind") == "rename":
            path_of(step["oldUri"]).rename(path_of(step["newUri"]))
        else:
            _edit(path_of(step["textDocument"]["uri"]), step["edits"])
    return True


def _edit(file, edits):
    stored = file.read_bytes().decode()
    text = stored.removeprefix(_BOM)
    starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", text))]

    def offset(position):
        start = starts[position["line"]]
        return start + len(text[start:].encode("utf-16-le")[: 2 * position["character"]].decode("utf-16-le"))

    places = [(offset(it["range"]["start"]), offset(it["range"]["end"]), it["newText"]) for it in edits]
    places.sort(key=lambda it: it[:2])
    for start, end, new in reversed(places):
        text = text[:start] + new + text[end:]
    file.write_bytes(((_BOM if stored.startswith(_BOM) else "") + text).encode())
