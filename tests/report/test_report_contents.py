"""What the report publishes, and what it must not."""

import random
import re

import pytest

from tests.histories import branched, commit, git
from tests.workspaces import artifact, cli, pack, path_of, snapshot, write

PLACES = [
    "{}",
    "  {} after",
    "Größe {} text",
    "## Heading {}",
    "Underlined {}\n---",
    "- item {}\n- next",
    "> quoted {}",
    "| a | b |\n|---|---|\n| {} | 2 |",
    "<div>\n{}\n</div>",
    "<details>{}</details>",
    "[link {}](https://example.invalid)",
    '[link](https://example.invalid "{}")',
    "![image {}](none.png)",
    "`code` {} `code`",
    "$a {} b$",
    "Note[^1]\n\n[^1]: A note {}",
]
COMMENTS = [
    "<!-- secret -->",
    "<!--secret--><!--secret-->",
    "<!-- secret\nsecret -->",
    "<!-- secret\n\nsecret -->",
    "<!-- secret | `secret` -- **secret** -->",
    "<!-- secret\n\n```\nsecret\n-->",
]


def publish(folder, *options):
    run = cli(folder, "report", "--out", "site", *options)
    assert run.status == 0, run.err
    return {name: content.decode() for name, content in snapshot(folder / "site").items()}, run.out + run.err


def files_with(word, site):
    return [name for name, text in site.items() if word in f"{name} {text}".lower()]


def article(tmp_path, body):
    site, _ = publish(write(tmp_path, artifact("ADR-001", body=body)))
    return site["ADR-001.html"].partition("<article")[2]


@pytest.mark.parametrize("seed", range(3))
def test_no_comment_is_in_any_file(tmp_path, seed):
    chance, files = random.Random(seed), {}
    for number in range(1, 40):
        parts = [chance.choice(PLACES).format(chance.choice(COMMENTS)) for _ in range(5)]
        body = "\n\n".join([*parts, "Public.", chance.choice(["", "<!-- secret\n\nsecret", "a <!-- secret"])])
        title = chance.choice(['"Title <!-- secret -->"', '"Title <!-- secret"'])
        text = artifact(f"ADR-{number:03}", body=body, title=title, tags='["<!-- secret -->"]')
        files |= {path: value.replace("\n", chance.choice(["\n", "\r\n"])) for path, value in text.items()}
    folder = branched(tmp_path, files)
    commit(folder, pack("EVID-001", "ADR-001", title='"A <!-- secret -->"'), "Test <!-- secret -->")
    site, _ = publish(folder, "--since", "main")
    assert files_with("secret", site) == []
    assert len(files_with("public.", site)) == 40  # each page, and the search index


def test_the_search_has_only_what_the_page_shows(tmp_path):
    site, _ = publish(write(tmp_path, artifact("ADR-001", body="[//]: # (secret)\n\nShown")))
    assert files_with("secret", site) == []


@pytest.mark.parametrize(("body", "is_end_shown"), [("<!-- a\n\nEnd", False), ("A <!-- b\n\nEnd", True)])
def test_an_unclosed_comment_is_reported(tmp_path, body, is_end_shown):
    site, output = publish(write(tmp_path, artifact("ADR-001", body=body)))
    assert "not closed" in site["ADR-001.html"]
    assert path_of("ADR-001") in output
    assert ("<p>End</p>" in site["ADR-001.html"]) == is_end_shown


def test_ignored_files_are_left_out_and_counted(tmp_path):
    images = ["private/a.png", "link.png", "new.png", "private/tracked.png"]
    body = "See ADR-002. " + " ".join(f"![](/{image})" for image in images)
    folder = branched(tmp_path, artifact("ADR-001", "depends_on ADR-002", body=body))
    write(folder, artifact("ADR-002", title="Secret") | pack("EVID-002", "ADR-001", title="Secret"))
    write(folder, {"adrs/secret.md": "---\n[\n---\n"})
    (folder / ".gitignore").write_text("private/\n*-002*\nsecret.md\n")
    (folder / "private").mkdir()
    (folder / "private/a.png").write_text("secret")
    (folder / "private/tracked.png").write_text("tracked")
    (folder / "new.png").write_text("new")
    (folder / "link.png").symlink_to("private/a.png")
    git(folder, "add", "--force", "private/tracked.png")
    site, output = publish(folder, "--since", "main")
    assert files_with("secret", site) == files_with("evid-002", site) == []
    assert sorted(text for name, text in site.items() if name.endswith(".png")) == ["new", "tracked"]
    assert "Left out 4 files that git ignores." in output


def test_ignored_settings_and_phases_give_the_site_of_a_fresh_clone(tmp_path):
    folder = branched(tmp_path, artifact("ADR-001"))
    (folder / ".gitignore").write_text("config.yaml\nstate/\nsite/\n")
    as_cloned, _ = publish(folder)
    write(folder, {"config.yaml": "project_name: Secret\n"})
    assert cli(folder, "phase", "advance", "ADR-001", "--to", "code", "--reason", "Secret").status == 0
    site, output = publish(folder)
    assert files_with("secret", site) == []
    assert site == as_cloned
    assert "Left out 2 files that git ignores." in output


def test_nothing_is_published_if_git_cannot_say_what_it_ignores(tmp_path):
    folder = branched(tmp_path, artifact("ADR-001"))
    (folder / ".git/index").write_text("damaged")
    run = cli(folder, "report", "--out", "site")
    assert (run.status, "git ignores" in run.err, (folder / "site").exists()) == (1, True, False)


def test_files_of_hosts_and_desktops_stay(tmp_path):
    names = [".nojekyll", "CNAME", ".DS_Store", "Thumbs.db", "desktop.ini", "._index.html"]
    publish(write(tmp_path, artifact("ADR-001")))
    for name in names:
        (tmp_path / "site" / name).write_text("kept")
    site, _ = publish(tmp_path)
    assert {site[name] for name in names} == {"kept"}


def test_a_pack_is_headed_by_its_own_result(tmp_path):
    files = artifact("ADR-001") | pack("EVID-001", "ADR-001")
    site, _ = publish(write(tmp_path, files | pack("EVID-002", "ADR-001", "EVID-001", verdict="weakens")))
    header = site["EVID-002.html"].partition("</header>")[0]
    assert ("Weakens" in header, "Score 0.50" in header) == (True, True)
    assert "Trusted" not in header


def test_a_chain_names_each_penalty(tmp_path):
    files = artifact("ADR-001", "based_on ADR-002") | artifact("ADR-002", "informs ADR-003")
    files |= artifact("ADR-003") | pack("EVID-001", "ADR-001", "ADR-002", "ADR-003")
    site, _ = publish(write(tmp_path, files))
    penalties = re.findall(r"its (\w+) link subtracts ([\d.]+)", site["ADR-001.html"])
    assert penalties == [("based_on", "0.10"), ("informs", "0.10")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("(See https://a.invalid/x_(y)?a&b.)", '<a href="https://a.invalid/x_(y)?a&amp;b">'),
        ("www.a.invalid, me@a.invalid", '<a href="http://www.a.invalid">www.a.invalid</a>, <a href="mailto:'),
        ("[^a]: Source\n\nClaim[^a]", '<li id="footnote:1"><p>Source</p>'),
        ("| a |\n|--:|\n| 1<br>2<BR />3 |", '<td style="text-align: right">1<br>2<br>3</td>'),
        ("- [x] Done", '<input type="checkbox" disabled checked> Done'),
        ("> " * 2000 + "Deep\n\nEnd", "<p>Deep</p>"),
        ("`<!-- a -->` \\<!-- b -->", "<code>&lt;!-- a --&gt;</code> &lt;!-- b --&gt;"),
        ("<br onclick=x> [a](javascript:x) <javascript:x>", "&lt;br onclick=x&gt; a javascript:x"),
        ("## `__init__`\n## `__init__`", 'id="__init__-1"'),
    ],
    ids=lambda value: value[:20],
)
def test_markdown_is_rendered(tmp_path, body, expected):
    assert expected in article(tmp_path, body)
