"""`synthgen train --task lifter`: after any other task, since it learns the pose model's errors."""

import hashlib
import json
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from synthgen.core.arrays import save_arrays
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.dataset.labelled import Labelled, Row
from synthgen.dataset.read_data import load_data
from synthgen.dataset.store import HEADER_FILE, Dataset
from synthgen.dataset.takes import Take, has_pictures, is_studio, open_studio, read_takes
from synthgen.models.card import CARD_FILE, Card, LifterCard, read_card, weights_file, write_card
from synthgen.models.device import agreed, process_count, rank
from synthgen.models.lifting.lifter import Lifter
from synthgen.models.lifting.pose_errors import ERRORS_FILE, PoseErrors, assumed_errors, measure_errors, stored_errors
from synthgen.models.lifting.training import LEARNING_RATE, imitated_tracks, score_lifter, teach_lifter
from synthgen.models.networks.build import save_tensors
from synthgen.models.run import Run
from synthgen.models.settings import DEFAULT_MINUTES, Settings
from synthgen.models.training.job import Listener
from synthgen.models.training.loop import Schedule
from synthgen.schema import suggestion
from synthgen.workflows.train import WORK_FOLDER, claimed, refuse_other_content, refuse_other_request, train

OWN_SETTINGS = {"minutes", "epochs", "batch", "learning_rate", "seed"}
WINDOWS_PER_IMAGE = 4  # of --batch
# Of the minutes: the lifter's beside other tasks, and of those, what goes into measuring the pose model.
LIFTER_SHARE, MEASURING_SHARE, SCORING_SHARE = 0.2, 0.25, 0.03
MAX_SCORED_TAKES = 200


def train_with_lifter(
    data: Sequence[Path],
    output: Path,
    settings: Settings = Settings(),  # noqa: B008
    real: Sequence[Path] = (),
    val: Path | None = None,
    init: Path | None = None,
    keypoint_map: Path | None = None,
    listener: Listener = Listener(),  # noqa: B008
    leave_out: Sequence[str] = (),
) -> Card:
    """As `train` for `settings.tasks`, which may be none, and then a lifter. It never sees what `leave_out` names."""
    listener = listener if rank() == 0 else Listener()
    if not data:
        raise UserError("A lifter needs a studio dataset as DATA, as from `synthgen render cougar_studio`.")
    studios = [open_studio(path) for path in [path for path in data if is_studio(path)] or data]
    pictured = [path for path in data if not is_studio(path) or has_pictures(open_studio(path))]
    if not settings.tasks:
        _refuse_picture_options(settings, {"real": real, "keypoint_map": keypoint_map})
    elif not (pictured or real):
        raise UserError(f"{data[0]} has labels only, and a {settings.tasks[0]} model needs pictures. Add such DATA.")
    if init and init.resolve() == output.resolve():
        raise UserError(f"{output} is the run to start from. To add a lifter to it, leave out --init.")
    earlier = Run(init) if init else None
    refuse_other_content(output)
    takes = _training_takes(studios, leave_out)
    request = {
        **settings.model_dump(mode="json", include=OWN_SETTINGS),
        "data": [{"source": str(one.folder)} for one in studios],
        "motions": {"sha256": hashlib.sha256(b"".join(take.joints_world_m.tobytes() for take in takes)).hexdigest()},
        "init": earlier and earlier.card.requests.get("lifter"),
    }
    refuse_other_request(output, "lifter", request, _card_of(output))

    minutes = settings.minutes or (None if settings.epochs else DEFAULT_MINUTES)
    if settings.tasks:
        rest = settings.model_copy(update={"minutes": minutes and (1 - LIFTER_SHARE) * minutes})
        train(pictured, output, rest, real, val, init, keypoint_map, listener)
        minutes = minutes and LIFTER_SHARE * minutes
    schedule = Schedule(
        seconds=minutes and 60 * minutes,
        epochs=settings.epochs,
        batch=WINDOWS_PER_IMAGE * settings.batch,
        learning_rate=settings.learning_rate or LEARNING_RATE,
        seed=settings.seed,
    )
    work = output / WORK_FOLDER
    with claimed(output):
        card = _with_earlier_models(output, earlier)
        if card.lifter:
            listener.notice(f"{output} already has this lifter.")
        else:
            if (work / "lifter.checkpoint").exists():
                listener.notice("Resuming the lifter.")
            with atomic_write(work / "lifter.json") as file:
                file.write_text(json.dumps(request))
            started, measuring_s = time.monotonic(), MEASURING_SHARE * (schedule.seconds or np.inf)
            errors = _pose_errors(Run(output, card), [*pictured, *filter(None, [val])], measuring_s, listener)
            if schedule.seconds:
                spent_s = agreed(min(time.monotonic() - started, measuring_s))[0]
                schedule = replace(schedule, seconds=(1 - SCORING_SHARE) * schedule.seconds - spent_s)
            lifter = _learn(takes, errors, schedule, work, earlier, time.monotonic() - started, listener)
            card = _with_lifter(output, card, _scored(lifter, studios, errors, request))
        agreed(0)
        unfinished = {path.stem for path in work.glob("*.json")} - set(card.requests)
    if rank() == 0 and not unfinished:
        shutil.rmtree(work)
    return card


def _refuse_picture_options(settings: Settings, others: Row) -> None:
    given = [*settings.model_dump(exclude_defaults=True, exclude=OWN_SETTINGS), *(key for key in others if others[key])]
    if given:
        raise UserError(f"--{given[0].replace('_', '-')} does nothing for a lifter. Leave it out, or add a --task.")


def _training_takes(studios: Sequence[Dataset], leave_out: Sequence[str]) -> list[Take]:
    """One for each scene, since the other cameras of its ring show the same motion."""
    takes = [take for one in studios for take in {take.scene: take for take in read_takes(one, "train")}.values()]

    def names(take: Take) -> set[str]:
        return {name.lower() for name in (take.clip, take.body, *take.clip.split("/"), *take.body.split("/"))}

    known, unwanted = set().union(*map(names, takes)), {name.strip().lower() for name in leave_out}
    for name in sorted(unwanted - known) if takes else ():
        raise UserError(
            f'--leave-out: no training scene has a clip or body "{name}". {suggestion(name, sorted(known))}'
        )
    takes = [take for take in takes if not names(take) & unwanted]
    if not takes:
        raise UserError(f"{studios[0].folder} has no scene to train on. Render more, or leave fewer out.")
    return takes


def _card_of(output: Path) -> Card:
    return read_card(output) if (output / CARD_FILE).exists() else Card()


def _with_earlier_models(output: Path, earlier: Run | None) -> Card:
    card = _card_of(output)
    if earlier is None or earlier.card.models.keys() <= card.models.keys():
        return card
    agreed(0)
    added = {task: model for task, model in earlier.card.models.items() if task not in card.models}
    card = card.model_copy(update={"models": card.models | added})
    if rank() == 0:
        for task in added:
            shutil.copyfile(weights_file(earlier.folder, task), weights_file(output, task))
        write_card(output, card)
    return card


def _pose_errors(run: Run, given: Sequence[Path], seconds: float, listener: Listener) -> PoseErrors:
    """Measured once and kept in the run, for a resumed training and for scoring on data without pictures."""
    if rank() == 0 and not (run.folder / WORK_FOLDER / "lifter.checkpoint").exists():
        if "pose" not in run.models:
            listener.notice(f"{run.folder} has no pose model, so its errors are assumed and not measured.")
            errors = assumed_errors()
        else:
            trained_on = [Path(one["source"]) for one in run.models["pose"].request.get("data", ())]
            sources, progress = _held_out_renders([*given, *trained_on]), partial(listener.progress, "pose errors")
            errors = measure_errors(run, sources, seconds, progress) or assumed_errors()
            if not errors.animals:
                listener.notice(
                    "Too few rendered validation animals were found to measure the pose model on, so its errors "
                    "are assumed. Give a rendered dataset of its species with --val."
                )
        save_arrays(run.folder / ERRORS_FILE, errors)
    agreed(0)
    return stored_errors(run.folder)


def _held_out_renders(paths: Sequence[Path]) -> list[Labelled]:
    folders = dict.fromkeys((path.parent if path.name == HEADER_FILE else path).resolve() for path in paths)
    rendered = [Dataset.open(folder) for folder in folders if (folder / HEADER_FILE).is_file()]
    return [load_data(one.folder, split="val") for one in rendered if has_pictures(one) and one.finished_scenes("val")]


def _learn(
    takes: Sequence[Take],
    errors: PoseErrors,
    schedule: Schedule,
    work: Path,
    earlier: Run | None,
    measured_s: float,
    listener: Listener,
) -> Lifter:
    start = Lifter.of(earlier) if earlier and earlier.card.lifter else None
    species = sorted({take.species for take in takes})
    network, tally = teach_lifter(
        takes,
        species,
        errors,
        schedule,
        work / "lifter.checkpoint",
        start,
        lambda done, note: listener.progress("lifter", done, note),
    )
    card = LifterCard(
        categories=tuple(species),
        clips=tuple(sorted({take.clip for take in takes}.union(start.card.clips if start else ()))),
        bodies=tuple(sorted({take.body for take in takes}.union(start.card.bodies if start else ()))),
        pose_errors=errors.summary(),
        minutes=round((measured_s + tally.learning_s) / 60, 2),
        samples_seen=tally.steps * schedule.batch * process_count(),
    )
    return Lifter(card, network)


def _scored(lifter: Lifter, studios: Sequence[Dataset], errors: PoseErrors, request: Row) -> Lifter:
    update: Row = {"request": request}
    if takes := [take for one in studios for take in read_takes(one, "val")]:
        takes = [takes[index] for index in np.random.default_rng(0).permutation(len(takes))[:MAX_SCORED_TAKES]]
        update["scores"] = score_lifter(lifter, takes, imitated_tracks(takes, errors))
        update["scored_on"] = (
            f"held-out scenes, with {'the measured' if errors.animals else 'assumed'} 2D errors imitated"
        )
    return replace(lifter, card=lifter.card.model_copy(update=update))


def _with_lifter(output: Path, card: Card, lifter: Lifter) -> Card:
    card = card.model_copy(update={"lifter": lifter.card})
    if rank() == 0:
        save_tensors(weights_file(output, "lifter"), lifter.network.state_dict())
        write_card(output, card)
    return card
