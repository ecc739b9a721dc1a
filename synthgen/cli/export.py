"""`synthgen export`."""

from pathlib import Path

import click

from synthgen.cli._progress import progress_bar

FORMATS = ("coco", "yolo", "yolo-seg", "yolo-pose", "mot", "dlc", "viewpoint")


@click.command("export")
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--format", "format_name", type=click.Choice(FORMATS, case_sensitive=False), required=True)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="A new folder, or an earlier export."
)
@click.option(
    "--keypoints",
    type=click.Choice(["all", "ap10k"], case_sensitive=False),
    default="all",
    show_default=True,
    help="All of DATA's keypoints, or AP-10K's 17.",
)
@click.option("--crop-scale", is_flag=True, help="Add an upscaled crop around each large animal, as ZebraPose does.")
@click.option(
    "--crop-min-area",
    type=click.IntRange(min=0),
    metavar="PIXELS",
    help="The box area above which an animal gets a crop. Implies --crop-scale.  [default: 5000]",
)
def command(
    data: Path, format_name: str, output: Path, keypoints: str, crop_scale: bool, crop_min_area: int | None
) -> None:
    """Write DATA, with its images, in another tool's format.

    DATA is a rendered dataset, a COCO JSON, a YOLO yaml or a DeepLabCut project.
    """
    from synthgen.dataset.export.crops import MIN_BOX_AREA_PX
    from synthgen.workflows.export import export

    if crop_scale and crop_min_area is None:
        crop_min_area = MIN_BOX_AREA_PX
    with progress_bar("Exporting") as advance:
        tally = export(
            data, format_name, output, ap10k=keypoints == "ap10k", crop_min_area_px=crop_min_area, on_frame=advance
        )
    splits = ", ".join(f"{count:,} {split}" for split, count in tally.images.items())
    click.echo(f"Wrote {tally.images.total():,} images ({splits or 'none'}) with {tally.animals:,} animals to {output}")
    for reason, count in tally.left_out.items():
        click.echo(f"Animals left out, {reason}: {count:,}")
    for note in tally.notes:
        click.echo(note, err=True)
