"""Reading users' YAML into pydantic models, with errors that name the file, the place and the mend."""

import difflib
import reprlib
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo
from pydantic import model_validator as validator

from synthgen.core.errors import UserError

MAX_YAML_BYTES = 4_000_000
MAX_YAML_VALUES = 200_000
MAX_YAML_DEPTH = 40
MAX_NUMBER_CHARS = 100
MAX_MESSAGE_CHARS = 1000

# For choices, as in `Annotated[Literal["a", "b"], AnyCase]`.
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


def beside_file(path: str | Path, info: ValidationInfo) -> Path:
    """Paths in a file are relative to that file."""
    folder = info.context["folder"] if info.context else Path()
    return resolved(path, folder)


def resolved(path: str | Path, folder: Path = Path()) -> Path:
    try:
        return (folder / Path(path).expanduser()).resolve()
    except RuntimeError:
        raise ValueError(f'"{path}" is in the home of an unknown user, or is a link to itself.') from None


RelativePath = Annotated[Path, AfterValidator(beside_file)]


def suggestion(name: str, known: Iterable[str]) -> str:
    """The sentence that follows an unknown name."""
    known = list(known)
    close = difflib.get_close_matches(name, known, n=1)
    return f'Did you mean "{close[0]}"?' if close else f"The choices are: {', '.join(known)}."


def _one_line(message: str) -> str:
    """For a message that quotes a file, where a key or a value may be of any length."""
    if len(message) > MAX_MESSAGE_CHARS:
        message = f"{message[: MAX_MESSAGE_CHARS // 2]} ... {message[-MAX_MESSAGE_CHARS // 4 :]}"
    return " ".join(message.splitlines())


def _found(value: Any) -> str:
    brief = reprlib.Repr()
    brief.maxlevel = 2
    return brief.repr(value)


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


class _Loader(yaml.CSafeLoader):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        """PyYAML's own errors for a bad number or date are of any type, and name no line."""
        kind = node.tag.rpartition(":")[2]
        if kind not in ("int", "float") or len(node.value) <= MAX_NUMBER_CHARS:
            with suppress(ValueError, LookupError, AttributeError, TypeError):
                return super().construct_object(node, deep)
        found = _found(node.value) if isinstance(node, yaml.ScalarNode) else "this"
        raise yaml.MarkedYAMLError(problem=f"{found} is no valid {kind}", problem_mark=node.start_mark)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """PyYAML would silently keep the last of two equal keys."""
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


@dataclass
class _Extent:
    """Of a value, once every alias in it is written out."""

    values: int = 1
    characters: int = 0
    depth: int = 0

    def hold(self, inner: "_Extent") -> None:
        self.values += inner.values
        self.characters += inner.characters
        self.depth = max(self.depth, inner.depth + 1)


def _check_extent(text: str | bytes, source: str) -> None:
    """A few aliases of aliases can stand for billions of values, and deep nesting overflows the stack."""
    anchors: dict[str | None, _Extent] = {}
    unclosed: list[tuple[str | None, _Extent]] = [(None, _Extent())]
    values = characters = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            # Until it is closed, an alias of it would put it inside itself.
            anchors[event.anchor] = _Extent(depth=MAX_YAML_DEPTH + 1)
            unclosed.append((event.anchor, _Extent(depth=1)))
            added = _Extent()
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, closed = unclosed.pop()
            anchors[anchor] = closed
            unclosed[-1][1].hold(closed)
            continue
        elif isinstance(event, yaml.ScalarEvent):
            added = anchors[event.anchor] = _Extent(characters=len(event.value))
            unclosed[-1][1].hold(added)
        elif isinstance(event, yaml.AliasEvent):
            added = anchors.get(event.anchor, _Extent())
            unclosed[-1][1].hold(added)
        else:
            continue
        values, characters = values + added.values, characters + added.characters
        line = event.start_mark.line + 1 if event.start_mark else 1
        if len(unclosed) - 1 + added.depth > MAX_YAML_DEPTH:
            raise UserError(f"{source}, line {line}: this is nested more than {MAX_YAML_DEPTH} deep.")
        if values > MAX_YAML_VALUES or characters > MAX_YAML_BYTES:
            limits = f"{MAX_YAML_VALUES:,} values or {MAX_YAML_BYTES:,} characters"
            raise UserError(f"{source}, line {line}: this holds over {limits}, counting aliases.")


@lru_cache(maxsize=32)
def _parsed(text: str | bytes, source: str) -> Any:
    """A run reads each species and manifest many times."""
    _check_extent(text, source)
    return yaml.load(text, _Loader)


def _pasted_space_hint(text: str | bytes) -> str:
    """Text from a web page may hold no-break spaces, which look right, and which YAML takes for letters."""
    before, found, _ = (text.decode(errors="replace") if isinstance(text, bytes) else text).partition("\xa0")
    line = before.count("\n") + 1
    return f" Line {line} has a no-break space. Type its spaces again." if found else ""


def parse_yaml(text: str | bytes, source: str | Path) -> Any:
    try:
        return deepcopy(_parsed(text, str(source)))
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        mend = " Indent with spaces, not tabs, and put text that starts with @, % or ` in quotes."
        hint = mend if "cannot start any token" in str(error.problem) else ""
        hint += _pasted_space_hint(text)
        raise UserError(_one_line(f"{source}{line}: this is not valid YAML: {error.problem}.{hint}")) from None
    except (yaml.YAMLError, UnicodeError):
        raise UserError(f"{source}: this is not UTF-8 text. Save it as UTF-8.") from None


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
            cause = f"expected lines of `key: value`, found {_found(first['input'])}."
        else:
            cause = f"{first['msg'][0].lower()}{first['msg'][1:]}, found {_found(first['input'])}."
        raise UserError(_one_line(f"{source}{', ' if place else ''}{place}: {cause}")) from None


def load(model: type[Model], path: Path) -> Model:
    return validate(model, read_yaml(path), path)
