from PIL import Image

from synthgen.core.detections import Detections
from synthgen.models.card import ModelCard
from synthgen.models.picture_kinds import kinds_seen, unfamiliar
from synthgen.models.training.data.samples import Photo


def test_a_run_that_saw_only_colour_says_so_of_infrared_photos(tmp_path):
    day, night = tmp_path / "day.png", tmp_path / "night.png"
    Image.new("RGB", (40, 30), "olive").save(day)
    Image.new("RGB", (40, 30), "grey").save(night)
    kinds = kinds_seen([Photo(day, (40, 30), True, 1, Detections.of([1, 1, 9, 9]))])
    card = ModelCard(task="detector", categories=("zebra",), picture_kinds=tuple(kinds))
    assert "never seen its species by infrared" in unfamiliar(card, [day, night, night, night, tmp_path / "gone.png"])
    assert unfamiliar(card, [day, day, night]) is None
    assert unfamiliar(card.updated(picture_kinds=()), [night]) is None
