"""Prints the JSON Schema of all that the server sends, and its terms, for generate_types.mjs."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from forgeplan_lsp.engine.refusal import Failure
from forgeplan_lsp.engine.vocabulary import BUCKET_MEANINGS, DEPTHS, ID_PREFIXES, RELATIONS, TERMS
from forgeplan_lsp.features.table import list_operations
from forgeplan_lsp.features.verdict.side_bar import OverviewUpdate
from forgeplan_lsp.features.verdict.trust_map import TrustMap


def record(name: str, fields: dict[str, Any]) -> Any:
    make: Any = TypedDict
    return make(name, fields)


def one_of(names: Iterable[str]) -> Any:
    literal: Any = Literal
    return literal[tuple(names)]


operations = {
    operation.command.removeprefix("forgeplan."): operation for operation in list_operations("editor")
}
protocol = record(
    "Protocol",
    {
        "results": record("Results", {name: operation.result for name, operation in operations.items()}),
        "failure": Failure,
        "overview": OverviewUpdate,
        "trustMap": TrustMap,
        "kind": one_of(ID_PREFIXES),
        "depth": one_of(DEPTHS),
        "relation": one_of(RELATIONS),
    },
)
constants = {"TERMS": TERMS, "BUCKET_MEANINGS": BUCKET_MEANINGS}
print(json.dumps({"schema": TypeAdapter(protocol).json_schema(), "constants": constants}))
