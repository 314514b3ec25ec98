"""The command line's grammar. An operation's arguments are made from its parameters."""

import argparse
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any, NoReturn, get_args, get_origin

from pydantic.fields import FieldInfo

from forgeplan_lsp import __version__
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.severities import LEVEL_SYNONYMS, SEVERITIES
from forgeplan_lsp.engine.vocabulary import BUCKETS, KINDS, PRESETS, STATUSES
from forgeplan_lsp.operations.operation import Operation
from forgeplan_lsp.operations.parameters import ID, Argument, spelt_as
from forgeplan_lsp.operations.table import offered_by

_GROUPS = {"fpf": "check artifacts, or list the rules", "phase": "show or advance an artifact's phase"}


class UsageError(Refusal):
    pass


class _StoreOnce(argparse.Action):
    """argparse's own action keeps the last value of a repeated flag, and drops the others."""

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


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, _StoreOnce)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[:1].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


def parse(argv: list[str]) -> argparse.Namespace:
    """`command` is the command's last word, and `operation` its entry in the table, if it has one."""
    arguments = _parser().parse_args(argv)
    is_single_check = arguments.command == "check" and not arguments.all
    if is_single_check and (arguments.status or arguments.kind or arguments.action):
        raise UsageError(
            "--status, --kind and --action go with --all.", "See `forgeplan-lsp fpf check --help`."
        )
    if arguments.command == "lint" and arguments.gate and arguments.since is None:
        raise UsageError("--gate needs --since.", "Name the branch to merge into, as in `--since main`.")
    if arguments.command == "lint" and arguments.statistics and arguments.format not in ("text", "json"):
        raise UsageError("--statistics is printed as text or JSON.", "Leave out --format.")
    return arguments


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="forgeplan-lsp",
        description="Verdicts, scores and phases for a Forgeplan workspace. With no command, serves LSP.",
        epilog="Exit status: 0 done, 1 refused or failed, 2 wrong usage.",
    )
    parser.add_argument("--version", action="version", version=f"forgeplan-lsp {__version__}")
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)
    top = parser.add_subparsers(dest="command", metavar="COMMAND")

    serve = _command(top, "serve", "run the language server")
    serve.add_argument("--stdio", action="store_true", help="talk over standard input and output (always so)")
    groups = {
        name: _command(top, name, about).add_subparsers(required=True) for name, about in _GROUPS.items()
    }
    for operation in offered_by("cli"):
        group, _, name = (operation.words or operation.name).rpartition(" ")
        _add_operation(_command(groups[group] if group else top, name, operation.summary), operation)
    _add_lint(_command(top, "lint", "report every diagnostic that the editor would show"))
    _add_workspace(_command(top, "mcp", "run the MCP server over standard input and output"), with_json=False)
    _command(top, "schema", "print the JSON Schema of config.yaml")
    return parser


def _command(group: Any, name: str, about: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = group.add_parser(
        name, help=about, description=f"{about[0].upper()}{about[1:]}."
    )
    parser.set_defaults(command=name)
    return parser


def _add_operation(parser: argparse.ArgumentParser, operation: Operation) -> None:
    parser.set_defaults(operation=operation)
    if operation.name == "fpf_check":
        _add_one_or_all(parser)
    else:
        for name, field in operation.parameters.model_fields.items():
            _add_parameter(parser, name, field)
    _add_workspace(parser)


def _add_parameter(parser: argparse.ArgumentParser, name: str, field: FieldInfo) -> None:
    spelling = next((it for it in field.metadata if isinstance(it, Argument)), Argument())
    flag, about = f"--{name.replace('_', '-')}", (field.description or "").replace("%", "%%")
    if field.annotation is bool:
        parser.add_argument(flag, action="store_true", help=about)
        return
    options: dict[str, Any] = {"metavar": spelling.metavar, "help": about, "type": spelling.read}
    if spelling.choices:
        options |= _choosing(spelling.choices)
    if spelling.positional and get_origin(field.annotation) is list:
        parser.add_argument(name, nargs="+", **options)
    elif spelling.positional:
        parser.add_argument(name, nargs=None if field.is_required() else "?", **options)
    elif list in map(get_origin, (field.annotation, *get_args(field.annotation))):
        parser.add_argument(flag, action="append", required=field.is_required(), **options)
    else:
        parser.add_argument(flag, required=field.is_required(), **options)


def _choosing(names: tuple[str, ...]) -> dict[str, Any]:
    return {"choices": names, "type": lambda written: spelt_as(written, names) or written}


def _add_one_or_all(parser: argparse.ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("id", nargs="?", metavar="ID", help=ID)
    subject.add_argument("--all", action="store_true", help="A table of every artifact.")
    parser.add_argument("--status", **_choosing(tuple(STATUSES)), help="With --all: only this status.")
    parser.add_argument("--kind", **_choosing(KINDS), metavar="KIND", help="With --all: only this kind.")
    parser.add_argument("--action", **_choosing(BUCKETS), help="With --all: only this bucket.")


def _add_lint(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", choices=("text", "json", "github", "sarif", "markdown"), default="text")
    add(
        "paths", nargs="*", type=Path, metavar="PATH", help="Only these files or folders, and what they move."
    )
    codes = "Codes, separated by commas. * is a wildcard, and `verdict` stands for every rule."
    add("--select", action="append", default=[], metavar="CODES", help=f"Only these. {codes}")
    add("--ignore", action="append", default=[], metavar="CODES", help="All but these.")
    add(
        "--min-severity",
        choices=SEVERITIES,
        type=_severity,
        help="Show no less. Default for text: information.",
    )
    add("--statistics", action="store_true", help="Count the diagnostics of each code.")
    add("--fail-on", choices=("error", "warning"), default="error", help="What makes it exit 1.")
    add("--fix", action="store_true", help="First apply the fixes that need no choice.")
    add("--since", metavar="GIT_REF", help="Only what is new since the merge base, and whose verdict moved.")
    add("--gate", action="store_true", help="With --since: fail on unearned lifts, lost trust and policies.")
    _add_workspace(parser)


def _add_workspace(parser: argparse.ArgumentParser, *, with_json: bool = True) -> None:
    add = parser.add_argument
    add(
        "--workspace",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="Default: the nearest above this folder.",
    )
    add("--preset", type=str.lower, choices=PRESETS, help="The built-in rules, in place of fpf.preset.")
    add("--as-of", type=_midnight, metavar="DATE", help="Judge expiry at 00:00 UTC on this date.")
    if with_json:
        add("--json", action="store_true", help="Print the result as JSON.")


def _severity(text: str) -> str:
    return LEVEL_SYNONYMS.get(text.lower(), text.lower())


def _midnight(text: str) -> datetime:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        day = date.max
    if day.year == date.max.year:
        raise argparse.ArgumentTypeError(f"expected a date such as 2026-06-01, not {text!r}")
    return datetime.combine(day, time(), UTC)
