"""The gate's two rules hold for random edits, and following a finding's advice makes the gate pass."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count
from random import Random

from forgeplan_lsp.engine.moves import rate
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.vocabulary import RANKS
from forgeplan_lsp.features.gate.baseline import parse_waivers
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from forgeplan_lsp.features.gate.rules.trust import TrustRules
from tests.workspaces import artifact, in_memory, path_of

DECISIONS = ("PRD-001", "RFC-001", "ADR-001", "SPEC-001")
VERDICTS = ("supports", "supports", "weakens", "refutes")
RUNS = count(100)


@dataclass(frozen=True)
class Record:
    links: tuple[str, ...] = ()
    status: str = "active"
    depth: str = "standard"
    valid_until: str = ""
    verdict: str = ""
    level: int | str = ""
    text: str = ""
    successor: str = ""


def result(*links, verdict="supports", level=3):
    return Record(links, verdict=verdict, level=level, text=f"Measured {next(RUNS)} ms on a phone.")


def workspace_of(records):
    files = {}
    for name, record in records.items():
        fields = f"verdict: {record.verdict}\ncongruence_level: {record.level}\n" * name.startswith("EVID")
        note = f"## Supersession\n\nSuperseded by {record.successor}\n" * bool(record.successor)
        keys = {"valid_until": record.valid_until} if record.valid_until else {}
        body = f"{fields}\n{record.text}\n\n{note}"
        files |= artifact(name, *record.links, body=body, status=record.status, depth=record.depth, **keys)
    return in_memory(files)


def packs_in(records):
    return [name for name in records if name.startswith("EVID")]


def unused_id():
    return f"EVID-{next(RUNS)}"


def random_records(random):
    """No pack mentions an artifact, and no link has a penalty or closes a cycle.

    The lifts that the gate allows without a new result all need one of those.
    """
    records = {}
    for place, name in enumerate(DECISIONS):
        links = tuple(f"depends_on {target}" for target in DECISIONS[place + 1 :] if random.random() < 0.3)
        records[name] = Record(links, depth=random.choice(["standard", "standard", "critical"]))
        for _ in range(random.choice([0, 1, 1, 2])):
            pack = result(f"informs {name}", verdict=random.choice(VERDICTS), level=random.choice([1, 3, 3]))
            records[unused_id()] = replace(pack, valid_until=random.choice(["", "", "", "2020-01-01"]))
    return records | {unused_id(): result()}


def edit(random, records):
    """Makes one edit that adds no result."""
    decisions = [name for name in DECISIONS if name in records]
    if not decisions or not packs_in(records):
        return records
    name, decision, pack = (random.choice(names) for names in (list(records), decisions, packs_in(records)))
    later = DECISIONS[DECISIONS.index(decision) + 1 :]

    def changing(name, **values):
        return records | {name: replace(records[name], **values)}

    def linking(name, link, **values):
        return changing(name, links=(*records[name].links, link), **values)

    def adding(record):
        return records | {unused_id(): replace(record, links=(f"informs {decision}",))}

    edits = [
        lambda: {other: record for other, record in records.items() if other != name},
        lambda: changing(name, links=records[name].links[1:]),
        lambda: changing(name, links=records[name].links[::-1]),
        lambda: changing(name, status=random.choice(["draft", "stale", "deprecated", "superseded"])),
        lambda: changing(name, status="active") if records[name].status != "draft" else records,
        lambda: changing(decision, depth=random.choice(["tactical", "critical"])),
        lambda: changing(pack, verdict=random.choice(["supports", "weakens", ""])),
        lambda: changing(pack, level=random.choice([3, 3, 0, ""])),
        lambda: changing(pack, valid_until=random.choice(["", "2020-01-01", "2999-01-01"])),
        lambda: changing(pack, status="superseded", successor=random.choice(packs_in(records))),
        lambda: linking(pack, f"informs {decision}"),
        lambda: linking(decision, f"supports {pack}"),
        lambda: linking(decision, f"depends_on {random.choice(later)}") if later else records,
        lambda: (
            linking(decision, "supersedes EPIC-001", status="superseded")
            | {"EPIC-001": Record(status="draft")}
        ),
        lambda: adding(Record(verdict="supports", level=3)),
        lambda: adding(Record()),
        lambda: adding(replace(result(), text="## Result\n\n<!-- It passed. -->")),
    ]
    return random.choice(edits)()


def edited(random, records):
    for _ in range(random.randint(1, 3)):
        records = edit(random, records)
    return records


def blocking(base, branch, message=""):
    rules = TrustRules(Comparison(workspace_of(base), workspace_of(branch)), list(parse_waivers(message)), {})
    return [finding for finding in finish(rules.findings()) if finding.blocks]


def ranks(records):
    workspace = workspace_of(records)
    current = (
        artifact for artifact in workspace.artifacts() if artifact.is_decision and not artifact.retired
    )
    return {artifact.id: RANKS[rate(workspace, artifact).bucket] for artifact in current}


def test_edits_that_add_no_result_never_lift_past_the_gate():
    lifts = Counter()
    for seed in range(800):
        random = Random(seed)
        history = [random_records(random)]
        for _ in range(random.randint(1, 2)):
            history.append(edited(random, history[-1]))
        before, after = ranks(history[0]), ranks(history[-1])
        if any(rank > before.get(name, 0) for name, rank in after.items()):
            lifts[len(history) - 1] += 1
            assert any(map(blocking, history, history[1:])), f"seed {seed}"
    assert min(lifts[1], lifts[2]) >= 40  # the edits must really produce lifts


def undoing(base, branch, finding):
    names = {cause.name for cause in finding.causes}
    kept = {name: record for name, record in branch.items() if name not in names}
    return kept | {name: base[name] for name in names if name in base}


def following_advice(base, branch, finding):
    """Returns the first instruction in the finding's advice, and the branch after following it."""
    advice, workspace = finding.objection, workspace_of(branch)
    graph = workspace.graph

    def new_pack_for(*subjects):
        return {unused_id(): result(*(f"informs {subject}" for subject in subjects))}

    if re.match(r"\S+ states no result", advice):
        cause = finding.causes[0]
        name = cause.name if cause.name.startswith("EVID") else cause.link.target
        return "write", branch | {name: replace(branch[name], text=result().text)}
    if found := re.search(r"(EVID-\d+) stopped counting, but", advice.partition(". ")[0]):
        earlier = workspace_of(base).graph
        subjects = [earlier[path].id for path in earlier.evidence_relations(path_of(found[1]))]
        return "replace", branch | new_pack_for(*subjects)
    if found := re.match(r"(\S+) has no evidence", advice):
        return "add", branch | new_pack_for(found[1])
    if found := re.match(r"\S+ was not recorded as a result for (\S+)\.", advice):
        name, link = finding.causes[0].name, finding.causes[0].link
        links = tuple(other for other in branch[name].links if other != f"{link.relation} {link.target}")
        return "unlink", branch | {name: replace(branch[name], links=links)} | new_pack_for(found[1])
    if found := re.match(r"(\S+) has no result yet", advice):
        filled = replace(branch[found[1]], verdict="supports", level=3, text=result().text)
        return "fill in", branch | {found[1]: filled}
    if found := re.match(r"(\S+) is weak evidence", advice):
        new = new_pack_for(*(graph[path].id for path in graph.evidence_relations(path_of(found[1]))))
        return "supersede", branch | new | {
            found[1]: replace(branch[found[1]], status="superseded", successor=next(iter(new)))
        }
    assert re.search("Undo the edit|Restore it", advice)
    return "undo", undoing(base, branch, finding)


def test_following_the_advice_makes_the_gate_pass():
    followed = Counter()
    for seed in range(400):
        random = Random(seed)
        base = random_records(random)
        branch = edited(random, base)
        findings = blocking(base, branch)
        trailers = ""
        for _ in range(6):
            for finding in blocking(base, branch, trailers) if findings else ():
                trailers += re.search("`(Forgeplan-Accept: .*) <reason>`", finding.advice)[1] + " Agreed\n"
            if not findings or not blocking(base, branch, trailers):
                break
        else:
            raise AssertionError(f"seed {seed}: the suggested trailers do not waive it")
        for _ in range(12):
            if not findings:
                break
            instruction, branch = following_advice(base, branch, findings[0])
            followed[instruction] += 1
            findings = blocking(base, branch)
        assert not findings, f"seed {seed}: {findings[0].message} {findings[0].objection}"
    assert set(followed) == {"write", "replace", "add", "unlink", "fill in", "supersede", "undo"}
