"""Converts the results of the editor features to LSP types."""

import json
from dataclasses import dataclass
from urllib.parse import quote

from lsprotocol import types

from forgeplan_lsp.engine.formatting import printable
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.features.navigation.completion import Completions
from forgeplan_lsp.features.verdict.lenses import SHOW_REFERENCES, Lens
from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.lsp.workspace_edits import build_workspace_edit, is_inline, pack_change
from forgeplan_lsp.operations.markup import Action, Call

APPLY_EDIT = "forgeplan.applyEdit"
_ITEM_KINDS = {
    "key": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.EnumMember,
    "artifact": types.CompletionItemKind.Reference,
    "file": types.CompletionItemKind.File,
    "folder": types.CompletionItemKind.Folder,
}


def call_of(action: Action) -> Call:
    return action.call or Call(
        APPLY_EDIT, {"title": action.title, "files": pack_change(action.change or Change())}
    )


@dataclass(frozen=True)
class View:
    """One file of one workspace, as one client sees it."""

    client: Client
    opened: OpenWorkspace
    file: File

    @property
    def uri(self) -> str:
        return self.opened.uri(self.file.path)

    def offset(self, position: types.Position) -> int:
        return self.client.positions.offset(self.file.text, position)

    def span(self, where: types.Range) -> Span:
        return self.client.positions.span(self.file.text, where)

    def range(self, span: Span) -> types.Range:
        return self.client.positions.range(self.file.text, span)

    def location(self, file: File, span: Span) -> types.Location:
        return types.Location(self.opened.uri(file.path), self.client.positions.range(file.text, span))

    def diagnostic(self, problem: Problem) -> types.Diagnostic:
        shows_related = self.client.can("text_document", "publish_diagnostics", "related_information")
        related = [
            types.DiagnosticRelatedInformation(self.location(file, span), printable(message))
            for file, span, message in problem.related
            if shows_related
        ]
        return types.Diagnostic(
            range=self.range(problem.span),
            message=printable(problem.message),
            severity=types.DiagnosticSeverity[str(problem.severity).capitalize()],
            code=problem.code,
            source="forgeplan",
            related_information=related or None,
        )

    def command(self, title: str, call: Call) -> types.Command:
        return types.Command(
            title=title, command=call.command, arguments=[{**call.argument, "uri": self.uri}]
        )

    def command_url(self, call: Call) -> str:
        return f"command:{call.command}?{quote(json.dumps(self.command('', call).arguments), safe='')}"

    def action(self, action: Action) -> types.CodeAction:
        title = printable(action.title)
        if action.change and not is_inline(action.change, self.file.path):
            action = action._replace(change=None, call=call_of(action))
        return types.CodeAction(
            title=title,
            kind=action.kind,
            diagnostics=[self.diagnostic(action.problem)] if action.problem else None,
            is_preferred=action.preferred or None,
            edit=build_workspace_edit(self.client, self.opened, action.change) if action.change else None,
            command=self.command(title, action.call) if action.call else None,
        )

    def as_command(self, action: Action) -> types.Command:
        """Converts an action for a client that does not support code action literals."""
        return self.command(printable(action.title), call_of(action))

    def lens(self, lens: Lens) -> types.CodeLens:
        where, command = self.range(lens.span), self.command(lens.title, lens.call)
        if lens.client_command and self.client.has_commands:
            arguments = [self.uri, where.start] if lens.client_command == SHOW_REFERENCES else [self.uri]
            command = types.Command(title=lens.title, command=lens.client_command, arguments=arguments)
        return types.CodeLens(where, command)

    def completions(self, found: Completions) -> types.CompletionList:
        where = self.range(found.span)
        link_place = {"uri": self.uri, "offset": found.span.start}  # for `completionItem/resolve`
        shows_details = self.client.can(
            "text_document", "completion", "completion_item", "label_details_support"
        )
        items = [
            types.CompletionItem(
                label=printable(label),
                label_details=types.CompletionItemLabelDetails(description=printable(detail))
                if detail and shows_details
                else None,
                kind=_ITEM_KINDS[kind],
                detail=printable(detail) or None,
                sort_text=f"{place:04}",
                filter_text=printable(f"{label} {detail}") if kind == "artifact" else None,
                text_edit=types.TextEdit(where, insert),
                insert_text_mode=types.InsertTextMode.AsIs if "\n" in insert else None,
                data=link_place if is_link else None,
            )
            for place, (label, detail, kind, insert, is_link) in enumerate(found.items)
        ]
        return types.CompletionList(is_incomplete=found.partial, items=items)
