"""A generated, deterministic workspace with the variety of a real one."""

from itertools import cycle

from tests.workspaces import artifact, pack

_KINDS = ("PRD", "RFC", "ADR", "PRD", "EPIC", "SPEC", "PROB", "NOTE")
_SECTIONS = ("Problem", "Goals", "Summary", "Context", "Decision", "Non-Goals", "Requirements", "Related")
_SENTENCE = "A walker can open a saved park with no signal, and sees карта within 2 s. "


def sample_files():
    names = [f"{kind}-{number:03}" for number, kind in zip(range(1, 41), cycle(_KINDS), strict=False)]
    statuses = cycle(["active", "active", "draft", "active", "stale", "active", "superseded"])
    depths = cycle(["standard", "tactical", "standard", "deep", "standard"])
    relations = cycle(["based_on", "refines", "references"])
    files = {}
    for place, name in enumerate(names):
        targets = [names[place - gap] for gap in (3, 11)[: place % 3] if place >= gap]
        links = [f"{next(relations)} {target}" for target in targets]
        files |= artifact(name, *links, status=next(statuses), depth=next(depths), body=_body(place))
    results = cycle([("supports", 3), ("supports", 2), ("weakens", 3), ("supports", 3), ("refutes", 2)])
    for place, name in enumerate(names):
        if place % 4 != 1:
            verdict, level = next(results)
            expiry = {"valid_until": "2026-03-01"} if place % 9 == 0 else {}
            files |= pack(f"EVID-{place + 1:03}", name, verdict=verdict, level=level, **expiry)
    return files


def _body(place):
    sections = (
        f"## {title}\n\n{_SENTENCE * (place % 5)}\n" for title in _SECTIONS[place % 4 : 3 + place % 6]
    )
    return "# Title\n\n" + "\n".join(sections) + ("\nTODO\n" if place % 7 == 0 else "")
