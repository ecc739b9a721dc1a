"""What `predict`, `track` and `recount` share: whose results a folder holds, and the messages about frames."""

import json
import logging
import math
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.core.output import MARKERS, OWN_PICTURES, OutputFolder, claim
from synthgen.dataset.detection_store import STORE_FOLDER, DetectionStore, Index, Source
from synthgen.jobs.shards import WHOLE_JOB, Shard, lock_name

OnProgress = Callable[[int, int], None]
OnNotice = Callable[[str], None]

# Unless logging is set up otherwise, a notice goes to standard error, as a command's does.
log_notice: OnNotice = logging.getLogger("synthgen").warning

REQUEST_FILE = "request.json"
INFO_BYTES = 65_536
# A container's count of its frames is an estimate, so a video may end a little sooner without being cut short.
WHOLE_VIDEO_SHARE = 0.9


def check_options(threshold: float | None = None, **at_least_one: float | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise UserError(f"--threshold is {threshold}; expected a score from 0 to 1.")
    for name, value in at_least_one.items():
        if value is not None and not 1 <= value < math.inf:
            raise UserError(f"--{name.replace('_', '-')} is {value}; expected 1 or more.")


@contextmanager
def claim_results(folder: Path, index: Index, overwrite: bool, shard: Shard = WHOLE_JOB) -> Iterator[OutputFolder]:
    """Unasked, only the results of the same run and input are ever replaced."""
    if any(Path(index.input).is_relative_to(folder.resolve() / name) for name in OWN_PICTURES[index.command]):
        raise UserError(f"The input is among the results in {folder}, which would be replaced. Choose another folder.")
    with claim(folder, index.command, part=lock_name(shard), overwrite=overwrite) as output:
        with output.locked():
            earlier = _info(output.work / REQUEST_FILE) or stated_info(output)
            if earlier and (earlier["run"], earlier["input"]) != (index.run, index.input) and not overwrite:
                raise UserError(
                    f"{folder} holds the results of {earlier['run']} for {earlier['input']}. "
                    "Choose another folder with -o, or add --overwrite."
                )
            output.refuse_losses()
            with atomic_write(output.work / REQUEST_FILE) as partial:
                partial.write_text(json.dumps({"info": {"run": index.run, "input": index.input}}))
        yield output


def stated_info(output: OutputFolder) -> dict[str, Any]:
    """The run, input and threshold of the results that are there, and whether they are `finished`."""
    return _info(output.path / MARKERS[output.command][0])


def refuse_incomplete(store: DetectionStore, index: Index) -> None:
    if not store.is_complete(index):
        raise UserError(
            f"{store.results} lacks some detections. Run the same `synthgen {index.command}` again to finish them."
        )


def tidy(output: OutputFolder, index: Index) -> None:
    DetectionStore(output.path).keep_only(index)
    shutil.rmtree(output.work, ignore_errors=True)


def abandon(output: OutputFolder) -> None:
    """After a job that found nothing to read, the folder is free for another."""
    shutil.rmtree(output.work, ignore_errors=True)
    if not stated_info(output):
        shutil.rmtree(output.path / STORE_FOLDER, ignore_errors=True)


def problems(store: DetectionStore, source: Source) -> Iterator[str]:
    """What of a source could not be read. Frames count from 1."""
    expected = 0
    for piece in store.pieces(source):
        if piece.problem:
            yield piece.problem
        for frame in piece.frames:
            if source.clip and frame.index is not None:
                if frame.index > expected:
                    last = frame.index - source.clip.every
                    lost = f"frames {expected + 1} to {last + 1}" if last > expected else f"frame {last + 1}"
                    yield f"{source.name}: {lost} could not be read."
                expected = frame.index + source.clip.every
        if source.clip and piece.is_last:
            seen = expected // source.clip.every
            if seen < WHOLE_VIDEO_SHARE * source.clip.frame_count - 1:
                yield f"{source.name} may be cut short: it ends after {seen} of about {source.clip.frame_count} frames."


class Steps:
    """Reports how many of `total` steps are done."""

    def __init__(self, total: int, on_progress: OnProgress) -> None:
        self._done, self._total, self._on_progress = 0, total, on_progress

    def __call__(self) -> None:
        self._done += 1
        self._on_progress(self._done, max(self._total, self._done))


def _info(path: Path) -> dict[str, Any]:
    """It is the first entry of a file that may be very long."""
    with suppress(OSError, ValueError), path.open(encoding="utf-8") as file:
        start = file.read(INFO_BYTES)
        info = json.JSONDecoder().raw_decode(start, start.index("{", 1))[0]
        if "run" in info and "input" in info:
            return dict(info)
    return {}
