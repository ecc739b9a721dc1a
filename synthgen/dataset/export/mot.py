"""MOTChallenge sequences, laid out as TrackEval reads them: one for each scene's flight."""

import json
from itertools import groupby
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.dataset.export.source import Frame, Source, Tally

BENCHMARK = "synthgen"


def write_mot(source: Source, folder: Path, tally: Tally) -> None:
    flights = [camera for camera in source.cameras if camera["kind"] == "flight"]
    if not flights:
        raise UserError(f"{source.path} has no sequences. Render a dataset with a camera of `kind: flight`.")
    sequences: dict[str, list[str]] = {split: [] for split in source.splits}
    flown = (frame for frame in source.frames if frame.record["camera_kind"] == "flight")
    for (split, scene), frames in groupby(flown, lambda frame: (frame.split, frame.group)):
        sequences[split].append(f"scene-{scene}")
        ordered = sorted(frames, key=lambda frame: frame.record["view"])
        sequence = folder / f"{BENCHMARK}-{split}" / sequences[split][-1]
        _write_sequence(sequence, ordered, flights[0]["fps"], source.categories, tally)
    (folder / "seqmaps").mkdir()
    for split, names in sequences.items():
        if names:
            (folder / "seqmaps" / f"{BENCHMARK}-{split}.txt").write_text("\n".join(["name", *names, ""]))


def _write_sequence(folder: Path, frames: list[Frame], fps: float, categories: tuple[str, ...], tally: Tally) -> None:
    rows, species = [], {}
    for number, frame in enumerate(frames, 1):
        suffix = Path(frame.save(folder / "img1", f"{number:06d}")).suffix
        for one in frame.annotations:
            x, y, width, height = one["bbox"]
            # Pixels count from 1 here. TrackEval scores class 1 alone, so the species go in a file of their own.
            box = f"{x + 1:g},{y + 1:g},{width:g},{height:g}"
            rows.append(f"{number},{one['track_id']},{box},1,1,{one['visible_fraction']:.4g}\n")
            species[one["track_id"]] = categories[one["category_id"] - 1]
        tally.count(frame, len(frame.annotations))
    (folder / "gt").mkdir()
    (folder / "gt" / "gt.txt").write_text("".join(rows))
    (folder / "gt" / "species.json").write_text(json.dumps(species, sort_keys=True))
    facts = {"name": folder.name, "imDir": "img1", "frameRate": f"{fps:g}", "seqLength": len(frames)}
    facts |= {"imWidth": frames[0].record["width"], "imHeight": frames[0].record["height"], "imExt": suffix}
    (folder / "seqinfo.ini").write_text("[Sequence]\n" + "".join(f"{key}={value}\n" for key, value in facts.items()))
