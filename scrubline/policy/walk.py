"""Walks over a policy's data together with its types."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo


def _parts(annotation: Any) -> Iterator[Any]:
    """An annotation, and the members of its unions."""
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from _parts(get_args(annotation)[0])
    elif origin is None or origin in (list, dict, tuple, Literal):
        yield annotation
    else:
        for member in get_args(annotation):
            yield from _parts(member)


def fields_of(annotation: Any) -> dict[str, FieldInfo]:
    """By the names that a policy file uses."""
    models = [part for part in _parts(annotation) if isinstance(part, type) and issubclass(part, BaseModel)]
    return {field.alias or name: field for model in models for name, field in model.model_fields.items()}


def element_of(annotation: Any, container: type) -> Any:
    return next((get_args(part)[-1] for part in _parts(annotation) if get_origin(part) is container), None)


def _literals(annotation: Any) -> list[Any]:
    return [value for part in _parts(annotation) if get_origin(part) is Literal for value in get_args(part)]


def map_marked(data: Any, annotation: Any, marks: tuple[type, ...], change: Callable[[Any], Any]) -> Any:
    """`data` with `change` applied to each value whose field carries one of `marks`, its own literals aside."""
    if isinstance(data, list):
        return [map_marked(item, element_of(annotation, list), marks, change) for item in data]
    if not isinstance(data, dict):
        return data
    fields, mapped = fields_of(annotation), {}
    for key, value in data.items():
        field = fields.get(key)
        if field and any(item is mark for item in field.metadata for mark in marks):
            mapped[key] = value if value in _literals(field.annotation) else change(value)
        else:
            mapped[key] = map_marked(value, field.annotation if field else element_of(annotation, dict), marks, change)
    return mapped


def keys_at(annotation: Any, location: tuple[int | str, ...]) -> list[str]:
    """The keys that are valid at a place in the policy."""
    for step in location:
        if isinstance(step, int):
            annotation = element_of(annotation, list)
        elif field := fields_of(annotation).get(step):
            annotation = field.annotation
        else:
            annotation = element_of(annotation, dict) or annotation  # or pydantic's name for a member of a union
    return list(fields_of(annotation))
