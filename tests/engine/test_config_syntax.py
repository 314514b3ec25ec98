"""Invalid YAML in config.yaml and in frontmatter. `»` marks the line where the error is expected."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine.syntax.yaml_tree import parse_yaml, quote_double
from tests.workspaces import problems

QUOTE, COLON, UNCLOSED = "quote here is never closed", "colon", "is never closed"
SYNTAX_ERRORS = [
    ('a: 1\n»b: "x\nc: 2', QUOTE),
    ('»a: "x\nb: 1\nc: "y"\nd: 2', QUOTE),
    ("»a: 'x\nb: 1\nc: 'y'", QUOTE),
    ("»a: 'x\nb: 1\n# it's a remark\nc: 2", QUOTE),
    ('»a: "x\nb: ""', QUOTE),
    ('»a: "x\nb: "{id} y"', QUOTE),
    ('»a: "x\nb: C:\\dir', QUOTE),
    ('a:\n»  - b: "x\n    c: 1\n  - b: "y: z"', QUOTE),
    ('a:\n»  - {b: ">= 1}\n  - {b: "< 1"}', UNCLOSED),
    ('a: "one\n  two"\n»b: "x\nc: "y"', QUOTE),
    ('a: 1\n»b: >= 0.5"\nc: "y"', "quotes"),
    ('a: 1\n»b: {id} is low"\nc: "y"', "quotes"),
    ('a: 1\n»b: Note: x"\nc: "y"', "quotes"),
    ('a: {\n  b: 1,\n»  c: >= 0.5"\n}', "quotes"),
    ("»a: [x, y\nb: 1", UNCLOSED),
    ("»a: [x,\nb:\n- c", UNCLOSED),
    ("»a: [\nb: [x]\nc: 1", UNCLOSED),
    ("»a: {x: 1,\nb: {y: 2}\nc: it's", UNCLOSED),
    ("a:\n»  - b: {c: 1,\n  - b: {c: 2}", UNCLOSED),
    ("a: [\n»  {b: 1,\n  {b: 2}\n]", UNCLOSED),
    ("a: {\n  b: 1,\n»  c: [x, y\n}", UNCLOSED),
    ('»a: [x, "]" # ]\nb: 1', UNCLOSED),
    ("a: 1\n»b: c: 1, d: 2}", "quotes"),
    ("»a:1\n\nb: 2", "space after the colon"),
    ("a: 1\n»b 2\nc: 3", COLON),
    ('a: 1\n»b "x"', COLON),
    ("a:\n»  b [x, y]\n  c: 1", COLON),
    ("a:\n»  b\n  - c: 1", COLON),
    ("a:\n»  b\n    - x\n    - y\n  c: 1", COLON),
    ("a: 1\n»b {c: 1, d: 2}", COLON),
    # With no repair that works, the place is the parser's.
    ('»a: [\n  "x",\n  "y,\n  "z"\n]', UNCLOSED),
    ("a:\n  x,\n  y\n»]", "brackets"),
    # Valid lines above an error are not reported.
    ('a: "one\n  two: three"\n»b: c: d', "quotes"),
    ("a: [x,\n  y]\n»b: c: d", "quotes"),
    ("a: it's [odd\n»b: c: d", "quotes"),
    ('a: |\n  "x [\n»b: c: d', "quotes"),
    ("a: 1\n»  b: 2", "indentation"),
    ("a:\n  - x\n» b: 2", "indentation"),
    ("a:\n  - name: x\n»     action: y\n    when: z", "Indent it by 4"),
    ("a:\n»   b: 1\n  c: 2\n  d: 3", "Indent it by 2"),
    ("a:\n  - name: x\n    b: 1\n»   - name: y\n    b: 1", "Indent it by 2"),
    ("a:\n  - field: r_eff\n»    op: >=\n    value: 1", "needs quotes. Write `op: ge`"),
    ("a:\n»  - {field: r_eff, op: >, value: 1}", "needs quotes. Write `op: gt`"),
]


def assert_marked(path, marked, cause):
    text = marked.replace("»", "")
    (problem,) = problems({path: text}, path)
    assert text[: problem.span.start].count("\n") == marked[: marked.index("»")].count("\n")
    assert cause in problem.message


@pytest.mark.parametrize(("marked", "cause"), SYNTAX_ERRORS)
def test_an_error_is_marked_where_it_starts(marked, cause):
    assert_marked("config.yaml", f"# é🙂\n{marked}\n", cause)
    assert_marked("prds/PRD-001.md", f"---\n{marked}\n---\n", cause)


@pytest.mark.parametrize("entry", ["kind prd", "kind:prd", 'r_eff ">= 0.5"'])
def test_a_missing_colon_in_braces_does_not_drop_the_clause(entry):
    rule = f"  - name: a\n    action: EXPLORE\n»    when: {{status: draft, {entry}}}"
    assert_marked("config.yaml", f"fpf:\n  rules:\n{rule}", COLON)


def test_quoting_a_title_keeps_its_characters():
    text = "---\nid: PRD-001\ntitle: Ship: 😀 👩‍💻 𠮷\xa0é\n---\n"
    (problem,) = problems({"prds/PRD-001.md": text}, "prds/PRD-001.md")
    assert 'title: "Ship: 😀 👩‍💻 𠮷\xa0é"\n' in problem.fixes[0].change.files[0].after.decode()


@given(st.text(st.characters(codec="utf-8") | st.sampled_from('"\\ \t\n\x7f\x85\u2028\u2029\ufeff\uffff')))
def test_quoted_text_reads_back_exactly(text):
    written = quote_double(text)
    assert (parse_yaml(written).value, len(written.splitlines())) == (text, 1)
    assert all(character in written for character in text if character.isprintable())
