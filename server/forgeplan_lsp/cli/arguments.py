"""Parses the command line. An operation's arguments are generated from its parameters."""

import argparse
from dataclasses import Field
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any, NoReturn, get_args, get_origin

from forgeplan_lsp import __version__
from forgeplan_lsp.engine.refusal import UsageError
from forgeplan_lsp.engine.vocabulary import PRESETS, describe_unknown_name
from forgeplan_lsp.features.table import COMMANDS, find_command, list_operations
from forgeplan_lsp.operations.operation import Operation
from forgeplan_lsp.operations.parameters import AS_JSON, Usage, is_required, spelt_as, usage_of

_OTHER_COMMANDS = ("serve", "mcp", "schema", "copy-example")
_SERVER_FLAGS = ("--stdio", "--clientProcessId")
_GROUPS = {"fpf": "check artifacts, or list the rules", "phase": "show or advance an artifact's phase"}


class _StoreOnce(argparse.Action):
    """Rejects a flag that is repeated with another value. argparse would silently keep the last one."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        given = vars(namespace).setdefault("_given", {})
        if given.setdefault(self.dest, values) != values:
            parser.error(f"{option_string} takes one value, but was given more than once")
        setattr(namespace, self.dest, values)


class _JoinWords(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        setattr(namespace, self.dest, " ".join(values))


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, _StoreOnce)

    def _print_message(self, message: str, file: Any = None) -> None:
        file.write(message)  # argparse would ignore a failed write, and --help would exit with status 0

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[:1].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


def parse(argv: list[str]) -> argparse.Namespace:
    """In the result, `command` is the command's last word, and `operation` is its table entry, if any."""
    arguments = _parser(argv).parse_args(argv)
    if "operation" in arguments:
        _reject_flags_of_other_variants(arguments)
    return arguments


def _operations_for(argv: list[str]) -> list[Operation]:
    """Returns the operations whose arguments are needed to parse this command line."""
    only_serves = all(word.partition("=")[0] in _SERVER_FLAGS or word.isdigit() for word in argv)
    if only_serves or argv == ["--version"] or argv[0] in _OTHER_COMMANDS:
        return []
    if argv[0].startswith("-"):
        return list_operations("cli")  # for --help
    if argv[0] not in COMMANDS:
        names = [*_names(list_operations("cli")), *_OTHER_COMMANDS]
        in_a_group = [name for name in names if name.endswith(f" {argv[0]}")]
        message = describe_unknown_name("command", argv[0], in_a_group or [*names, *_GROUPS])
        raise UsageError(message, "See `forgeplan-lsp --help`.")
    operations = find_command(argv[0])
    if argv[0] in _GROUPS:
        _require_second_word(argv, _names(operations))
    return operations


def _require_second_word(argv: list[str], commands: list[str]) -> None:
    advice = f"See `forgeplan-lsp {argv[0]} --help`."
    if not argv[1:]:
        raise UsageError(f"The command is incomplete. Use one of: {', '.join(commands)}.", advice)
    if not argv[1].startswith("-") and (written := " ".join(argv[:2])) not in commands:
        raise UsageError(describe_unknown_name("command", written, commands), advice)


def _names(operations: list[Operation]) -> list[str]:
    return [_words(operation) for operation in operations if " --" not in _words(operation)]


def _reject_flags_of_other_variants(arguments: argparse.Namespace) -> None:
    operation = arguments.operation
    for flag, variant in _variants(operation).items():
        for name in variant.parameters.declared():
            if name not in operation.parameters.declared() and name != AS_JSON and getattr(arguments, name):
                advice = f"See `forgeplan-lsp {_words(operation)} --help`."
                raise UsageError(f"{_flag(name)} needs {flag}.", advice)


def _parser(argv: list[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="forgeplan-lsp",
        description="Verdicts, scores and phases for a Forgeplan workspace. The default command is serve.",
        epilog="Exit status: 0 on success, 1 on failure, 2 on a usage error.",
    )
    parser.add_argument("--version", action="version", version=f"forgeplan-lsp {__version__}")
    _add_server_flags(parser)
    top = parser.add_subparsers(dest="command", metavar="COMMAND")

    groups: dict[str, Any] = {"": top}
    for operation in _operations_for(argv):
        if " --" not in _words(operation):
            group, _, name = _words(operation).rpartition(" ")
            if group not in groups:
                groups[group] = _command(top, group, _GROUPS[group]).add_subparsers(required=True)
            _add_operation(_command(groups[group], name, operation.summary), operation)
    if not argv or argv[0] not in COMMANDS:
        _add_other_commands(top)
    return parser


def _add_server_flags(parser: argparse.ArgumentParser) -> None:
    """Editors add these. Stdio is the only transport, and `initialize` carries the same process id."""
    parser.add_argument("--stdio", action="store_true", help="use standard input and output (the default)")
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)


def _add_other_commands(top: Any) -> None:
    _add_server_flags(_command(top, "serve", "run the language server"))
    _add_workspace(_command(top, "mcp", "run the MCP server over standard input and output"), with_json=False)
    _command(top, "schema", "print the JSON Schema of config.yaml")
    example = top.add_parser("copy-example")  # for the extension and `make run`, so --help does not list it
    example.add_argument("source", type=Path)
    example.add_argument("destination", type=Path)


def _command(group: Any, name: str, about: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = group.add_parser(name, help=about, description=_sentence(about))
    parser.set_defaults(command=name)
    return parser


def _sentence(summary: str) -> str:
    return f"{summary[0].upper()}{summary[1:]}."


def _words(operation: Operation) -> str:
    return operation.words or operation.name


def _flag(parameter: str) -> str:
    return f"--{parameter.replace('_', '-')}"


def _variants(operation: Operation) -> dict[str, Operation]:
    """The operations that a flag of this command switches to, such as `fpf check --all`, by that flag."""
    prefix = f"{_words(operation)} --"
    related = find_command(prefix.split()[0])
    return {_words(other).split()[-1]: other for other in related if _words(other).startswith(prefix)}


def _add_operation(parser: argparse.ArgumentParser, operation: Operation) -> None:
    fields = operation.parameters.declared()
    for flag, variant in _variants(operation).items():
        # A variant that lacks a required argument is the alternative to it: `ID` or `--all`.
        replaced = [key for key in fields if key not in variant.parameters.declared()]
        choice = parser.add_mutually_exclusive_group(required=bool(replaced))
        for name in replaced:
            _add_parameter(choice, name, fields.pop(name), is_alternative=True)
        about = _sentence(variant.summary)
        choice.add_argument(flag, action="store_const", dest="operation", const=variant, help=about)
        fields |= variant.parameters.declared()
    for name, field in fields.items():
        if name != AS_JSON:
            _add_parameter(parser, name, field)
    _add_workspace(parser)
    parser.set_defaults(operation=operation)


def _add_parameter(parser: Any, name: str, field: Field[Any], *, is_alternative: bool = False) -> None:
    required = is_required(field) and not is_alternative
    usage = usage_of(field)
    flag, about = _flag(name), usage.description.replace("%", "%%")
    if field.type is bool:
        parser.add_argument(flag, action="store_true", help=about)
        return
    options: dict[str, Any] = {"metavar": usage.metavar, "help": about, "type": usage.read}
    if usage.choices:
        options |= _choosing(usage)
    if usage.joins_words:
        parser.add_argument(name, nargs="+", action=_JoinWords, **options)
    elif usage.positional and get_origin(field.type) is list:
        parser.add_argument(name, nargs="+" if required else "*", **options)
    elif usage.positional:
        parser.add_argument(name, nargs=None if required else "?", **options)
    elif list in map(get_origin, (field.type, *get_args(field.type))):
        parser.add_argument(flag, action="append", required=required, **options)
    else:
        parser.add_argument(flag, required=required, **options)


def _choosing(usage: Usage) -> dict[str, Any]:
    names = usage.choices
    return {"choices": names, "type": lambda written: spelt_as(usage.read(written), names) or written}


def _add_workspace(parser: argparse.ArgumentParser, *, with_json: bool = True) -> None:
    add = parser.add_argument
    add(
        "--workspace",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="The workspace to use. Default: the nearest .forgeplan in or above the current folder.",
    )
    add("--preset", type=str.lower, choices=PRESETS, help="The built-in rules to use. Overrides fpf.preset.")
    add("--as-of", type=_midnight, metavar="DATE", help="Evaluate expiry as of 00:00 UTC on this date.")
    if with_json:
        add("--json", dest=AS_JSON, action="store_true", help="Print the result as JSON.")


def _midnight(text: str) -> datetime:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        day = date.max
    if day.year == date.max.year:
        raise argparse.ArgumentTypeError(f"expected a date such as 2026-06-01, not {text!r}")
    return datetime.combine(day, time(), UTC)
