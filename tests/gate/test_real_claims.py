"""Violations in a TypeScript workspace that literal text misses, in `verify`, the gate and the editor."""

import pytest

from tests.editor_client import EDITING, NEVER_POLLING, Editor
from tests.gate.test_branch_view import shown_problems
from tests.gate.test_checks import BROKEN, DOUBTED, PROVEN, checked, findings
from tests.histories import branched
from tests.verify.test_in_editor import line_of, save, wait_for_failures, wait_for_lens
from tests.workspaces import cli, path_of, write

EXTENDS = '{\n  "extends": "../../tsconfig.base.json"\n}\n'
BASE = (
    '{\n  // shared\n  "compilerOptions": {\n    "strict": true,\n    "maxNodeModuleJsDepth": 2,\n  },\n}\n'
)
CODE = PROVEN | {
    "../src/domain/order.ts": "// Never import from 'pg' here.\n",
    "../src/domain/clean.ts": "",
    "../tsconfig.base.json": BASE,
    "../packages/api/tsconfig.json": EXTENDS,
    "../packages/web/tsconfig.json": EXTENDS,
}
NO_PG = {"file": "src/domain/**/*.ts", "lacks_pattern": r"""^\s*import .* from ["']pg["']"""}
NO_POOL = {"file": "src/domain/**/*.ts", "lacks": "Pool"}
STRICT = {"file": "tsconfig.base.json", "key": "compilerOptions.strict", "equals": True}
IN_ONE = {"file": "packages/*/tsconfig.json", "contains": "tsconfig.base.json"}
IN_EVERY = IN_ONE | {"every": True}
DEPTH = {"file": "tsconfig.base.json", "key": "compilerOptions.maxNodeModuleJsDepth"}

IMPORT = "src/domain/order.ts", '\nimport { Pool } from "pg";\n'
COMMENTED_OUT = "tsconfig.base.json", BASE.replace('"strict"', '// "strict"')
DETACHED = "packages/web/tsconfig.json", '{\n  "extends": "../tsconfig.lax.json"\n}\n'
LOWERED = "tsconfig.base.json", BASE.replace("2", "1")


def with_folders(folder):
    for name in ("src", "packages"):
        (folder / name).mkdir()
    return folder


@pytest.mark.parametrize(
    ("violation", "failing", "line"), [(IMPORT, 0, 2), (COMMENTED_OUT, 1, 3), (DETACHED, 2, 1)]
)
def test_one_check_catches_each_violation_everywhere(tmp_path, violation, failing, line):
    folder, (path, content) = (
        branched(with_folders(tmp_path), CODE | checked(NO_PG, STRICT, IN_EVERY)),
        violation,
    )
    assert findings(folder) == set()
    with Editor(folder, NEVER_POLLING, EDITING) as editor:
        wait_for_lens(editor, "3 checks pass")
        save(editor, path, content)
        shown = wait_for_failures(editor, path, path_of("EVID-001"), path_of("SPEC-001"))
        assert list(map(line_of, shown[path])) == [line]
    results = cli(folder, "verify", "--json").json["packs"][0]["checks"]
    assert [it["check"] for it in results] == [NO_PG, STRICT, IN_EVERY]
    assert [(index, it["file"]) for index, it in enumerate(results) if it["result"] != "pass"] == [
        (failing, path)
    ]
    assert findings(folder) == {BROKEN}

    recorded = folder / ".forgeplan" / path_of("EVID-001")
    cli(folder, "verify", "--record")
    cli(folder, "verify", "--record")
    assert recorded.read_text().count("## Failed Checks") == 1
    assert BROKEN in findings(folder)
    write(folder, CODE)
    cli(folder, "verify", "--record")
    assert "## Checks Pass Again" in recorded.read_text()


@pytest.mark.parametrize(
    ("violation", "before", "after", "expected"),
    [
        (DETACHED, IN_EVERY, IN_ONE, BROKEN),
        (DETACHED, IN_EVERY, IN_EVERY | {"file": "packages/api/tsconfig.json"}, BROKEN),
        (DETACHED, IN_EVERY, IN_EVERY | {"contains": "tsconfig"}, BROKEN),
        (LOWERED, DEPTH | {"at_least": 2}, DEPTH | {"at_least": 1}, BROKEN),
        (LOWERED, DEPTH | {"at_least": 2, "at_most": 3}, DEPTH | {"at_most": 3}, BROKEN),
        (LOWERED, DEPTH | {"equals": 2}, DEPTH | {"at_most": 2}, BROKEN),
        (LOWERED, DEPTH | {"equals": 2}, DEPTH | {"equals": 1}, BROKEN),
        (COMMENTED_OUT, STRICT, {"file": STRICT["file"], "key": STRICT["key"], "absent": True}, BROKEN),
        (COMMENTED_OUT, STRICT, DEPTH | {"equals": 2}, DOUBTED),
        (IMPORT, NO_POOL, {"file": NO_POOL["file"], "contains": "Pool"}, BROKEN),
        (IMPORT, NO_POOL, {"file": "src/domain/clean.ts", "lacks_pattern": "Pool"}, BROKEN),
        (IMPORT, NO_PG | {"lacks_pattern": "Pool|mysql"}, NO_POOL | {"lacks": "mysql"}, BROKEN),
        (DETACHED, IN_EVERY, {"file": IN_ONE["file"], "contains_pattern": r"tsconfig\.base"}, BROKEN),
        (IMPORT, NO_PG | {"lacks_pattern": "Pool|mysql"}, NO_PG | {"lacks_pattern": "mysql"}, BROKEN),
        (
            COMMENTED_OUT,
            {"file": "tsconfig.base.json", "contains_pattern": r'^\s*"strict"'},
            {"file": "tsconfig.base.json", "contains_pattern": '"strict"'},
            BROKEN,
        ),
    ],
)
def test_a_weaker_check_does_not_replace_one_that_fails(tmp_path, violation, before, after, expected):
    folder, (path, content) = branched(with_folders(tmp_path), CODE | checked(before)), violation
    write(folder, {f"../{path}": content} | checked(after))
    assert cli(folder, "verify", "--json").json["packs"][0]["result"] == "pass"
    assert findings(folder) == {expected}


def test_an_old_failure_does_not_hide_one_in_another_file(tmp_path):
    folder = branched(with_folders(tmp_path), CODE | checked(NO_PG) | {"../src/domain/a.ts": IMPORT[1]})
    (folder / "src/domain/a.ts").rename(folder / "src/domain/b.ts")
    assert findings(folder) == set()
    write(folder, {f"../{IMPORT[0]}": IMPORT[1]})
    assert findings(folder) == {BROKEN}


@pytest.mark.parametrize("violation", [IMPORT, COMMENTED_OUT, DETACHED])
def test_this_branch_blocks_each_violation(tmp_path, violation):
    folder = branched(with_folders(tmp_path), CODE | checked(NO_PG, STRICT, IN_EVERY))
    with Editor(folder, NEVER_POLLING, EDITING) as editor:
        assert editor.command("changes", since="main")["passes"] is True
        save(editor, *violation)
        view = editor.command("changes", since="main")
    assert view["passes"] is False
    assert ("error", path_of("EVID-001")) in shown_problems(view)
