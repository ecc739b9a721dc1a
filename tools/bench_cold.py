"""Times the first scene of each of CONFIGS from an empty cache, with all cores, as a new user would meet it."""

import os
import tempfile
import time

import click
from against_release import REPOSITORY, timed


@click.command(help=__doc__)
@click.argument("configs", nargs=-1, required=True)
def main(configs: tuple[str, ...]) -> None:
    for config in configs:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["SYNTHGEN_CACHE"] = f"{scratch}/cache"
            began = time.monotonic()
            cpu_s, _ = timed(["-m", "synthgen", "render", config, "-o", f"{scratch}/out", "--set=scenes=1"], REPOSITORY)
            click.echo(f"{config:16}{cpu_s:6.1f} CPU-s{time.monotonic() - began:6.1f} s")


if __name__ == "__main__":
    main()
