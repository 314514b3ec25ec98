"""Measures response times while editing."""

import shutil
from collections import defaultdict
from statistics import median
from time import perf_counter

from forgeplan_lsp.engine.file_roles import parse_file
from tests.bench.layouts import connected
from tests.bench.sessions import Marksman, Ours, milliseconds, p95, plain_copy, ready, table
from tests.workspaces import pack, write

# By size: how many times better than marksman we must be at starting, editing and memory.
_TARGETS = {331: (2, 30, 2), 9930: (8, 1000, 6)}
_MEASURES = ("Spawn to first verdict, ms", "Edit to diagnostics, ms", "Resident memory, MB")
_TYPING_PAUSE = 0.02


def against_marksman(folders, rounds):
    if not shutil.which("marksman"):
        print("\nmarksman is not on PATH, so there is no comparison.")
        return
    rows = []
    for size, folder in folders.items():
        samples = defaultdict(list)
        plain_copy(folder)  # before the clock runs
        for _ in range(rounds):
            for kind in (Ours, Marksman):
                samples[kind].append(one_sitting(kind, folder))
        for index, measure in enumerate(_MEASURES):
            ours, theirs = (median(it[index] for it in samples[kind]) for kind in (Ours, Marksman))
            target = _TARGETS[size][index] if size in _TARGETS else None
            outcome = f"{target}×, {'met' if theirs / ours >= target else 'MISSED'}" if target else ""
            rows.append([measure, size, ours, theirs, f"{theirs / ours:.1f}×", outcome])
    table("Against marksman (medians)", ["", "Files", "Ours", "marksman", "Ratio", "Target"], sorted(rows))


def one_sitting(kind, folder):
    started = perf_counter()
    server = kind(folder)
    with server.editor:
        server.wait()
        first = (perf_counter() - started) * 1000
        server.finish_reading()
        edits = []
        for _ in range(7):
            server.editor.idle(0.1)
            edits.append(milliseconds(server.edit))
        return first, median(edits), server.megabytes()


def latency(folders, _rounds):
    small, large = min(folders), max(folders)
    samples = defaultdict(list)
    with ready(folders[small], small) as one, ready(folders[large], large) as other:
        # Long enough to span several of the server's sweeps.
        for _ in range(400):
            for size, server in ((small, one), (large, other)):
                for action in (server.edit, server.hover, server.complete, server.select):
                    server.editor.idle(_TYPING_PAUSE)
                    samples[action.__name__, size].append(milliseconds(action))
    rows = [
        [name, p95(samples[name, small]), p95(samples[name, large])]
        for name in ("edit", "hover", "complete", "select")
    ]
    header = ["", f"{small} files", f"{large} files", "Ratio"]
    table("95th percentile with the side bar subscribed, ms", header, [[*it, it[2] / it[1]] for it in rows])


def long_chain(folders, _rounds):
    """The worst case: every PRD depends on the pack that is edited, and the open one is the last of them."""
    rows = []
    for size, folder in folders.items():
        with ready(connected(folder.with_name(f"chain-{size}"), size), size) as server:
            rows.append([size // 2, *_along_the_chain(server.editor, f"prds/PRD-{size // 2 - 1:03}.md")])
    table("At the end of one long chain, median ms", ["Links", "Edit at its start", "Hover"], rows)


def _along_the_chain(editor, last):
    [(evidence, weak)] = pack("EVID-005", "PRD-005", level=1).items()
    editor.open(last)
    editor.open(evidence)

    def edit(text, code):
        editor.change(evidence, text)
        editor.wait_for(last, code)

    edits, hovers = [], []
    for _ in range(5):
        edits.append(milliseconds(lambda: edit(weak.replace("supports", "refutes"), "unproven_explore")))
        edit(weak, "partial_trust_investigate")
        editor.idle(0.5)
        hovers.append(milliseconds(lambda: editor.ask("hover", last, position={"line": 1, "character": 1})))
    return median(edits), median(hovers)


def under_load(folders, _rounds):
    size = max(folders)
    server = Ours(folders[size])
    editor = server.editor

    def while_busy(title, is_done, action):
        waits = []
        while not is_done():
            waits.append(milliseconds(action))
            editor.idle(_TYPING_PAUSE)
        return [title, len(waits), median(waits), p95(waits), max(waits)]

    with editor:
        scan = editor.send("forgeplan/ready")
        rows = [while_busy("Hover during the first scan", lambda: editor.is_answered(scan), server.hover)]
        editor.notify("forgeplan/subscribe")
        rows.append(
            while_busy("Edit while the side bar fills", lambda: len(editor.rows) >= size, server.edit)
        )
        for action in (server.edit, server.hover):
            survey = editor.send("workspace/executeCommand", command="forgeplan.next", arguments=[{}])
            title = f"{action.__name__.title()} during a workspace-wide next"
            rows.append(while_busy(title, lambda survey=survey: editor.is_answered(survey), action))
    table(f"While busy, at {size} files, ms", ["", "Requests", "Median", "95th percentile", "Longest"], rows)


def checkout(folders, _rounds):
    size = max(folders)
    root = folders[size] / ".forgeplan"
    originals = {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(root.glob("*/*.md"))}
    titled = [path for path, raw in originals.items() if b"\ntitle: " in raw.partition(b"\n---")[0]]
    changed = {
        path: originals[path].replace(b"\ntitle: ", b"\ntitle: New\nwas: ", 1) for path in titled[::9][:1000]
    }
    parsing = milliseconds(lambda: [parse_file(path, (root / path).read_bytes()) for path in changed])
    with ready(folders[size], size) as server:
        editor = server.editor
        uris = [editor.uri(path) for path in changed]

        def settle():
            editor.report_on_disk(*changed)
            while uris:
                editor.wait(lambda: editor.rows[uris[-1]]["title"] == "New")
                uris.pop()

        write(folders[size], changed)
        settling = milliseconds(settle)
    write(folders[size], {path: originals[path] for path in changed})
    header = ["Files changed", "Reading and parsing them, ms", "Until the side bar is current, ms"]
    table(f"A checkout, at {size} files", header, [[len(changed), parsing, settling]])


def endurance(folders, _rounds):
    size, rows = min(folders), []
    with ready(folders[size], size) as server:
        for done in range(1, 50_001):
            server.edit()
            # New text each time, as in real typing.
            server.editor.change(server.evidence, f"{done:05}", {"start": _IN_PROSE, "end": _IN_PROSE})
            server.editor.received.clear()
            if done in (1000, 10_000, 50_000):
                rows.append([done, f"{server.megabytes():.1f}"])
    table("Memory over a long sitting", ["Edits", "Resident memory, MB"], rows)


_IN_PROSE = {"line": 11, "character": 0}
