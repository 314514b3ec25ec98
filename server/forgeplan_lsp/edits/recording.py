"""Plans what `verify --record` writes. A result changes a score only once it is in the workspace."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta
from typing import Literal

from forgeplan_lsp.edits.drafts import subjects_of
from forgeplan_lsp.edits.frontmatter import NewLink, setting
from forgeplan_lsp.edits.lifecycle import superseding
from forgeplan_lsp.edits.links import target_name
from forgeplan_lsp.edits.numbering import next_id
from forgeplan_lsp.edits.pack_results import PackContent, drafting_result
from forgeplan_lsp.edits.proposal import Proposal
from forgeplan_lsp.edits.user_text import as_prose
from forgeplan_lsp.engine.checks.sections import appending
from forgeplan_lsp.engine.formatting import listing, printable
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.reports.results import Report
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, joined
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.verification.failures import FAILURE_HEADING, open_failure, recorded_failures
from forgeplan_lsp.engine.verification.results import CheckResult, Verified
from forgeplan_lsp.engine.vocabulary import TYPE_PENALTIES
from forgeplan_lsp.engine.workspace import Workspace

Record = Literal["pass", "failure", "fix"]

_RECORDS: dict[tuple[str | None, str], Record] = {
    ("supports", "pass"): "pass",
    ("supports", "fail"): "failure",
    ("refutes", "pass"): "fix",
}


def record_for(verified: Verified) -> Record | None:
    """What a result means for its pack. None if there is nothing to record."""
    pack = verified.pack
    if verified.result == "pass" and not pack.checks:
        return None  # provenance fields describe past commits, so a pass says nothing about today's code
    return None if pack.retired else _RECORDS.get((evidence_fields(pack).verdict, verified.result))


def recording(
    workspace: Workspace,
    results: Sequence[Verified],
    commit: str | None,
    used_names: Collection[str] = (),
    reports: Sequence[Report] = (),
) -> Proposal:
    """A result that cannot be recorded gets a warning, so that it does not hold back the others."""
    changes, warnings, names = [], [], set(used_names)
    created: list[str] = []
    recorded: dict[Record, list[str]] = {"failure": [], "pass": [], "fix": []}
    for verified in results:
        pack, record = verified.pack, record_for(verified)
        if record is None:
            continue
        try:
            if record != "failure":
                _require_newer_reports(pack, reports)
            change = _planned(workspace, verified, record, commit, names)
        except Refusal as refusal:
            warnings.append(f"The result of {pack.id} cannot be recorded. {refusal} {refusal.next_action}")
            continue
        if change:
            changes.append(change)
            recorded[record].append(pack.id)
            created += [file.path for file in change.files if file.before is None]
            names.update(file.path for file in change.files)
    ids = [name for group in recorded.values() for name in group]
    title = f"Record the results of {listing(ids, 3)}"
    return Proposal(
        next(iter(ids), ""),
        joined(changes),
        _outcome(recorded, created),
        tuple(warnings),
        title=title,
        is_verified=True,
    )


def _require_newer_reports(pack: Artifact, reports: Sequence[Report]) -> None:
    """An old report must not overrule a later result."""
    if not any(check.test for check in pack.checks):
        return
    days = [failure.day for failure in recorded_failures(pack)]
    last_result = max([*days, str(pack.declared.checked_at or "")])
    for report in reports:
        if report.modified.date().isoformat() < last_result:
            raise Refusal(
                f"{printable(report.path)} is older than the result that was recorded on {last_result}.",
                "Run the tests again.",
            )


def recording_pass(workspace: Workspace, pack: Artifact, commit: str | None) -> Change:
    change = setting(pack, "checked_at", workspace.now.date().isoformat())
    if commit or pack.declared.checked_commit:  # an older commit must not stay beside the new date
        change |= setting(pack, "checked_commit", commit or "unknown")
    if pack.valid_until and pack.valid_until.date() < _renewal_date(workspace):
        change |= setting(pack, "valid_until", _renewal_date(workspace).isoformat())
    return change


def assuming_pass(workspace: Workspace, pack: Artifact) -> Change:
    """What would be recorded for a supporting or refuting pack if all its checks passed."""
    verified = Verified(pack, tuple(CheckResult(check, "pass", "") for check in pack.checks))
    record = record_for(verified)
    return _planned(workspace, verified, record, None, ()) if record else Change()


def _planned(
    workspace: Workspace, verified: Verified, record: Record, commit: str | None, used_names: Collection[str]
) -> Change:
    if record == "pass":
        return recording_pass(workspace, verified.pack, commit)
    if record == "failure":
        return _recording_failure(workspace, verified, commit)
    return _recording_fix(workspace, verified, commit, used_names)


def _renewal_date(workspace: Workspace) -> date:
    return workspace.now.date() + timedelta(days=workspace.config.fpf.evidence_days)


def _recording_failure(workspace: Workspace, verified: Verified, commit: str | None) -> Change:
    pack, today = verified.pack, workspace.now.date()
    earlier = open_failure(pack, workspace.now)
    recorded = pack.text.value[earlier.start :] if earlier else ""
    if all(_item_start(result) in recorded for result in verified.failed):
        return Change()
    ending = "a pass is recorded" if pack.checks else "it is renewed"
    section = (
        f"## {FAILURE_HEADING} ({today})\n\n"
        f"These checks failed{_at(commit)}. The pack counts as expired until {ending}.\n\n"
        f"{_items(verified.failed)}"
    )
    change, yesterday = appending(pack, section), today - timedelta(days=1)
    if pack.valid_until and pack.valid_until.date() < yesterday:
        return change
    return change | setting(pack, "valid_until", yesterday.isoformat())


def _recording_fix(
    workspace: Workspace, verified: Verified, commit: str | None, used_names: Collection[str]
) -> Change:
    """The new pack keeps the old one's level and type, because it repeats the same checks."""
    old, fields = verified.pack, evidence_fields(verified.pack)
    content = PackContent(
        verdict="supports",
        level=3 if fields.stated_level is None else fields.stated_level,
        type=fields.type if fields.type in TYPE_PENALTIES else "test",
        measurement=f"The checks of {as_prose(old.id)} were verified on {workspace.now.date()}{_at(commit)}.",
        result=f"All checks passed.\n\n{_items(verified.checks)}".rstrip(),
        checks=old.checks,
        checked_at=workspace.now.date(),
        checked_commit=commit,
        valid_until=_renewal_date(workspace) if old.valid_until else None,
        status="active",
    )
    names = (target_name(workspace, subject, must_be_unique=False) for subject in subjects_of(workspace, old))
    links = [NewLink(target, "informs") for target in dict.fromkeys(names)]
    name, title = next_id(workspace, "evidence", used_names), f"Retest of {old.id}"
    created = drafting_result(workspace, name, title, links, content, follows_up=old.handle).change
    with_new = workspace.after(created)
    return created | superseding(with_new, old, with_new.graph[created.files[0].path]).change


def _at(commit: str | None) -> str:
    return f" in a working tree based on commit {commit[:12]}" if commit else ""


def _items(results: Sequence[CheckResult]) -> str:
    return "".join(f"{_item_start(result)}{as_prose(printable(result.detail))}\n" for result in results)


def _item_start(result: CheckResult) -> str:
    return f"- Check {as_prose(result.check.label)}: "


def _outcome(recorded: dict[Record, list[str]], created: list[str]) -> str:
    sentences: dict[Record, str] = {
        "failure": "Recorded that {} failed.",
        "pass": "Recorded that {} passed.",
        "fix": "Superseded {} by new supporting evidence.",
    }
    done = [sentences[record].format(listing(ids)) for record, ids in recorded.items() if ids]
    if created:
        done.append(f"Created {printable(listing(created))}.")
    return " ".join(done) or "There is nothing new to record."
