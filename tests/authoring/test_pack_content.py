"""Which evidence packs say what was measured and what came out."""

import pytest

from forgeplan_lsp.features.authoring.pack_content import has_content
from tests.workspaces import cli, from_disk, in_memory, pack, path_of, write

FIELDS = "verdict: supports\ncongruence_level: 3\nevidence_type: test\n"
FORM = """# EVID-001: Cache works

| Field | Value |
|-------|-------|
| Status | Draft |
| Created | 2026-03-01 |
| Target | ADR-001 (решение которое подтверждаем/опровергаем) |

## Measurement

{Что измерено, как измерено, в каких условиях}

## Related Artifacts

| Artifact | Relation |
|----------|----------|
| ADR-<id> | informs |
"""
RUN = "Ran the eviction test on a phone with 2 GB of memory. It failed after 40 tiles."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("40 passed", True),
        ("All tests pass.", True),
        ("Все тесты прошли", True),
        ("所有测试均已通过", True),
        ("| Case | p95 |\n|---|---|\n| cold | 41 ms |", True),
        ('```json\n{"p95": 41, "errors": 0}\n```', True),
        ("verdict: supports (40 of 40 tests passed)", True),
        (FORM.replace("{Что измерено, как измерено, в каких условиях}", RUN), True),
        ("Looks good", True),
        ("Not run yet.", True),
        ("OK", True),
        ("| Field | Value |\n|---|---|\n| p95 | 41 ms |", True),
        ("", False),
        ("## Result\n\n- \n\n---\n", False),
        (f"<!-- {RUN} -->", False),
        ("congruence_level: 3 (the same context as ours)", False),
        ("## Renewal (2026-01-01)\n\nReason: It is still true\n", False),
        (FORM, False),
        ("ID:  EVID-001\nKind:  evidence\nDepth:  standard\nR_eff:  0.00\n", False),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_content_is_text_besides_fields_headings_and_template(text, expected, newline):
    files = pack("EVID-001", body=f"{FIELDS}\n{text}\n", title="The cache works well")
    workspace = in_memory({path: content.replace("\n", newline) for path, content in files.items()})
    assert has_content(workspace, workspace.graph[path_of("EVID-001")]) == expected


@pytest.mark.parametrize(
    "templates", [{}, {"templates/evidence.md": "verdict:\n\nDescribe the {date} run here.\n"}]
)
def test_a_new_pack_has_no_content_until_it_is_written(tmp_path, templates):
    assert cli(write(tmp_path, templates), "new", "evidence", "Cache test").status == 0
    [file] = tmp_path.glob(".forgeplan/evidence/*.md")
    for text, expected in ((FIELDS, False), (RUN, True)):
        file.write_text(f"{file.read_text()}\n{text}\n")
        workspace = from_disk(tmp_path)
        assert has_content(workspace, workspace.artifacts()[0]) == expected
