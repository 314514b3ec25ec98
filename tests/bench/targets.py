"""The ratios that we hold ourselves to, on a real workspace. The two sides of each take turns."""

import os
import shutil
from collections import defaultdict
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from tests.bench.interfaces import Agent, Failed, run_command
from tests.bench.sessions import ask_for_actions, milliseconds, p95, scanned_editor, table
from tests.bench.subjects import HEADER_PLACES, copy_real_workspace, find_places, list_decisions


def targets(options, folders, rounds):
    scratch = folders[min(folders)].parent
    ours = options.forgeplan and copy_real_workspace(scratch / "ours")
    if not ours:
        print("\nThe targets need --forgeplan, and BENCH_REPOSITORY or the corpus.")
        return
    # In an indexed workspace, we plan an edit only if Forgeplan is on PATH.
    os.environ["PATH"] += os.pathsep + str(Path(options.forgeplan).parent)
    if not (ours / ".forgeplan/lance").is_dir():
        run_command(ours, "reindex", program=options.forgeplan)
    theirs = shutil.copytree(ours, scratch / "theirs", symlinks=True)
    decisions = list_decisions(ours)[: options.decisions]
    names = list(islice(cycle(decision.id for decision in decisions), 3 * rounds + 1))
    rows = [
        _code_actions(ours, decisions, has_menus=True),
        _code_actions(ours, decisions, has_menus=False),
        *_against_lint(ours, decisions[0].id, rounds),
        *_tools(ours, theirs, options.forgeplan, [decision.id for decision in decisions]),
        *_commands(ours, theirs, options.forgeplan, names),
    ]
    table("Targets", ["", "Ours, ms", "Against, ms", "Ratio", "Target", ""], rows)


def _at_most(title, target, ours, other):
    return _row(title, ours, other, ours / other, f"at most {target}×", ours / other <= target)


def _at_least(title, target, ours, theirs):
    return _row(title, ours, theirs, theirs / ours, f"at least {target}×", theirs / ours >= target)


def _row(title, ours, other, ratio, target, is_met):
    return [title, ours, other, f"{ratio:.2f}×", target, "met" if is_met else "MISSED"]


def _take_turns(names, *sides):
    """The median time of each side. The first round only warms the caches."""
    samples = [[side(name) for side in sides] for name in names]
    return [median(times) for times in zip(*samples[1:], strict=True)]


def _timed(action):
    return lambda name: milliseconds(partial(action, name))


def _timed_advance(folder, advance):
    """Times a move to a phase that the artifact is not at, and requires that it was written."""

    def read_state(name):
        file = folder / f".forgeplan/state/{name}.yaml"
        return file.read_text() if file.exists() else ""

    def side(name):
        phase = "test" if "current_phase: code" in read_state(name) else "code"
        elapsed = milliseconds(partial(advance, name, phase))
        if f"current_phase: {phase}" not in read_state(name):
            raise Failed(f"The move of {name} to {phase} was not written in {folder}.")
        return elapsed

    return side


def _code_actions(folder, decisions, has_menus):
    """Each request is the first of its kind since the file was opened. The slowest kind of place counts."""
    lenses, actions = [], defaultdict(list)
    with scanned_editor(folder, has_menus) as editor:
        for decision in decisions:
            editor.open(decision.path)
            editor.settle()
            lenses.append(milliseconds(partial(editor.ask, "codeLens", decision.path)))
            for kind, position in find_places(decision).items():
                if kind in HEADER_PLACES:
                    ask = partial(ask_for_actions, editor, decision.path, position)
                    actions[kind].append(milliseconds(ask))
            editor.close(decision.path)
    slowest = max(actions, key=lambda kind: p95(actions[kind]))
    case = f"on the {slowest}" + ("" if has_menus else ", with no submenus")
    title = f"Code actions ({case}) at the 95th percentile, against the median code lens request"
    return _at_most(title, 15, p95(actions[slowest]), median(lenses))


def _against_lint(folder, most_cited, rounds):
    unused = f"{most_cited.partition('-')[0]}-888888"
    commands = ("lint", f"rename {most_cited} {unused} --dry-run", "drift", "next")
    sides = [_timed(_command(folder, words)) for words in commands]
    lint, rename, drift, next_steps = _take_turns([most_cited] * (rounds + 1), *sides)
    yield _at_most(f"Preview of the rename of {most_cited}, against one `lint`", 1.3, rename, lint)
    yield _at_most("`drift`, against one `lint`", 1, drift, lint)
    yield _at_most("`next`, against one `lint`", 0.6, next_steps, lint)


def _tools(our_folder, their_folder, binary, names):
    with Agent(our_folder) as ours, Agent(their_folder, [binary, "serve"]) as theirs:
        sides = [
            (
                _timed(lambda name, agent=agent: agent.call("fpf_check", id=name)),
                _timed(lambda _, agent=agent: agent.call("fpf_rules")),
                _timed_advance(folder, lambda name, to, it=agent: it.call("phase_advance", id=name, to=to)),
            )
            for agent, folder in ((ours, our_folder), (theirs, their_folder))
        ]
        goals = {"fpf_check": 60, "fpf_rules": 0.5, "phase_advance": 0.5}
        for (tool, target), *pair in zip(goals.items(), *sides, strict=True):
            title = f"MCP `{tool}`: our speed against Forgeplan's `serve`"
            yield _at_least(title, target, *_take_turns(names, *pair))


def _commands(our_folder, their_folder, binary, names):
    ours, theirs = partial(_command, our_folder), partial(_command, their_folder, program=binary)
    for title, target, our_side, their_side in (
        ("`fpf check`", 2.3, _timed(ours("fpf check {}")), _timed(theirs("fpf check {}"))),
        ("`list`", 1, _timed(ours("list")), _timed(theirs("list"))),
        (
            "`phase advance`",
            0.75,
            _timed_advance(our_folder, ours("phase advance {} --to {}")),
            _timed_advance(their_folder, theirs("phase-advance {} --to {}")),
        ),
        ("`lint` (their `validate`)", 0.6, _timed(ours("lint")), _timed(theirs("validate"))),
    ):
        times = _take_turns(names, our_side, their_side)
        yield _at_least(f"Command {title}: our speed against Forgeplan's", target, *times)


def _command(folder, template, **program):
    return lambda *values: run_command(folder, *template.format(*values).split(), **program)
