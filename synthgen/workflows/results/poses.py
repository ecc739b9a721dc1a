"""The poses that `track` or `predict` stored, as DeepLabCut's and SLEAP's files of predictions."""

from collections.abc import Iterator
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.dataset.detection_store import Index
from synthgen.dataset.formats.dlc import can_write_hdf
from synthgen.dataset.formats.writing import ExportSummary
from synthgen.dataset.pose_files import PosedFrame, write_dlc_poses, write_sleap_poses
from synthgen.workflows.results.exports import counted_frames, export_files, whole_store
from synthgen.workflows.results.sources import footage_of

POSE_WRITERS = {"dlc": write_dlc_poses, "slp": write_sleap_poses}
SUFFIXES = {"dlc": (".csv", ".h5"), "slp": (".slp",)}


def export_poses(folder: Path, index: Index, format: str, output: Path) -> ExportSummary:
    """`output` is a folder, or the name of a new file."""
    summary = ExportSummary()
    frames = list(_posed_frames(folder, index, summary))
    if not frames:
        raise UserError(f"{folder} holds no poses. They need a run with a pose model, and no --boxes-only.")
    names = [f"poses{suffix}" for suffix in SUFFIXES[format] if suffix != ".h5" or can_write_hdf()]
    with export_files(output, names, SUFFIXES[format]) as paths:
        for path in paths:
            POSE_WRITERS[format](frames, index.skeleton, path)
    return summary


def _posed_frames(folder: Path, index: Index, summary: ExportSummary) -> Iterator[PosedFrame]:
    store = whole_store(folder, index)
    for source in index.sources:
        files = footage_of(source).files if Path(source.path).is_dir() else (Path(source.path),)
        for frame, _ in counted_frames(store, source, index):
            animals = summary.kept(frame.animals, {"no keypoints": ~frame.animals.has_pose})
            if len(animals):
                summary.images["predicted"] += 1
                summary.animals += len(animals)
                yield PosedFrame(files, frame.index or 0, animals.with_columns(keypoint_peaks=None))
