"""Reading users' YAML into pydantic models, with errors that name the file, the place and the mend."""

import difflib
import reprlib
from collections.abc import Iterable
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo
from pydantic import model_validator as validator

from synthgen.core.errors import UserError

MAX_YAML_BYTES = 4_000_000

# For choices, as in `Annotated[Literal["a", "b"], AnyCase]`.
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


def beside_file(path: str | Path, info: ValidationInfo) -> Path:
    """Paths in a file are relative to that file."""
    folder = info.context["folder"] if info.context else Path()
    return (folder / Path(path).expanduser()).resolve()


RelativePath = Annotated[Path, AfterValidator(beside_file)]


def suggestion(name: str, known: Iterable[str]) -> str:
    """The sentence that follows an unknown name."""
    known = list(known)
    close = difflib.get_close_matches(name, known, n=1)
    return f'Did you mean "{close[0]}"?' if close else f"The choices are: {', '.join(known)}."


class Schema(BaseModel):
    """A frozen model whose keys may be in any letter case, and that refuses unknown ones."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, validate_default=True)

    @validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        lowered = {str(key).strip().lower(): value for key, value in data.items()}
        if len(lowered) < len(data):
            raise ValueError("a key is given twice, in different letter case. Keep one.")
        for key in lowered:
            if key not in known:
                raise ValueError(f'"{key}" is not a key here. {suggestion(key, known)}')
        return lowered


class _Loader(yaml.SafeLoader):
    """PyYAML would silently keep the last of two equal keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


@lru_cache(maxsize=32)
def _parsed(text: str | bytes) -> Any:
    """PyYAML is slow, and a run reads each species and manifest many times."""
    return yaml.load(text, _Loader)


def parse_yaml(text: str | bytes, source: str | Path) -> Any:
    try:
        return deepcopy(_parsed(text))
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{source}{line}: this is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise UserError(f"{source}: this is not UTF-8 text. Save it as UTF-8.") from None
    except (RecursionError, ValueError) as error:
        raise UserError(f"{source}: this is not valid YAML: {error}.") from None


def read_yaml(path: Path) -> Any:
    if not path.is_file():
        raise UserError(f"{path}: there is no such file.")
    if path.stat().st_size > MAX_YAML_BYTES:
        raise UserError(f"{path}: a YAML file may hold at most {MAX_YAML_BYTES:,} bytes. Is it the right file?")
    return parse_yaml(path.read_bytes(), path)


Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], data: Any, source: Path) -> Model:
    """Check data that was read from `source`."""
    try:
        return model.model_validate(data, context={"folder": source.parent})
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"]).lstrip(".")
        if first["type"] == "value_error":
            cause = str(first["ctx"]["error"])
        elif first["type"] == "missing":
            cause = "this is missing."
        elif first["type"] == "model_type":
            cause = f"expected lines of `key: value`, found {reprlib.repr(first['input'])}."
        else:
            cause = f"{first['msg'][0].lower()}{first['msg'][1:]}, found {reprlib.repr(first['input'])}."
        raise UserError(f"{source}{', ' if place else ''}{place}: {cause}") from None


def load(model: type[Model], path: Path) -> Model:
    return validate(model, read_yaml(path), path)
