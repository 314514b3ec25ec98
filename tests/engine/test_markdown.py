"""Markdown structure, and the results that depend on it."""

import pyromark
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forgeplan_lsp.engine.syntax.markdown import Markdown
from forgeplan_lsp.engine.syntax.markdown_links import find_links
from forgeplan_lsp.engine.syntax.markdown_outline import list_anchors, split_sections
from tests.gate.test_gate import changed
from tests.gate.test_rules import reported
from tests.workspaces import artifact, check, cli, pack, path_of, problems, write

FRONT = "---\ntitle: Ünï 🙂\n---\nЗаметка 🙂\n\n"
SUPPORTS = "verdict: supports\ncongruence_level: 3\n\n"


def parsed(body):
    return Markdown(FRONT + body, FRONT.index("Заметка"))


def destinations(body):
    found = parsed(body)
    return [found.text[slice(*link.destination)] for link in find_links(found)]


def with_pack(body):
    return artifact("ADR-001") | pack("EVID-001", "ADR-001", body=body)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("# Über C#\n## B ##  \n### C <!-- c -->\n##", [(1, "Über C#"), (2, "B"), (3, "C"), (2, "")]),
        ("Решение\n=======\n\n  B *b*\n---", [(1, "Решение"), (2, "B *b*")]),
        ("```\n# a\n```\n\n    # b\n\n<!--\n# c\n-->\n> # d\n\n- # e\n\n#f", []),
        ("<div>\n<!--\n\n# a\n\n-->\n\n# b", [(1, "b")]),
        ("</details>\n## A\n\n<pre>\n# b\n</pre>", [(2, "A")]),
        ("A sentence.\n---\n\nTwo\nlines\n---\n\n| a |\n|---|\n| b |\n---", []),
    ],
)
def test_headings(body, expected):
    assert [(heading.level, heading.title) for heading in parsed(body).headings()] == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('[é](a.md "b.md") ![](<my c.png>) [d]( d(1).md ) [e]()', ["a.md", "my c.png", "d(1).md", ""]),
        ("[![a](a.png)](b.md) [`](x)`](c\\).md) [\\]](d.md '](x)')", ["a.png", "b.md", "c\\).md", "d.md"]),
        ("> [a](\n> a.md)\n\n| [b\\|](b.md) |\n|---|", ["a.md", "b.md"]),
        ('[a][r]\n\n[r]: a.md "t"\n[u\\]]:\n  <b c.md>\n\n[^1]: note.md', ["a.md", "b c.md"]),
        ("<IMG alt='src=\"x\" >' data-src=x\n SRC = 'a.png'> and <a href=b.md>b</a>", ["a.png", "b.md"]),
        ('<div>\n<!-- <a href="x"> -->\n<script src="a.js">"<a href=x>"</script>', ["a.js"]),
        ('Set src="auto", a](x), \\[a](x), `[a](x)`, $f[a](x)$ <!-- [a](x) -->\n[a]: x\n\n    [a](x)', []),
    ],
)
def test_link_destinations(body, expected):
    assert destinations(body) == expected


@pytest.mark.parametrize(
    ("body", "is_open"),
    [
        ("```\na\n```", False),
        ("> ~~~\n> a\n> ~~~~\n", False),
        ("a <!-- b\n", False),
        ("```", True),
        ("````\na\n```", True),
        ("```\na\n", True),
        ("<!-- a\n\nb\n", True),
    ],
)
def test_text_is_appended_before_what_is_not_closed(body, is_open):
    assert parsed(body).content_end == len(FRONT if is_open else FRONT + body)


PIECES = [
    "\n",
    "\n\n",
    " ",
    "\t",
    "    ",
    "- ",
    "> ",
    "# ",
    "---",
    "===",
    "```",
    "~~~",
    "`",
    "<!--",
    "-->",
    "|",
]
PIECES += ["[", "]", "](", ")", "![", "[a]: ", "[^a]", "<", ">", '"', "\\", "$", "*", "<a href=", "a", "é🙂"]
PIECES += ["\ud800", "\0", "\f", "\xa0", "\n|-|\n", "| <!--", "[a](b)"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_has_a_structure(body):
    found = parsed(body)
    assert len(found.visible) == len(found.prose) == len(found.text)
    assert len(split_sections(found)) - 1 <= len(list_anchors(found)) >= len(list(found.headings()))
    for link in find_links(found):
        written = found.text[slice(*link.destination)]
        assert written == link.url or set(written) & set("\\\0\ud800")


def test_a_parser_panic_keeps_what_came_before(monkeypatch):
    class PanicException(BaseException):
        pass

    def panicking(text, **_):
        yield {"Code": "a"}, {"start": 0, "end": 3}
        raise PanicException

    monkeypatch.setattr(pyromark, "events_with_range", panicking)
    assert Markdown("`a` `b`", 0).prose == "    `b`"


@pytest.mark.parametrize(
    ("body", "score"),
    [
        (f"{SUPPORTS}```yaml\ntype: audit\n```", 1),
        (f"~~~\nevidence_type: benchmark\nsource_tier: 3\n~~~\n\n{SUPPORTS}", 1),
        (f"<details>\n<summary>Log</summary>\n```\ntype: audit\n\n```\n</details>\n\n{SUPPORTS}", 1),
        (f"```\n{SUPPORTS}type: audit\n```", 0.8),
        ("verdict: supports\n\n```\ncongruence_level: 3\n```", 0.1),
        ("    verdict: weakens\n    congruence_level: 3\n", 0.5),
        ("    verdict: weakens | congruence_level: 3\n", 0.5),
        ("1. Fields\n\n       - Verdict: weakens\n       - CL: 3\n", 0.5),
        ("verdict: weakens\ncongruence_level: 3\n---\n", 0.5),
        (f"{SUPPORTS}    <!--\n    verdict: refutes\n    -->", 1),
        (f"{SUPPORTS}    ```\n    verdict: refutes\n    ```", 1),
        (f"{SUPPORTS}| a | b |\n|-|-|\n| `c` | d | <!-- | verdict: refutes -->", 1),
    ],
)
def test_fields_count_unless_they_are_samples(body, score):
    assert check(with_pack(body), "ADR-001")["artifact"]["r_eff"] == score


def test_a_level_in_a_sample_is_named_as_the_cause():
    files = with_pack("verdict: supports\n\n```\ncongruence_level: 3\ntpye: audit\n```")
    messages = {problem.code: problem.message for problem in problems(files, path_of("EVID-001"))}
    assert "in a code block and the result is outside it" in messages["evidence-field-missing"]
    assert not any("tpye" in message for message in messages.values())


def test_a_safe_fix_of_a_fenced_result_keeps_the_score(tmp_path):
    write(tmp_path, with_pack("```\nverdict: supports.\ncongruence_level: 3\ntype: audit\n```\n"))
    cli(tmp_path, "lint", "--fix")
    assert "\nverdict: supports\n" in (tmp_path / ".forgeplan" / path_of("EVID-001")).read_text()
    assert cli(tmp_path, "fpf", "check", "ADR-001", "--json").json["artifact"]["r_eff"] == 0.8


@pytest.mark.parametrize(
    "shape", ["```\n{}\n```", "~~~\n{}\n~~~", "    {}", "`{}`", "- a\n\n  ```\n  {}\n  ```"]
)
def test_slots_in_code_do_not_make_a_stub(shape):
    def rules(body):
        return [it["rule"] for it in check(artifact("NOTE-001", body=body), "NOTE-001")["findings"]]

    sample = shape.format("{name} " * 10)
    assert rules(f"{'{a} ' * 9}\n\n{sample}") == []
    assert rules(f"{'{a} ' * 10}\n\n{sample}") == ["no-stub-content"]


@pytest.mark.parametrize(
    ("body", "is_reported"),
    [
        ("Title\n=====\n\nDecision\n--------\n\nWe {} use tiles.\n", True),
        ("# Title\n\n## Decision\n\nWe {} use tiles.\n---\n\n## Notes\n", True),
        ("# Title\n\n## Decision\n\nTiles.\n\nNotes\n-----\n\nWe {} like them.\n", False),
        ("# Title\n\n## Decision\n\nSee [the plan](<we {} plan.md> 'Plan').\n", False),
    ],
)
def test_the_gate_finds_the_decision(tmp_path, body, is_reported):
    before, after = (artifact("ADR-001", body=body.format(word)) for word in ("will", "will not"))
    changed(tmp_path, before | pack("EVID-001", "ADR-001"), after)
    assert reported(tmp_path) == ({("decision-changed", "warning")} if is_reported else set())
