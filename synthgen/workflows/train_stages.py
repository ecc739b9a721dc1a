"""The stages of one model's training: renders first, labels for unlabelled photos, and scores before and after."""

import json
from dataclasses import replace
from pathlib import Path

from synthgen.core.files import atomic_write
from synthgen.dataset.labelled import Labelled
from synthgen.models.card import CARD_FILE, Card, ModelCard, weights_file, write_card
from synthgen.models.device import agreed, rank
from synthgen.models.networks.build import save_tensors
from synthgen.models.networks.layers import Network
from synthgen.models.run import Run
from synthgen.models.training.calibration import assess
from synthgen.models.training.job import Lesson, Listener, learn
from synthgen.models.training.pseudo_labels import self_labelled

# With photos and no --init, this share of a task's time goes into renders alone, which gives the score "before".
RENDERS_FIRST_SHARE = 0.4
# Of the time that is then left, the share that goes into labelling unlabelled photos.
LABELLING_SHARE = 0.3


def learn_in_stages(lesson: Lesson, work: Path, detector: Run | None, listener: Listener) -> tuple[ModelCard, Network]:
    """`detector` is a run that can find the animals in unlabelled photos, for the models that take crops."""
    task, photos = lesson.task, lesson.validation if lesson.validation and not lesson.validation.rendered else None
    before, minutes_before = None, 0.0
    if lesson.data and not lesson.earlier and (lesson.unlabelled or (photos and lesson.real)):
        folder = work / f"{task}-before"
        if not (folder / CARD_FILE).exists():
            first = replace(_shortened(lesson, RENDERS_FIRST_SHARE), real=())
            with_model(folder, Card(), *learn(first, folder.name, work, listener))
        earlier = Run(folder)
        lesson = replace(_shortened(lesson, 1 - RENDERS_FIRST_SHARE), earlier=earlier)
        before, minutes_before = earlier.models[task].scores if photos else None, earlier.models[task].minutes
    elif photos and lesson.earlier and rank() == 0:
        listener.progress(task, 0.0, "scoring the --init run")
        before = assess(lesson.earlier, task, photos, listener.notice)[1]
    if lesson.unlabelled and lesson.earlier:
        finder = lesson.earlier if task == "detector" or detector is None else detector
        guessed = _guessed(lesson, lesson.earlier, finder, work / f"{task}.labels", listener)
        minutes_before += guessed.truth["info"]["minutes"]
        lesson = replace(_shortened(lesson, 1 - LABELLING_SHARE), real=(*lesson.real, guessed))
    model, network = learn(lesson, task, work, listener)
    scored_on = lesson.validation and f"held-out {'photos' if photos else 'renders'} of {lesson.validation.source}"
    update = {"scores_before": before, "scored_on": scored_on, "minutes": round(model.minutes + minutes_before, 2)}
    return model.model_copy(update=update), network


def with_model(folder: Path, card: Card, model: ModelCard, network: Network) -> Card:
    """The weights are written first: a model exists once the card names it."""
    card = card.model_copy(update={"models": card.models | {model.task: model}})
    if rank() == 0:
        folder.mkdir(exist_ok=True)
        save_tensors(weights_file(folder, model.task), network.state_dict())
        write_card(folder, card)
    agreed(0)
    return card


def _shortened(lesson: Lesson, share: float) -> Lesson:
    return replace(lesson, seconds=lesson.seconds and share * lesson.seconds)


def _guessed(lesson: Lesson, teacher: Run, finder: Run, path: Path, listener: Listener) -> Labelled:
    """Stored, so that a resumed run learns from the same labels."""
    if rank() == 0 and not path.exists():
        listener.progress(lesson.task, 0.0, "labelling the unlabelled photos")
        owners = {"detector": finder, lesson.task: teacher}
        card = Card.model_validate({"models": {task: run.models[task] for task, run in owners.items()}})
        both = Run(teacher.folder, card, {task: run.network(task) for task, run in owners.items()})
        seconds = _shortened(lesson, LABELLING_SHARE).seconds
        truth = self_labelled(both, lesson.task, lesson.unlabelled, seconds, listener.notice)
        animals = sum(not one["iscrowd"] for one in truth["annotations"])
        listener.notice(f"The {lesson.task} model labelled {animals} animals in {len(truth['images'])} photos.")
        with atomic_write(path) as partial:
            partial.write_text(json.dumps(truth))
    agreed(0)
    return Labelled(path, path.parent, json.loads(path.read_bytes()))
