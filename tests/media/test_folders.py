import os

from PIL import Image

from synthgen.core.output import claim
from synthgen.media.folders import files_under, find_media
from synthgen.media.photos import read_photo


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def names(paths, folder):
    return [path.relative_to(folder).as_posix() for path in paths]


def test_whatever_may_be_a_photo_or_a_video_is_found_or_named(tmp_path):
    touch(tmp_path, "b/a.HEIC", "a.jfif", "a.mpo", "c.ts", "d.M2TS", "e.DNG", "f.seq", "notes.txt", "c.SRT")
    touch(tmp_path, "._a.jfif", ".trash/a.jpg", "@eaDir/a.jpg/thumb.jpg")
    Image.new("RGB", (4, 4)).save(tmp_path / "g.jpg_original", "JPEG")
    (tmp_path / "h").symlink_to(tmp_path / "unplugged")
    media = find_media(tmp_path)
    assert names(media.photos, tmp_path) == ["a.jfif", "a.mpo", "b/a.HEIC"]
    assert names(media.videos, tmp_path) == ["c.ts", "d.M2TS"]
    causes = {"e.DNG": "raw camera", "f.seq": "this kind of video", "g.jpg_original": "this looks", "h": "this link"}
    for line, (name, cause) in zip(media.unread, causes.items(), strict=True):
        assert line.startswith(f"{tmp_path / name}: {cause}")


def test_linked_folders_are_read_once(tmp_path):
    touch(tmp_path, "survey/day/a.jpg", "card/b.jpg", "private.jpg")
    survey = tmp_path / "survey"
    links = {"card": "card", "again": "survey/day", "day/loop": "survey", "day/up": ".", "self": "survey/self"}
    for name, target in links.items():
        (survey / name).symlink_to(tmp_path / target)
    assert names(find_media(survey).photos, survey) == ["card/b.jpg", "day/a.jpg"]
    assert files_under(survey, (".jpg",)) == find_media(survey).photos


def test_our_own_pictures_are_no_new_photos(tmp_path):
    ours = {"predict": ["overlays/a.jpg"], "track": ["flanks/a.png", "tracks.mp4"], "suggest": ["images/a.jpg"]}
    for command, pictures in ours.items():
        with claim(tmp_path / command, command) as output, output.replacing() as staging:
            touch(staging, *pictures)
    touch(tmp_path, "overlays/mine.jpg", "predict/added.jpg")
    media = find_media(tmp_path)
    assert (names(media.photos, tmp_path), media.videos) == (["overlays/mine.jpg", "predict/added.jpg"], [])
    assert names(find_media(tmp_path / "suggest").photos, tmp_path) == ["suggest/images/a.jpg"]


def test_the_masks_of_a_rendered_scene_are_no_photos(tmp_path):
    frame = ("0000.png", "0000_mask.png", "0000_thermal.png", "0000_depth.exr", "0000_normals.exr")
    touch(tmp_path / "scene", *frame, "plan.json", "frames.json")
    touch(tmp_path, "badger_mask.png")
    media = find_media(tmp_path)
    assert (names(media.photos, tmp_path), media.unread) == (["badger_mask.png", "scene/0000.png"], [])


def test_a_name_need_not_be_utf_8(tmp_path):
    Image.new("RGB", (4, 3)).save(path := tmp_path / os.fsdecode(b"z\xe8bre.jpg"))
    assert find_media(tmp_path).photos == [path]
    assert read_photo(path).shape == (3, 4, 3)
