"""The code actions at the cursor: a short list, with the remaining actions in submenus."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeGuard

from forgeplan_lsp.engine.content.sections import plan_add_sections
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.verdict import shows_verdict
from forgeplan_lsp.engine.silencing import plan_silencing_fix
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File, Fix, Problem
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import ID_PREFIXES
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.offers import CHOOSE, RENUMBER, Offers
from forgeplan_lsp.features.authoring.new.drafts import plan_template
from forgeplan_lsp.features.authoring.new.numbering import choose_next_id
from forgeplan_lsp.features.diagnostics.content import find_all_missing_sections
from forgeplan_lsp.features.diagnostics.registry import join_safe_fixes, list_fixes, list_safe_fixes
from forgeplan_lsp.features.light_bulb.header import offer_first_successors, offer_steps
from forgeplan_lsp.features.light_bulb.memory import Findings, HeaderOffer
from forgeplan_lsp.features.navigation.symbols import is_header
from forgeplan_lsp.features.phase.action import offer_every_phase, offer_likely_phases
from forgeplan_lsp.features.requirements.actions import offer_requirement_actions
from forgeplan_lsp.operations.markup import Action, Call

FIX_ALL = "source.fixAll.forgeplan"
MENUS = {"fixes": "Other fix", "successors": "Supersede by", "phases": "Other phase", "silencing": "Silence"}
_FIX_ALL_TITLE = "Apply all safe fixes"
_MAX_PROBLEMS = 20
_ENTRIES = 7
_MIN_FIXES = 4


def offers_checks(file: File, span: Span) -> TypeGuard[Artifact]:
    """Whether the cursor is in a current pack without checks, on its header or on a line with code."""
    if not isinstance(file, Artifact) or not file.is_evidence or file.retired or file.checks:
        return False
    return is_header(file, span.start) or "`" in file.text[file.text.line_span(span.start)]


def find_lines(file: File, span: Span) -> Span:
    return Span(file.text.line_span(span.start).start, file.text.line_span(span.end).end)


@dataclass
class LightBulb:
    workspace: Workspace
    file: File
    span: Span
    problems: list[Problem]  # of the whole file
    used_names: Collection[str] = ()  # file names that git knows, so that a new id avoids their numbers
    check_actions: Sequence[Action] = ()  # for a pack without checks, from the files that it cites
    findings: Findings = field(default_factory=Findings)

    def actions(self) -> Iterator[Action]:
        fixes, phases, silencing = self._fixes, self._likely_phases(), self._silence()
        steps = [*self._requirement_actions(), *self._in_header(offer_steps), *self.check_actions]
        if self._can_be_superseded:
            steps.append(self._opening("successors"))
        if len(fixes) + len(steps) + len(phases) + len(silencing) > _ENTRIES:
            phases = phases[-1:]  # only their menu
        room = max(_MIN_FIXES, _ENTRIES - len(steps) - len(phases) - len(silencing))
        shown = fixes if len(fixes) <= room + 1 else fixes[:room]
        yield from map(self._labelled, shown)
        if len(shown) < len(fixes):
            yield self._opening("fixes")
        yield from (*steps, *phases, *silencing)
        yield from self.fix_all()

    def flattened(self) -> Iterator[Action]:
        """For an editor that cannot show a menu: each menu is replaced by its choices."""
        yield from self.menu("fixes")
        yield from self._requirement_actions()
        yield from self._in_header(offer_steps)
        yield from self.check_actions
        if self._can_be_superseded:
            for action in self._in_header(offer_first_successors):
                yield action._replace(title=f"{MENUS['successors']} {action.title}")
        if self._can_change_phase:
            yield from self.menu("phases")
        yield from self.menu("silencing")
        yield from self.fix_all()

    def fix_all(self) -> Iterator[Action]:
        if everything := join_safe_fixes(self.problems):
            yield Action(_FIX_ALL_TITLE, everything, kind=FIX_ALL)

    def menu(self, name: str) -> list[Action]:
        artifact = self.file
        if name == "fixes":
            return [self._labelled(fix) for fix in self._fixes]
        if name == "silencing":
            return self._silencings
        if not isinstance(artifact, Artifact):
            return []
        if name == "successors":
            return list(self._offers.successions(artifact))
        return list(offer_every_phase(self.workspace, artifact))

    @cached_property
    def _offers(self) -> Offers:
        return Offers(self.workspace)

    @cached_property
    def _lines(self) -> Span:
        return find_lines(self.file, self.span)

    @cached_property
    def _here(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.span.touches(self._lines)][:_MAX_PROBLEMS]

    @cached_property
    def _subject(self) -> Artifact | None:
        """The artifact, if the cursor is on its frontmatter or title, but not on a link."""
        file = self.file
        if not isinstance(file, Artifact) or not any(is_header(file, offset) for offset in self.span):
            return None
        is_on_link = any(link.span.touches(self._lines) for link in file.links)
        return None if is_on_link and not file.id_span.touches(self._lines) else file

    @cached_property
    def _fixes(self) -> list[Action]:
        lacking = (
            find_all_missing_sections(self.workspace, self.file, self._here)
            if isinstance(self.file, Artifact) and self._here
            else {}
        )
        fixes = [*self._template(), *self._renumbering(), *self._all_sections(lacking)]
        for problem in self._here:
            if problem.code not in lacking or len(lacking) == 1:
                possible = filter(self._is_possible, list_fixes(self.workspace, self.file, problem))
                fixes += [
                    Action(fix.title, fix.change, problem=problem, preferred=fix.safe) for fix in possible
                ]
        if len(list_safe_fixes(self.problems)) > 1 and list_safe_fixes(self._here):
            fixes.append(Action(_FIX_ALL_TITLE, join_safe_fixes(self.problems)))
        return fixes

    def _is_possible(self, fix: Fix) -> bool:
        return not any(file.to in self.workspace.files for file in fix.change.files)

    def _labelled(self, fix: Action) -> Action:
        return fix._replace(title=self._offers.preview.labelled(fix.title, fix.change)) if fix.change else fix

    def _template(self) -> Iterator[Action]:
        if self.file.text.value.strip():
            return
        with suppress(Refusal):
            if proposal := plan_template(self.workspace, self.file, self.used_names):
                problem = next(iter(self._here), None)
                yield Action(
                    f"Start {proposal.id} from its template", proposal.change, problem=problem, preferred=True
                )

    def _renumbering(self) -> Iterator[Action]:
        """Offers a command instead of a Change, because it needs git to decide which links to update."""
        file = self.file
        problem = next((problem for problem in self._here if problem.code == "duplicate-id"), None)
        if problem and isinstance(file, Artifact) and file.kind in ID_PREFIXES and not file.key:
            name = choose_next_id(self.workspace, file.kind, self.used_names)
            call = Call(RENUMBER, {"id": file.path, "new_id": name})
            yield Action(f"Renumber this file to {name}…", call=call, problem=problem)

    def _all_sections(self, lacking: dict[str, tuple[str, ...]]) -> Iterator[Action]:
        if len(lacking) > 1 and isinstance(self.file, Artifact):
            names = list(dict.fromkeys(name for names in lacking.values() for name in names))
            problem = next(problem for problem in self._here if problem.code in lacking)
            yield Action(
                f"Add all {len(names)} missing sections", plan_add_sections(self.file, names), problem=problem
            )

    def _requirement_actions(self) -> Iterator[Action]:
        return offer_requirement_actions(self._offers, self.file, self.span.start)

    def _in_header(self, offer: HeaderOffer) -> list[Action]:
        if self._subject is None:
            return []
        known = self.findings.header_actions
        if offer not in known:
            known[offer] = list(offer(self._offers, self._subject))
        return known[offer]

    @property
    def _can_be_superseded(self) -> bool:
        artifact = self._subject
        if artifact is None or (artifact.status == "draft" and not artifact.is_evidence):
            return False
        return shows_verdict(self.workspace, artifact) and any(self._offers.possible_successors(artifact))

    @property
    def _can_change_phase(self) -> bool:
        return self._subject is not None and not self.workspace.why_no_advance(self._subject)

    def _likely_phases(self) -> list[Action]:
        artifact = self._subject
        if artifact is None or not self._can_change_phase:
            return []
        return [*offer_likely_phases(self.workspace, artifact), self._opening("phases")]

    @cached_property
    def _silencings(self) -> list[Action]:
        codes = dict.fromkeys(problem.code for problem in self._here if problem.severity != "error")
        fixes = filter(None, (plan_silencing_fix(self.file, code) for code in codes))
        # Not tied to their diagnostics, or VS Code would list them first, before the real fixes.
        return [Action(fix.title, fix.change) for fix in fixes]

    def _silence(self) -> list[Action]:
        return [self._opening("silencing")] if self._silencings[1:] else self._silencings

    def _opening(self, menu: str) -> Action:
        return Action(f"{MENUS[menu]}…", call=Call(CHOOSE, {"menu": menu, "span": list(self.span)}))
