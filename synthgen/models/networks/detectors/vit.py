"""The default detector. A pyramid of three levels proposes boxes, and a second stage looks at each to fit its edges.

It reads the backbone's features alone. A path from the pixels would learn the clean edges that only renders have.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.models.networks.backbone import Backbone
from synthgen.models.networks.detectors.loss import Cells, Refined, proposal_loss, refinement_loss
from synthgen.models.networks.detectors.overlap import box_iou
from synthgen.models.networks.detectors.scout import Scout
from synthgen.models.networks.detectors.species import SpeciesBook
from synthgen.models.networks.layers import (
    Conv,
    ConvBlock,
    Network,
    PixelShuffle,
    Projection,
    Targets,
    cell_boxes,
    score_layer,
    with_coarser,
)

WIDTH, FINE_WIDTH = 128, 64
# Each level's cell, and the longer sides of the animals that it answers for, in the backbone's strides.
LEVELS = ((0.5, 0.0, 5.0), (1.0, 3.5, 13.0), (2.0, 9.0, math.inf))
REGION_CELLS = 12
REGION_MARGIN = 1.4
PROPOSAL_OVERLAP = 0.7
REFINER_WIDTH, REFINER_PASSES = 256, 2
# A picture has a proposal for this many tokens, and at least this many.
TOKENS_PER_PROPOSAL, LEAST_PROPOSALS = 6, 8
# A search does not refine proposals that score less: they are bare ground.
LEAST_PROPOSAL_SCORE = 0.17
TRAINING_CANDIDATES, TRAINING_PROPOSALS, TRAINING_JITTERS = 160, 14, 6


class PyramidNetwork(Network):
    """What both generations of the detector have: the proposals, and their refined boxes."""

    backbone: Backbone
    output_names = ("boxes", "scores")

    def __init__(self, backbone: Backbone, proposal_categories: int) -> None:
        super().__init__()
        self.backbone, self.stride_px = backbone, backbone.stride_px
        self.intake = Projection(backbone.channels, WIDTH)
        self.down = nn.ModuleList(ConvBlock(WIDTH) for _ in range(3))
        self.up = nn.ModuleList(ConvBlock(WIDTH) for _ in range(2))
        self.fine = nn.Sequential(PixelShuffle(2 * WIDTH, FINE_WIDTH), ConvBlock(FINE_WIDTH))
        widths = (FINE_WIDTH, WIDTH, WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in widths)
        self.named_scores = nn.ModuleList(score_layer(width, proposal_categories) for width in widths)
        self.reaches = nn.ModuleList(nn.Linear(width, 4) for width in widths)
        self.refiner = Refiner()

    def _pyramid(self, features: Tensor) -> list[Tensor]:
        narrowed = self.intake(features)
        middle = self.down[0](narrowed)
        coarse = self.down[1](_halved(middle))
        coarse = self.up[0](with_coarser(coarse, self.down[2](_halved(coarse))))
        middle = self.up[1](with_coarser(middle, coarse))
        fine = self.fine(torch.cat([middle, narrowed], dim=-1))
        return [norm(level) for norm, level in zip(self.norms, (fine, middle, coarse), strict=True)]

    def _dense(self, levels: list[Tensor]) -> tuple[Tensor, Tensor, Cells]:
        """Every cell's logits (B, N, categories) and box (B, N, 4)."""
        logits, boxes, cells = [], [], []
        for maps, score, reach, level in zip(levels, self.named_scores, self.reaches, LEVELS, strict=True):
            cell_px, smallest_px, largest_px = (self.stride_px * value for value in level)
            level_boxes, centres = cell_boxes(0.5 * reach(maps).float(), cell_px, usual_cells=3)
            logits.append(score(maps).flatten(1, 2).float())
            boxes.append(level_boxes)
            facts = centres.new_tensor([cell_px, smallest_px, largest_px]).expand(len(centres), 3)
            cells.append(torch.cat([centres, facts], dim=1))
        table = torch.cat(cells)
        return torch.cat(logits, dim=1), torch.cat(boxes, dim=1), Cells(table[:, :2], *table[:, 2:].unbind(dim=1))

    def _refined(self, encoded: Tensor, least_score: float | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """The best proposals' refined boxes, first logits and summaries."""
        levels = self._pyramid(encoded)
        logits, boxes, _ = self._dense(levels)
        tokens = encoded.shape[1] * encoded.shape[2]
        most = max(tokens // TOKENS_PER_PROPOSAL, LEAST_PROPOSALS)
        chosen = (
            _proposals(logits, boxes, tokens, most) if least_score is None else _peaks(logits, boxes, least_score, most)
        )
        boxes, logits = boxes.take_along_dim(chosen[..., None], dim=1), logits.take_along_dim(chosen[..., None], dim=1)
        for _ in range(REFINER_PASSES):
            boxes, summaries = self.refiner(levels[0], boxes, self.stride_px / 2)
        return boxes, logits, summaries

    def heat(self, pixels: Tensor) -> Tensor:
        """How strongly each place (B, H, W) answers as the middle of an animal."""
        levels = self._pyramid(self.encode(pixels))
        maps = [
            score(maps).float().amax(dim=-1)[:, None] for score, maps in zip(self.named_scores, levels, strict=True)
        ]
        enlarged = [functional.interpolate(level.sigmoid(), pixels.shape[1:3], mode="bilinear") for level in maps]
        return torch.cat(enlarged, dim=1).amax(dim=1)


class OneScoreNetwork(PyramidNetwork):
    """As runs of format version 1 have it: with one score for each species, which also says how well the box fits."""

    def __init__(self, backbone: Backbone, categories: int) -> None:
        super().__init__(backbone, categories)
        self.refiner.add_module("named_scores", score_layer(REFINER_WIDTH, categories))

    def decode(self, encoded: Tensor) -> tuple[Tensor, ...]:
        """Corner boxes (B, N, 4) and scores (B, N, categories). An animal may have several boxes."""
        boxes, logits, summaries = self._refined(encoded)
        refined = self.refiner.get_submodule("named_scores")(summaries).float()
        return boxes, (logits.sigmoid() * refined.sigmoid()).sqrt()


class DetectorNetwork(PyramidNetwork):
    """Proposes animals of any species, and scores presence, species and fit apart. It carries its scout along."""

    def __init__(self, backbone: Backbone, categories: int, known_species: int, prototypes: int) -> None:
        """The species that it names come first among those that it knows."""
        super().__init__(backbone, proposal_categories=1)
        self.categories = categories
        self.species = SpeciesBook(backbone.channels, self.stride_px, known_species, prototypes)
        self.presence_head, self.fit_head = score_layer(REFINER_WIDTH, 1), nn.Linear(REFINER_WIDTH, 1)
        self.scout = Scout().requires_grad_(False)  # it learns by itself, from pixels

    def _scored(self, boxes: Tensor, summaries: Tensor) -> Refined:
        presence, fit = (head(summaries)[..., 0].float() for head in (self.presence_head, self.fit_head))
        return Refined(boxes, presence, fit)

    def sight(self, encoded: Tensor, least_score: float | None = LEAST_PROPOSAL_SCORE) -> tuple[Tensor, ...]:
        """Corner boxes (B, N, 4), presence (B, N), known species given presence (B, N, S), and fit (B, N)."""
        boxes, logits, summaries = self._refined(encoded, least_score)
        refined = self._scored(boxes, summaries)
        presence = (logits[..., 0].sigmoid() * refined.presence.sigmoid()).sqrt()
        return boxes, presence, self.species(encoded, boxes), refined.fit.sigmoid()

    def decode(self, encoded: Tensor) -> tuple[Tensor, ...]:
        """With shapes that do not depend on the picture. A species' score is its share of the presence."""
        boxes, presence, species, _ = self.sight(encoded, least_score=None)
        return boxes, presence[..., None] * species[..., : self.categories]

    def loss(self, encoded: Tensor, targets: Targets) -> Tensor:
        levels = self._pyramid(encoded)
        logits, boxes, cells = self._dense(levels)
        with torch.no_grad():
            chosen = _proposals(logits, boxes, min(TRAINING_CANDIDATES, logits.shape[1]), TRAINING_PROPOSALS)
            proposed = boxes.take_along_dim(chosen[..., None], dim=1)
            jittered = [_jittered(target["boxes"], spare) for target, spare in zip(targets, proposed, strict=True)]
            proposed = torch.cat([proposed, torch.stack(jittered)], dim=1)
        refined = self._scored(*self.refiner(levels[0], proposed, self.stride_px / 2))
        return proposal_loss(logits, boxes, cells, targets) + refinement_loss(refined, proposed, targets)


class Refiner(nn.Module):
    """Resamples the surroundings of each box to one size, and finds the animal's four edges there."""

    def __init__(self) -> None:
        super().__init__()
        self.place = nn.Parameter(torch.zeros(REGION_CELLS, REGION_CELLS, FINE_WIDTH))
        self.look = nn.Sequential(Conv(FINE_WIDTH, FINE_WIDTH), nn.GELU())
        self.whole = nn.Sequential(
            nn.Linear(FINE_WIDTH * (REGION_CELLS // 2) ** 2, REFINER_WIDTH), nn.LayerNorm(REFINER_WIDTH), nn.GELU()
        )
        self.advise = nn.Linear(REFINER_WIDTH, FINE_WIDTH)
        self.edges = nn.Sequential(nn.Linear(FINE_WIDTH, FINE_WIDTH), nn.GELU(), nn.Linear(FINE_WIDTH, 4))
        self.expected_edges = nn.Linear(REFINER_WIDTH, 4 * REGION_CELLS)

    def forward(self, maps: Tensor, boxes: Tensor, cell_px: float) -> tuple[Tensor, Tensor]:
        """The refined boxes, and the summary (B, N, REFINER_WIDTH) of each region that its scores are read from."""
        centres, sizes = (boxes[..., :2] + boxes[..., 2:]) / 2, (boxes[..., 2:] - boxes[..., :2]).clamp(min=2)
        steps = ((torch.arange(REGION_CELLS, device=maps.device) + 0.5) / REGION_CELLS - 0.5) * REGION_MARGIN
        places_px = centres[..., None] + sizes[..., None] * steps  # (B, N, 2, cells)
        regions = _resampled(maps, places_px / cell_px)
        regions = self.look(regions + self.place.to(regions.dtype))
        whole = self.whole(_halved(regions).flatten(1))
        edges = self.edges(regions + self.advise(whole)[:, None, None]).float()
        across, down = edges[..., 0::2].logsumexp(dim=1), edges[..., 1::2].logsumexp(dim=2)
        odds = torch.stack([across[..., 0], down[..., 0], across[..., 1], down[..., 1]], dim=1)
        # Without other evidence an edge stays where it was proposed.
        prior = -0.5 * ((steps - steps.new_tensor([-0.5, -0.5, 0.5, 0.5])[:, None]) / 0.2) ** 2
        odds = odds + prior + self.expected_edges(whole).float().view(odds.shape)
        refined = (odds.softmax(dim=-1).unflatten(0, boxes.shape[:2]) * places_px.repeat(1, 1, 2, 1)).sum(dim=-1)
        return refined, whole.unflatten(0, boxes.shape[:2])


def _resampled(maps: Tensor, places: Tensor) -> Tensor:
    """RoIAlign as two matrix products, which a CPU does far faster. `places` are (B, N, 2, cells), in cells."""
    reach = (places[..., 1:2] - places[..., :1]).clamp(min=1)[..., None]
    across, down = (
        (1 - (torch.arange(count, device=maps.device) + 0.5 - places[:, :, axis, :, None]).abs() / reach[:, :, axis])
        .clamp(min=0)
        .div(reach[:, :, axis])
        for axis, count in ((0, maps.shape[2]), (1, maps.shape[1]))
    )
    rows = (down.flatten(1, 2) @ maps.flatten(2)).reshape(-1, REGION_CELLS, *maps.shape[2:])
    regions = across.flatten(0, 1) @ rows.transpose(1, 2).flatten(2)
    return regions.unflatten(2, (REGION_CELLS, -1)).transpose(1, 2).contiguous()


def _halved(maps: Tensor) -> Tensor:
    return functional.avg_pool2d(maps.permute(0, 3, 1, 2), 2, ceil_mode=True).permute(0, 2, 3, 1)


def _proposals(logits: Tensor, boxes: Tensor, considered: int, kept: int) -> Tensor:
    """The best cells (B, kept) whose box no better cell nearly repeats."""
    scores, best = logits.amax(dim=-1).topk(considered, dim=1)
    boxes = boxes.take_along_dim(best[..., None], dim=1)
    repeated = box_iou(boxes, boxes).triu(diagonal=1).amax(dim=1) > PROPOSAL_OVERLAP
    return best.gather(1, (scores - 100.0 * repeated).topk(kept, dim=1).indices)


def _peaks(logits: Tensor, boxes: Tensor, least_score: float, most: int) -> Tensor:
    """As `_proposals`, for one picture, and only as many as may be animals."""
    scores, best = logits[0, :, 0].sigmoid().sort(descending=True, stable=True)
    best = best[: int((scores >= least_score).sum().clamp(1, TOKENS_PER_PROPOSAL * most))]
    repeated = box_iou(boxes[0, best], boxes[0, best]).triu(diagonal=1).amax(dim=0) > PROPOSAL_OVERLAP
    return best[~repeated][None, :most]


def _jittered(true_boxes: Tensor, spare: Tensor) -> Tensor:
    """Boxes near the true ones, so that the second stage learns from the first step on."""
    pool = true_boxes if len(true_boxes) else spare
    boxes = pool[torch.randint(len(pool), (TRAINING_JITTERS,))]
    spread = 0.15 * torch.rand_like(boxes[:, :1]) * (boxes[:, 2:] - boxes[:, :2]).repeat(1, 2)
    return boxes + spread * torch.randn_like(boxes).clamp(-2, 2)
