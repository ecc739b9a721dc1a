import errno
import os
import sys
from fractions import Fraction

import av
import numpy as np
import pytest

from synthgen.media.photos import UnreadablePhoto
from synthgen.media.video import Video, write_video

COUNT = 24
GRAIN = np.random.default_rng(0).integers(60, size=(COUNT, 64, 96, 3), dtype=np.uint8)


def picture(index):
    """Its top shows its index, and the grain below makes each frame worth some bytes."""
    pixels = GRAIN[index] + np.uint8(100)
    pixels[:32] = 10 * index
    return pixels


def shown_index(frame):
    return round(frame.pixels[4:28].mean() / 10)


def film(path, codec="libx264", options=None, pictures=None, times_ms=None, prepare=lambda stream: None, **muxing):
    pictures = [picture(index) for index in range(COUNT)] if pictures is None else pictures
    with av.open(str(path), "w", container_options=muxing) as container:
        stream = container.add_stream(codec, 25, options or {})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.codec_context.thread_count = 1
        if times_ms:
            stream.codec_context.time_base = Fraction(1, 1000)
        prepare(stream)
        for index, pixels in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            if times_ms:
                frame.pts, frame.time_base = times_ms[index], Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def read(path, **options):
    losses = []
    return list(Video.open(path).frames(on_loss=losses.append, **options)), losses


def packet_spans(path):
    with av.open(str(path)) as container:
        return [(packet.pos, packet.size) for packet in container.demux() if packet.size]


def zero(path, start, stop):
    content = path.read_bytes()
    path.write_bytes(content[:start] + bytes(stop - start) + content[stop:])


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        *[(suffix, "libx264") for suffix in (".mp4", ".mov", ".mkv", ".ts", ".m2ts", ".avi", ".flv")],
        *[(".avi", "mjpeg"), (".avi", "mpeg4"), (".mpg", "mpeg2video"), (".wmv", "wmv2"), (".webm", "libvpx")],
    ],
)
def test_a_sound_video_gives_every_frame_and_no_complaint(tmp_path, suffix, codec):
    path = film(tmp_path / f"a{suffix}", codec, {"bf": "2", "qmax": "3"} if codec.startswith("mpeg") else {})
    frames, losses = read(path)
    assert [(frame.index, shown_index(frame)) for frame in frames] == [(index, index) for index in range(COUNT)]
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(COUNT) / 25)
    assert not losses
    video = Video.open(path)
    assert (video.size_px, video.frames_per_s) == ((96, 64), 25)
    assert video.frame_count == pytest.approx(COUNT, abs=3)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_variable_rate_gives_true_times_and_no_gaps(tmp_path, suffix):
    times_ms = [0, 100, 200, 300, 400, 1000, 2000, 3000]
    frames, losses = read(film(tmp_path / f"a{suffix}", pictures=list(map(picture, range(8))), times_ms=times_ms))
    assert [(frame.index, round(frame.time_s * 1000)) for frame in frames] == list(enumerate(times_ms))
    assert not losses


def interlaced(path):
    """A bar that moves 8 px from each field to the next."""
    pictures = [np.full((64, 160, 3), 60, np.uint8) for _ in range(8)]
    for index, pixels in enumerate(pictures):
        for field in (0, 1):
            pixels[field::2, 16 * index + 8 * field :][:, :16] = 200
    return film(path, options={"flags": "+ildct+ilme", "x264-params": "tff=1", "crf": "10"}, pictures=pictures)


def test_an_interlaced_video_has_no_combs(tmp_path):
    frames, losses = read(interlaced(tmp_path / "00001.MTS"))
    assert ([frame.index for frame in frames], losses) == (list(range(8)), [])
    for frame in frames:
        rows = frame.pixels[8:-8, :, 0].astype(int)
        assert np.abs(np.diff(rows, axis=0)).max() < 30  # a comb has 140
        assert (rows.min(), rows.max()) == pytest.approx((60, 200), abs=15)


@pytest.mark.parametrize("make", [interlaced, film])
def test_a_resumed_read_gives_the_frames_of_an_unbroken_one(tmp_path, make):
    whole, _ = read(make(tmp_path / "a.ts"))
    resumed, _ = read(tmp_path / "a.ts", every=2, start=3)
    for frame, expected in zip(resumed, whole[4::2], strict=True):
        assert (frame.index, frame.time_s) == (expected.index, expected.time_s)
        np.testing.assert_array_equal(frame.pixels, expected.pixels)


@pytest.mark.parametrize("lost", [0, 3, COUNT - 1])
@pytest.mark.parametrize(("suffix", "codec"), [(".avi", "mjpeg"), (".mov", "mjpeg"), (".mp4", "libx264")])
def test_a_bad_frame_is_named_and_leaves_a_gap(tmp_path, suffix, codec, lost):
    path = film(tmp_path / f"a{suffix}", codec, {"g": "1"})
    start, size = packet_spans(path)[lost]
    zero(path, start, start + size)
    frames, losses = read(path)
    kept = [index for index in range(COUNT) if index != lost]
    assert [frame.index for frame in frames] == [shown_index(frame) for frame in frames] == kept
    assert [frame.time_s for frame in frames] == pytest.approx(np.divide(kept, 25))
    assert len(losses) == 1
    assert losses[0].startswith(f"{path}: frame {lost + 1} is damaged")


@pytest.mark.parametrize("suffix", [".avi", ".mp4", ".mkv", ".ts"])
def test_a_wiped_stretch_does_not_shift_later_frames(tmp_path, suffix):
    clusters = {"cluster_time_limit": "100"} if suffix == ".mkv" else {}
    path = film(tmp_path / f"a{suffix}", options={"g": "1", "crf": "10"}, **clusters)
    spans = packet_spans(path)
    zero(path, spans[8][0] - (8 if suffix == ".avi" else 0), spans[12][0] - 16)  # with its header
    frames, losses = read(path)
    assert [frame.index for frame in frames] == [shown_index(frame) for frame in frames]
    assert (frames[-1].index, frames[-1].time_s) == (COUNT - 1, (COUNT - 1) / 25)
    assert COUNT - 9 <= len(frames) <= COUNT - 4
    assert any("damaged or missing" in loss for loss in losses)


@pytest.mark.parametrize("suffix", [".avi", ".mp4", ".mkv"])
def test_a_file_that_is_cut_short_says_so(tmp_path, suffix):
    path = film(tmp_path / f"a{suffix}", **({"movflags": "+faststart"} if suffix == ".mp4" else {}))
    path.write_bytes(path.read_bytes()[: packet_spans(path)[9][0] + 20])
    frames, losses = read(path)
    assert [frame.index for frame in frames[:6]] == list(range(6))
    assert "cut short" in losses[-1]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_bare_stream_put_into_a_container_keeps_its_order_and_times(tmp_path, suffix):
    bare = film(tmp_path / "a.h264", options={"x264-params": "b-adapt=0:scenecut=0"})
    with av.open(str(bare)) as source, av.open(str(tmp_path / f"a{suffix}"), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for index, packet in enumerate(packet for packet in source.demux() if packet.size):
            packet.pts = packet.dts = index * 48_000
            packet.stream = stream
            target.mux(packet)
    frames, losses = read(tmp_path / f"a{suffix}")
    assert [(frame.index, shown_index(frame)) for frame in frames] == [(index, index) for index in range(COUNT)]
    assert (frames[-1].time_s, Video.open(tmp_path / f"a{suffix}").frames_per_s, losses) == (0.92, 25, [])


def test_recordings_that_were_joined_go_on_in_time(tmp_path):
    (tmp_path / "both.ts").write_bytes(film(tmp_path / "a.ts").read_bytes() * 2)
    frames, _ = read(tmp_path / "both.ts")
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(2 * COUNT) / 25)


def test_a_jump_of_hours_is_named_and_not_counted_in_frames(tmp_path):
    later = film(tmp_path / "b.ts", output_ts_offset="7200")
    (tmp_path / "both.ts").write_bytes(film(tmp_path / "a.ts").read_bytes() + later.read_bytes())
    frames, losses = read(tmp_path / "both.ts")
    assert [frame.index for frame in frames] == list(range(2 * COUNT))
    assert "clock jumps by 7199 s after frame 24" in losses[0]


@pytest.mark.parametrize("turns", range(4))
def test_a_phone_video_is_upright(tmp_path, turns):
    upright = np.zeros((64, 96, 3), np.uint8)
    upright[:32, :32] = 200
    stored = [np.ascontiguousarray(np.rot90(upright, -turns))]
    path = film(tmp_path / "a.mp4", pictures=stored, prepare=lambda stream: stream.set_display_rotation(90 * turns))
    assert Video.open(path).size_px == (96, 64)
    np.testing.assert_allclose(read(path)[0][0].pixels, upright, atol=12)


def test_pixels_are_made_square(tmp_path):
    path = film(tmp_path / "a.ts", options={"x264-params": "sar=4/3"})
    assert (Video.open(path).size_px, read(path)[0][0].pixels.shape) == ((128, 64), (64, 128, 3))


def test_a_list_of_other_files_is_no_video(tmp_path):
    film(tmp_path / "private.ts")
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile private.ts\n")
    with pytest.raises(UnreadablePhoto, match="is not a video"):
        Video.open(tmp_path / "a.mp4")


@pytest.mark.parametrize("max_bits_per_s", [0, 50_000])
def test_what_is_written_reads_back_and_is_always_the_same(tmp_path, max_bits_per_s):
    paths = [tmp_path / "vol à 60 m: %d.mp4", tmp_path / os.fsdecode(b"z\xe8bre.mp4")]
    for path in paths:
        write_video(path, (picture(index)[:63, :95] for index in range(COUNT)), 30_000 / 1001, max_bits_per_s)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert (Video.open(paths[1]).size_px, Video.open(paths[1]).frames_per_s) == ((96, 64), 30_000 / 1001)
    assert [shown_index(frame) for frame in read(paths[1])[0]] == list(range(COUNT))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on file size")
@pytest.mark.parametrize("room", [0.0, 0.5, 0.99])
def test_a_full_disk_is_an_error_that_names_the_video_and_keeps_the_earlier_one(tmp_path, room):
    import resource

    write_video(path := tmp_path / "tracks.mp4", GRAIN, 25)
    earlier, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(room * len(earlier)), limits[1]))
    try:
        with pytest.raises(OSError, match=r"tracks\.mp4") as failure:
            write_video(path, GRAIN, 25)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (failure.value.errno, failure.value.filename) == (errno.EFBIG, path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], earlier)


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    path = film(tmp_path / "a.avi", "mpeg4", prepare=lambda stream: stream.container.metadata.update(title="Foret"))
    assert b"Foret" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Foret", "Forêt".encode("latin-1")))
    assert len(read(path)[0]) == COUNT
