"""The workspaces that the benchmark runs on."""

import random
import re

from tests.support import CORPUS
from tests.workspaces import artifact, pack, write

UNIT = 331
SUBJECT, EVIDENCE = "prds/PRD-999999.md", "evidence/EVID-999999.md"
_NUMBERED = re.compile(r"\b(PRD|EPIC|SPEC|RFC|ADR|PROB|SOL|EVID|NOTE|REF)-(?=\d{3}\b)")
_OTHER_ID = re.compile(r"^((?:id: (?![A-Z]+-\d+$)|slug: )['\"]?[\w-]+)", re.MULTILINE)
_SENTENCE = "the shopper can pay within 200 ms when каталог загружен and see RFC-001 for limits of a retry"
_WORDS = _SENTENCE.split()


def prose(size, chance):
    """About `size` bytes under the usual headings."""
    titles = ("Problem", "Goals", "Non-Goals", "Target Users", "Functional Requirements", "Related")
    lines = [
        f"- [ ] FR-00{number % 9}: {' '.join(chance.choices(_WORDS, k=12))}" for number in range(size // 85)
    ]
    return "# Title\n" + "".join(
        f"\n## {it}\n\n" + "\n".join(lines[n::6]) + "\n" for n, it in enumerate(titles)
    )


def evidence_text(flipped):
    """Flipping changes the subject's verdict for us, and breaks a link for marksman."""
    verdict, link = ("refutes", "missing") if flipped else ("supports", "PRD-999999")
    body = f"{prose(3000, random.Random(1))}\nverdict: {verdict}\ncongruence_level: 3\n\n[[{link}]]\n"
    return pack("EVID-999999", "PRD-999999", body=body)[EVIDENCE]


def repeated(folder, size):
    """The corpus, or a similar workspace, repeated with other ids; plus the two files to edit."""
    unit = _corpus() if CORPUS.is_dir() else _generated()
    for copy in range(size // UNIT):

        def renumbered(text, copy=copy):
            return _OTHER_ID.sub(rf"\1-{copy}", _NUMBERED.sub(rf"\g<1>-{copy}", text)) if copy else text

        write(
            folder,
            {renumbered(path).replace(".md", f"-{copy}.md"): renumbered(it) for path, it in unit.items()},
        )
    return _with_subject(folder)


def connected(folder, size):
    """One graph: a chain through every PRD, each of which also depends on one of five hubs."""
    chance, count, files = random.Random(3), size // 2, {}
    for number in range(count):
        links = [f"refines PRD-{number - 1:03}", f"based_on PRD-{number % 5:03}"] if number > 5 else []
        files |= artifact(f"PRD-{number:03}", *links, body=prose(6000, chance))
        files |= pack(f"EVID-{number:03}", f"PRD-{number:03}", level=1 if number == 5 else 3)
    return _with_subject(write(folder, files))


def _with_subject(folder):
    subject = artifact("PRD-999999", "based_on ADR-999999", body=prose(8000, random.Random(2)))
    subject |= artifact("ADR-999999") | pack("EVID-999998", "ADR-999999")
    return write(folder, subject | {EVIDENCE: evidence_text(False), ".marksman.toml": ""})


def _corpus():
    root = CORPUS / "forgeplan/.forgeplan"
    return {path.relative_to(root).as_posix(): path.read_text() for path in root.glob("*/*.md")}


def _generated():
    chance, files = random.Random(0), {}
    names = [f"{chance.choice(['PRD', 'RFC', 'ADR', 'PROB', 'NOTE'])}-{number:03}" for number in range(206)]
    for name in names:
        links = [
            f"{chance.choice(['based_on', 'refines'])} {it}"
            for it in chance.sample(names, chance.randrange(3))
        ]
        files |= artifact(name, *links, status=chance.choice(["active", "draft"]), body=prose(7000, chance))
    for number in range(UNIT - len(names)):
        body = f"{prose(3500, chance)}\nverdict: supports\ncongruence_level: {chance.choice('3332')}\n"
        files |= pack(f"EVID-{number:03}", *chance.sample(names, 2), body=body)
    return files
