"""Bends and stretches templates until they lie on a model's skin: non-rigid ICP, with an affine map a segment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from synthgen.core.arrays import Floats, Ints, normalised
from synthgen.core.rotations import nearest_rotations
from synthgen.rigging.shell import Shell
from synthgen.rigging.templates import Template

# Lengths are in units of the animal's size, which is about the height of its back.
NORMAL_LENGTH = 0.07  # what a right angle between two normals costs a match
LEG_LENGTH = 0.3  # what it costs to match a lower leg with anything else
JOINT_STIFFNESS = 0.3
SHAPE_SHARE = 0.25  # of the stiffness that keeps a segment's own shape; the rest keeps neighbours alike
FREE_GROWTH = 0.7  # cartoons have heads twice the size
FINALISTS = 5
FAVOUR = 0.85  # times the misfit of the plan that the user names


@dataclass(frozen=True)
class Stage:
    dots: int  # of the template and of the model
    stiffness: tuple[float, ...]  # for each round
    reach: float  # a match much longer than this hardly pulls
    landmark_pull: float


ROUGH = Stage(256, (2e-3, 1e-3, 6e-4, 4e-4, 3e-4), 0.15, 0.01)
FINE = Stage(640, tuple(np.geomspace(3e-4, 4e-5, 12)), 0.06, 0.001)


@dataclass(frozen=True)
class TemplateFit:
    """A template on the model, upright and in the model's units."""

    template: Template
    misfit: float  # the gap that is left and the strain that it took, as a share of the animal's size
    dots: Floats
    keypoints: Floats  # (27, 3)
    leg_joints: Floats  # (4, 4, 3), at the top of each of `template.leg_segments`


class _Target:
    """The model's dots, scaled to size 1."""

    def __init__(self, shell: Shell) -> None:
        self.size = _size(_landmarks(shell.dots, shell.legs, np.ones(len(shell.dots))) @ shell.dots)
        self.dots = shell.dots / self.size
        self.landmarks = _landmarks(self.dots, shell.legs, np.ones(len(self.dots))) @ self.dots
        self.features = _features(self.dots, shell.normals, _leg_codes(self.dots, shell.legs, self.landmarks))
        self.tree = KDTree(self.features[:5000])


def fit_templates(shell: Shell, templates: Sequence[Template], plan: str | None) -> list[TemplateFit]:
    """The few that fit best, from the best. Those of `plan` are favoured, and one of them is always kept."""
    target = _Target(shell)
    # Threads gain nothing on such small systems, and on a busy machine they wait for each other 40 times as long.
    with threadpool_limits(1):
        benders = [_Bender(template, target, FAVOUR if template.plan == plan else 1) for template in templates]
        rough = sorted((bender.run(ROUGH) for bender in benders), key=lambda bender: bender.misfit)
        favourites = [bender for bender in rough if bender.template.plan == plan]
        finalists = list(dict.fromkeys([*favourites[:1], *rough]))[:FINALISTS]
        return sorted((bender.run(FINE).result() for bender in finalists), key=lambda fit: fit.misfit)


def _landmarks(dots: Floats, legs: Ints, areas: Floats) -> Floats:
    """Rows that average dots into the four feet, the back, the belly, the head and the snout, to start a fit."""
    x, y, z = dots.T
    feet = [(legs == leg) & (z <= z[legs == leg].min() + 0.15 * np.ptp(z[legs >= 0])) for leg in range(4)]
    front, rear = (np.mean([x[foot].mean() for foot in pair]) for pair in (feet[:2], feet[2:]))
    offsets = np.abs(x - (front + rear) / 2)
    barrel = offsets <= max(0.2 * (front - rear), np.sort(offsets)[40])
    # Legs' bones may own the whole flank, so the trunk is measured on its midline.
    midline = barrel & (np.abs(y) <= np.quantile(np.abs(y[barrel]), 0.3))
    halfway = np.quantile(z[midline], [0.15, 0.85]).mean()
    back, belly = midline & (z >= halfway), midline & (z <= halfway)
    chest = np.array([front - 0.2 * (front - rear), 0, halfway])
    reach = np.where((legs < 0) & (x > chest[0]), np.linalg.norm((dots - chest)[:, ::2], axis=1), 0)
    head = reach >= 0.8 * np.quantile(reach, 0.995)
    ahead = np.where(reach >= 0.5 * reach.max(), x - 0.4 * z, -np.inf)
    snout = ahead >= ahead.max() - 0.08 * reach.max()
    rows = np.where([*feet, back, belly, head, snout], areas, 0)
    return rows / rows.sum(axis=1, keepdims=True)


def _size(landmarks: Floats) -> float:
    wheelbase = landmarks[:2, 0].mean() - landmarks[2:4, 0].mean()
    return float(np.cbrt(landmarks[4, 2] ** 2 * wheelbase))


def _leg_codes(dots: Floats, legs: Ints, landmarks: Floats) -> Floats:
    """Two numbers that tell the four lower legs apart. Above the belly, artists share skin out as they please."""
    corners = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1], [0, 0]])
    below_belly = np.clip((0.9 - dots[:, 2] / landmarks[5, 2]) / 0.3, 0, 1)
    return corners[legs] * below_belly[:, None]


def _features(dots: Floats, normals: Floats, leg_codes: Floats) -> Floats:
    return np.column_stack([dots, NORMAL_LENGTH / np.sqrt(2) * normals, LEG_LENGTH / np.sqrt(2) * leg_codes])


def _rows(points: Floats, weights: Floats, joints: Floats) -> Floats:
    """(N, S * 4): times the segments' maps (S * 4, 3), these give where the points go."""
    offsets = np.concatenate([points[:, None] - joints, np.ones((len(points), len(joints), 1))], axis=2)
    return (weights[..., None] * offsets).reshape(len(points), -1)


class _Bender:
    """One template on its way onto the target."""

    def __init__(self, template: Template, target: _Target, favour: float) -> None:
        self.template, self.target, self.favour, self.misfit = template, target, favour, np.inf
        means = _landmarks(template.dots, template.legs, template.areas)
        self.scale = 1 / _size(means @ template.dots)
        self.joints = self.scale * template.joints
        self.rows = _rows(self.scale * template.dots, template.weights, self.joints)
        self.landmark_rows = means @ self.rows
        self.leg_codes = _leg_codes(template.dots, template.legs, means @ template.dots)
        segments = np.eye(len(self.joints))
        children, parents = segments[1:], segments[template.parents[1:]]
        gaps = _rows(self.joints[1:], children - parents, self.joints)
        linear = np.diag([1.0, 1, 1, 0])
        self.joint_terms = JOINT_STIFFNESS * gaps.T @ gaps
        self.neighbour_terms = np.kron((children - parents).T @ (children - parents), linear)
        self.shape_terms = SHAPE_SHARE * np.kron(segments, linear)
        self.maps = np.concatenate([np.tile(np.eye(3), (len(self.joints), 1, 1)), self.joints[:, None]], axis=1)
        for _ in range(2):
            self._solve(self.landmark_rows, target.landmarks, np.ones(len(means)), 1e-2)

    def run(self, stage: Stage) -> "_Bender":
        target, rows = self.target, self.rows[: stage.dots]
        probes = target.features[: 2 * stage.dots]
        for stiffness in stage.stiffness:
            turns = self.template.weights[: stage.dots] @ self.maps[:, :3].reshape(-1, 9)
            normals = normalised(np.einsum("ni,nij->nj", self.template.normals[: stage.dots], turns.reshape(-1, 3, 3)))
            features = _features(rows @ self.maps.reshape(-1, 3), normals, self.leg_codes[: stage.dots])
            outward_gaps, theirs = target.tree.query(features, eps=0.5)
            inward_gaps, ours = KDTree(features).query(probes, eps=0.5)
            outward, inward = (1 / (1 + (gaps / stage.reach) ** 2) / len(gaps) for gaps in (outward_gaps, inward_gaps))
            # Both ways, or the template would shrink onto part of the model.
            pulls = outward + np.bincount(ours, inward, len(rows))
            goals = outward[:, None] * target.dots[theirs]
            np.add.at(goals, ours, inward[:, None] * probes[:, :3])
            self._solve(
                np.vstack([rows, self.landmark_rows]),
                np.vstack([goals / pulls[:, None], target.landmarks]),
                np.append(pulls, np.full(len(target.landmarks), stage.landmark_pull)),
                stiffness,
            )
        gap = np.mean([np.minimum(gaps, 0.15).mean() for gaps in (outward_gaps, inward_gaps)])
        stretches = np.linalg.svd(self.maps[:, :3], compute_uv=False)
        self.misfit = self.favour * float(gap + 0.04 * np.abs(np.log(stretches + 1e-6)).mean())
        return self

    def _solve(self, rows: Floats, goals: Floats, pulls: Floats, stiffness: float) -> None:
        """Least squares, with each segment drawn towards a plain turn and an even growth."""
        rigid = self.maps.copy()
        growth = np.abs(np.linalg.det(self.maps[:, :3])) ** (FREE_GROWTH / 3)
        rigid[:, :3] = nearest_rotations(self.maps[:, :3]) * growth[:, None, None]
        pulled = rows.T * pulls
        matrix = pulled @ rows + self.joint_terms + stiffness * (self.neighbour_terms + self.shape_terms)
        wanted = pulled @ goals + stiffness * self.shape_terms @ rigid.reshape(-1, 3)
        self.maps = np.linalg.solve(matrix, wanted).reshape(-1, 4, 3)

    def result(self) -> TemplateFit:
        template, maps = self.template, self.target.size * self.maps
        keypoints = _rows(self.scale * template.keypoints, template.keypoint_weights, self.joints) @ maps.reshape(-1, 3)
        dots = self.rows @ maps.reshape(-1, 3)
        return TemplateFit(template, self.misfit, dots, keypoints, maps[template.leg_segments, 3])
