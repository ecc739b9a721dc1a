import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import cv2
import numpy as np
import pytest
import torch

from synthgen import Run
from synthgen.core.errors import UserError
from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.models.card import ModelCard, write_card
from synthgen.models.networks import shared_backbone
from synthgen.models.networks.build import build_network, save_weights
from synthgen.models.networks.pretrained import check_backbone
from synthgen.models.networks.shared_backbone import SharedBackbone

FETCH = """
from synthgen.core.errors import UserError
from synthgen.models.networks.pretrained import fetch_weights
try:
    fetch_weights("dinov2-small")
except UserError as error:
    print(error)
"""


def pictures(count):
    coarse = np.random.default_rng(0).integers(256, size=(count, 7, 9, 3), dtype=np.uint8)
    return torch.from_numpy(np.stack([cv2.resize(picture, (182, 140)) for picture in coarse]))


@torch.no_grad()
def test_eight_bits_give_nearly_the_features_of_timm_whatever_else_is_in_the_batch():
    backbone, pixels = SharedBackbone("dinov2-small"), pictures(2)
    ours, theirs = backbone(pixels), backbone.as_own()(pixels)
    assert torch.cosine_similarity(ours, theirs, dim=-1).mean() > 0.95
    assert torch.equal(ours[1:], backbone(pixels[1:]))


def test_a_run_holds_one_backbone_on_disk_and_in_memory_and_needs_no_hub(tmp_path, monkeypatch):
    common = {"backbone": "dinov2-small", "shares_backbone": True, "categories": ("yak",), "keypoints": ZEBRAPOSE}
    cards = [ModelCard(task=task, **common) for task in ("pose", "viewpoint")]
    write_card(tmp_path, {card.task: save_weights(tmp_path, card, build_network(card)) for card in cards})
    (large,) = (path for path in tmp_path.iterdir() if path.stat().st_size > 20e6)
    monkeypatch.setattr(shared_backbone, "_held", {})
    monkeypatch.delattr(shared_backbone, "fetch_weights")
    run = Run(tmp_path)
    assert run.network("pose").backbone.source is run.network("viewpoint").backbone.source

    monkeypatch.setattr(shared_backbone, "_held", {})
    os.truncate(large, 1000)
    with pytest.raises(UserError, match=f"{large.name} is damaged"):
        Run(tmp_path).network("pose")


class RefusingProxy(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_error(403)


@pytest.mark.parametrize(("offline", "cause"), [("0", "the proxy refused (403"), ("1", "HF_HUB_OFFLINE is set")])
def test_weights_that_cannot_be_fetched_give_the_cause_in_one_line(tmp_path, offline, cause):
    with HTTPServer(("127.0.0.1", 0), RefusingProxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{proxy.server_port}"
        environment = {name: value for name, value in os.environ.items() if "HF_" not in name}
        environment = {name: value for name, value in environment.items() if "proxy" not in name.lower()}
        environment |= {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": offline, "HF_ENDPOINT": f"https://{address}"}
        environment |= {"HTTPS_PROXY": f"http://{address}"}
        done = subprocess.run([sys.executable, "-c", FETCH], env=environment, capture_output=True, text=True)
        proxy.shutdown()
    (line,) = done.stdout.splitlines()
    assert cause in line and not done.stderr


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("vit_relpos_small_patch16_224", "cannot serve as a backbone"),
        ("resnet18.no_such_tag", "timm has no weights"),
        ("hf-hub:someone/model", "is not a backbone"),  # or a run's card could choose what is fetched
    ],
)
def test_an_unfit_backbone_is_refused_before_anything_is_fetched(name, cause):
    with pytest.raises(UserError, match=cause):
        check_backbone(name)
