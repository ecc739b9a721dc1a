"""From studio renders to a trained lifter, its scores, and an animated file."""

import json
import shutil

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from PIL import Image

from synthgen.animals.builtin import builtin_species
from synthgen.animals.clip_roles import keypoint_tracks
from synthgen.animals.generated_rig import generated_rig
from synthgen.blender.model import WORLD_FROM_BODY, Motion
from synthgen.blender.process import BlenderProcess
from synthgen.cli import main
from synthgen.core.arrays import load_arrays, normalised
from synthgen.core.behaviours import MOVING
from synthgen.core.detections import Detections
from synthgen.core.skeleton import POINT
from synthgen.dataset.takes import open_studio, read_takes
from synthgen.evaluation.joints import pa_mpjpe
from synthgen.media.video import Video, write_video
from synthgen.models.behaviour.network import with_behaviours
from synthgen.models.card import read_card
from synthgen.models.lifting.lifter import Lifter
from synthgen.models.run import Run
from synthgen.models.training.job import Callbacks
from synthgen.workflows.animate import Options, animate
from synthgen.workflows.train import train
from tests.made_up_walker import as_tracked
from tests.stored_results import table

FPS = 12


def synthgen(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def succeeds(*arguments):
    result = synthgen(*arguments)
    assert result.exit_code == 0, result.output or result.exception
    return result


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("studio é")


@pytest.fixture(scope="module")
def rig():
    return generated_rig(builtin_species()["zebra"], 0)


def rendered(folder, rig, scenes, image, camera):
    herd = {"animal": str(rig), "clips": ["walk", "trot", "gallop", "graze"]}
    config = {"scenes": scenes, "image": image, "herds": [herd], "cameras": [{"kind": "studio", "fps": FPS} | camera]}
    folder.with_suffix(".yaml").write_text(yaml.safe_dump(config | {"split": {"val": 0.5}, "world": {"radius_m": 20}}))
    succeeds("render", folder.with_suffix(".yaml"), "-o", folder, "--workers", 1)
    return folder


@pytest.fixture(scope="module")
def motions(folder, rig):
    return rendered(folder / "motions", rig, 20, {"size": [160, 120], "pixels": False}, {"views": 3, "frames": 8})


@pytest.fixture(scope="module")
def pictures(folder, rig):
    return rendered(folder / "pictures", rig, 2, {"size": [96, 72], "quality": "draft"}, {"views": 4, "frames": 4})


@pytest.fixture(scope="module")
def run(folder, motions, pictures):
    """A lifter and a behaviour model that have learned something, and a detector and a pose model that have not."""
    succeeds(
        "train", motions, "--task", "lifter", "--epochs", 40, "--batch", 6, "--leave-out", "Trot", "-o", folder / "run"
    )
    shutil.copytree(folder / "run", folder / "lifter alone")
    succeeds("train", motions, "--task", "behaviour", "--epochs", 6, "--batch", 4, "-o", folder / "run")
    succeeds("train", pictures, "--epochs", 1, "--input-px", 56, "--batch", 4, "-o", folder / "run")
    return folder / "run"


def test_the_lifter_beats_the_mean_pose_on_new_scenes_and_says_what_its_input_was(run, folder, motions):
    result = succeeds("eval", folder / "lifter alone", motions, "--json")
    scores = json.loads(result.stdout)
    assert scores["pa_mpjpe"] < 0.8 * scores["pa_mpjpe_mean_pose"]
    assert scores["pa_mpjpe"] < scores["mpjpe"]
    assert "pa_mpjpe_unseen_clips" in scores
    assert "pa_mpjpe_unseen_bodies" not in scores
    assert "not estimates" in result.stderr
    assert "assumed errors" in result.stderr
    assert {clip.split("/")[1] for clip in read_card(run).models["lifter"].clips} <= {"walk", "gallop", "graze"}


def test_the_behaviour_model_tells_grazing_from_moving_and_names_no_posture_that_it_cannot_see(run, motions):
    def told(behaviour, lengths_per_s, has_pose=True):
        take = next(take for take in read_takes(open_studio(motions), "val") if take.behaviour == behaviour)
        points_px = take.points_px * [1, 1, 0.3 * has_pose]
        length_px = np.ptp(points_px[0, :, :2], axis=0).max()
        ahead = normalised(points_px[0, POINT["back_front"], :2] - points_px[0, POINT["tail_base"], :2])
        points_px[..., :2] += lengths_per_s * length_px * take.times_s[:, None, None] * ahead
        return next(with_behaviours(Run(run), as_tracked(points_px, take.times_s), FPS)).animals.behaviours[0]

    assert read_card(run).models["behaviour"].scores["behaviour"] > 0.6
    assert (told("graze", 0), told("graze", 0, has_pose=False)) == ("graze", "")
    assert told("run", 2) in MOVING


def test_with_pictures_the_score_rests_on_the_runs_own_estimates(run, pictures, monkeypatch):
    def scores():
        return json.loads(succeeds("eval", run, pictures, "--given-boxes", "--json").stdout)

    untrained = scores()
    frames = {
        image_id: points
        for take in read_takes(open_studio(pictures), "val")
        for image_id, points in zip(take.image_ids, take.points_px, strict=True)
    }
    answers = iter(frames[image_id] * [1, 1, 0.4] for image_id in sorted(frames))
    monkeypatch.setattr(
        Run, "predict_crops", lambda _, __, animals, tasks: animals.with_columns(keypoints=[next(answers)])
    )
    assert scores()["pa_mpjpe"] < 0.5 * untrained["pa_mpjpe"]


def test_the_errors_of_the_runs_pose_model_are_measured_on_the_data_that_it_was_trained_on(run, motions, tmp_path):
    succeeds("train", motions, "--task", "lifter", "--init", run, "--epochs", 1, "-o", tmp_path)
    card = read_card(tmp_path)
    assert card.models["lifter"].pose_errors["animals"] == 16
    assert card.models["lifter"].pose_errors != read_card(run).models["lifter"].pose_errors
    assert Run(tmp_path).picture_models == Run(run).picture_models
    assert (tmp_path / "pose.safetensors").read_bytes() == (run / "pose.safetensors").read_bytes()


def test_a_run_keeps_the_motion_models_of_its_start_until_it_trains_its_own(run, motions, pictures, tmp_path):
    def weights(folder, task):
        return (folder / f"{task}.safetensors").read_bytes()

    result = succeeds("train", pictures, "--task", "pose", "--init", run, "--epochs", 1, "-o", tmp_path)
    assert "lifter: copied" in result.stdout
    assert all(weights(tmp_path, task) == weights(run, task) for task in ("lifter", "behaviour"))

    result = succeeds("train", motions, "--task", "behaviour", "--epochs", 1, "-o", tmp_path)
    assert "damaged" not in result.output and weights(tmp_path, "behaviour") != weights(run, "behaviour")
    assert "Choose another folder" in synthgen("train", motions, "--task", "behaviour", "-o", tmp_path).output


def test_a_stopped_lifter_resumes_to_the_same_weights_and_is_then_never_replaced(motions, tmp_path, monkeypatch):
    def trained(name, callbacks=None):
        train(motions, tmp_path / name, tasks="lifter", epochs=3, batch=10, callbacks=callbacks)
        return (tmp_path / name / "lifter.safetensors").read_bytes()

    def stop_halfway(task, done, note):
        if done >= 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr("synthgen.models.training.loop.CHECKPOINT_EVERY_S", 0)
    with pytest.raises(KeyboardInterrupt):
        trained("stopped", callbacks=Callbacks(stop_halfway))
    notices = []
    whole = trained("whole")
    assert trained("stopped", callbacks=Callbacks(notice=notices.append)) == whole
    assert notices == ["Resuming the lifter model."]
    assert trained("whole") == whole
    assert (
        "epochs 3, not 4"
        in synthgen("train", motions, "--task", "lifter", "--epochs", 4, "-o", tmp_path / "whole").output
    )
    assert sorted(path.name for path in (tmp_path / "whole").glob("[!.]*")) == [
        "card.json",
        "lifter.safetensors",
        "pose_errors.npz",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--leave-out", "trott"], 'Did you mean "trot"'),
        (["--unfreeze", 2], "--unfreeze does nothing for a lifter"),
        (["--task", "pose"], "needs pictures"),
    ],
)
def test_a_bad_request_for_a_lifter_makes_no_run(motions, tmp_path, options, message):
    assert message in synthgen("train", motions, "--task", "lifter", "-o", tmp_path / "run", *options).output
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("frames", [1, 5, 16, 45])
def test_a_track_of_any_length_is_lifted_alike_at_any_size_and_in_a_mirror(run, motions, frames):
    lifter, take = Lifter.of(Run(run)), next(read_takes(open_studio(motions)))
    points_px = take.points_px[np.arange(frames) % 8] * [1, 1, 0.4]
    points_px[2:4] = 0
    joints = lifter.lift(points_px).joints_cam
    assert joints.shape == (frames, 27, 3)
    assert lifter.lift(points_px * [9, 9, 1] + [300, 20, 0]).joints_cam == pytest.approx(joints, abs=1e-3)
    flip = Run(run).skeleton.flip_order
    assert lifter.lift(points_px[:, flip] * [-1, 1, 1]).joints_cam[:, flip] * [-1, 1, 1] == pytest.approx(
        joints, abs=1e-3
    )


@pytest.fixture
def filmed(motions, tmp_path, monkeypatch):
    """A video, in whose frames but the first the run sees a studio take and a speck. Returns it and those joints."""
    take = next(read_takes(open_studio(motions), "val"))
    video = tmp_path / "walk é.mp4"
    write_video(video, (np.full((120, 160, 3), 25 * frame, np.uint8) for frame in range(8)), FPS)

    def detect(self, image, *_, **__):
        boxes = [[0, 0, 12, 9], [20, 10, 120, 100]][: 1 + (image.mean() > 12)]
        return Detections.of(boxes, species="zebra")

    def predict_crops(self, image, animals, *_):
        points_px = take.points_px[round(image.mean() / 25)] * [1, 1, 0.4]
        return animals.with_columns(keypoints=[points_px] * len(animals))

    monkeypatch.setattr(Run, "detect", detect)
    monkeypatch.setattr(Run, "predict_crops", predict_crops)
    return video, take.joints_world_m[1:]


@pytest.mark.parametrize(("suffix", "fps"), [(".glb", None), (".FBX", 29.97)])
def test_blender_finds_the_joints_of_the_fit_in_the_file(run, rig, filmed, tmp_path, suffix, fps):
    (video, truth_m), output = filmed, tmp_path / "new" / f"zèbre{suffix}"
    made = animate(run, video, output, Options(animal=str(rig), fps=fps, preview=False))
    fit, animal = made.fit, made.fit.joints.animal
    assert (made.first_frame, made.last_frame) == (2, 8)
    assert pa_mpjpe(fit.at(np.arange(7) / (fps or FPS)).points_m(), truth_m).mean() < 0.12

    with BlenderProcess() as blender:
        blender.call("read_model.read_motion", path=output, output=tmp_path / "motion.npz")
    motion = load_arrays(tmp_path / "motion.npz", Motion)
    (take,) = motion.takes
    assert take.duration_s == pytest.approx(6 / (fps or FPS), abs=1e-3)
    found_m = take.world_from_bone[..., :3, 3][:, [motion.bone_names.index(name) for name in animal.bone_names]]
    fitted_m = (WORLD_FROM_BODY @ fit.at(np.linspace(0, take.duration_s, len(found_m))).bones())[..., :3, 3]
    assert np.ptp(fitted_m, axis=0).max() > 0.05, "it moves"
    assert np.linalg.norm(found_m - fitted_m, axis=-1).max() < 0.01
    rows = table(output.with_suffix(".joints.csv"))
    noses_m = [[float(row[f"nose_{axis}_m"]) for axis in "xyz"] for row in rows]
    assert noses_m == pytest.approx(keypoint_tracks(WORLD_FROM_BODY @ fit.bones(), animal)[:, POINT["nose"]], abs=1e-3)
    assert float(rows[0]["video_time_s"]) == pytest.approx(1 / (fps or FPS), abs=1e-3)


def test_the_command_writes_a_preview_keeps_time_over_a_lost_frame_and_replaces_nothing_unasked(
    run, rig, filmed, tmp_path
):
    for frame in Video.open(filmed[0]).frames():
        Image.fromarray(frame.pixels).save(tmp_path / f"{frame.index}.png")
    (tmp_path / "3.png").write_bytes(b"lost")
    arguments = "animate", run, tmp_path, "--fps", FPS, "--animal", rig, "-o", tmp_path / "walk é.glb"
    assert "from frame 2 to 8" in succeeds(*arguments).output
    assert float(table(tmp_path / "walk é.joints.csv")[-1]["video_time_s"]) == pytest.approx(7 / FPS, abs=1e-3)
    frames = [frame.pixels for frame in Video.open(tmp_path / "walk é.preview.mp4").frames()]
    assert [round(pixels[-3:, :3].mean() / 25) for pixels in frames] == [1, 2, 4, 5, 6, 7]
    assert frames[0].shape == (360, 480 + 2 * 360, 3)
    assert (frames[0][:, 480:840] < 100).mean() > 0.01, "the zebra's stripes"
    assert "--overwrite" in synthgen(*arguments).output


def test_bad_input_to_animate_gets_one_message_and_writes_nothing(run, rig, folder, filmed, tmp_path):
    video, output = filmed[0], tmp_path / "out.fbx"
    for arguments, message in [
        ((run, video, "-o", tmp_path / "out.obj"), "must end in .glb or .fbx"),
        ((run, tmp_path / "absent.mp4", "-o", output), "no such file"),
        ((folder / "lifter alone", video, "-o", output), "has no detector model"),
        ((run, video, "-o", output, "--animal", "zebr"), 'Did you mean "zebra"'),
        ((run, video, "-o", output, "--animal", next(rig.parent.glob("*.glb"))), "`synthgen rig` makes one"),
        ((run, video, "-o", output, "--animal", rig, "--track", 9), "no track 9"),
    ]:
        result = synthgen("animate", *arguments)
        assert (result.exit_code, message in result.output) == (1, True), result.output
    assert list(tmp_path.iterdir()) == [video]
