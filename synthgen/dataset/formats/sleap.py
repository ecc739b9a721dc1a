"""SLEAP's .slp files, through sleap-io, with their frames inside them, in videos or in image files."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from synthgen.core.detections import ANY_SPECIES
from synthgen.core.errors import UserError
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.formats.files import Disk, cached_picture, files_in, only_one, size_or_unknown, usual_folders
from synthgen.dataset.formats.marks import Mark, MarkedImage, labelled_data, numbered_categories, skeleton_of
from synthgen.dataset.formats.parsing import reading
from synthgen.dataset.formats.shapes import VISIBLE
from synthgen.dataset.formats.writing import safe_stem
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.dataset.naming import split_named


def is_sleap(path: Path) -> bool:
    return bool(files_in(path, "*.slp")) if path.is_dir() else path.suffix.lower() == ".slp"


def read_sleap(path: Path) -> LabelledData:
    """What SLEAP trains on: the instances that a user made, and their visible points."""
    files = files_in(path, "*.slp") if path.is_dir() else [path]
    splits = [split_named(file.name) if len(files) > 1 else None for file in files]
    if len(set(splits) - {None}) < len(files):
        only_one(files, path)
    marked: list[MarkedImage] = []
    skeletons: dict[str, Skeleton] = {}
    predicted = 0
    for file, split in zip(files, splits, strict=True):
        labels = _load(file)
        species = {id(skeleton): ANY_SPECIES for skeleton in labels.skeletons}
        if len(species) > 1:
            species = {
                id(skeleton): skeleton.name or f"skeleton {index}" for index, skeleton in enumerate(labels.skeletons)
            }
        for skeleton in labels.skeletons:
            with reading(file):
                own = skeleton_of(skeleton.node_names, skeleton.edge_names, flip_pairs=skeleton.symmetry_names)
            if skeletons.setdefault(species[id(skeleton)], own).names != own.names:
                raise UserError(f"{file}: two skeletons have one name and different points. Merge them in SLEAP.")
        frames_of_video = defaultdict(list)
        for frame in labels.labeled_frames:
            predicted += len(frame.predicted_instances)
            if frame.user_instances or frame.is_negative:
                frames_of_video[id(frame.video)].append(frame)
        for index, frames in enumerate(frames_of_video.values()):
            frames.sort(key=lambda frame: frame.frame_idx)
            video = frames[0].video
            group = None if isinstance(video.filename, list) else f"{file.name} video {index}"
            for frame, picture in zip(
                frames, _pictures(video, [frame.frame_idx for frame in frames], file), strict=True
            ):
                image = LabelledImage(
                    len(marked) + 1, picture.name, picture, size_or_unknown(picture), split=split, group=group
                )
                marks = [_mark(instance, species[id(instance.skeleton)]) for instance in frame.user_instances]
                marked.append((image, [mark for mark in marks if mark.keypoints is not None]))
    if predicted and not marked:
        raise UserError(f"{path} holds only SLEAP's predictions. Make those that are right into labels there.")
    data = labelled_data(path, numbered_categories(skeletons, marked, skeletons), marked)
    notes = (f"{path}: predicted instances left out: {predicted:,}",) if predicted else ()
    return replace(data, geometry="none", notes=notes)


def _load(file: Path) -> Any:
    import sleap_io

    try:
        # Its videos may be web addresses, which are not ours to fetch.
        return sleap_io.load_slp(str(file.absolute()), open_videos=False)
    except ModuleNotFoundError:
        raise
    except Exception:  # sleap-io and h5py raise every kind for a damaged file
        raise UserError(f"{file}: this is damaged, or is not a SLEAP file.") from None


def _mark(instance: Any, species: str) -> Mark:
    points = instance.numpy()
    shown = np.isfinite(points).all(axis=1)
    keypoints = np.column_stack([points, np.where(shown, VISIBLE, 0)]) if shown.any() else None
    return Mark(species, keypoints=keypoints, track=instance.track.name if instance.track else None)


def _pictures(video: Any, indices: list[int], file: Path) -> list[Path]:
    """A file for each frame. Those of a video, or inside the labels, are written to the cache."""
    import sleap_io

    folders = [*usual_folders(file), file.parent / "videos"]
    if isinstance(video.filename, list):
        if indices[-1] >= len(video.filename):
            raise UserError(f"{file}: frame {indices[-1]} is labelled, but there are {len(video.filename)} images.")
        return Disk().pictures([video.filename[index] for index in indices], folders, file)
    try:
        (path,) = Disk().pictures([video.filename], folders, file)
    except UserError:
        raise UserError(
            f"{file}: its video {video.filename} is missing. Put it beside this file, or export a labels package."
        ) from None
    pictures: list[Path] = []
    for index in indices:
        try:
            if not pictures:
                dataset = video.backend_metadata.get("dataset")
                opened = sleap_io.Video.from_filename(str(path), dataset=dataset, grayscale=False)
                opened = opened.crop(tuple(crop)) if (crop := video.backend_metadata.get("crop")) else opened
            pixels = opened[index]
            png = cv2.imencode(".png", pixels[..., ::-1])[1].tobytes()
        except Exception:  # as above
            raise UserError(f"{path}: frame {index} cannot be read.") from None
        pictures.append(cached_picture(png, f"{safe_stem(path.name)}_{index:06d}.png"))
    return pictures
