"""What `predict`, `track`, `survey` and `recount` share: what they print, and an option."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from synthgen.workflows.results.predictions import Predictions
    from synthgen.workflows.results.survey import Survey
    from synthgen.workflows.results.tracks import TrackCounts

SHARD_DONE = "This shard is done. The last one to finish writes the results in {}."

species_option = click.option(
    "--species", default="", metavar="A,B", help="Those that live at the site. Any other is counted as `animal`."
)


@contextmanager
def resumable(kept: str) -> Iterator[None]:
    """Ctrl-C, and the SIGTERM with which schedulers stop a job, end in one line. Windows has Ctrl-Break for that."""
    stop = getattr(signal, "SIGBREAK", signal.SIGTERM)
    before = signal.signal(stop, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        raise click.ClickException(f"stopped. {kept} are kept; run the same command to resume.") from None
    finally:
        signal.signal(stop, before)


def notice(message: str) -> None:
    click.echo(message, err=True)


def print_predictions(found: "Predictions") -> None:
    """Never a sum over images, which would count an animal once for each that shows it."""
    if not found.finished:
        click.echo(SHARD_DONE.format(found.folder))
        return
    unread = f"; not read: {len(found.unreadable)}, named in images.json" if found.unreadable else ""
    click.echo(f"Images: {found.images:,}{unread}. At a score of {found.threshold:.2f} or more:")
    seen = {name: count for name, count in found.species.items() if count.images}
    for name, count in seen.items():
        mean = count.sightings / count.images
        spread = f"in {count.images:,} of them, {mean:.1f} on average, at most {count.most_at_once} at once"
        click.echo(f"  {name}: {spread if found.images > 1 else count.sightings}")
    if not seen:
        click.echo("  no animal")
    if found.undrawn:
        notice(f"No overlay, as they could not be read again: {len(found.undrawn):,}, such as {min(found.undrawn)}.")
    _print_review(found)
    _print_ending(found, "predict")


def _print_review(found: "Predictions") -> None:
    if found.reviewed:
        use = (
            f"`synthgen train --real {found.folder / 'labels'}` learns from those"
            if found.checked
            else "Only those can train a detector: press C on a photo in review.html"
        )
        click.echo(f"Images with corrections: {found.reviewed:,}; checked whole: {found.checked:,}. {use}.")
    if found.reviewed_but_gone:
        click.echo(f"Corrections kept for images that are no longer in the input: {found.reviewed_but_gone:,}.")


def print_tracks(counts: "TrackCounts") -> None:
    species = [
        f"{n} {name} (at most {counts.most_at_once[name]} at once)" for name, n in counts.individuals.items() if n
    ]
    click.echo(f"Individuals in {counts.frames} frames: {', '.join(species) or 'none'}.")
    if counts.unreadable:
        click.echo("Some frames could not be read; summary.json names them.")
    _print_ending(counts, "track")


def print_survey(survey: "Survey") -> None:
    if not survey.finished:
        click.echo(SHARD_DONE.format(survey.folder))
        return
    unread = f"; left out: {len(survey.unreadable)}, named in summary.json" if survey.unreadable else ""
    click.echo(f"Images: {survey.photos:,}, covering {100 * survey.area_km2:,.2f} ha{unread}.")
    click.echo(f"Individuals, from {survey.sightings:,} sightings with a score of {survey.threshold:.2f} or more:")
    for name, species in survey.species.items():
        if species.individuals:
            interval = "95% interval {:,g} to {:,g}".format(*species.density_interval_per_km2)
            click.echo(f"  {name}: {species.individuals:,}, or {species.density_per_km2:,g} per km2 ({interval})")
    if not survey.individuals:
        click.echo("  no animal")
    if survey.unconfirmed:
        click.echo(f"Not counted, since most photos of their place show no animal: {survey.unconfirmed:,}.")
    for note in survey.notes:
        click.echo(note)
    _print_files(survey.folder)


def _print_ending(results: "Predictions | TrackCounts", command: str) -> None:
    if results.without_pose:
        mend = f"`synthgen {command}` with this --threshold adds them, and detects nothing again"
        click.echo(f"Newly counted boxes with no pose or viewpoint: {results.without_pose:,}. {mend}.")
    _print_files(results.folder)


def _print_files(folder: Path) -> None:
    names = [path.name + ("/" if path.is_dir() else "") for path in sorted(folder.glob("[!.]*"))]
    click.echo(f"In {folder}: {', '.join(names[:15])}")
