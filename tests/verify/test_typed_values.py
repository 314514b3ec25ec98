"""A check has the text that was typed, or an error with a fix."""

import random
import re

import pytest

from forgeplan_lsp.engine.syntax.yaml_tree import format_yaml_scalar
from forgeplan_lsp.engine.verification.typed_values import check_scalar
from tests.workspaces import in_memory, path_of

PACK = path_of("EVID-001")
PIECES = [*"&*!|>%@`#-?:,[]{}\\\"'~=<é“”\t", " ", " ", " ", " #", ": ", "mut", "self", "x", "n", "null", "1"]
ENDINGS = ["", "- file: b\n", '- file: "b"\n  lacks: c\n', "- file: 'b'\ntags: [a]\n"]


def parsed(source):
    return in_memory({PACK: source}).files[PACK]


def with_value(key, typed, below="", body=""):
    start = f"- {key}" if key in ("file", "test") else f"- file: a\n  {key}"
    return parsed(f"---\nid: EVID-001\nchecks:\n{start}: {typed}\n{below}---\n{body}")


def errors(file):
    return [problem for problem in file.problems if problem.code != "check-needs-quotes"]


def fixed(file, choice=0):
    [problem] = errors(file)
    assert problem.code == "invalid-check"
    assert not file.readable or file.checks[0].error
    after = parsed(problem.fixes[choice].change.files[0].after.decode())
    assert errors(after) == []
    return after.checks[0]


@pytest.mark.parametrize("key", ["contains", "lacks", "file", "test"])
@pytest.mark.parametrize(
    "typed",
    [
        "&mut self",
        "! x",
        "!important",
        "*ptr",
        "color #fff",
        "#if",
        "[a]",
        "{a}",
        "null",
        "ab: c",
        "@x",
        "|",
        "'a",
    ],
)
def test_the_fix_quotes_what_yaml_would_change(key, typed):
    assert getattr(fixed(with_value(key, typed)), key) == typed


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        ("lacks", r'"C:\new"', r"C:\new"),
        ("lacks", r'"\d+"', r"\d+"),
        ("lacks", r'"a\\b"', r"a\\b"),
        ("file", r'"src\new"', r"src\new"),
        ("file", "**/*.ts", "**/*.ts"),
        ("lacks", "“from pg”", "from pg"),
        ("lacks", "‘a: b’", "a: b"),
        ("test", '"a”', "a"),
    ],
)
def test_the_first_fix_gives_the_likely_text(key, typed, meant):
    assert getattr(fixed(with_value(key, typed)), key) == meant


def test_the_second_fix_keeps_what_yaml_reads():
    assert fixed(with_value("lacks", r'"say \"hi\""'), 1).lacks == 'say "hi"'


@pytest.mark.parametrize(
    ("key", "typed", "read"),
    [
        ("test", "a*    # why", "a*"),
        ("file", "a # why", "a"),
        ("lacks", "import pg  # why", "import pg"),
        ("lacks", "import pg  #why", "import pg"),
        ("lacks", "import pg # why\r", "import pg"),
        ("contains", "a\t# why #1", "a"),
        ("contains", "a #", "a"),
        ("contains", "# why\n    a", "a"),
        ("lacks", "'it''s' # why", "it's"),
        ("lacks", "one\n    two", "one two"),
        ("lacks", "\n    one", "one"),
        ("lacks", ">- # why\n    &one\n    #two", "&one #two"),
    ],
)
def test_yaml_that_loses_nothing_is_valid(key, typed, read):
    file = with_value(key, typed)
    assert errors(file) == [] and getattr(file.checks[0], key) == read


@pytest.mark.parametrize("seed", range(4))
def test_random_text_is_searched_for_as_typed_or_has_a_fix(seed):
    rng = random.Random(seed)
    for _ in range(1000):
        typed = "".join(rng.choices(PIECES, k=rng.randint(1, 5))).strip()
        if not typed or (
            typed[0] in "\"'“”" and typed.count(typed[0]) + typed.count("”") + typed.count("“") > 1
        ):
            continue  # text in quotes has its own test
        if typed[0] in "\"'“”" and typed[-1] in "“”\"'" and not typed.isascii():
            continue
        if re.search(r"\s#(\s|$)|(\s\s|\t)#", typed):
            continue  # a comment
        file = with_value("contains", typed, rng.choice(ENDINGS))
        assert [it.code for it in errors(file)] in ([], ["invalid-check"]), file.text.value
        check = fixed(file) if errors(file) else file.checks[0]
        assert check.contains == typed


@pytest.mark.parametrize("mark", "\"'")
def test_random_text_in_quotes_is_searched_for_as_typed_or_has_a_fix(mark):
    rng = random.Random(0)
    for _ in range(1000):
        inner = "x" + "".join(rng.choices([it for it in PIECES if it != mark], k=rng.randint(1, 5)))
        file = with_value("contains", mark + inner + mark, rng.choice(ENDINGS))
        assert [it.code for it in errors(file)] in ([], ["invalid-check"]), file.text.value
        assert (fixed(file) if errors(file) else file.checks[0]).contains == inner


def test_the_values_that_commands_write_are_valid():
    rng = random.Random(0)
    for _ in range(500):
        value = "".join(rng.choices(PIECES, k=4)).replace("\t", "").strip() or "x"
        file = with_value("contains", check_scalar(value))
        assert errors(file) == [] and file.checks[0].contains == value


def test_the_double_quoted_values_of_earlier_releases_are_valid():
    rng = random.Random(0)
    retest = "The checks of EVID-002 were verified on 2026-05-01.\n"
    for _ in range(500):
        value = "ab" + "".join(rng.choices([*PIECES, "\n"], k=4)) + "z"
        for key, body in (
            ("test", ""),
            ("contains", retest),
            ("file", "" if value.isprintable() else retest),
        ):
            file = with_value(key, format_yaml_scalar(value), body=body)
            assert errors(file) == [] and getattr(file.checks[0], key) == value


def test_a_second_list_of_checks_keeps_the_pack_from_passing():
    file = with_value("file", "a", "checks:\n- file: b\n")
    assert "invalid-check" in [problem.code for problem in file.problems]
    assert [bool(check.error) for check in file.checks] == [False, True]
