"""Checks by regular expression, in every file, and on a value in JSON, YAML or TOML."""

import pytest

from forgeplan_lsp.engine.verification.typed_values import format_entries
from forgeplan_lsp.features.verify.file_checks import SourceFiles, evaluate_file_check
from tests.verify.test_declared_checks import PACK, reported, with_keys
from tests.workspaces import encoded, in_memory


class Files(SourceFiles):
    def __init__(self, contents):
        super().__init__(contents)
        self.contents = contents

    def read(self, path):
        return encoded(self.contents[path])


def pack_with(entries):
    """The entries are separated by `; `, and start on line 5."""
    return with_keys("checks:\n- file: '*'\n  " + entries.replace("; ", "\n  "))


def parsed(entries):
    [check] = in_memory(pack_with(entries)).files[PACK].checks
    assert not check.error
    return check


def evaluated(entries, files):
    return evaluate_file_check(parsed(entries), Files(files))


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
IS_TRUE, IS_ABSENT = "key: a; equals: true", "key: a.b; absent: true"


@pytest.mark.parametrize(
    ("entries", "name", "content", "result", "line"),
    [
        (r"lacks_pattern: from [\"']pg", "a.ts", '\nimport a from "pg"', "fail", 2),
        ("contains_pattern: ^a$", "a", "\ufeffa\r\nb\r\n", "pass", 1),
        ("contains_pattern: ^b$", "a", "a\r\nb\r\n".encode("utf-16"), "pass", 2),
        (r"contains_pattern: a\sb", "a", "a\nb", "fail", None),
        ("lacks_pattern: (a+)+$", "a", "a" * 100_000 + "!", "pass", None),
        (r"lacks_pattern: \p{Cyrillic}", "a", "да".encode("cp1251"), "unknown", None),
        (IS_TRUE, "a.json", '\ufeff{ // "a": 1\r\n/* , */ "a": true, /**/ }// end', "pass", 2),
        (IS_TRUE, "a.json", '{\n// "a": true\n}', "fail", None),
        (IS_TRUE, "a.json", '{"a": 1}', "fail", 1),
        (IS_TRUE, "a.json", '{"a": "true"}', "fail", 1),
        (IS_TRUE, "a.json", '{"a": [true]}', "fail", 1),
        (IS_TRUE, "a.json", '{"a": true,\n"a": false}', "fail", 2),
        (IS_TRUE, "a.json", '{"a": false,\n"a": true}', "unknown", 2),
        (IS_TRUE, "a.json", '{"a": tr/**/ue}', "unknown", None),
        (IS_TRUE, "a.json", '{"a": true} /* open', "unknown", None),
        (IS_TRUE, "a.json", '{"a": true, "b": [,]}', "unknown", None),
        (IS_TRUE, "a.json", '{"a": true, "b": NaN}', "unknown", None),
        (IS_TRUE, "a.json", "[" * 100_000, "unknown", None),
        (IS_TRUE, "a.json", '{"a": true}' + " " * 2**20, "unknown", None),
        (IS_TRUE, "a.ini", "a = true", "unknown", None),
        (IS_TRUE, "a.yml", "a: yes", "unknown", 1),
        (IS_TRUE, "a.yml", "a: no", "fail", 1),
        (IS_TRUE, "a.yml", "a: !!str true", "fail", 1),
        (IS_TRUE, "a.yml", "a: !Not true", "unknown", 1),
        (IS_TRUE, "a.yml", "---\na: true\n---\n", "pass", 2),
        (IS_TRUE, "a.yml", "a: true\n---\na: false\n", "fail", 3),
        (IS_TRUE, "a.yml", "a: true\n---\nb: 1\n", "unknown", None),
        (IS_TRUE, "a.yml", "a: yes\n---\nb: 1\n---\na: 1", "fail", 5),
        (IS_ABSENT, "a.yml", "c: 1\n---\na: {b: 1}\n", "fail", 3),
        (IS_ABSENT, "a.json", '{"A": {"B": 1}}', "unknown", None),
        (IS_ABSENT, "a.json", '{"A": {"c": 1}, "c": {"b": 1}}', "pass", None),
        ("key: a/b; absent: true", "a.json", '{"a": {"b": 1}}', "unknown", None),
        ("key: /a/0/b; absent: true", "a.json", '{"a": [{"b": 1}]}', "unknown", None),
        ("key: b; absent: true", "a.json", '{"a": {"b": 1}}', "unknown", None),
        ("key: [b]; absent: true", "a.json", '{"a": {"b": 1}}', "pass", None),
        ("key: a; at_least: 3.9", "a.yml", "a: 3.10", "unknown", 1),
        ("key: a; at_most: 3.9", "a.toml", "a = 3.10", "unknown", 1),
        ("key: a; equals: 3.1", "a.json", '{"a": 3.10}', "unknown", 1),
        ("key: a; at_least: 3.10", "a.yml", "a: 3.9", "unknown", 1),
        ("key: a; equals: 3.10", "a.yml", "a: 3.10", "pass", 1),
        ("key: a; at_least: 0.75", "a.yml", "a: 0.80", "pass", 1),
        ("key: a; at_least: 0.80", "a.yml", "a: 0.9", "pass", 1),
        ("contains: café", "a", "\ncafe\u0301", "pass", 2),
        ("lacks: cafe\u0301", "a", "café", "fail", 1),
        (r"lacks_pattern: a \|\| b", "a", "a || b", "fail", 1),
        ("lacks_pattern: a[|]b", "a", "a|b", "fail", 1),
        (
            r"""lacks_pattern: \b(from|import|require)\W+pg["'/]""",
            "a",
            "import {\n a,\n} from 'pg'",
            "fail",
            3,
        ),
        (IS_TRUE, "a.yml", "x: &x {a: true}\ny: &y {a: false}\n<<: [*x, *y]", "pass", 1),
        (IS_TRUE, "a.yml", "x: &x {a: true}\na: false\n<<: *x", "fail", 2),
        (IS_TRUE, "a.yml", BOMB + "a: true", "unknown", None),
        (IS_TRUE, "a.yml", "a: &a [*a]", "unknown", None),
        (IS_TRUE, "a.yml", "[" * 100_000, "unknown", None),
        (IS_TRUE, "a.toml", "a" + ".a" * 100_000 + " = 1", "unknown", None),
        (IS_TRUE, "a.toml", "a = true\na = true", "unknown", None),
        ("key: t.1.a; equals: 2", "a.toml", "a = 2\n[[t]]\na = 2\n[[t]]\n# a = 2\na = 3", "fail", 6),
        ("key: on.push.0; equals: main", "a.yml", "on:\n  push:\n  - main", "pass", 3),
        ("key: a; equals: 0x" + "f" * 290, "a.yml", "a: 1", "fail", 1),
        ("key: a; equals: yes", "a.yml", "a: yes", "pass", 1),
        ("key: a; equals: 1", "a.json", '{"a": 1.0}', "pass", 1),
        ("key: a; equals: 1", "a.json", '{"a": true}', "fail", 1),
        ("key: a; equals: '3.10'", "a.yml", "a: 3.10", "fail", 1),
        ("key: a; equals: ''", "a.json", '{"a": null}', "fail", 1),
        ("key: a; equals: null", "a.json", '{"a": null}', "pass", 1),
        ("key: a; equals: null", "a.json", "{}", "fail", None),
        ("key: a; at_least: 1", "a.json", '{"a": "2"}', "fail", 1),
        ("key: a; at_least: 0", "a.json", '{"a": true}', "fail", 1),
        ("key: a; at_least: 0", "a.toml", "a = nan", "fail", 1),
        ("key: a; at_least: 9", "a.yml", "a: 010", "unknown", 1),
        ("key: a; at_least: 0; at_most: 0", "a.json", '{"a": 0}', "pass", 1),
        ("key: a; at_most: 0", "a.json", '{"a": 0.1}', "fail", 1),
        (IS_ABSENT, "a.json", "{}", "pass", None),
        (IS_ABSENT, "a.json", '{"a": {"b": null}}', "fail", 1),
        (IS_ABSENT, "a.json", '{"a.b": 1}', "unknown", None),
        (IS_ABSENT, "a.json", '{"a.b": 1, "a": {}}', "unknown", 1),
        (IS_ABSENT, "a.json", '{"a": [{"b": 1}]}', "unknown", 1),
        (IS_ABSENT, "a.json", '{"a": {"b": 1}, "a": {}}', "unknown", 1),
        (IS_ABSENT, "a.json", "", "unknown", None),
        ("key: [a.b]; absent: true", "a.json", '{"a.b": 1}', "fail", 1),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_one_file(entries, name, content, result, line):
    found = evaluated(entries, {name: content})
    assert (found.result, found.file, found.line) == (result, name, line)


@pytest.mark.parametrize(
    "entries", ["contains: 'true'; every: true", "contains_pattern: t; every: true", IS_TRUE]
)
def test_every_file_must_pass_and_there_must_be_one(entries):
    good = {"a.json": '{"a": true}', "c.json": '{"a": true}'}
    assert evaluated(entries, good).result == "pass"
    assert evaluated(entries, good | {"b.json": "{}"})[1::2][:2] == ("fail", "b.json")
    assert evaluated(entries, good | {"b.json": " " * 2**24}).result == "unknown"
    assert evaluated(entries, {}).result == "fail"


def test_a_failure_gives_the_file_the_line_and_the_value():
    assert evaluated(IS_TRUE, {"a.json": '{\n"a": "true"}'}).detail == "a.json:2 sets a to 'true', not true."
    assert "not shown" in evaluated("key: a; equals: é", {"a.yml": "a: e\u0301"}).detail
    assert evaluated("key: a; at_least: 4.10", {"a.yml": "a: 3.10"}).detail.endswith(
        "3.10, not at least 4.10."
    )
    assert "but has a.B." in evaluated(IS_ABSENT, {"a.yml": "a: {B: 1}"}).detail
    found = evaluated("lacks_pattern: p.$", {"a": "\n use pg"})
    assert found.detail == "a:2 contains a match for 'p.$': 'use pg'."


@pytest.mark.parametrize(
    ("entries", "line", "words"),
    [
        ("lacks_pattern: (a", 5, "unclosed group"),
        ("lacks_pattern: a(?!b)", 5, "exponential"),
        (r"lacks_pattern: (a)\1", 5, "exponential"),
        (r"lacks_pattern: pg\|mysql", 5, "grep"),
        ("lacks_pattern: a|", 5, "empty text"),
        (r"lacks_pattern: a\nb", 5, "each line"),
        ("lacks_pattern: /^a/", 5, "slashes"),
        ("lacks_pattern: a\xa0b", 5, "no-break"),
        ("lacks_pattern: (a{100}){100}", 5, "repeats"),
        (r'lacks_pattern: "\bpg"', 5, "single quotes"),
        ("lacks_pattern: [ab]", 5, "single quotes"),
        ("lacks_pattern: a #b", 5, "single quotes"),
        ("lacks_pattern: a; contains: b", 6, "either"),
        ("every: true", 5, "needs"),
        ("contains: a; every: 1", 6, "every: true"),
        ("lacks: a; every: false", 6, "every: true"),
        ("key: a", 5, "needs"),
        ("equals: 1", 5, "needs a `key`"),
        ("key: a..b; absent: true", 5, "Write a key"),
        ("key: a[0]; absent: true", 5, "Write a key"),
        ("key: a.*.b; absent: true", 5, "wildcards"),
        ("key: []; absent: true", 5, "list of names"),
        ("key: a; absent: false", 6, "only be"),
        ("key: a; absent: true; equals: 1", 7, "either"),
        ("key: a; equals:", 6, "empty"),
        ("key: a; equals: #fff", 6, "single quotes"),
        ("key: a; equals: !!str 1", 6, "single quotes"),
        ("key: a; equals: [1]", 6, "one value"),
        ("key: a; at_least: '1'", 6, "number"),
        ("key: a; at_least: 2; at_most: 1", 7, "no value"),
    ],
)
def test_a_mistake_is_reported_on_its_line(entries, line, words):
    assert [it[:2] for it in reported(pack_with(entries))] == [("invalid-check", line)]
    assert words in in_memory(pack_with(entries)).files[PACK].checks[0].error


def test_different_claims_have_different_labels_and_are_written_back_unchanged():
    values = ["true", "'true'", "1", "'1'", "0.5", "1.0e-5", "null", "''", "yes", "'yes'", r"'a\b'", "it's"]
    forms = [f"key: a; equals: {value}" for value in values]
    forms += ["key: a; at_least: 0", "key: a; at_most: 0", IS_ABSENT, "key: [a.b]; absent: true"]
    forms += ["contains: a", "contains: a; every: true", "contains_pattern: a", r"lacks_pattern: \s[^\n]"]
    forms += ["key: a; at_least: 3.10", "key: a; at_least: 3.1", "key: a; equals: 1.50"]
    forms += ["key: a; absent: true", "key: [a]; absent: true"]
    checks = list(map(parsed, forms))
    assert len(set(checks)) == len({check.label for check in checks}) == len(forms)
    for check in checks:
        _, *entries = (f"{key}: {value}" for key, value in format_entries(check).items())
        assert parsed("; ".join(entries)) == check
        assert reported(pack_with("; ".join(entries))) == []
