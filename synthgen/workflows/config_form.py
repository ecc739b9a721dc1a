"""A config as a flat list of fields, so that an editor can show every key without knowing any."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import yaml
from pydantic import BaseModel

from synthgen import schema
from synthgen.assets.manifest import listings
from synthgen.config import Config
from synthgen.config.cameras import CAMERAS
from synthgen.core.animal import ROLES
from synthgen.core.files import atomic_write
from synthgen.overrides import with_overrides
from synthgen.scene.world import BIOMES_DIR


def edited_config(data: Any, source: Path, settings: Sequence[str]) -> Config:
    return schema.validate(Config, with_overrides(data, settings), source)


def stated_keys(config: Config) -> dict[str, Any]:
    """Only what was written, so defaults stay defaults. Paths are absolute."""
    return config.model_dump(mode="json", exclude_unset=True)


def form_of(config: Config) -> dict[str, Any]:
    known = listings([Path(folder) for folder in config.asset_folders])
    names = {
        kind: [name for name, listing in known.items() if listing.entry.kind == kind] for kind in ("animal", "hdri")
    }
    names |= {"biomes": sorted(path.stem for path in BIOMES_DIR.glob("*.yaml")), "hdris": names["hdri"]}
    return {
        "config": stated_keys(config),
        "fields": list(_fields(config, "", names)),
        "animals": names["animal"],
        "camera_kinds": list(CAMERAS),
        "roles": ROLES,
    }


def _fields(model: BaseModel, prefix: str, names: dict[str, list[str]]) -> Iterator[dict[str, Any]]:
    """Each has the key and the YAML text that `--set` takes."""
    for name, field in type(model).model_fields.items():
        value = getattr(model, name)
        if isinstance(value, BaseModel):
            yield from _fields(value, f"{prefix}{name}.", names)
        elif isinstance(value, list) and value and isinstance(value[0], BaseModel):
            for index, item in enumerate(value):
                yield from _fields(item, f"{prefix}{name}.{index}.", names)
        else:
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else names.get(name, ())
            plain = model.model_dump(mode="json", include={name})[name]
            yield {
                "key": prefix + name,
                "value": plain,
                "text": "" if plain is None else _line(plain),
                "choices": choices,
                "optional": type(None) in get_args(field.annotation),
                "help": " ".join((field.description or "").split()),
            }


def _line(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=1e9).strip()[
        1:-1
    ]


def yaml_text(data: Any, folder: Path | None = None) -> str:
    """Paths inside `folder` become relative, so that it can be moved."""

    def portable(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: portable(item) for key, item in value.items()}
        if isinstance(value, list):
            return [portable(item) for item in value]
        if folder and isinstance(value, str) and Path(value).is_relative_to(folder.resolve()):
            return f"./{Path(value).relative_to(folder.resolve()).as_posix()}"
        return value

    return yaml.safe_dump(portable(data), sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)


def save_yaml(data: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as partial:
        partial.write_text(yaml_text(data, path.parent), encoding="utf-8")
