"""An operation as a caller who speaks JSON sees it: its description and arguments are the method's own."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from operator import or_
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from loregraph.model.errors import InvalidInput


class Signature(NamedTuple):
    description: str
    arguments: type[BaseModel]
    schema: dict[str, Any]

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        try:  # some callers send null for every argument that they leave out
            valid = self.arguments.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problems = (
                f"{'.'.join(map(str, problem['loc']))[:100]}: {problem['msg']}" for problem in error.errors()[:3]
            )
            raise InvalidInput("; ".join(problems)) from None
        return {name: getattr(valid, name) for name in valid.model_fields_set}


@cache
def signature_of(method: Callable[..., Any]) -> Signature:
    summary, _, described = inspect.cleandoc(method.__doc__ or "").partition("\n\nArgs:\n")
    descriptions = dict(re.findall(r"^ {4}(\w+): (.+)$", described, re.MULTILINE))
    fields: dict[str, Any] = {
        parameter.name: (
            annotation,
            Field(
                ... if parameter.default is parameter.empty else parameter.default,
                description=descriptions.get(parameter.name),
            ),
        )
        for parameter in inspect.signature(method).parameters.values()
        if (annotation := _in_json(parameter.annotation))
    }
    arguments = create_model(method.__name__, __config__=ConfigDict(extra="forbid"), **fields)
    return Signature(" ".join(summary.split()), arguments, _schema(arguments))


def _schema(arguments: type[BaseModel]) -> dict[str, Any]:
    """Without what tells a caller nothing, since an agent pays for every token of it."""
    schema = arguments.model_json_schema()
    del schema["title"]
    for field in schema["properties"].values():
        del field["title"]
        if field.get("default") in (None, [], False):
            field.pop("default", None)
    return schema


def _in_json(annotation: Any) -> Any:
    """The part of a type that JSON can carry, or None: `str` of `str | Node`, nothing of a callback."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        members = [kept for member in inner if member is not NoneType and (kept := _in_json(member))]
        return reduce(or_, members) if members else None
    if origin is Sequence:
        return list[_in_json(inner[0])]  # type: ignore[misc]
    if origin is Mapping:
        return dict[str, Any]
    return annotation if origin is Literal or annotation in (str, int, float, bool) else None
