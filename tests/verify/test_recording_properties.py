"""Recording random results in untidy packs changes only the keys and sections that it names."""

import yaml
from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.features.verify.recording import plan_recording
from forgeplan_lsp.features.verify.results import CheckResult, Verified
from tests.workspaces import artifact, in_memory, path_of

COMMIT = "0123456789abcdef" * 2 + "01234567"
WRITTEN_KEYS = {
    ("supports", "pass"): ("checked_at", "checked_commit", "valid_until"),
    ("supports", "fail"): ("valid_until",),
    ("refutes", "pass"): ("status",),
}
ENTRIES = [
    ["status: active\n", "status:   'draft' # 🙂\n"],
    ["", "valid_until: 2026-01-01\n", 'valid_until: "2027-01-01"  # agreed\n', "valid_until:\n"],
    ["", "checked_at: 2026-01-01\n", "checked_at: ''\n"],
    ["", "checked_commit: 'abc'\n"],
    ["", "owner: {name: Ю, tags: [a, b]}\n", "note: |\n  two\n  lines\n", "# a comment\n"],
    [
        "links: [{target: PRD-001, relation: informs}]\n",
        "links:\n  - target: PRD-001\n    relation: informs\n",
    ],
    [
        "checks: [{test: 'a: b'}]  # flow\n",
        "checks:\n- file: '*.py'  # why\n  lacks: |\n    no\n    <!-- 1.10\n\n- test: x[1-2]\n",
        "checks:\n  - {file: a, contains: ' \"on\" '}\n",
    ],
]
ENDINGS = ["", "\n", "\n\n\n", "\n```\nverdict: weakens\n```\n", "\n<!-- a note -->"]
details = st.sampled_from(
    ["It failed.", "a | verdict: weakens", "x <!-- y", "a\n## b\nverdict: weakens", "🙂"]
)


@st.composite
def pack_files(draw, name):
    entries = draw(st.permutations([draw(st.sampled_from(choices)) for choices in ENTRIES]))
    verdict = draw(st.sampled_from(["supports", "supports", "refutes", "weakens"]))
    body = f"# 🙂\n\nverdict: {verdict}\ncongruence_level: 3{draw(st.sampled_from(ENDINGS))}"
    text = f"{draw(st.sampled_from(['', chr(0xFEFF)]))}---\nid: {name}\n{''.join(entries)}---\n{body}"
    return {path_of(name): text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))}


def verified(pack, outcome, detail):
    return Verified(pack, tuple(CheckResult(check, outcome, detail) for check in pack.checks))


def lines_without(pack, keys):
    return [line for line in pack.raw.decode().splitlines(keepends=True) if not line.startswith(keys)]


def values_without(pack, keys):
    values = yaml.safe_load(pack.text[pack.frontmatter_span])
    return {key: value for key, value in values.items() if key not in keys}


@given(pack_files("EVID-001"), pack_files("EVID-002"), st.sampled_from(["pass", "fail", "unknown"]), details)
def test_recording_changes_only_what_it_names_and_only_once(first, second, outcome, detail):
    before = in_memory(artifact("PRD-001") | first | second)
    packs = before.packs_with_checks()
    proposal = plan_recording(before, [verified(pack, outcome, detail) for pack in packs], COMMIT)
    after = before.after(proposal.change)
    assert proposal.warnings == ()
    assert after.files[path_of("PRD-001")] is before.files[path_of("PRD-001")]
    for old in packs:
        new = after.files[old.path]
        keys = WRITTEN_KEYS.get((read_evidence_fields(old).verdict, outcome), ())
        assert (new.raw != old.raw) == bool(keys)
        assert values_without(new, keys) == values_without(old, keys)
        assert "".join(lines_without(new, keys)).startswith("".join(lines_without(old, keys)))
        assert (new.body == old.body) or "checked_at" not in keys
        assert read_evidence_fields(new).verdict == read_evidence_fields(old).verdict
        assert not new.retired or after.graph.successor(new).checks == old.checks
    again = [verified(pack, outcome, detail) for pack in after.packs_with_checks()]
    assert not plan_recording(after, again, COMMIT).change
