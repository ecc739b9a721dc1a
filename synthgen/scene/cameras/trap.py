"""The `trap` camera: fixed and low, it takes a burst whenever something, or nothing, sets it off."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

import numpy as np
from numpy.random import Generator

from synthgen.config.cameras import TrapCamera
from synthgen.core.arrays import Floats
from synthgen.core.camera import Camera, look_along
from synthgen.core.draws import log_uniform, new_seed, pick, unit
from synthgen.core.errors import UserError
from synthgen.core.plan import Burst, Flash, InfoBar, Instant, Lens, Pose, View
from synthgen.scene.cameras.draft import SceneDraft
from synthgen.scene.herds.placement import draw_animal, herd_size
from synthgen.scene.herds.visits import Placing, visit
from synthgen.scene.imaging.sensor import plan_exposure
from synthgen.scene.posed import body_of
from synthgen.scene.world.distractors import is_dry

TRIALS = 400
OPEN_AHEAD_M = 6.0  # people mount a trap so that it faces an opening
LENS_ROOM_M = 0.15
SMALLEST_SHARE = 0.06  # of the picture's width: anything smaller would not set it off
CLOSE_LENGTHS = 0.7, 1.5  # how far an animal against the lens is, in its own lengths
FLASH_REACH_M = 3.0, 8.0
TWILIGHT_SHARE, MIST_SHARE, DROPLET_SHARE = 0.25, 0.2, 0.25  # of night pictures
NIGHT_METERING = 0.3  # the flash has one strength, so dark pictures stay dark


@dataclass(frozen=True)
class _Trap:
    number: int
    camera: Camera
    yaw_rad: float
    half_fov_rad: float
    info_bar: InfoBar | None  # its texts are templates for `strftime`


def film(config: TrapCamera, draft: SceneDraft) -> None:
    rng = draft.streams.herds
    draft.animals = tuple(
        draw_animal(index, herd, stock, rng)
        for index, (herd, stock) in enumerate(zip(draft.config.herds, draft.library.herds, strict=True))
        for _ in range(herd_size(herd, rng))
    )
    for number in range(config.views):
        trap = _mount(number, config, draft, draft.streams.cameras)
        for trigger in range(config.triggers):
            _take_burst(trap, number * config.triggers + trigger, config, draft)
    draft.poses = max((instant.poses for instant in draft.instants), key=lambda poses: sum(map(bool, poses)))


def _mount(number: int, config: TrapCamera, draft: SceneDraft, rng: Generator) -> _Trap:
    size_px, terrain = draft.config.image.size, draft.terrain
    for _ in range(TRIALS):
        spot_m = 0.8 * draft.config.world.radius_m * np.sqrt(rng.uniform()) * unit(rng.uniform(0, 2 * np.pi))
        yaw_rad = rng.uniform(0, 2 * np.pi)
        lift_m = np.array([0, 0, log_uniform(rng, *config.height_m)])
        position_m = terrain.surface(spot_m) + lift_m
        ahead_m = terrain.surface(spot_m + OPEN_AHEAD_M * unit(yaw_rad + np.array([0, -0.15, 0.15])).T) + lift_m
        if not is_dry(spot_m, draft.ground) or not is_dry(ahead_m[0, :2], draft.ground):
            continue
        if draft.obstacles.contain(position_m[None], 0.6)[0] or any(
            draft.hides(end_m, position_m) for end_m in ahead_m
        ):
            continue
        downhill_rad = np.arctan2(position_m[2] - ahead_m[0, 2], OPEN_AHEAD_M)
        pitch_rad = downhill_rad + np.radians(rng.uniform(*config.pitch_deg))
        half_fov_rad = np.radians(rng.uniform(*config.fov_deg)) / 2
        focal_px = size_px[0] / 2 / np.tan(half_fov_rad)
        camera = look_along(position_m, yaw_rad, pitch_rad, rng.normal(0, 0.03), focal_px, size_px)
        info_bar = _info_bar(size_px[1], rng) if rng.uniform() < config.info_bar_share else None
        return _Trap(number, camera, yaw_rad, half_fov_rad, info_bar)
    raise UserError(
        f"cameras: no `{config.kind}` has a clear view after {TRIALS} tries. Ask for fewer trees or bushes."
    )


def _info_bar(picture_height_px: int, rng: Generator) -> InfoBar:
    stamp = pick(rng, ["%Y-%m-%d %I:%M:%S %p", "%d/%m/%Y %H:%M:%S", "%m-%d-%Y %H:%M:%S"])
    name, weather = f"CAM{rng.integers(1000):03d}", f"{rng.integers(-8, 32)} C"
    top, bottom = pick(rng, [(f"{stamp}      {weather}", name), ("", f"{name}      {weather}      {stamp}")])
    return InfoBar(max(round(picture_height_px * rng.uniform(0.025, 0.06)), 1), top, bottom, rng.uniform() < 0.25)


def _take_burst(trap: _Trap, number: int, config: TrapCamera, draft: SceneDraft) -> None:
    rng = draft.streams.sensor
    times_s = np.arange(config.frames) * config.interval_s
    ways = _visitors(trap, config, draft, (times_s - draft.streams.herds.choice(times_s)).tolist())
    ranges_m = [np.hypot(*pose.position_m - trap.camera.position_m[:2]) for way in ways.values() for pose in way]
    range_m = float(np.median(ranges_m)) if ways else log_uniform(rng, *config.distance_m)
    exposure = plan_exposure(draft.config.sensor, trap.camera.size_px[0], range_m, False, rng)
    view = View(config.kind, trap.camera, exposure, not ways, in_sequence=True, burst=Burst(trap.number, number))
    if rng.uniform() < config.night_share and not draft.thermal:
        view = _at_night(view, trap, range_m, config, rng)
    hour = rng.uniform(20, 29) if view.flash else rng.uniform(7, 18)
    start = datetime(2020, 1, 1) + timedelta(days=int(rng.integers(2000)), hours=hour)
    for frame, time_s in enumerate(times_s.tolist()):
        bar, now = trap.info_bar, start + timedelta(seconds=time_s)
        if bar:
            bar = replace(bar, top=now.strftime(bar.top), bottom=now.strftime(bar.bottom))
        grain = replace(view.exposure, seed=new_seed(rng))
        shot = replace(view, exposure=grain, info_bar=bar, clock_time=now.isoformat(timespec="seconds"))
        poses = tuple(ways[index][frame] if index in ways else None for index in range(len(draft.animals)))
        draft.instants.append(Instant(time_s, poses, (shot,)))


def _at_night(view: View, trap: _Trap, range_m: float, config: TrapCamera, rng: Generator) -> View:
    """The flash and the mist are drawn for the animals' distance, so that a labelled animal can be made out."""
    flash = Flash(
        seed=new_seed(rng),
        reach_m=float(np.clip(range_m * log_uniform(rng, 0.35, 1.1), *FLASH_REACH_M)),
        beam_rad=trap.half_fov_rad * rng.uniform(0.7, 1.8),
        ambient=log_uniform(rng, 0.05, 1.5) if rng.uniform() < TWILIGHT_SHARE else log_uniform(rng, 0.001, 0.02),
        mist_per_m=rng.uniform(0.2, 1.0) / max(range_m, FLASH_REACH_M[1]) if rng.uniform() < MIST_SHARE else 0.0,
        veil=log_uniform(rng, 0.0005, 0.008),
        droplets=int(rng.integers(1, 12)) if rng.uniform() < DROPLET_SHARE else 0,
    )
    exposure = replace(
        view.exposure,
        stops=view.exposure.stops - 0.8,
        white_balance=(1.0, 1.0, 1.0),
        contrast=view.exposure.contrast * rng.uniform(0.85, 1),
        metering=NIGHT_METERING,
        softness_px=view.exposure.softness_px + rng.uniform(0.4, 0.9),
        noise=view.exposure.noise + rng.uniform(0, 0.012),
    )
    lens = Lens((0.0,) * 5, rng.uniform(*config.night_shutter_s), 0.0, np.zeros((3, 3)))
    return replace(view, exposure=exposure, lens=lens, flash=flash)


def _visitors(trap: _Trap, config: TrapCamera, draft: SceneDraft, times_s: list[float]) -> dict[int, list[Pose]]:
    """Some of one herd, by their places in the plan. The first is in view at time 0, and the rest are round it."""
    rng = draft.streams.herds
    if not draft.animals or rng.uniform() < config.empty_share:
        return {}
    herd = pick(rng, sorted({animal.herd for animal in draft.animals}))
    members = rng.permutation([index for index, animal in enumerate(draft.animals) if animal.herd == herd]).tolist()
    room = draft.room()
    room.radius_m += config.distance_m[1]  # the world's radius holds the traps, and they may face outward
    room.discs_m = np.vstack([room.discs_m, (*trap.camera.position_m[:2], LENS_ROOM_M)])
    ways: dict[int, list[Pose]] = {}
    for index in members[: rng.integers(1, len(members), endpoint=True)]:
        animal = draft.animals[index]
        anatomy = body_of(animal, draft.library).anatomy
        length_m, height_m = animal.scale[0] * anatomy.length_m, animal.scale[2] * anatomy.height_m
        place: Placing
        if ways:
            place = partial(_near_leader, next(iter(ways.values()))[times_s.index(0)], length_m, len(ways), rng)
        else:
            place = partial(_in_view, trap, config, draft, length_m, height_m, rng.uniform())
        if way := visit(animal, draft.config.herds[herd], draft.library.herds[herd], place, times_s, room, rng):
            ways[index] = way
    return ways


def _in_view(
    trap: _Trap, config: TrapCamera, draft: SceneDraft, length_m: float, height_m: float, framing: float
) -> tuple[Floats, float] | None:
    """`framing` is drawn once from 0 to 1, so that the framings that are harder to fit keep their shares."""
    rng, camera = draft.streams.herds, trap.camera
    if framing < config.close_share:
        range_m = length_m * rng.uniform(*CLOSE_LENGTHS)
    else:
        nearest_m, furthest_m = config.distance_m
        noticed_m = length_m * camera.focal_px / (SMALLEST_SHARE * camera.size_px[0])
        range_m = log_uniform(rng, nearest_m, float(np.clip(noticed_m, nearest_m, furthest_m)))
    if framing > 1 - config.edge_share:
        bearing_rad = rng.choice([-1, 1]) * (trap.half_fov_rad + rng.uniform(-0.25, 0.25) * length_m / range_m)
    else:
        bearing_rad = trap.half_fov_rad * rng.uniform(-0.85, 0.85)
    position_m = camera.position_m[:2] + range_m * unit(trap.yaw_rad + bearing_rad)
    flank_m = draft.terrain.surface(position_m) + np.array([0, 0, 0.7 * height_m])
    if not camera.sees(flank_m, 0.3 * length_m) or draft.hides(flank_m, camera.position_m):
        return None
    # Traps are set across trails, so most animals pass side-on.
    return position_m, rng.vonmises(trap.yaw_rad + rng.choice([-1, 1]) * np.pi / 2, 1.5)


def _near_leader(leader: Pose, length_m: float, followers: int, rng: Generator) -> tuple[Floats, float]:
    return leader.position_m + rng.normal(0, length_m * np.sqrt(followers), 2), rng.vonmises(leader.heading_rad, 4.0)
