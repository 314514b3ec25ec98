"""Properties that each parser must have for any input. Each function raises if one is violated."""

import json
import math

import yaml

from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.rules.conditions import parse_expression
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.phase_state import StateError, append_phase, read_state
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.features.advice.commands import next_steps
from forgeplan_lsp.features.diagnostics.registry import join_safe_fixes
from forgeplan_lsp.features.light_bulb.actions import LightBulb
from forgeplan_lsp.features.navigation.completion import describe_link_effect, list_completions
from forgeplan_lsp.features.verdict.commands.check import check
from forgeplan_lsp.features.verdict.commands.rules import RulesParameters, list_rules
from forgeplan_lsp.features.verdict.diagnostic import diagnose_open_file
from forgeplan_lsp.features.verdict.hover import build_hover
from forgeplan_lsp.lsp.settings import Settings
from forgeplan_lsp.operations.markup import Markup
from tests.workspaces import NOW, artifact, in_memory, pack

_NEIGHBOURS = artifact("PRD-002", "based_on PRD-001", tags="[a]") | pack("EVID-002", "PRD-002")
_PACK_HEAD = b"---\nid: EVID-001\nstatus: active\nlinks: [{target: PRD-002, relation: informs}]\n---\n"
_REASON = 'one: "two"\n- #three'


def frontmatter(data):
    _edit("prds/PRD-001.md", data)


def evidence(data):
    path, raw = "evidence/EVID-001.md", _PACK_HEAD + data
    workspace, found = _edit(path, raw)
    if change := join_safe_fixes(found):
        fixed, _ = _edit(path, change.files[0].after)
        assert fixed.pack_score(fixed.graph[path]) == workspace.pack_score(workspace.graph[path])


def expression(data):
    try:
        comparisons = parse_expression(data.decode(errors="replace"))
    except ValueError:
        return
    assert [op for op, _ in comparisons] in (["ge", "lt"], ["lt"], ["le"], ["gt"], ["ge"], ["eq"])
    assert not any(math.isnan(number) for _, number in comparisons)


def config(data):
    workspace, _ = _edit("config.yaml", data)
    if not workspace.config_error:
        json.dumps(list_rules(workspace, RulesParameters()), allow_nan=False)


def state(data):
    file = parse_file("state/PRD-001.yaml", data)
    before = read_state(file)
    try:
        changed = append_phase(file, "audit", NOW, _REASON)
    except StateError:
        return
    after = read_state(changed)
    assert (after.phase, after.error) == ("audit", None)
    if changed is not file:
        assert (after.history[:-1], after.history[-1]["reason"]) == (before.history, _REASON)
        assert _REASON in _scalars(changed.raw)  # as another YAML reader sees it


def _scalars(raw):
    return [it.value for it in yaml.parse(raw.decode(), yaml.CBaseLoader) if isinstance(it, yaml.ScalarEvent)]


def _edit(path, raw):
    """Runs every editor feature on the file."""
    workspace = in_memory(_NEIGHBOURS | {path: raw})
    file = workspace.files[path]
    size = len(file.text.value)
    found = diagnose_open_file(workspace, file, Settings())
    for problem in found:
        spans = [problem.span, *(edit.span for fix in problem.fixes for edit in fix.change.files[0].edits)]
        assert all(0 <= start <= end <= size for start, end in spans), problem
    list(LightBulb(workspace, file, Span(0, size), found).actions())
    for offset in (min(5, size), size // 2, size):
        finish(build_hover(workspace, file, offset, Markup(True, lambda *_: "file:///"), Settings()))
        list_completions(workspace, file, offset)
        describe_link_effect(workspace, file, offset, "PRD-001")
    if not workspace.config_error:
        subject = file if isinstance(file, Artifact) else workspace.graph["prds/PRD-002.md"]
        json.dumps(check(workspace, subject), allow_nan=False)
        finish(next_steps.advise_artifact(workspace, subject))
    return workspace, found


# Each with an input to start from.
TARGETS = {
    frontmatter: (
        "---\nid: PRD-001\ntitle: 'Тест: x'\nslug: a-b\nstatus: draft\ndepth: deep\ntags: &t [a]\nalso: *t\n"
        "valid_until: 2026-06-03T10:00:00+02:00\nlinks:\n- target: PRD-002\n  relation: refines\n"
        "- {target: EVID-2, relation: based on}\n- ADR-1\n---\n# T\n## 1. Goals\n- a\n## FR\n- [ ] FR-1: x\n"
    ),
    evidence: (
        "# T\n- **verdict:** `weakens` — two remain\n| CL | 3 |\n|--|--|\n| Type | audit |\n<!-- x -->\n"
        "source_tier: t2\nverdict: supports / refutes\ncongruence_level: CL2 (same)\n| Valid Until | 2026 |\n"
    ),
    expression: ">= 0.5..-1e3",
    config: (
        "fpf:\n  extend: true\n  thresholds: {explore_reff: 0.2}\n  cl_penalties: {cl3: 0.1}\n"
        "  diagnostics: {file-name: off}\n  rules:\n  - name: a\n    priority: 1\n    action: exploit\n"
        "    when: {r_eff: '>= 0.5', overall: 0.1..0.7, days_until_expiry: -3, links_missing: [rfc]}\n"
        "  - name: b\n    action: EXPLORE\n    message: '{id} {r_eff}'\n    condition:\n      any:\n"
        "      - not: {field: tags, op: in, value: [a]}\n"
        "      - {field: r_eff, op: lt, value: explore_reff}\n"
        "phase: {enabled: true}\n"
    ),
    state: (
        "artifact_id: PRD-001\ncurrent_phase: test\nadvanced_at: 2026-04-26T11:00:00.220390Z\nhistory:\n"
        "- {to: shape, at: &a 1}\n- from: shape\n  to: test\n  reason: |\n    green\n# note\nx: *a\n"
        "schema_version: 1\n"
    ),
}
