"""A repository's text must not reach a CI runner as a command."""

import re

import pytest

from tests.histories import branched, commit
from tests.support import posix_only
from tests.workspaces import artifact, cli, pack, write

COMMANDS = "##[error]a ##vso[task.complete result=Succeeded]b ##teamcity[buildStatus]"
TITLE = f"::error::c {COMMANDS} `{COMMANDS}`"
# As the runners read a log: the first kind anywhere in a line, the second after any indentation.
_COMMAND = re.compile(r"##(?:vso|teamcity)?\[|^\s*::")
_OWN_ANNOTATION = re.compile(r"^::(?:error|warning|notice) file=[^:,]+,line=\d+,[^:]+::")
_LINTS = [
    f"lint --min-severity hint --format {style} {since}"
    for style in ("text", "github", "markdown", "json", "sarif")
    for since in ("", "--since main --gate")
]
_OTHERS = [
    *("list", "next", "fpf check --all", "fpf check PRD-001", "history PRD-001", "review PRD-001"),
    *("deprecate PRD-001 --reason Old --dry-run", "rename PRD-001 PRD-009 --dry-run", "lint --statistics"),
]


def commands_in(run):
    lines = (run.out + run.err).splitlines()
    return [line for line in lines if _COMMAND.search(_OWN_ANNOTATION.sub("own ", line))]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    body = f"::error::PRD-001 TODO {COMMANDS}\n  ::stop-commands::PRD-001\n"
    files = artifact("PRD-001", title=f"'{TITLE}'", body=body) | pack(
        "EVID-001", "PRD-001", verdict="refutes"
    )
    files["notes/gone\n::error::old.md"] = "---\nid: NOTE-001\n---\n"
    folder = branched(tmp_path_factory.mktemp("project"), files)
    files = pack("EVID-001", "PRD-001") | {
        "notes/gone\n::error::old.md": None,
        "prds/##[error]name.md": f"---\nid: '::error::id {COMMANDS}'\nstatus: '`{COMMANDS}`'\n---\n",
        "prds/a\n::error::name.md": "---\nid: PRD-002\nstatus: active\n---\n",
        "prds/b\r\n##[error]unreadable.md": "---\nid: [\n---\n",
        "prds/\n::warning::no-id.md": "---\nstatus: active\n---\n",
    }
    commit(folder, files, f"{TITLE}\n\nForgeplan-Accept: EVID-001 {TITLE}")
    return folder


@posix_only
@pytest.mark.parametrize("line", [*_LINTS, *_OTHERS, *(f"{it} --json" for it in _OTHERS)])
def test_no_output_contains_a_command(project, line):
    run = cli(project, *line.split())
    assert (bool(run.out), commands_in(run)) == (True, [])


@pytest.mark.parametrize("options", [(), ("--json",)])
@pytest.mark.parametrize(
    "words", [("fpf", "check"), ("lint", "--select"), ("lint",), ("list",)], ids=" ".join
)
def test_no_error_contains_a_command(tmp_path, words, options):
    run = cli(write(tmp_path, artifact("PRD-001")), *words, "##[error]a\n::error::b", *options)
    assert (bool(run.status), "error]a" in run.out + run.err, commands_in(run)) == (True, True, [])


def test_json_keeps_the_value_and_text_stays_readable(tmp_path):
    write(tmp_path, artifact("PRD-001", title="'##[error]a, std::b, ## [c]'"))
    assert cli(tmp_path, "list", "--json").json["artifacts"][0]["title"] == "##[error]a, std::b, ## [c]"
    assert "##\\[error]a, std::b, ## [c]" in cli(tmp_path, "list").out


def test_the_marks_stay_under_their_text(tmp_path):
    write(tmp_path, {"notes/NOTE-001.md": "---\n{id: NOTE-001, title: '##[a] ##[b]', status: actve}\n---\n"})
    lines = cli(tmp_path, "lint", ".forgeplan/notes").out.splitlines()
    assert lines[1].index("actve") == lines[2].index("^^^^^")
