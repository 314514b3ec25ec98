"""Handlers of the requests about a document. They translate between LSP and the features."""

import asyncio
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from forgeplan_lsp.engine.formatting import printable
from forgeplan_lsp.engine.pausable import map_pausably
from forgeplan_lsp.engine.refusal import Failure, Refusal
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.rules.rule_counts import count_rules
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.features.light_bulb import actions
from forgeplan_lsp.features.light_bulb.loading import list_actions_without_questions, load_light_bulb
from forgeplan_lsp.features.navigation import completion
from forgeplan_lsp.features.navigation import symbols as navigation
from forgeplan_lsp.features.requirements.hints import build_requirement_hints
from forgeplan_lsp.features.requirements.hover import build_requirement_hover
from forgeplan_lsp.features.requirements.places import (
    find_citing_places,
    find_requirement_at,
    list_statements,
)
from forgeplan_lsp.features.verdict import hover, lenses
from forgeplan_lsp.features.verdict.trust_map import TrustMap, build_trust_map
from forgeplan_lsp.features.verify.actions import offer_recording_actions
from forgeplan_lsp.lsp.convert import View
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.lsp.snapshot_view import SnapshotView, failing_source, take_view
from forgeplan_lsp.lsp.source_files import find_cited_at, find_document_links, find_references_in_code
from forgeplan_lsp.operations.markup import Markup
from forgeplan_lsp.operations.parameters import require_rules

_ACTION_KINDS: list[types.CodeActionKind | str] = [types.CodeActionKind.QuickFix, actions.FIX_ALL]


def _make_markup(view: View) -> Markup:
    is_markdown = view.client.hover_format == types.MarkupKind.Markdown
    return Markup(is_markdown, view.opened.url, view.command_url if view.client.has_picker else None)


def register_editing(server: LanguageServer, session: Session) -> None:
    client = session.client

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def on_hover(params: types.HoverParams) -> types.Hover | None:
        if cited := find_cited_at(session, params.text_document.uri, params.position):
            return cited.hover(client)
        view = await take_view(session, params.text_document.uri)
        if view is None:
            document = session.documents.get(params.text_document.uri)
            waiting = types.MarkupContent(
                types.MarkupKind.PlainText, "Forgeplan is still reading the workspace."
            )
            is_loading = document and document.place and not document.place[0].ready.is_set()
            return types.Hover(waiting) if is_loading else None
        kind, markup = client.hover_format, _make_markup(view)
        workspace, offset = view.workspace, view.offset(params.position)
        checks = session.publisher.checks(view.opened).states
        on_check = checks.hover(view.file, offset, markup) if isinstance(view.file, Artifact) else None
        on_requirement = build_requirement_hover(workspace, view.file, offset, markup)
        found = (
            on_requirement
            or on_check
            or await session.scheduler.answer(
                hover.build_hover(workspace, view.file, offset, markup, client.settings)
            )
        )
        return types.Hover(types.MarkupContent(kind, found[0]), view.range(found[1])) if found else None

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(code_action_kinds=_ACTION_KINDS))
    async def on_code_action(params: types.CodeActionParams) -> list[types.Command | types.CodeAction]:
        # The editor asks again when diagnostics change, but those may be final before the scan has ended.
        view = await take_view(session, params.text_document.uri, patience=None)
        view = view or failing_source(session, params.text_document.uri)
        if view is None:
            return []
        problems = session.publisher.problems(view.opened, view.file)
        span = view.span(params.range)
        only = tuple(f"{getattr(kind, 'value', kind)}." for kind in params.context.only or ())
        found = list(offer_recording_actions(view.workspace, view.file, span, problems))
        if view.opened.project.shown(view.file.path):  # a source file has no other actions
            bulb = await load_light_bulb(view.snapshot, view.file, span, problems, view.opened.light_bulb)
            if only and not "quickfix.".startswith(only):
                found += bulb.fix_all()
            elif client.can_ask:
                found += bulb.actions()
            else:
                found += await list_actions_without_questions(view.snapshot, bulb)
        wanted = [action for action in found if not only or f"{action.kind}.".startswith(only)]
        if client.can("text_document", "code_action", "code_action_literal_support"):
            return [view.action(action) for action in wanted]
        return [view.as_command(action) for action in wanted]

    @server.feature(
        types.TEXT_DOCUMENT_COMPLETION,
        types.CompletionOptions(trigger_characters=[" ", "-", "/"], resolve_provider=True),
    )
    async def on_completion(params: types.CompletionParams) -> types.CompletionList:
        view = await take_view(session, params.text_document.uri)
        if view is None:
            is_ours = session.documents.place_of(params.text_document.uri) is not None
            return types.CompletionList(is_incomplete=is_ours, items=[])
        offset, entries = view.offset(params.position), list[str]()
        sources = view.opened.project.sources
        if typed := completion.find_typed_path(view.file, offset):
            entries = await asyncio.to_thread(sources.entries, typed.folder)
        elif (value := completion.check_value(view.file, offset)) and value.key == "test":
            entries = await view.opened.test_names.get(sources, view.workspace.config.fpf.test_reports)
        return view.completions(completion.list_completions(view.workspace, view.file, offset, entries))

    @server.feature(types.COMPLETION_ITEM_RESOLVE)
    async def on_completion_selected(item: types.CompletionItem) -> types.CompletionItem:
        if item.data and (view := await take_view(session, item.data["uri"])):
            effect = completion.describe_link_effect(
                view.workspace, view.file, item.data["offset"], item.label
            )
            item.documentation = printable(effect) or None
        return item

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def on_code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
        view = await take_view(session, params.text_document.uri)
        if view is None or not client.settings.code_lenses:
            return []
        opened, workspace = view.opened, view.workspace
        if isinstance(view.file, Artifact):
            checks = session.publisher.checks(opened).states
            return [view.lens(lens) for lens in lenses.build_artifact_lenses(workspace, view.file, checks)]
        if opened.reporting:
            await asyncio.wait([opened.reporting])
        if opened.report and opened.report.config is view.file:
            return [view.lens(lens) for lens in lenses.build_rule_lenses(workspace, opened.report)]
        return []

    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def on_inlay_hint(params: types.InlayHintParams) -> list[types.InlayHint]:
        view = await take_view(session, params.text_document.uri)
        if view is None or not isinstance(view.file, Artifact) or not client.settings.inlay_hints:
            return []
        workspace, visible = view.workspace, view.span(params.range)
        place = partial(client.positions.position, view.file.text)
        hints = [
            types.InlayHint(place(offset), label, padding_left=True)
            for offset, label in lenses.build_link_hints(workspace, view.file, visible)
        ]
        for offset, label, about in build_requirement_hints(
            workspace, view.file, visible, _make_markup(view)
        ):
            tooltip = types.MarkupContent(client.hover_format, about)
            hints.append(types.InlayHint(place(offset), label, tooltip=tooltip, padding_left=True))
        return hints


async def _references(
    session: Session, view: SnapshotView, targets: list[Artifact], with_declaration: bool
) -> list[types.Location]:
    run = session.scheduler.run
    places = await run(navigation.find_references(view.workspace, targets, with_declaration))
    in_workspace = await run(map_pausably(lambda place: view.location(*place), places))
    return in_workspace + await find_references_in_code(session, view, targets)


def register_navigation(server: LanguageServer, session: Session) -> None:
    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def on_definition(params: types.DefinitionParams) -> list[types.Location]:
        if cited := find_cited_at(session, params.text_document.uri, params.position):
            return cited.definitions(session.client)
        view = await take_view(session, params.text_document.uri, None)
        if view is None:
            return []
        workspace, offset = view.workspace, view.offset(params.position)
        if found := find_requirement_at(workspace, view.file, offset):
            return [view.location(*place) for place in list_statements(found.targets)]
        places = navigation.find_definition(workspace, view.file, offset)
        return [view.location(*place) for place in places]

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def on_references(params: types.ReferenceParams) -> list[types.Location]:
        with_declaration = params.context.include_declaration
        if cited := find_cited_at(session, params.text_document.uri, params.position):
            first = SnapshotView(session.client, cited.opened, cited.targets[0], cited.snapshot)
            return await _references(session, first, cited.targets, with_declaration)
        view = await take_view(session, params.text_document.uri, None)
        if view is None:
            return []
        workspace, offset = view.workspace, view.offset(params.position)
        if isinstance(view.file, Config) and (rule := navigation.find_rule_at(view.file, offset)):
            counts = await session.scheduler.run(count_rules(workspace))
            matching = filter(None, map(workspace.graph.artifacts.get, counts.matching(rule)))
            return await session.scheduler.run(
                map_pausably(lambda artifact: view.location(artifact, artifact.id_span), matching)
            )
        if found := find_requirement_at(workspace, view.file, offset):
            places = list_statements(found.targets) if with_declaration else []
            places += await session.scheduler.run(find_citing_places(workspace, found.targets))
            return await session.scheduler.run(map_pausably(lambda place: view.location(*place), places))
        targets = navigation.find_targets(workspace, view.file, offset)
        return await _references(session, view, targets, with_declaration) if targets else []

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_LINK)
    async def on_links(params: types.DocumentLinkParams) -> list[types.DocumentLink]:
        view = await take_view(session, params.text_document.uri, None)
        return await asyncio.to_thread(list, find_document_links(view)) if view else []

    @server.feature(types.WORKSPACE_SYMBOL)
    async def on_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        found = []
        for opened in session.discovery.workspaces:
            await opened.ready.wait()
            for artifact in navigation.find_symbols(opened.project.snapshot().workspace, params.query):
                location = View(session.client, opened, artifact).location(artifact, artifact.id_span)
                # Editors filter the answer again, by its names alone.
                slug = f"({artifact.slug})" if artifact.slug else ""
                name = printable(" ".join(filter(None, (artifact.id, artifact.title, slug))))
                symbol = types.SymbolInformation(
                    name=name, kind=types.SymbolKind.File, location=location, container_name=artifact.kind
                )
                found.append(symbol)
        return found

    @server.feature("forgeplan/subscribe")
    def on_subscribe(_params: Any) -> None:
        session.publisher.subscribe()

    @server.feature("forgeplan/ready")
    async def on_ready(_params: Any) -> None:
        await session.until_ready()

    @server.feature("forgeplan/trustMap")
    async def on_trust_map(params: Any) -> TrustMap | Failure | None:
        place = session.documents.place_of(str(getattr(params, "uri", "")))
        if place is None:
            return None
        opened, path = place
        await opened.ready.wait()
        workspace = opened.project.snapshot().workspace
        if path not in workspace.graph.artifacts:
            return None
        try:
            require_rules(workspace)
        except Refusal as refusal:
            return refusal.as_json()
        return await session.scheduler.answer(build_trust_map(workspace, workspace.graph[path], opened.uri))
