"""`--set KEY=VALUE`, and paths that are relative to wherever they were written."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationInfo

from synthgen import schema
from synthgen.core.errors import UserError


class _Typed(str):
    """Text from the command line, where a path is relative to the working directory and not to the config."""


def name_or_path(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str) or not (Path(value).suffix or "/" in value):
        return value
    return str(schema.resolved(value) if isinstance(value, _Typed) else schema.beside_file(value, info))


def folder_path(value: Any, info: ValidationInfo) -> Any:
    return name_or_path(type(value)(f"{value}/"), info) if isinstance(value, str) else value


def with_overrides(data: Any, settings: Sequence[str]) -> Any:
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise UserError(f"--set {setting}: expected KEY=VALUE, as in herds.0.count=250.")
        if key.count(".") > schema.MAX_YAML_DEPTH:
            raise UserError(f"--set {key[:40]}...: no key has more than {schema.MAX_YAML_DEPTH} parts.")
        value = _mark_typed(schema.parse_yaml(text, f"--set {key}"))
        data = _with_value(data, key.strip().lower().split("."), value, key)
    return data


def _mark_typed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mark_typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_mark_typed(item) for item in value]
    return _Typed(value) if isinstance(value, str) else value


def _with_value(data: Any, steps: list[str], value: Any, key: str) -> Any:
    """A copy, since YAML anchors let two places share one object."""
    if not steps:
        return value
    step = steps[0]
    if isinstance(data, list):
        if not step.isdecimal() or int(step) > len(data):
            raise UserError(f'--set {key}: "{step}" is not a place in a list of {len(data)}. Count from 0.')
        index = int(step)
        return [*data[:index], _with_value([*data, None][index], steps[1:], value, key), *data[index + 1 :]]
    if step.isdecimal():
        raise UserError(f"--set {key}: the config has no list there. Set the whole list, as in KEY=[1, 2].")
    mapping = data if isinstance(data, dict) else {}
    spelling = next((name for name in mapping if str(name).lower() == step), step)
    return mapping | {spelling: _with_value(mapping.get(spelling), steps[1:], value, key)}
