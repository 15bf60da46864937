"""Say what is wrong with a study file, in the file's own terms."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

MAX_ERRORS_SHOWN = 5
NEAR = 0.75
"""How alike two keys must be for one to be a slip for the other."""

Location = tuple[int | str, ...]


def explain(error: ValidationError, model: type[BaseModel], given: Mapping[str, Any]) -> str:
    # Each condition inherits a shared mistake, and a list with a bad entry also counts as short.
    faults: dict[tuple[str, str], str] = {}
    for detail in sorted(_unwrapped(error), key=lambda each: each["loc"][:1] == ("conditions",)):
        if detail["type"] == "too_short" and detail["input"]:
            continue
        key, fault = _key(detail["loc"], given), _fault(detail, model)
        faults.setdefault((key.rpartition(".")[2], fault), f"`{key}`: {fault}" if key else fault)
    return "\n".join(list(faults.values())[:MAX_ERRORS_SHOWN])


def _unwrapped(error: ValidationError) -> Iterator[ErrorDetails]:
    for detail in error.errors():
        inner = detail.get("ctx", {}).get("error")
        yield from _unwrapped(inner) if isinstance(inner, ValidationError) else [detail]


def _key(location: Location, given: Mapping[str, Any]) -> str:
    """The key as the file spells it, with list entries counted from 1."""
    if location[:1] == ("conditions",) and "factors" in given and len(location) > 2:
        location = _level_that_sets(location[2], given["factors"]) + location[2:]
    # After a learner comes its `kind`, which is no key.
    parts = [
        f"[{part + 1}]" if isinstance(part, int) else f".{part}"
        for before, part in zip(("", *location), location, strict=False)
        if before != "learner" and part != "[key]"
    ]
    return "".join(parts).lstrip(".")


def _level_that_sets(key: int | str, factors: list[dict[str, Any]]) -> Location:
    for index, factor in enumerate(factors):
        if any(key in level for level in dict(factor["levels"]).values()):
            return ("factors", index, "levels")
    return ()


def _fault(detail: ErrorDetails, model: type[BaseModel]) -> str:
    match detail["type"]:
        case "extra_forbidden":
            return f"unknown key. {_advice(detail['loc'], model)}"
        case "missing":
            return "this key is required. Add it."
        case "value_error":
            return str(detail["ctx"]["error"])
        case "union_tag_not_found":
            return "set its `kind`, which says what the other keys mean."
        case "union_tag_invalid":
            kinds = detail["ctx"]["expected_tags"].replace("'", '"')
            return f"set its `kind` to one of {kinds}."
        case "model_type" | "model_attributes_type" | "dict_type":
            wanted = "should be a table"
        case "tuple_type":
            wanted = "should be a list"
        case "string_pattern_mismatch" if detail["ctx"]["pattern"].startswith("^[A-Za-z]"):
            wanted = "should start with a letter, and have only letters, digits and . _ -"
        case "string_pattern_mismatch" if detail["ctx"]["pattern"].startswith("^[a-z]"):
            wanted = "should start with a letter, and have only lower-case letters, digits and _"
        case _:
            wanted = detail["msg"].removeprefix("Input ")
    return f"{wanted}, not {detail['input']!r:.60}."


def _advice(location: Location, model: type[BaseModel]) -> str:
    *table, key = location
    if key in _keys_at((), model):
        return "It belongs above the first [table] of the file."
    keys = _keys_at(tuple(table), model)
    if key in keys:
        return f'It does not go with kind = "{table[-1]}".'
    if table == ["practice"]:
        rounds = model.model_fields["rounds"].alias or "rounds"
        keys = sorted({*keys, rounds} - {"name", "weight"})
    nearest = get_close_matches(str(key).lower(), keys, n=1, cutoff=NEAR)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"Use one of {', '.join(keys)}."


def _keys_at(location: Location, model: type[BaseModel]) -> list[str]:
    models = [model]
    for part in ("conditions", *location[1:]) if location[:1] == ("practice",) else location:
        fields = [each.model_fields[part] for each in models if part in each.model_fields]
        models = [each for field in fields for each in models_in(field.annotation)] or models
    keys = {field.alias or key for each in models for key, field in each.model_fields.items()}
    return sorted(keys - {"code", "pictures", "option_ids", "row"})


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)
