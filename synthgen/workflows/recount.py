"""`synthgen recount`: results at another threshold, or with a review's corrections, from their stored detections."""

from dataclasses import replace
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.files import PathLike
from synthgen.core.output import claim
from synthgen.dataset.detection_store import Index, read_index
from synthgen.dataset.review import Review, ReviewedStore, keep_review, read_review, refuse_other_detections
from synthgen.workflows.results.folder import OnProgress, Steps, check_options, refuse_incomplete
from synthgen.workflows.results.predictions import Predictions, write_predictions
from synthgen.workflows.results.sources import refuse_changed_input
from synthgen.workflows.results.survey import Survey, write_survey
from synthgen.workflows.results.tracks import TrackCounts, write_tracks


def recount(
    folder: PathLike,
    threshold: float | None = None,
    *,
    review: PathLike | None = None,
    event_gap_s: float | None = None,
    overlays: bool | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = lambda done, total: None,
) -> Predictions | TrackCounts | Survey:
    """Rewrite what `predict`, `track` or `survey` wrote in `folder`. Options that are left out stay as they were.

    `review` is a file that review.html saved. Its corrections and its threshold stay with the folder.
    """
    check_options(threshold=threshold, event_gap=event_gap_s)
    folder = Path(folder)
    with claim(folder, read_index(folder).command, overwrite=overwrite) as output:
        index = read_index(folder)  # again, now that no other command can change it
        store = ReviewedStore.open(folder)
        refuse_incomplete(store, index)
        corrections = None if review is None else _checked_review(Path(review), store, index)
        if corrections:
            index = replace(index, threshold=corrections.threshold)
        if event_gap_s is not None:
            index = replace(index, event_gap_s=event_gap_s)
        if threshold is not None:
            index = replace(index, threshold=threshold)
        if overlays is not None:
            index = replace(index, overlays=overlays, flanks=index.flanks and overlays)
        if index.overlays or index.flanks:
            refuse_changed_input(
                index, "so it cannot be drawn on. Put it back, or add --no-overlays to keep only the tables."
            )
        output.refuse_losses()
        keep_review(store, index, corrections)
        if index.command == "predict":
            return write_predictions(output, index, Steps(len(index.sources), on_progress))
        if index.command == "survey":
            return write_survey(output, index, Steps(len(index.sources), on_progress))
        return write_tracks(
            output, index, Steps(sum(source.clip.frame_count for source in index.sources if source.clip), on_progress)
        )


def _checked_review(path: Path, store: ReviewedStore, index: Index) -> Review:
    if index.command == "track":
        raise UserError(f"{store.results} holds tracks, which take no review. Give a folder that has a review.html.")
    review = read_review(path)
    refuse_other_detections(review, path, store, index)
    return review
