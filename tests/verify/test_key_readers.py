"""`key` checks on seeded random documents, against what json, tomllib and yaml read from them."""

import json
import random
import tomllib

import pytest
import yaml

from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.verification.key_claims import Expected, KeyClaim
from forgeplan_lsp.engine.verification.scalars import Readings
from forgeplan_lsp.features.verify.keys.judging import judge_key

NAMES = ["a", "b", "on", "no", "x.y", "é", "a b", "//", "<<", "a-b"]
SCALARS = [True, False, 0, 1, -7, 1.0, 2.5, 1e-7, 10**18, "", "1", "true", "no", "é", "a = 1"]
SCALARS += ["/* x */", "// x", ",]", 'a"b\\', "# x", "two\nlines", "2020-01-01"]


def make_table(rng, scalars, depth=0):
    return {name: make_value(rng, scalars, depth + 1) for name in rng.sample(NAMES, rng.randint(0, 4))}


def make_value(rng, scalars, depth):
    kind = rng.randrange(4) if depth < 4 else 3
    if kind == 0:
        return [make_value(rng, scalars, depth + 1) for _ in range(rng.randrange(3))]
    return make_table(rng, scalars, depth) if kind == 1 else rng.choice(scalars)


def as_json(rng):
    source = json.dumps(make_table(rng, [*SCALARS, None]), indent=1, ensure_ascii=rng.random() < 0.5)
    *lines, last = source.split("\n")
    commas = (line if line.endswith((",", "[", "{")) else line + rng.choice(["", ","]) for line in lines)
    comments = (line + rng.choice(["", ' // "a": 1,', ' /* ], " */']) for line in commas)
    return "\n".join([*comments, last]), json.loads(source)


def as_yaml(rng):
    table = make_table(rng, [*SCALARS, None])
    aliased = table | {"copy": rng.choice([*table.values(), 1])}
    source = yaml.safe_dump(aliased, default_flow_style=rng.choice([False, None]), allow_unicode=True)
    return source, yaml.safe_load(source)


def inline_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{name}" = {inline_toml(item)}' for name, item in value.items()) + "}"
    return f"[{', '.join(map(inline_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def as_toml(rng):
    lines = []
    for header in ["[a]", "[b.a]", "[[on]]", "[[on]]"]:
        lines += [header, *(f'"{name}" = {inline_toml(it)}' for name, it in make_table(rng, SCALARS).items())]
    return "\n".join(lines), tomllib.loads("\n".join(lines))


def walk(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(item, (*path, str(name)))


def is_same(one, other):
    return one == other and isinstance(one, bool) == isinstance(other, bool)


@pytest.mark.parametrize(("name", "make"), [("a.json", as_json), ("a.yml", as_yaml), ("a.toml", as_toml)])
def test_every_value_is_judged_as_the_standard_parser_reads_it(name, make):
    rng, lines_checked = random.Random(32), 0
    for _ in range(100):
        source, parsed = make(rng)
        text = Text(source)
        for path, value in list(walk(parsed))[1:]:
            wanted = rng.choice(SCALARS if isinstance(value, dict | list) else [value, rng.choice(SCALARS)])
            found = judge_key(KeyClaim(path, Expected("", Readings(wanted, wanted))), name, text)
            assert found.result == ("pass" if is_same(value, wanted) else "fail"), (source, path)
            if path[-1].isascii() and not path[-1].isdigit():
                assert path[-1] in source.split("\n")[found.line - 1], (source, path)
                lines_checked += 1
            assert judge_key(KeyClaim(path, absent=True), name, text).result == "fail"
            if isinstance(value, dict):
                assert judge_key(KeyClaim((*path, "z"), absent=True), name, text).result == "pass"
    assert lines_checked > 200
