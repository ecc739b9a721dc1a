"""Writes docs/config.md from the config's models."""

import json
from pathlib import Path

from synthgen import config
from synthgen.config.cameras import CAMERAS
from synthgen.schema import Schema

PAGE = Path(__file__).resolve().parents[1] / "docs" / "config.md"
INTRODUCTION = """# Config reference

<!-- Written by tools/config_reference.py from synthgen/config/. -->

A config is a YAML file in which only `herds` is needed. The files in `configs/` can be used by name.

- A key whose default is a pair takes one number or a range `[lowest, highest]`, except `image.size`.
- Paths in a file are relative to that file. Paths in `--set` are relative to the working directory.
- `--set herds.0.count=250` overrides one key with a YAML value. Lists count from 0, and the place after the last adds
  an entry.
"""
SECTIONS = {
    "Top level": config.Config,
    "`image`": config.ImageConfig,
    "Each of `herds`": config.HerdConfig,
    **{f"`cameras` of `kind: {kind}`": camera for kind, camera in CAMERAS.items()},
    "`world`": config.WorldConfig,
    "`light`": config.LightConfig,
    "`sensor`": config.SensorConfig,
    "`thermal`": config.ThermalConfig,
    "`filter`": config.FilterConfig,
    "`split`": config.SplitConfig,
}


def table(model: type[Schema]) -> str:
    rows = ["| Key | Default | Meaning |", "|---|---|---|"]
    for name, field in model.model_fields.items():
        if field.description:
            unset = field.is_required() or field.default is None
            default = "" if unset else "`" + json.dumps(field.default).replace('"', "") + "`"
            rows.append(f"| `{name}` | {default} | {' '.join(field.description.split())} |")
    return "\n".join(rows)


def reference() -> str:
    return INTRODUCTION + "".join(f"\n## {title}\n\n{table(model)}\n" for title, model in SECTIONS.items())


if __name__ == "__main__":
    PAGE.write_text(reference())
