"""The latest results of the file checks, and the problems, hovers and lens text that show them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.silencing import apply_levels
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.cursor import find_word_at
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.verification.declared import CHECK_KEYS, Check
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.verify.diagnostics import FAMILY, SourceLine, find_failure_problems
from forgeplan_lsp.features.verify.packs import is_unrecorded_failure
from forgeplan_lsp.features.verify.results import CheckResult, Outcome, Verified
from forgeplan_lsp.operations.markup import Markup

ABOUT_CHECKS = "Tests and files that a machine can check again, to confirm that this evidence still holds."
_CODES = {code.name: code for code in FAMILY.codes}
_HEADINGS = {"pass": "✓ Passes:", "fail": "✗ Fails:", "unknown": "Not verified:"}
_COUNTED: dict[Outcome, tuple[str, str]] = {
    "fail": ("fails", "fail"),
    "pass": ("passes", "pass"),
    "unknown": ("not verified", "not verified"),
}

FileProblems = dict[str, tuple[File, list[Problem]]]  # by path


@dataclass(frozen=True)
class CheckStates:
    """Keyed by what a check claims, so a result stays valid while the rest of its pack is edited."""

    results: Mapping[Check, CheckResult] = field(default_factory=dict)
    places: Mapping[Check, SourceLine] = field(default_factory=dict)  # of the checks that fail

    def result(self, check: Check) -> CheckResult:
        if check in self.results:
            return self.results[check]._replace(check=check)
        if check.test:
            return CheckResult(check, "unknown", "Verify the pack to look up this test in the test reports.")
        return CheckResult(check, "unknown", check.error or "The files are being read.")

    def verified(self, pack: Artifact) -> Verified:
        return Verified(pack, tuple(map(self.result, pack.checks)))

    def problems(self, workspace: Workspace, packs: Iterable[Artifact]) -> FileProblems:
        """Silencing the code in a pack also silences it in the other files."""
        found: FileProblems = {}
        for verified in map(self.verified, packs):
            if not is_unrecorded_failure(verified, workspace.now):
                continue
            (pack, own), *others = find_failure_problems(workspace, verified, self.places)
            for shown in apply_levels(workspace, pack, [own], _CODES):
                found.setdefault(pack.path, (pack, []))[1].append(shown)
                for file, problem in others:
                    problems = [problem._replace(severity=shown.severity)]
                    kept = (
                        apply_levels(workspace, file, problems, _CODES)
                        if isinstance(file, Artifact)
                        else problems
                    )
                    found.setdefault(file.path, (file, []))[1].extend(kept)
        return found

    def summary(self, pack: Artifact) -> str:
        """Such as "1 check fails, 2 pass, 4 not verified"."""
        outcomes = [check.result for check in self.verified(pack).checks]
        parts: list[str] = []
        for outcome, (for_one, for_many) in _COUNTED.items():
            if count := outcomes.count(outcome):
                subject = str(count) if parts else plural(count, "check")
                parts.append(f"{subject} {for_one if count == 1 else for_many}")
        return ", ".join(parts) or "No checks"

    def hover(self, pack: Artifact, offset: int, markup: Markup) -> tuple[str, Span] | None:
        key_span = pack.declared.key_span
        if key_span and key_span.holds(offset):
            return markup.paragraphs(markup.bold(self.summary(pack)), markup.text(ABOUT_CHECKS)), key_span
        check = next((check for check in pack.checks if check.span.holds(offset)), None)
        if check is None or check.error:
            return None
        result, word = self.result(check), pack.text[find_word_at(pack.text, offset)]
        key = word if word in check.written else list(check.written)[-1]
        state = f"{markup.bold(_HEADINGS[result.result])} {markup.text(result.detail)}"
        return markup.paragraphs(state, f"{markup.bold(key)}: {markup.text(CHECK_KEYS[key])}"), check.span
