"""Reads parameters from JSON, where a value can have any type, and describes them as a JSON Schema."""

from dataclasses import MISSING, Field
from typing import TYPE_CHECKING, Any, TypeVar

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.operations.parameters import AS_JSON, Json, Parameters, is_required, usage_of

if TYPE_CHECKING:
    from pydantic import BaseModel

Params = TypeVar("Params", bound=Parameters)
_models: "dict[type[Parameters], type[BaseModel]]" = {}


def read_parameters(parameters: type[Params], given: Json) -> Params:
    from pydantic import ValidationError

    values = {key: value for key, value in given.items() if value is not None}
    try:
        _model(parameters).model_validate(values)
    except ValidationError as failure:
        errors = (f"{'.'.join(map(str, error['loc']))}: {error['msg']}" for error in failure.errors())
        advice = f"Pass {', '.join(parameters.declared())}."
        raise Refusal(f"Invalid parameters. {'; '.join(errors)}.", advice) from None
    return parameters(**values)


def parameters_schema(parameters: type[Parameters]) -> Json:
    schema = _model(parameters).model_json_schema()
    schema["properties"].pop(AS_JSON, None)
    for name, declared in parameters.declared().items():
        if values := usage_of(declared).known_values:
            schema["properties"][name]["enum"] = list(values)
    return schema


def _model(parameters: type[Parameters]) -> "type[BaseModel]":
    from pydantic import ConfigDict, create_model  # slow to import, and a server starts without it

    if parameters not in _models:
        fields: Json = {name: (it.type, _default(it)) for name, it in parameters.declared().items()}
        config = ConfigDict(extra="forbid", strict=True)
        _models[parameters] = create_model(parameters.__name__, __config__=config, **fields)
    return _models[parameters]


def _default(declared: Field[Any]) -> Any:
    if is_required(declared):
        return ...
    return declared.default if declared.default_factory is MISSING else declared.default_factory()
