"""Reading a species file: what it inherits from a body plan or another species, and its short forms."""

from pathlib import Path
from typing import Any

from synthgen import schema
from synthgen.animals.builtin.coat_description import Layer
from synthgen.animals.builtin.description import Species
from synthgen.core.errors import UserError

FOLDER = Path(__file__).parent


def _files_in(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((FOLDER / folder).glob("*.yaml"))}


def builtin_species() -> dict[str, Path]:
    return _files_in("species")


def body_plans() -> dict[str, Path]:
    """Each is a whole species file: a plain grey animal."""
    return _files_in("plans")


def load_species(path: Path) -> Species:
    return schema.validate(Species, _resolved(path), path)


def _resolved(path: Path) -> Any:
    """The file's data, laid over its parts, and those over the species that it is `like` or else its plan."""
    written = schema.read_yaml(path)
    data = _merged({}, written)
    if not isinstance(data, dict) or data is written:
        return written

    def named(key: str, name: Any, known: dict[str, Any], what: str) -> Any:
        name = str(name).strip().lower()
        if name not in known:
            raise UserError(f'{path}, {key}: "{name}" is not a {what}. {schema.suggestion(name, known)}')
        return known[name]

    base = {}
    if "like" in data:
        base = _resolved(named("like", data.pop("like"), builtin_species(), "built-in species"))
        if data.get("plan"):
            base.pop("gaits", None)  # it moves as its plan does
    elif data.get("plan") is not None and (plan := named("plan", data["plan"], body_plans(), "body plan")) != path:
        base = _resolved(plan) | {"species": path.stem}
    elif "outline" not in data:
        raise UserError(f"{path}, plan: give a body plan. The choices are: {', '.join(body_plans())}.")
    if data.keys() & {"bodies", "proportions", "measurements"}:
        base.pop("measurements", None)  # they were another animal's
    names = data.pop("parts", None) or []
    for name in names if isinstance(names, list) else [names]:
        part = named("parts", name, schema.read_yaml(FOLDER / "parts.yaml"), "part")
        markings = base.get("markings", [])
        painted = {mark["where"] for mark in markings}
        markings += [mark for mark in part.get("markings", []) if mark["where"] not in painted]
        base = _merged(base, part) | {"markings": markings}
    if "colours" in data and "coats" in data:
        raise UserError(f"{path}: `colours` is a short form of `coats`. Keep one of them.")
    return _with_colours(_merged(base, data), path)


def _with_colours(data: dict[str, Any], path: Path) -> dict[str, Any]:
    """`colours` becomes the only coat. Where a marking paints the same region, it changes that."""
    if "colours" not in data:
        return data
    colours, usual = data.pop("colours"), schema.read_yaml(FOLDER / "colours.yaml")
    if not isinstance(colours, dict) or "all" not in colours:
        raise UserError(f'{path}, colours: start with `all`, as in {{all: "#806040", belly: "#e0d8c8"}}.')
    layers, markings = [], data.get("markings")
    marks = [_merged({}, mark) for mark in markings] if isinstance(markings, list) else []
    for where in sorted(colours, key=lambda where: where != "all"):
        layer = next((mark for mark in marks if isinstance(mark, dict) and mark.get("where") == where), None)
        if layer is None:
            layer = {"where": where} | usual.get(where, {})
            layers.append(layer)
        paint = colours[where]
        if paint is None:
            raise UserError(f'{path}, colours.{where}: this is empty. Put a colour in quotes, as in "#806040".')
        layer |= paint if isinstance(paint, dict) else {"colour": paint}
        schema.validate(Layer, layer, Path(f"{path}, colours.{where}"))
    return data | {"coats": [{"name": "usual", "layers": layers}]} | ({"markings": marks} if marks else {})


def _merged(base: Any, changes: Any) -> Any:
    if not isinstance(changes, dict):
        return changes
    lowered = {str(key).strip().lower(): value for key, value in changes.items()}
    if len(lowered) < len(changes):
        return changes  # for the schema to refuse: a key is given twice
    base = base if isinstance(base, dict) else {}
    return base | {key: _merged(base.get(key), value) for key, value in lowered.items()}
