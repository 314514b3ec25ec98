"""Sends the client the lines that an edit left for the user to fix."""

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace

PLACES_TO_FIX = "forgeplan/placesToFix"


def send_places_to_fix(client: Client, opened: OpenWorkspace, proposal: Proposal) -> None:
    if not (client.lists_places and proposal.left):
        return
    top, count = opened.project.sources.top, plural(len(proposal.left), "line")
    params = {
        "message": f"Change {proposal.renamed_from} to {proposal.id} by hand on {count}.",
        "places": [
            {"uri": (top / path).as_uri(), "line": line, "why": why} for path, line, why in proposal.left
        ],
    }
    client.server.protocol.notify(PLACES_TO_FIX, params)
