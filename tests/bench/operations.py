"""Times every operation through each interface. Each call is the first after a decision was saved."""

from functools import partial

from forgeplan_lsp.features.table import list_operations
from forgeplan_lsp.operations.parameters import usage_of
from tests.bench.interfaces import Agent, Failed, run_command
from tests.bench.samples import list_calls
from tests.bench.sessions import scanned_editor
from tests.bench.timings import Timings

# They have no dry run, so they go last, where what they write changes no other figure.
_REAL_WRITES = ("add_evidence", "lint_fix")


def time_editor_commands(folder, decisions, count, rounds):
    with scanned_editor(folder) as editor:

        def call(operation, arguments):
            sent = editor.send("workspace/executeCommand", command=operation.command, arguments=[arguments])
            result = editor.reply(sent, 600)
            if result is None or "error" in result:
                raise Failed(result or "The command was cancelled.")

        return _time_all("editor", call, folder, decisions, count, rounds, on_save=editor.report_on_disk)


def time_tools(folder, decisions, count, rounds):
    with Agent(folder) as agent:
        agent.call("fpf_rules")  # the first call reads the workspace

        def call(operation, arguments):
            agent.call(operation.name, **arguments)

        return _time_all("mcp", call, folder, decisions, count, rounds)


def time_commands(folder, decisions, count, rounds):
    def call(operation, arguments):
        run_command(folder, *_spell_command(operation, arguments))

    return _time_all("cli", call, folder, decisions, count, rounds)


def _time_all(front_end, call, folder, decisions, count, rounds, on_save=lambda path: None):
    timings = Timings()
    for operation in sorted(list_operations(front_end), key=lambda it: it.name in _REAL_WRITES):
        for row, arguments, decision in list_calls(operation, decisions, count, rounds):
            with (folder / ".forgeplan" / decision.path).open("a") as file:
                file.write("One more line.\n")
            on_save(decision.path)
            timings.measure(row, decision.id, partial(call, operation, arguments))
    return timings


def _spell_command(operation, arguments):
    words = (operation.words or operation.name).split()
    for name, field in operation.parameters.declared().items():
        value, flag = arguments.get(name, []), f"--{name.replace('_', '-')}"
        values = value if isinstance(value, list) else [value]
        if value is True:
            words.append(flag)
        elif values and (usage_of(field).positional or usage_of(field).joins_words):
            words += values
        else:
            words += [f"{flag}={it}" for it in values]
    return words
