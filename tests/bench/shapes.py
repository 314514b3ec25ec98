"""Every command and request over worst-case graphs, at two sizes."""

from datetime import date, timedelta

import psutil

from tests.bench.growth import seconds
from tests.bench.sessions import milliseconds, table
from tests.editor_client import Editor
from tests.histories import branched, commit
from tests.workspaces import artifact, pack

_COMMANDS = (
    "lint",
    "lint --since main --gate",
    "fpf check --all --json",
    "fpf check {last}",
    "next",
    "next {last}",
    "list",
    "forecast",
    "history {last}",
    "rename PRD-001 PRD-999999 --dry-run",
    "deprecate PRD-001 --reason Over --dry-run",
)
_AT_ID = {"line": 1, "character": 5}


def _name(number):
    return f"PRD-{number:03}"


def _proven(count, links_of, first="supports", is_dated=False):
    """PRDs that each have a pack of their own. `first` is the verdict on PRD-001."""
    files = {}
    for number in range(1, count + 1):
        dated = {"valid_until": date.today() + timedelta(days=5 + number % 300)} if is_dated else {}
        files |= artifact(_name(number), *(f"refines {_name(it)}" for it in links_of(number) if it > 0))
        files |= pack(
            f"EVID-{number:03}", _name(number), verdict=first if number == 1 else "supports", **dated
        )
    return files


def _dense(number):
    return {number - 1, number // 2, number // 3, number * 2 // 3}


def _one_weak_pack(size):
    names = list(map(_name, range(1, size)))
    files = pack("EVID-001", *names, level=1)
    for name in names:
        files |= artifact(name)
    return files


def _one_bare_hub(size):
    files = _proven(size // 2, lambda number: [1] * (number > 1))
    return files | pack("EVID-001", "PRD-002")


SHAPES = {
    "dense-dated-refuted": lambda size: _proven(size // 2, _dense, "refutes", is_dated=True),
    "dense-dated-sound": lambda size: _proven(size // 2, _dense, is_dated=True),
    "dense-refuted": lambda size: _proven(size // 2, _dense, "refutes"),
    "bare-hub": _one_bare_hub,
    "weak-pack": _one_weak_pack,
    "deep-chain": lambda size: _proven(size // 2, lambda number: [number - 1], "weakens"),
    "cycle": lambda size: _proven(size // 2, lambda number: [number - 1 or size // 2], "weakens"),
}


def one_shape(shape, folders, _rounds):
    """On a branch that has changed EVID-001, which everything else depends on."""
    sizes, make, times = (max(folders) // 4, max(folders)), SHAPES[shape], []
    for size in sizes:
        files = make(size)
        informed = map(_name, range(1, size if make is _one_weak_pack else 2))
        earlier = files | pack("EVID-001", *informed)
        folder = branched(folders[max(folders)].with_name(f"{shape}-{size}"), earlier)
        commit(folder, files)
        times.append(_costs(folder, _name(size // 2)))
    rows = [[name, small, times[1][name], times[1][name] / small] for name, small in times[0].items()]
    table(f"The shape {shape}, ms", ["", *(f"{it} files" for it in sizes), "Ratio (4 is linear)"], rows)


def _costs(folder, last):
    costs = {f"`{it.format(last='ID')}`": 1000 * seconds(it.format(last=last), folder, 1) for it in _COMMANDS}
    path = f"prds/{last}.md"
    with Editor(folder) as editor:
        editor.open(path)
        editor.reply(editor.send("forgeplan/ready"), timeout=600)
        place = {"textDocument": {"uri": editor.uri(path)}, "position": _AT_ID}
        whole = {"textDocument": place["textDocument"], "range": {"start": _AT_ID, "end": _AT_ID}}
        for method, params in {
            "textDocument/hover": place,
            "textDocument/codeAction": whole | {"context": {"diagnostics": []}},
            "textDocument/codeLens": {"textDocument": place["textDocument"]},
            "textDocument/references": place | {"context": {"includeDeclaration": False}},
            "forgeplan/trustMap": {"uri": editor.uri(path)},
        }.items():
            # Only the first request is timed, because a repeated one reuses what the first has parsed.
            costs[method.partition("/")[2]] = milliseconds(
                lambda m=method, p=params: editor.reply(editor.send(m, **p), 600)
            )
    return costs


def at_rest(folders, _rounds):
    """A client that watches no files, as Neovim on Linux."""
    size = max(folders)
    with Editor(folders[size]) as editor:
        editor.reply(editor.send("forgeplan/ready"), timeout=600)
        editor.idle(8)
        process = psutil.Process(editor.process.pid)
        process.cpu_percent()
        editor.idle(90)
        idle = process.cpu_percent()
    table(f"At {size} files", ["Idle, % of a core (under 1)"], [[idle]])


def one_check(folders, rounds):
    small, large = (
        seconds("fpf check ADR-003", folders[size], rounds) for size in (min(folders), max(folders))
    )
    header = [f"{min(folders)} files", f"{max(folders)} files", "Ratio (at most 3)"]
    table("`fpf check ID`, seconds", header, [[small, large, large / small]])
