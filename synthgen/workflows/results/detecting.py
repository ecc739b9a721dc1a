"""Filling the store: which pieces are still to be made, and making them here or on a Ray cluster."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

from synthgen.core.errors import UserError
from synthgen.core.files import fingerprint
from synthgen.core.output import OutputFolder
from synthgen.dataset.detection_store import DetectionStore, Index, Piece, estimated_pieces
from synthgen.dataset.labels import LabelledImage
from synthgen.jobs.pools import Pool, affordable_workers, ray_pool, thread_pool
from synthgen.jobs.schedule import Failure, run_tasks
from synthgen.jobs.shards import WHOLE_JOB, Shard
from synthgen.models.inference.threads import InferenceThreads, inference_cores
from synthgen.models.run import Run
from synthgen.models.shipped import SHIPPED_FOLDER, SHIPPED_NAME
from synthgen.workflows.results.folder import abandon
from synthgen.workflows.results.pieces import DetectionJob, FrameReader, MadePiece, PieceMaker, PieceTask, uncropped
from synthgen.workflows.results.sources import printable

WORKER_BYTES = 1_500_000_000
MAX_THREADS = 8  # more would mostly wait for Python's lock


@dataclass(frozen=True)
class Workers:
    device: str = "auto"
    count: int | None = None
    ray_address: str | None = None


@dataclass
class StoreFiller:
    run: Run
    job: DetectionJob
    store: DetectionStore
    index: Index
    workers: Workers
    on_piece: Callable[[], None]
    on_notice: Callable[[str], None]
    labelled: Mapping[int | str, LabelledImage] = field(default_factory=dict)

    def fill(self, folder: OutputFolder, shard: Shard) -> bool:
        """As `detect`, and whether the store is then complete: not while other shards are at work."""
        self.detect(shard)
        if not self.store.is_complete(self.index):
            return False
        if not any(any(self.store.frames(source)) for source in self.index.sources):
            abandon(folder)
            raise UserError(f"Nothing in {self.index.input} could be read.")
        return True

    def detect(self, shard: Shard = WHOLE_JOB) -> None:
        """Makes the shard's pieces. If no other is then missing, it goes on with videos that outrun their estimate."""
        self.make(self._pending(shard))
        while overruns := self._overruns():
            self.make(overruns)

    def make(self, tasks: Iterable[PieceTask]) -> None:
        waiting = iter(tasks)
        first = next(waiting, None)
        if first is None:
            return
        waiting = chain([first], waiting)
        if not self.workers.ray_address:
            waiting = map(FrameReader(self.on_notice).with_frames, waiting)  # beside the workers, and only once
        with self._pool() as pool:
            for outcome in run_tasks(pool, waiting, "pictures"):
                if isinstance(outcome, Failure):
                    outcome = _as_unreadable(outcome)
                self.store.write(outcome.source, outcome.number, outcome.piece)
                if outcome.piece.problem:
                    self.on_notice(f"{outcome.piece.problem} It is left out.")
                self.on_piece()

    def _pending(self, shard: Shard) -> Iterator[PieceTask]:
        first = 0
        for source in self.index.sources:
            labelled = None if source.image_id is None else self.labelled[source.image_id]
            for number, stored in self.store.expected(source):
                if (first + number) % shard[1] != shard[0]:
                    continue
                if stored is None or stored.problem:  # a disk or the memory may be back
                    yield PieceTask(source, number, None, labelled)
                elif any(len(uncropped(frame, self.job)) for frame in stored.frames):
                    yield PieceTask(source, number, stored, labelled)
                else:
                    self.on_piece()
            first += estimated_pieces(source)

    def _overruns(self) -> list[PieceTask]:
        return [
            PieceTask(source, number)
            for source in self.index.sources
            if source.clip
            for number, stored in self.store.expected(source)
            if stored is None and number >= estimated_pieces(source)
        ]

    @contextmanager
    def _pool(self) -> Iterator[Pool[PieceTask, MadePiece]]:
        if self.workers.ray_address:
            work = partial(_make_on_node, _RunOnNode.of(self.run, self.workers.device), self.job)
            with ray_pool(
                work, self.workers.ray_address, self.workers.count, self.workers.device, WORKER_BYTES
            ) as pool:
                yield pool
            return
        load_networks(self.run, self.job)
        # By the whole job and not by what is left of it, so that a resumed job does the very same sums.
        pieces = sum(map(estimated_pieces, self.index.sources))
        count = (
            1 if self.run.device.type == "mps" else min(self.workers.count or inference_cores(), MAX_THREADS, pieces)
        )
        maker = PieceMaker(self.run, self.job)

        def work_here(task: PieceTask) -> MadePiece:
            with threads.working():
                return maker.make(task)

        with (
            closing(InferenceThreads(max(inference_cores() // count, 1))) as threads,
            thread_pool(work_here, affordable_workers(count, WORKER_BYTES)) as pool,
        ):
            yield pool


def _as_unreadable(failure: Failure[PieceTask]) -> MadePiece:
    """One photo that fails, as for want of memory, must not cost the others. The next command tries it again."""
    source, cause = failure.task.source, printable(failure.cause.splitlines()[0].strip(": "))
    if failure.is_users_to_mend or source.clip:
        raise UserError(f"{source.name}: {cause}")
    return MadePiece(source, 0, Piece((), problem=f"{source.name}: this could not be searched ({cause})."))


def request_key(run: Run, job: DetectionJob) -> str:
    """Equal where detections would be equal. The threshold and the crops change none."""
    names = job.labels and (job.labels.categories, job.labels.names)
    return fingerprint(run.fingerprint, ascii((job.animal_px, job.given_boxes, job.with_masks, job.with_motion, names)))


def load_networks(run: Run, job: DetectionJob) -> None:
    """A model that is missing or damaged is then one error, before any work."""
    for task in job.crop_tasks if job.given_boxes else ("detector", *job.crop_tasks):
        run.network(task)
    if job.with_masks:
        run.network("mask")


class _RunOnNode(NamedTuple):
    folder: str
    species: tuple[str, ...]
    fingerprint: str
    device: str

    @classmethod
    def of(cls, run: Run, device: str) -> Self:
        """Each node has the shipped run in its own installation."""
        folder = SHIPPED_NAME if run.folder == SHIPPED_FOLDER else str(run.folder.absolute())
        return cls(folder, run.site_species, run.fingerprint, device)


@lru_cache(maxsize=1)
def _node_state(wanted: _RunOnNode) -> tuple[Run, FrameReader]:
    run = Run(wanted.folder, wanted.device, wanted.species)
    if run.fingerprint != wanted.fingerprint:
        raise UserError(f"a node has another run in {wanted.folder}. Give every node the same, at that path.")
    return run, FrameReader()


def _make_on_node(wanted: _RunOnNode, job: DetectionJob, task: PieceTask) -> MadePiece:
    if task.source.file_bytes and not Path(task.source.path).exists():
        raise UserError(f"a node cannot find {task.source.path}. Every node needs the input at the same path.")
    run, reader = _node_state(wanted)
    return PieceMaker(run, job).make(reader.with_frames(task))
