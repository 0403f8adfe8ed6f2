"""A model's call of a tool: the name that it uses, its arguments, and the result that was kept for it."""

import re
from collections.abc import Container, Sequence

import orjson

from gateway.domain.calls import ToolCall
from gateway.domain.errors import ToolError
from gateway.domain.material import Material
from gateway.domain.source import Arguments
from gateway.rendering import shorten
from gateway.tools.tool import Tool


def kept_results(tool: Tool, call: ToolCall, results: Sequence[Material]) -> tuple[Material, ...]:
    try:
        made = [each for each in results if each.origin.name == tool.spec.title]
        return tuple(each for each in made if each.origin.params == checked_arguments(call, tool))
    except ToolError:
        return ()


def alias_for(name: str, taken: Container[str]) -> str:
    """A name that every provider accepts for a tool."""
    alias = stem = re.sub(r"^(?![A-Za-z])", "t", re.sub(r"[^A-Za-z0-9_]+", "_", name)[-58:])
    number = 1
    while alias in taken:
        alias = f"{stem}_{(number := number + 1)}"
    return alias


def checked_arguments(call: ToolCall, tool: Tool) -> Arguments:
    # Importing jsonschema takes a while, and most answers call no tool.
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import SchemaError, best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        arguments = orjson.loads(call.arguments or "{}")
    except orjson.JSONDecodeError:
        raise ToolError("The arguments are not valid JSON.") from None
    if not isinstance(arguments, dict):
        raise ToolError("The arguments must be a JSON object.")
    # Models write null for what they mean to leave out.
    required = tool.spec.schema.get("required")
    arguments = {
        name: value
        for name, value in arguments.items()
        if value is not None or (isinstance(required, list) and name in required)
    }
    if not tool.checked:
        return arguments
    try:
        Draft202012Validator.check_schema(tool.spec.schema)
        # An empty registry fetches no reference.
        problem = best_match(Draft202012Validator(tool.spec.schema, registry=Registry()).iter_errors(arguments))
    except (SchemaError, Unresolvable, RecursionError):
        return arguments
    if problem:
        raise ToolError(f"{problem.json_path}: {shorten(problem.message, 300)}")
    return arguments
