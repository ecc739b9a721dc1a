"""A run's folder while `train` works in it: which models it has, what each was asked, and adding one."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.core.output import OutputFolder, claim, refuse_other_content
from synthgen.models.card import CARD_FILE, ModelCard, read_card, weights_file, write_card
from synthgen.models.migration import move_work_from_version_1
from synthgen.models.networks.build import read_weights, save_weights
from synthgen.models.networks.layers import Network
from synthgen.models.training.distributed import barrier, broadcast, is_main_process
from synthgen.models.training.request import Request, differences

COMMAND = "train"


@dataclass(frozen=True)
class RunFolder:
    """Every process makes the same calls, and the main one writes."""

    path: Path

    @property
    def work(self) -> Path:
        """Holds what a killed job resumes from, under names that begin with its task."""
        return OutputFolder(self.path, COMMAND).work

    @property
    def models(self) -> dict[str, ModelCard]:
        return read_card(self.path).models if (self.path / CARD_FILE).exists() else {}

    def refuse_other_content(self) -> None:
        if is_main_process():
            move_work_from_version_1(OutputFolder(self.path, COMMAND))
            refuse_other_content(self.path, COMMAND)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with ExitStack() as stack:
            if is_main_process():
                stack.enter_context(claim(self.path, COMMAND))
            barrier()
            try:
                yield
            except UserError:
                self._tidy()
                raise
            barrier()
            self._tidy()

    def has_whole(self, task: str, or_borrowed: bool = False) -> bool:
        """Whether it has the model, with sound weights. The main process may be about to write, so it decides."""
        model, is_whole = self.models.get(task), False
        with suppress(UserError):
            is_counted = model and (or_borrowed or not model.is_borrowed)
            is_whole = bool(model and is_counted and is_main_process() and read_weights(self.path, model))
        return broadcast(is_whole)

    def refuse_other_request(self, task: str, request: Request) -> None:
        """A model that the run has, or has begun, is never replaced by another."""
        begun = self._begun_request(task)
        if self.has_whole(task):
            changes, state = differences(self.models[task].request, request), "a"
        else:
            changes, state = differences(begun, request) if begun else [], "an unfinished"
        if changes:
            raise UserError(
                f"{self.path} holds {state} {task} model that was trained with {'; '.join(changes)}. "
                "Choose another folder with -o, or delete this one."
            )

    def begin(self, task: str, request: Request, notice: Callable[[str], None]) -> None:
        barrier()
        if is_main_process():
            if self._begun_request(task):
                notice(f"Resuming the {task} model.")
            else:
                self._remove_work(task)
            if task in self.models and not self.models[task].is_borrowed:
                notice(f"{weights_file(self.path, task)} is missing or damaged, so it is trained again.")
                write_card(self.path, {name: model for name, model in self.models.items() if name != task})
            with atomic_write(self.work / f"{task}.json") as partial:
                partial.write_text(json.dumps(request))
        barrier()

    def add(self, model: ModelCard, network: Network) -> None:
        """The weights are written first: a model exists once the card names it."""
        barrier()
        if is_main_process():
            self.path.mkdir(exist_ok=True)
            write_card(self.path, self.models | {model.task: save_weights(self.path, model, network)})
            self._remove_work(model.task)
        barrier()

    def borrow(self, model: ModelCard, network: Network) -> None:
        """Unless it has such a model. The errors that it learned were another pose model's, and are left behind."""
        is_own = broadcast(model.task in self.models and not self.models[model.task].is_borrowed)
        if not (is_own or self.has_whole(model.task, or_borrowed=True)):
            self.add(model.updated(is_borrowed=True, pose_errors={}), network)

    def _begun_request(self, task: str) -> dict[str, Any] | None:
        with suppress(FileNotFoundError, ValueError):
            if any(self.work.glob(f"{task}*.checkpoint")):
                return json.loads((self.work / f"{task}.json").read_bytes())
        return None

    def _remove_work(self, task: str) -> None:
        for path in self.work.glob(f"{task}[.-]*"):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

    def _tidy(self) -> None:
        if is_main_process() and not any(self.work.glob("*.checkpoint")):
            shutil.rmtree(self.work)
