import numpy as np
import pytest
import torch

from synthgen.media.photos import UnreadablePhoto, read_photo
from synthgen.models.card import ModelCard
from synthgen.models.networks.backbone import OwnBackbone
from synthgen.models.networks.build import build_network
from synthgen.models.networks.detectors.vit import REGION_CELLS, _resampled
from synthgen.models.networks.layers import cell_centres
from synthgen.models.networks.pose import peaks, peaks_of_twins
from synthgen.models.training.data.feature_bank import FeatureBank
from synthgen.models.training.muon import Muon


def target(boxes):
    boxes = torch.tensor(boxes, dtype=torch.float32).reshape(-1, 4)
    return {"boxes": boxes, "classes": torch.zeros(len(boxes), dtype=torch.int64), "ignored": torch.zeros(0, 4)}


@pytest.mark.parametrize("model", ["vit", "survey", "yolov5s", "yolov8s", "yolo11n", "rtdetr-l"])
def test_every_detector_has_a_finite_loss_with_and_without_animals(model):
    if model not in ("vit", "survey"):
        pytest.importorskip("synthgen.models.networks.detectors.yolo", reason="needs the ultralytics extra")
    card = ModelCard(task="detector", model=model, backbone="dinov2-small", input_px=128, categories=("a", "b"))
    network = build_network(card.updated(has_scout=model == "vit", known_species=card.categories)).train()
    side = 128 // network.stride_px * network.stride_px
    pixels = torch.randint(256, (2, side, side, 3), dtype=torch.uint8)
    for boxes in ([], [10, 20, 70, 90]):
        loss = network.loss(network.encode(pixels), [target(boxes), target([])])
        loss.backward()
        assert loss.isfinite() and all(
            one.grad.isfinite().all() for one in network.parameters() if one.grad is not None
        )
    with torch.no_grad():
        for tile in (pixels, pixels[:, : 4 * network.stride_px, : 4 * network.stride_px]):
            boxes, scores = network.eval()(tile)
            assert (boxes.shape[2], scores.shape[2], boxes.shape[:2]) == (4, 2, scores.shape[:2])
            assert 0 <= scores.min() <= scores.max() <= 1


def test_an_ultralytics_detector_learns_nothing_from_a_crowd():
    pytest.importorskip("synthgen.models.networks.detectors.yolo", reason="needs the ultralytics extra")
    network = build_network(ModelCard(task="detector", model="yolo11n", categories=("a",))).train()
    labels = target([10, 10, 50, 50]) | {"ignored": torch.tensor([[0.0, 0, 128, 64]])}

    def loss_with_white(rows, columns):
        pixels = torch.randint(256, (1, 128, 128, 3), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))
        pixels[0, rows, columns] = 255
        return network.loss(pixels, [labels]).item()

    in_crowd, elsewhere_in_crowd = (loss_with_white(slice(64), columns) for columns in (slice(64, 90), slice(90, 128)))
    assert in_crowd == elsewhere_in_crowd != loss_with_white(slice(20, 40), slice(20, 40))


def test_ultralytics_sends_no_telemetry():
    pytest.importorskip("synthgen.models.networks.detectors.yolo", reason="needs the ultralytics extra")
    from ultralytics.utils import ONLINE
    from ultralytics.utils.events import events

    assert not ONLINE and not events.enabled


def test_a_damaged_photo_is_still_named_once_ultralytics_is_loaded(tmp_path):
    pytest.importorskip("synthgen.models.networks.detectors.yolo", reason="needs the ultralytics extra")
    (tmp_path / "broken.jpg").write_bytes(b"not a photo")
    with pytest.raises(UnreadablePhoto, match="damaged"):
        read_photo(tmp_path / "broken.jpg")


@pytest.mark.parametrize(("name", "blocks"), [("efficientnet-b4", 2), ("resnet18", 1), ("vit_tiny_patch16_224", 2)])
def test_other_backbones_give_one_grid_and_unfreeze_from_the_top(name, blocks):
    backbone = OwnBackbone(name)
    assert not backbone.learns
    backbone.unfreeze(blocks)
    features = backbone(torch.zeros(1, 64, 96, 3, dtype=torch.uint8))
    assert features.shape == (1, 4, 6, backbone.channels) and features.requires_grad
    assert not next(backbone.parameters()).requires_grad


def test_keypoints_are_decoded_finer_than_a_cell():
    points = 5 + 26 * torch.rand(3, 4, 2, generator=torch.Generator().manual_seed(0))
    heat = torch.exp(-0.5 * ((cell_centres(36, 36, points.device) - points[:, :, None, None]) ** 2).sum(dim=-1))
    heat[..., 0, 35] = 0.5  # a rival peak must not pull the answer
    found = peaks(heat / heat.sum(dim=(2, 3), keepdim=True), 7)
    assert (found[..., :2] - 7 * points).abs().max() < 0.2


def test_regions_are_sampled_where_they_are_asked_for():
    maps = cell_centres(40, 60, torch.device("cpu"))[None]
    across, down = torch.linspace(10, 43, REGION_CELLS), torch.linspace(5.2, 9, REGION_CELLS)
    regions = _resampled(maps, torch.stack([across, down])[None, None])
    torch.testing.assert_close(regions[0], torch.stack(torch.meshgrid(across, down, indexing="xy"), dim=-1))


def encode(number):
    return torch.full((1, 4, 4, 50), number / 5), [{"number": torch.tensor(number)}]


def test_cached_features_keep_within_their_bound_and_survive_a_restart(tmp_path):
    bank = FeatureBank(tmp_path, 5000, encode)
    for _ in range(20):
        bank.grow()
    assert bank.full and 3000 < sum(path.stat().st_size for path in tmp_path.iterdir()) <= 5000
    again = FeatureBank(tmp_path, 5000, encode)
    features, targets = again.draw(3, np.random.default_rng(0), torch.device("cpu"))
    assert again.made == 20 and all(one["number"] >= 15 for one in targets)
    assert features[:, 0, 0, 0].tolist() == pytest.approx([one["number"].item() / 5 for one in targets], abs=0.05)


def test_cached_features_that_are_cut_short_empty_or_gone_are_made_again(tmp_path):
    bank = FeatureBank(tmp_path, 1e6, encode)
    for _ in range(4):
        bank.grow()
    whole = bank.draw(4, np.random.default_rng(0), torch.device("cpu"))
    cut, empty, gone, _ = sorted(tmp_path.iterdir())
    cut.write_bytes(cut.read_bytes()[:-9])
    empty.write_bytes(b"")
    again = FeatureBank(tmp_path, 1e6, encode)
    gone.unlink()
    torch.testing.assert_close(again.draw(4, np.random.default_rng(0), torch.device("cpu")), whole)


def test_muon_takes_the_steps_that_torchs_does():
    torch.manual_seed(0)
    ours, theirs = (torch.zeros(96, 40, requires_grad=True) for _ in range(2))
    optimisers = Muon([ours], 0.1, 0.05), torch.optim.Muon([theirs], 0.1, 0.05, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(96, 40)
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.03 * theirs.norm()


@pytest.mark.parametrize(("other_leg", "right_x"), [(0.4, 28.5), (0.05, 8.5)])
def test_twins_share_a_peak_only_if_there_is_no_other(other_leg, right_x):
    heat = torch.zeros(1, 3, 36, 36)
    heat[0, :, 20, 8] = torch.tensor([0.95, 1 - other_leg, 0.6])
    heat[0, :, 20, 28] = torch.tensor([0.04, other_leg, 0.4])
    found = peaks_of_twins(heat, 1.0, [1, 0, 2])
    assert found[0, :, 0].tolist() == pytest.approx([8.5, right_x, 8.5])
