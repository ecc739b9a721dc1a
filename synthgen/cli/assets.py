"""`synthgen assets`."""

from pathlib import Path

import click

folders_option = click.option(
    "--folder",
    "folders",
    type=click.Path(path_type=Path),
    multiple=True,
    help="An asset folder of your own, holding a manifest.yaml. May be repeated.",
)


@click.group("assets")
def command() -> None:
    """List, fetch and verify animals, skies, textures and props."""


@command.command("list")
@folders_option
def list_assets(folders: tuple[Path, ...]) -> None:
    """Show every asset that a config can name."""
    from synthgen.assets.manifest import listings, state_of

    rows = [("NAME", "KIND", "STATE", "LICENCE", "CREDIT")]
    for listing in sorted(listings(folders).values(), key=lambda listing: listing.entry.kind):
        rows.append(
            (
                listing.entry.name,
                listing.entry.kind,
                state_of(listing, hashed=False),
                listing.entry.licence,
                listing.entry.credit,
            )
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@command.command()
@click.argument("names", nargs=-1)
@folders_option
def fetch(names: tuple[str, ...], folders: tuple[Path, ...]) -> None:
    """Download the named assets, or all, for use offline. Damaged downloads are replaced."""
    from synthgen.assets.manifest import chosen, obtain
    from synthgen.core.errors import UserError

    failed = []
    for listing in chosen(names, folders):
        try:
            click.echo(f"{listing.entry.name}: {obtain(listing).path}")
        except UserError as error:
            click.echo(error, err=True)
            failed.append(listing.entry.name)
    if failed:
        raise UserError(f"these could not be fetched: {', '.join(failed)}.")


@command.command()
@click.argument("names", nargs=-1)
@folders_option
def verify(names: tuple[str, ...], folders: tuple[Path, ...]) -> None:
    """Check the named assets, or all that are here, against their hashes. Nothing is downloaded."""
    from synthgen.assets.manifest import chosen, state_of
    from synthgen.core.errors import UserError

    failed = []
    for listing in chosen(names, folders):
        state = state_of(listing, hashed=True)
        unpinned = state == "ready" and not any(listing.pinned_files.values())
        click.echo(f"{listing.entry.name}: {state}{', with no hash to check' if unpinned else ''}")
        if state != "ready" and (names or state != "not fetched"):
            failed.append(listing.entry.name)
    if failed:
        mend = "`synthgen assets fetch` mends downloads; restore other files, or update their manifest."
        raise UserError(f"these are absent or have changed: {', '.join(failed)}. {mend}")
