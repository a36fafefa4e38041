"""What a route takes, with its limits. The same classes read a request, write a link and describe the API."""

from typing import Annotated, Any, TypeVar, get_origin

from flask import request
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from medsift.errors import UsageError

MOST_QUERY_CHARACTERS = 10_000
MOST_HITS, MOST_ON_A_PAGE, MOST_OFFSET, MOST_EXPORTED = 1_000, 100, 10_000, 10_000

Text = Annotated[str, Field(max_length=MOST_QUERY_CHARACTERS)]
Id = Annotated[str, Field(max_length=1_000)]
Name = Annotated[str, Field(min_length=1, max_length=100)]
Comment = Annotated[str, Field(max_length=2_000)]
Place = Annotated[int, Field(ge=0, le=2**31 - 1)]


class Parameters(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Named(Parameters):
    name: Name


class Identified(Parameters):
    id: Id


Model = TypeVar("Model", bound=Parameters)


def read(model: type[Model]) -> Model:
    """From the query string, a form or a JSON body. A field of a form that is left empty counts as not given."""
    try:
        if request.method == "POST" and request.is_json:
            return model.model_validate_json(request.get_data() or "{}")
        sent, given = request.form if request.method == "POST" else request.args, dict[str, Any]()
        for name, field in model.model_fields.items():
            if values := [value for value in sent.getlist(name) if value.strip()]:
                given[name] = values if get_origin(field.annotation) is list else values[-1]
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{first['loc'][0] if first['loc'] else 'the request'}: {first['msg']}") from None


def pairs(given: Parameters | None = None, /, **changes: object) -> list[tuple[str, str]]:
    """The names and values that would be read back as `given` with the changes. Defaults and None are left out."""
    found = (given.model_dump(exclude_defaults=True) if given else {}) | changes
    listed = ((name, value if isinstance(value, list | tuple) else [value]) for name, value in found.items())
    return [
        (name, str(value).lower() if isinstance(value, bool) else str(value))
        for name, values in listed
        for value in values
        if value is not None and value != ""
    ]
