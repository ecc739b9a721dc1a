"""SLEAP's .slp files, through sleap-io, with their frames inside them, in videos or in image files."""

import errno
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from synthgen.core.detections import ANY_SPECIES
from synthgen.core.errors import UserError
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.formats.files import (
    Disk,
    cached_picture,
    files_in,
    outside_notes,
    size_or_unknown,
    splits_of_files,
    usual_folders,
)
from synthgen.dataset.formats.marks import VISIBLE, Mark, MarkedImage, labelled_data, numbered_categories, skeleton_of
from synthgen.dataset.formats.parsing import reading
from synthgen.dataset.formats.writing import safe_stem
from synthgen.dataset.labels import LabelledData, LabelledImage


def is_sleap(path: Path) -> bool:
    return bool(files_in(path, "*.slp")) if path.is_dir() else path.suffix.lower() == ".slp"


def read_sleap(path: Path) -> LabelledData:
    """What SLEAP trains on: the instances that a user made, and their visible points."""
    marked: list[MarkedImage] = []
    skeletons: dict[str, Skeleton] = {}
    videos: list[Path] = []
    predicted = 0
    for file, split in splits_of_files(files_in(path, "*.slp") if path.is_dir() else [path], path).items():
        labels = _load(file)
        species = _species(labels, skeletons, file)
        predicted += sum(len(frame.predicted_instances) for frame in labels.labeled_frames)
        for frame, picture, group in _labelled_frames(labels, file, videos):
            image = LabelledImage(len(marked) + 1, picture.name, picture, size_or_unknown(picture))
            marks = [_mark(instance, species[id(instance.skeleton)]) for instance in frame.user_instances]
            marked.append((replace(image, split=split, group=group), [mark for mark in marks if mark]))
    if predicted and not marked:
        raise UserError(f"{path} holds only SLEAP's predictions. Make those that are right into labels there.")
    notes = [f"{path}: predicted instances left out: {predicted:,}"] if predicted else []
    data = labelled_data(path, numbered_categories(skeletons, marked, skeletons), marked)
    return replace(data, geometry="none", notes=(*notes, *outside_notes(path, videos)))


def _load(file: Path) -> Any:
    import sleap_io

    try:
        # Its videos may be web addresses, which are not ours to fetch.
        return sleap_io.load_slp(str(file.absolute()), open_videos=False)
    except ModuleNotFoundError:
        raise
    except Exception:  # sleap-io and h5py raise every kind for a damaged file
        raise UserError(f"{file}: this is damaged, or is not a SLEAP file.") from None


def _species(labels: Any, skeletons: dict[str, Skeleton], file: Path) -> dict[int, str]:
    """A name for each of the file's skeletons, by its `id`, under which it is added to `skeletons`."""
    species = {}
    for index, theirs in enumerate(labels.skeletons):
        name = ANY_SPECIES if len(labels.skeletons) == 1 else theirs.name or f"skeleton {index}"
        with reading(file):
            ours = skeleton_of(theirs.node_names, theirs.edge_names, flip_pairs=theirs.symmetry_names)
        if skeletons.setdefault(name, ours).names != ours.names:
            raise UserError(f"{file}: two skeletons have one name and different points. Merge them in SLEAP.")
        species[id(theirs)] = name
    return species


def _mark(instance: Any, species: str) -> Mark | None:
    points = instance.numpy() + 0.5  # in SLEAP, a pixel's centre is a whole number
    shown = np.isfinite(points).all(axis=1)
    keypoints = np.column_stack([points, np.where(shown, VISIBLE, 0)])
    return Mark(species, keypoints=keypoints, track=instance.track and instance.track.name) if shown.any() else None


def _labelled_frames(labels: Any, file: Path, videos: list[Path]) -> Iterator[tuple[Any, Path, str | None]]:
    """Each with its picture and its group. The videos that are opened are added to `videos`."""
    frames_of_video = defaultdict(list)
    for frame in sorted(labels.labeled_frames, key=lambda frame: frame.frame_idx):
        if frame.user_instances or frame.is_negative:
            frames_of_video[id(frame.video)].append(frame)
    folders = [*usual_folders(file), file.parent / "videos"]
    for number, video in enumerate(labels.videos):
        if not (frames := frames_of_video[id(video)]):
            continue
        indices = [frame.frame_idx for frame in frames]
        if isinstance(video.filename, list):
            if indices[-1] >= len(video.filename):
                raise UserError(f"{file}: frame {indices[-1]} is labelled, but there are {len(video.filename)} images.")
            pictures, group = Disk().pictures([video.filename[index] for index in indices], folders, file), None
        else:
            try:
                videos += Disk().pictures([video.filename], folders, file)
            except UserError:
                mend = "Put it beside this file, or export a labels package."
                raise UserError(f"{file}: its video {video.filename} is missing. {mend}") from None
            pictures, group = _extracted(videos[-1], video.backend_metadata, indices), f"{file.name} video {number}"
        yield from ((frame, picture, group) for frame, picture in zip(frames, pictures, strict=True))


def _extracted(path: Path, metadata: dict[str, Any], indices: list[int]) -> list[Path]:
    """Frames of a video, or from inside the labels, as files in the cache. SLEAP's own reader numbers them."""
    import sleap_io

    pictures, index = [], indices[0]
    try:
        video = sleap_io.Video.from_filename(str(path), dataset=metadata.get("dataset"), grayscale=False)
        video = video.crop(tuple(metadata["crop"])) if metadata.get("crop") else video
        for index in indices:
            png = cv2.imencode(".png", video[index][..., ::-1])[1].tobytes()
            pictures.append(cached_picture(png, f"{safe_stem(path.name)}_{index:06d}.png"))
    except Exception as error:  # as above
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise
        raise UserError(f"{path}: frame {index} cannot be read.") from None
    return pictures
