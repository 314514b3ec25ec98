"""Arguments and exit status. Each command imports only what it needs: start-up is mostly imports."""

import argparse
import gc
import json
import sys
from datetime import UTC, date, datetime, time
from importlib.util import find_spec
from io import TextIOWrapper
from pathlib import Path
from typing import Any, NoReturn

from forgeplan_lsp import __version__, standard_output
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.text import printable
from forgeplan_lsp.engine.vocabulary import BUCKETS, KINDS, PHASES, PRESETS, STATUSES, kind_of


class _UsageError(Refusal):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _UsageError(f"{message[:1].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    standard_output.guard()
    wants_json = "--json" in argv
    try:
        arguments = _parser().parse_args(argv)
        wants_json = getattr(arguments, "json", False) or getattr(arguments, "format", "") == "json"
        return _run(arguments)
    except Refusal as refusal:
        if wants_json:
            print(json.dumps(refusal.as_json(), indent=2))
        else:
            print(f"error: {printable(str(refusal))}\n{printable(refusal.next_action)}", file=sys.stderr)
        return 2 if isinstance(refusal, _UsageError) else 1
    except KeyboardInterrupt:
        return 130


def _run(arguments: argparse.Namespace) -> int:
    if arguments.command in (None, "serve"):
        # A full collection stops a large workspace's server for 100 ms or more, so make those rare.
        gc.set_threshold(2000, 10, 100)
        from forgeplan_lsp.lsp.server import serve

        return serve()
    if arguments.command == "mcp":
        if find_spec("mcp") is None:
            advice = "Install the extra forgeplan-lsp[mcp]: in a clone, run `pip install '.[mcp]'`."
            raise Refusal("The MCP server needs the `mcp` package, which is not installed.", advice)
        from forgeplan_lsp import mcp

        standard_output.claim()
        return mcp.serve(arguments.workspace, arguments.preset, arguments.as_of)
    if (
        arguments.command == "check"
        and not arguments.all
        and (arguments.status or arguments.kind or arguments.action)
    ):
        raise _UsageError(
            "--status, --kind and --action go with --all.", "See `forgeplan-lsp fpf check --help`."
        )
    from forgeplan_lsp.cli.commands import run

    return run(arguments)


def _midnight(text: str) -> datetime:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        day = date.max
    if day.year == date.max.year:
        raise argparse.ArgumentTypeError(f"expected a date such as 2026-06-01, not {text!r}")
    return datetime.combine(day, time(), UTC)


def _parser() -> argparse.ArgumentParser:
    where = argparse.ArgumentParser(add_help=False)
    add = where.add_argument
    add(
        "--workspace",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="default: the nearest one above this folder",
    )
    add("--preset", type=str.lower, choices=PRESETS, help="the built-in rules, in place of fpf.preset")
    add("--as-of", type=_midnight, metavar="DATE", help="judge expiry at 00:00 UTC on this date")
    common = argparse.ArgumentParser(add_help=False, parents=[where])
    common.add_argument("--json", action="store_true", help="print the result as JSON")

    parser = _Parser(
        prog="forgeplan-lsp",
        description="Verdicts, scores and phases for a Forgeplan workspace. With no command, serves LSP.",
        epilog="Exit status: 0 done, 1 refused or failed, 2 wrong usage.",
    )
    parser.add_argument("--version", action="version", version=f"forgeplan-lsp {__version__}")
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)
    top = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(group: Any, name: str, about: str, *parents: argparse.ArgumentParser) -> Any:
        sub = group.add_parser(
            name, help=about, description=f"{about[0].upper()}{about[1:]}.", parents=parents
        )
        sub.set_defaults(command=name)
        return sub

    serve = command(top, "serve", "run the language server")
    serve.add_argument("--stdio", action="store_true", help="talk over standard input and output (always so)")

    fpf = command(top, "fpf", "check artifacts, or list the rules").add_subparsers(required=True)
    check = command(fpf, "check", "show which rule wins for an artifact, and why", common)
    subject = check.add_mutually_exclusive_group(required=True)
    subject.add_argument("id", nargs="?", metavar="ID", help="an id or slug, in any case")
    subject.add_argument("--all", action="store_true", help="a table of every artifact")
    check.add_argument("--status", type=str.lower, choices=STATUSES, help="with --all: only this status")
    check.add_argument(
        "--kind", type=kind_of, choices=KINDS, metavar="KIND", help="with --all: only this kind"
    )
    check.add_argument("--action", type=str.upper, choices=BUCKETS, help="with --all: only this bucket")
    rules = command(fpf, "rules", "list the rules in force", common)
    rules.add_argument("--action", type=str.upper, choices=BUCKETS, help="only rules that give this bucket")
    rules.add_argument("--name", help="only the rule with this name")
    rules.add_argument(
        "--source", type=str.lower, choices=("config", "default"), help="only rules from there"
    )
    rules.add_argument("--summary", action="store_true", help="only names, priorities and actions")

    phase = command(top, "phase", "show or advance an artifact's phase").add_subparsers(required=True)
    command(phase, "show", "show an artifact's phase and history", common).add_argument("id", metavar="ID")
    advance = command(phase, "advance", "move an artifact to another phase", common)
    advance.add_argument("id", metavar="ID")
    advance.add_argument("--to", required=True, metavar="PHASE", help=", ".join(PHASES))
    advance.add_argument("--reason", metavar="TEXT", help="kept in the history")

    following = command(
        top, "next", "show the steps to EXPLOIT, or what would lift the most artifacts", common
    )
    following.add_argument("id", nargs="?", metavar="ID", help="default: the whole workspace")

    lint = command(top, "lint", "report every diagnostic that the editor would show", common)
    lint.add_argument("--format", choices=("text", "json", "github", "sarif"), default="text")
    lint.add_argument("--fail-on", choices=("error", "warning"), default="error", help="what makes it exit 1")
    lint.add_argument("--fix", action="store_true", help="first apply the fixes that need no choice")
    lint.add_argument(
        "--since", metavar="GIT_REF", help="only what is new since then, and whose verdict moved"
    )

    command(top, "mcp", "run the MCP server over standard input and output", where)
    command(top, "schema", "print the JSON Schema of config.yaml")
    return parser
