"""Runs each file of tests/scenarios against a real server.

A scenario is a description followed by blocks. `-- file PATH --` holds a file, which is opened, and in which
«name:text» marks a place. Every other block is a step, and holds exactly what that step must show.
UPDATE_SCENARIOS=1 writes what the steps show into the files, to be read as a diff.
"""

import difflib
import os
import re

import pytest

from tests.editor_client import Editor, path_of
from tests.support import REPO
from tests.workspaces import snapshot, write

_BLOCK = re.compile(r"^-- (.+) --\n", re.MULTILINE)
_MARKER = re.compile(r"«(\w+):([^»]*)»")
_SEVERITIES = (None, "error", "warning", "information", "hint")
_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-32"]},
    "textDocument": {"hover": {"contentFormat": ["markdown"]}},
}
_WHOLE_FILE = {"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}}


@pytest.mark.parametrize("source", sorted(REPO.glob("tests/scenarios/*.txt")), ids=lambda path: path.stem)
def test_scenario(source, tmp_path):
    written = source.read_text()
    description, *parts = _BLOCK.split(written)
    blocks = list(zip(parts[::2], parts[1::2], strict=True))
    marked = {title.removeprefix("file "): text for title, text in blocks if title.startswith("file ")}
    write(tmp_path, {path: _unmarked(text) for path, text in marked.items()})
    with Editor(tmp_path, capabilities=_CAPABILITIES) as editor:
        steps, shown = Steps(editor, marked), description
        for title, text in blocks:
            step, *arguments = title.split(maxsplit=2)
            if step != "file":
                editor.settle()
                text = "".join(f"{line}\n" for line in getattr(steps, step)(*arguments))
            shown += f"-- {title} --\n{text}"
    if os.environ.get("UPDATE_SCENARIOS"):
        source.write_text(shown)
        pytest.skip("updated")
    assert shown == written


def _unmarked(text):
    return _MARKER.sub(r"\2", text)


def _offset(text, position):
    return sum(len(line) + 1 for line in text.split("\n")[: position["line"]]) + position["character"]


def _diff(before, after):
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm="")
    return [line.rstrip() for line in lines if not line.startswith(("--- ", "+++ ", "@@"))]


class Steps:
    """Each public method is a step, and yields the lines to compare."""

    def __init__(self, editor, marked):
        self._editor, self._marked = editor, marked
        for path in marked:
            editor.open(path)

    def diagnostics(self, path=None):
        if "config.yaml" in self._marked:
            self._editor.ask("codeLens", "config.yaml")  # answered once the rules have been counted
            self._editor.settle()
        for uri in [self._editor.uri(path)] if path else sorted(self._editor.diagnostics):
            for it in self._editor.diagnostics.get(uri, ()):
                place = self._place({"uri": uri, "range": it["range"]})
                yield f"{place} {_SEVERITIES[it['severity']]} {it['code']}"
                yield f"    {it['message']}"
                for related in it.get("relatedInformation", ()):
                    yield f"    see {self._place(related['location'])}: {related['message']}"

    def type(self, marker, text=""):
        path, _ = self._cursor(marker)
        typed = f"«{marker}:{text}»".replace("\\n", "\n")
        self._marked[path] = re.sub(rf"«{marker}:[^»]*»", lambda _: typed, self._marked[path])
        self._editor.change(path, _unmarked(self._marked[path]))
        return ()

    def hover(self, marker):
        found = self._at("hover", marker)
        text = found["contents"]["value"] if found else "(nothing)"
        text = re.sub(r"\(file://[^)]*/presets/([^#)]+)#L\d+\)", r"(\1)", text)
        return re.sub(r"\(file://[^)]*/\.forgeplan/", "(", text).splitlines()

    def definition(self, marker):
        return map(self._place, self._at("definition", marker))

    def references(self, marker):
        return map(self._place, self._at("references", marker, context={"includeDeclaration": False}))

    def symbols(self, *query):
        found = self._editor.request("workspace/symbol", query=" ".join(query))
        return (f"{symbol['name']} at {self._place(symbol['location'])}" for symbol in found)

    def complete(self, marker, detail=None):
        items = self._at("completion", marker)["items"]
        if detail:
            return (f"{item['textEdit']['newText']!r} {item.get('detail', '')}".rstrip() for item in items)
        return [", ".join(item["label"] for item in items) or "(nothing)"]

    def lenses(self, path):
        for lens in self._editor.ask("codeLens", path):
            yield f"{self._place({'uri': self._editor.uri(path), **lens})} {lens['command']['title']}"

    def hints(self, path):
        for hint in self._editor.ask("inlayHint", path, range=_WHOLE_FILE):
            line = _unmarked(self._marked[path]).split("\n")[hint["position"]["line"]]
            yield f"{line[: hint['position']['character']]} «{hint['label']}»"

    def actions(self, marker):
        return (f"{action['title']} ({action['kind']})" for action in self._actions(marker))

    def choose(self, marker, title):
        """The edit that an action offers, which is not made; or what its command does."""
        action = next(it for it in self._actions(marker) if it["title"].startswith(title))
        if "command" in action:
            return self._run(action["command"])
        before = after = _unmarked(self._marked[self._cursor(marker)[0]])
        for edit in reversed(*action["edit"]["changes"].values()):
            start, end = (_offset(before, edit["range"][side]) for side in ("start", "end"))
            after = after[:start] + edit["newText"] + after[end:]
        return _diff(before, after)

    def _run(self, command):
        editor, before, said = self._editor, snapshot(self._editor.folder), len(self._editor.messages)
        editor.request("workspace/executeCommand", command=command["command"], arguments=command["arguments"])
        yield from editor.messages[said:]
        for path, content in snapshot(editor.folder).items():
            if content != before.get(path):
                yield path
                for line in _diff(before.get(path, b"").decode(), content.decode()):
                    yield re.sub(r"20\d\d-\S+Z", "<time>", line)

    def _actions(self, marker):
        path, position = self._cursor(marker)
        where = {"start": position, "end": position}
        return self._editor.ask("codeAction", path, range=where, context={"diagnostics": []})

    def _at(self, feature, marker, **params):
        path, position = self._cursor(marker)
        return self._editor.ask(feature, path, position=position, **params)

    def _cursor(self, marker):
        """The end of the marked text."""
        [(path, text)] = [(path, text) for path, text in self._marked.items() if f"«{marker}:" in text]
        lines = _unmarked(text[: text.index("»", text.index(f"«{marker}:")) + 1]).split("\n")
        return path, {"line": len(lines) - 1, "character": len(lines[-1])}

    def _place(self, location):
        file = path_of(location["uri"])
        marked = self._marked.get(file.as_posix().partition("/.forgeplan/")[2])
        text = _unmarked(marked) if marked else file.read_text()
        start, end = (_offset(text, location["range"][side]) for side in ("start", "end"))
        line = f":{location['range']['start']['line'] + 1}" if marked else ""
        return f"{file.name}{line} «{text[start:end]}»"
