import json
import sys
from pathlib import Path

import click


@click.command()
@click.argument("config")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="Override a key, as in herds.0.count=250.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Save the keys that are set.")
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
@click.option("--json", "as_json", is_flag=True, help="Print every key with its help and choices, for other programs.")
def command(config: str, settings: tuple[str, ...], output: Path | None, overwrite: bool, as_json: bool) -> None:
    """Check a config and print it with its defaults filled in, or save a changed copy.

    CONFIG is a YAML file, a shipped name such as zebra, or - for YAML or JSON on standard input.
    """
    from synthgen import schema
    from synthgen.config import find_config
    from synthgen.core.output import refuse_existing
    from synthgen.workflows.config_form import edited_config, form_of, save_yaml, stated_keys, yaml_text

    refuse_existing([output] if output else [], overwrite)
    path = Path("config") if config == "-" else find_config(config)
    data = schema.parse_yaml(sys.stdin.buffer.read(), path) if config == "-" else schema.read_yaml(path)
    checked = edited_config(data, path, settings)
    if output:
        save_yaml(stated_keys(checked), output)
    if as_json:
        click.echo(json.dumps(form_of(checked)))
    else:
        click.echo(f"Wrote {output}." if output else yaml_text(checked.model_dump(mode="json")).rstrip())
