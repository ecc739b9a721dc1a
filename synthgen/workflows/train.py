"""`synthgen train`: one model per task, into a run's folder."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from synthgen.core.errors import UserError
from synthgen.core.files import OS_METADATA, atomic_write
from synthgen.dataset.labelled import Row
from synthgen.dataset.store import HEADER_FILE
from synthgen.models.card import CARD_FILE, Card, ModelCard, read_card
from synthgen.models.device import agreed, rank
from synthgen.models.networks.backbone import check_backbone
from synthgen.models.run import Run
from synthgen.models.settings import DEFAULT_MINUTES, TASKS, Settings
from synthgen.models.training.job import Lesson, Listener
from synthgen.workflows.train_data import Division, check_names, divide, summary, unlabelled_photos
from synthgen.workflows.train_stages import learn_in_stages, with_model

WORK_FOLDER = ".training"
# How the minutes are shared. Viewpoint needs few, and it reuses the pose model's features.
TIME_SHARES = {"detector": 1.0, "pose": 1.0, "viewpoint": 0.15}
LABELS_OF_TASK = {"detector": "boxes", "pose": "keypoints", "viewpoint": "viewpoints"}
# These change where the work is done, and not what is asked for.
FREE_SETTINGS = {"tasks", "cache_gb"}


def only_dataset(folder: Path = Path("output")) -> Path:
    found = sorted(path.parent for path in folder.glob(f"*/{HEADER_FILE}"))
    if not found:
        raise UserError(f"There is no dataset in {folder}/. Make one with `synthgen render zebra`, or name your DATA.")
    if len(found) > 1:
        raise UserError(f"There are several datasets. Name one or more of: {', '.join(map(str, found))}.")
    return found[0]


def default_output(source: Path) -> Path:
    source = source.resolve()
    generic = source.is_file() and source.stem.lstrip("_").startswith(("annotations", "config", "data", "train"))
    return Path("runs") / (source.parent.name if generic else source.name if source.is_dir() else source.stem)


def train(
    data: Sequence[Path],
    output: Path,
    settings: Settings = Settings(),  # noqa: B008
    real: Sequence[Path] = (),
    val: Path | None = None,
    init: Path | None = None,
    keypoint_map: Path | None = None,
    listener: Listener = Listener(),  # noqa: B008
    unlabelled: Path | None = None,
) -> Card:
    """The same call again resumes. A model that the run already has is never replaced."""
    listener = replace(listener, notice=cache(listener.notice)) if rank() == 0 else Listener()
    check_backbone(settings.backbone)
    earlier = Run(init) if init else None
    if init and init.resolve() == output.resolve():
        raise UserError(f"{output} is the run to start from, and is kept as it is. Choose another folder with -o.")
    refuse_other_content(output)
    division = divide(data, real, val, keypoint_map, settings)
    lessons = _lessons(division, settings, earlier, listener)
    if unlabelled:
        lessons = [replace(one, unlabelled=unlabelled_photos(unlabelled, one.validation)) for one in lessons]
        if lessons[0].task != "detector" and not (earlier and "detector" in earlier.models):
            raise UserError(
                "--unlabelled needs a detector to find the animals. Train one too, or give one with --init."
            )
        if not all(one.data or one.earlier for one in lessons):
            raise UserError("--unlabelled needs a model to start from. Give DATA with labels for each task, or --init.")
    requests = {lesson.task: _request(lesson) for lesson in lessons}

    work = output / WORK_FOLDER
    with claimed(output):
        card = read_card(output) if (output / CARD_FILE).exists() else Card()
        for task, request in requests.items():
            refuse_other_request(output, task, request, card)
        for lesson in lessons:
            if lesson.task in card.models:
                listener.notice(f"{output} already has this {lesson.task} model.")
                continue
            if any(work.glob(f"{lesson.task}*.checkpoint")):
                listener.notice(f"Resuming the {lesson.task} model.")
            with atomic_write(work / f"{lesson.task}.json") as partial:
                partial.write_text(json.dumps(requests[lesson.task]))
            detector = Run(output) if "detector" in card.models else earlier
            model, network = learn_in_stages(lesson, work, detector, listener)
            card = with_model(output, card, model.model_copy(update={"request": requests[lesson.task]}), network)
        for task, model in earlier.card.models.items() if earlier else ():
            if earlier and task not in card.models:
                card = with_model(output, card, model, earlier.network(task))
        agreed(0)
        unfinished = {path.stem for path in work.glob("*.json")} - set(card.requests)
    if rank() == 0 and not unfinished:
        shutil.rmtree(work)
    return card


def _lessons(division: Division, settings: Settings, earlier: Run | None, listener: Listener) -> list[Lesson]:
    sources = division.data + division.real
    possible = [task for task in TASKS if any(task in one.tasks for one in sources)]
    usual = [task for task in possible if task != "viewpoint" or (earlier and task in earlier.models)]
    tasks = [task for task in TASKS if task in settings.tasks] or usual or possible or ["detector"]
    minutes = settings.minutes or (None if settings.epochs else DEFAULT_MINUTES)
    lessons = []
    for task in tasks:
        if task not in possible:
            names = ", ".join(str(one.source) for one in sources)
            raise UserError(f"A {task} model needs labelled {LABELS_OF_TASK[task]}, and there are none in {names}.")
        part, old = division.for_task(task), earlier.models.get(task) if earlier else None
        check_names(task, part, old, listener.notice)
        if old:
            _refuse_other_network(old, settings)
        if settings.patience and not part.held_out:
            raise UserError(f"--patience needs validation images with {LABELS_OF_TASK[task]}. Give some with --val.")
        seconds = minutes and 60 * minutes * TIME_SHARES[task] / sum(TIME_SHARES[one] for one in tasks)
        validation = next(iter(part.held_out), None)
        lessons.append(Lesson(task, part.data, part.real, validation, settings, seconds, earlier if old else None))
    if settings.model != "vit" and "detector" not in tasks:
        raise UserError(f"--model {settings.model} is a detector, and no detector is being trained.")
    return lessons


def _refuse_other_network(old: ModelCard, settings: Settings) -> None:
    asked = {"model": settings.model if old.task == "detector" else None, "backbone": settings.backbone}
    for name, value in asked.items():
        if value not in (None, getattr(old, name), Settings.model_fields[name].default):
            raise UserError(f"The --init run's {old.task} has the {name} {getattr(old, name)}. Leave out --{name}.")


def _request(lesson: Lesson) -> Row:
    return {
        **lesson.settings.model_dump(mode="json", exclude=FREE_SETTINGS),
        "data": [summary(one) for one in lesson.data],
        "real": [summary(one) for one in lesson.real],
        "unlabelled": [{"source": str(one.parent), "photos": len(lesson.unlabelled)} for one in lesson.unlabelled[:1]],
        "init": lesson.earlier and lesson.earlier.models[lesson.task].request,
    }


def _comparable(value: object) -> object:
    """The same data may be reached by another path."""
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items() if key != "source"}
    return [_comparable(item) for item in value] if isinstance(value, list) else value


def refuse_other_request(output: Path, task: str, request: Row, card: Card) -> None:
    begun = output / WORK_FOLDER / f"{task}.json"
    if task in card.requests:
        stored, state = card.requests[task], "a"
    elif begun.exists() and any(begun.parent.glob(f"{task}*.checkpoint")):
        stored, state = json.loads(begun.read_bytes()), "an unfinished"
    else:
        return
    changes = [
        f"other {key}" if isinstance(value, list | dict) or key == "init" else f"{key} {stored.get(key)}, not {value}"
        for key, value in request.items()
        if _comparable(stored.get(key)) != _comparable(value)
    ]
    if changes:
        raise UserError(
            f"{output} holds {state} {task} model that was trained with {'; '.join(changes)}. "
            "Choose another folder with -o, or delete this one."
        )


def refuse_other_content(output: Path) -> None:
    if output.is_file():
        raise UserError(f"{output} is a file. Choose a new or empty folder with -o.")
    names = [path.name for path in output.glob("*") if path.name not in OS_METADATA]
    if names and CARD_FILE not in names and WORK_FOLDER not in names:
        raise UserError(f"{output} holds other files, such as {names[0]}. Choose a new or empty folder with -o.")


@contextmanager
def claimed(output: Path) -> Iterator[None]:
    (output / WORK_FOLDER).mkdir(parents=True, exist_ok=True)
    lock = FileLock(output / WORK_FOLDER / f"lock-{rank()}")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UserError(
            f"Another `synthgen train` is working in {output}. Wait for it, or choose another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()
