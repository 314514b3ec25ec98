"""A WorkspaceEdit carried out on disk as an editor would, from the protocol's rules alone."""

import re
from pathlib import Path
from urllib.parse import unquote

_BOM = "\ufeff"


def apply_on_disk(edit):
    for uri, edits in edit.get("changes", {}).items():
        _edit(_path(uri), edits)
    for step in edit.get("documentChanges", ()):
        if step.get("kind") == "create":
            _path(step["uri"]).parent.mkdir(exist_ok=True)
            _path(step["uri"]).touch(exist_ok=False)
        elif step.get("kind") == "rename":
            _path(step["oldUri"]).rename(_path(step["newUri"]))
        else:
            _edit(_path(step["textDocument"]["uri"]), step["edits"])
    return True


def _path(uri):
    return Path(unquote(uri.removeprefix("file://")))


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
