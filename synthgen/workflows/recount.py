"""`synthgen recount`: the results of `predict` or `track` at another threshold, from their stored detections."""

from dataclasses import replace
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.files import PathLike
from synthgen.core.output import claim
from synthgen.dataset.detection_store import DetectionStore, Index, Source, read_index
from synthgen.workflows.results.folder import OnProgress, Steps, check_options
from synthgen.workflows.results.predictions import Predictions, write_predictions
from synthgen.workflows.results.sources import footage_of, total_bytes
from synthgen.workflows.results.tracks import TrackCounts, write_tracks


def recount(
    folder: PathLike,
    threshold: float | None = None,
    *,
    overlays: bool | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = lambda done, total: None,
) -> Predictions | TrackCounts:
    """Rewrite what `predict` or `track` wrote in `folder`. Options that are left out stay as they were."""
    check_options(threshold=threshold)
    folder = Path(folder)
    with claim(folder, read_index(folder).command, overwrite=overwrite) as output:
        index = read_index(folder)  # again, now that no other command can change it
        if not DetectionStore(folder).is_complete(index):
            raise UserError(
                f"{folder} lacks some detections. Run the same `synthgen {index.command}` again to finish them."
            )
        if threshold is not None:
            index = replace(index, threshold=threshold)
        if overlays is not None:
            index = replace(index, overlays=overlays, flanks=index.flanks and overlays)
        if index.overlays or index.flanks:
            _refuse_changed_input(index)
        output.refuse_losses()
        if index.command == "predict":
            return write_predictions(output, index, Steps(len(index.sources), on_progress))
        return write_tracks(
            output, index, Steps(sum(source.clip.frame_count for source in index.sources if source.clip), on_progress)
        )


def _refuse_changed_input(index: Index) -> None:
    for source in index.sources:
        if _bytes_now(source) != source.file_bytes:
            raise UserError(
                f"{source.path} has moved or changed, so it cannot be drawn on. "
                "Put it back, or add --no-overlays to keep only the tables."
            )


def _bytes_now(source: Source) -> int:
    path = Path(source.path)
    return total_bytes(footage_of(source).files if path.is_dir() else [path])
