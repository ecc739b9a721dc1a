import hashlib
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import yaml
from click.testing import CliRunner

from synthgen.animals.rig_file import load_rig
from synthgen.assets.download import download_folder
from synthgen.assets.manifest import NOT_STATED, listings, resolve, state_of
from synthgen.cli import main
from synthgen.core.errors import UserError


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def asset_folder(folder, *entries):
    folder.mkdir(exist_ok=True)
    (folder / "manifest.yaml").write_text(yaml.safe_dump({"assets": list(entries)}))
    return folder


def assets_command(*arguments):
    return CliRunner().invoke(main, ["assets", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    root, requests = tmp_path / "served", []
    root.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    def offer(name, data):
        (root / name).write_bytes(data)
        return {"url": f"http://127.0.0.1:{http.server_port}/{name.replace(' ', '%20')}", "sha256": sha256(data)}

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield SimpleNamespace(root=root, requests=requests, offer=offer)
        http.shutdown()


def test_every_shipped_asset_is_credited_and_is_here_or_pinned(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path))
    for listing in listings().values():
        assert NOT_STATED not in (listing.entry.licence, listing.entry.credit)
        assert state_of(listing, hashed=True) == ("not fetched" if listing.entry.downloads else "ready"), listing


def test_shipped_downloads_saved_by_hand_pass_their_hashes_and_rig_files(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path))
    for listing in (one for one in listings().values() if one.entry.downloads):
        entry = listing.entry
        folder = download_folder(entry.name, entry.downloads)
        folder.mkdir()
        for download in entry.downloads:
            shutil.copy(next(shared.glob(f"assets/**/{download.file_name}")), folder)
        assert state_of(listing, hashed=True) == "ready"  # so that nothing is fetched below
        (asset,) = resolve(entry.name, entry.kind)
        if entry.kind == "animal":
            assert load_rig(asset.path).model == folder / entry.downloads[0].file_name


def test_a_download_is_fetched_once_and_mended_when_damaged(server, tmp_path):
    entry = {"name": "dusk", "kind": "hdri", "credit": "Me", "downloads": [server.offer("at dusk.hdr", b"sky")]}
    folder = asset_folder(tmp_path / "mes fichiers é", entry)
    assert "not fetched" in assets_command("verify", "dusk", "--folder", folder).output
    for _ in range(2):
        (asset,) = resolve("Dusk", "hdri", [folder])
    assert (asset.path.name, asset.path.read_bytes(), asset.credit) == ("at dusk.hdr", b"sky", "Me")
    assert len(server.requests) == 1

    asset.path.write_bytes(b"sk")
    verified = assets_command("verify", "dusk", "--folder", folder)
    assert (verified.exit_code, "dusk: changed" in verified.output) == (1, True)
    assert assets_command("fetch", "dusk", "--folder", folder).exit_code == 0
    assert assets_command("verify", "dusk", "--folder", folder).exit_code == 0
    assert ["dusk", "hdri", "ready", "not", "stated", "Me"] in map(
        str.split, assets_command("list", "--folder", folder).output.splitlines()
    )


def test_a_downloaded_model_gets_its_rig_file_beside_it(server, tmp_path):
    downloads = [server.offer("okapi.gltf", b"model"), server.offer("c.png", b"coat") | {"file": "textures/c.png"}]
    folder = asset_folder(
        tmp_path / "mine", {"name": "okapi", "kind": "animal", "path": "r.yaml", "downloads": downloads}
    )
    (folder / "r.yaml").write_text("model: okapi.gltf")
    (asset,) = resolve("okapi", "animal", [folder])
    assert asset.path.read_text() == "model: okapi.gltf"
    assert [(asset.path.parent / name).read_bytes() for name in ("okapi.gltf", "textures/c.png")] == [b"model", b"coat"]


@pytest.mark.parametrize(("served", "message"), [(b"other", "sha256 differs"), (None, "HTTP 404")])
def test_a_wrong_or_absent_download_leaves_nothing(server, tmp_path, served, message):
    folder = asset_folder(
        tmp_path / "mine", {"name": "a", "kind": "hdri", "downloads": [server.offer("a.hdr", b"sky")]}
    )
    (server.root / "a.hdr").write_bytes(served) if served else (server.root / "a.hdr").unlink()
    with pytest.raises(UserError, match=message):
        resolve("a", "hdri", [folder])
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", ["../a.hdr", "/a.hdr", "..\\a.hdr"])
def test_a_download_cannot_leave_the_cache(server, tmp_path, name):
    entry = {"name": "a", "kind": "hdri", "downloads": [server.offer("a.hdr", b"sky") | {"file": name}]}
    with pytest.raises(UserError, match="plain name"):
        listings([asset_folder(tmp_path / "mine", entry)])


def test_a_users_entry_replaces_ours_and_its_hash_is_checked(tmp_path):
    entry = {"name": "forest", "kind": "hdri", "path": "f.exr", "sha256": sha256(b"mine"), "licence": "CC-BY-4.0"}
    folder = asset_folder(tmp_path, entry)
    (folder / "f.exr").write_bytes(b"mine")
    assert resolve("forest", "hdri", [folder]) == resolve(str(folder), "hdri", [folder])
    assert resolve("forest", "hdri", [folder])[0].licence == "CC-BY-4.0"
    (folder / "f.exr").write_bytes(b"edited")
    with pytest.raises(UserError, match=sha256(b"edited")):
        resolve("forest", "hdri", [folder])


def test_plain_files_and_folders_need_no_manifest(tmp_path):
    for name in ("b.JPG", "a.png", "._a.png", "notes.txt"):
        (tmp_path / name).write_text(name)
    (tmp_path / "rig.yaml").write_text("Licence: CC0-1.0\ncredit: An artist")
    assert [one.name for one in resolve(str(tmp_path), "texture")] == ["a", "b"]
    (rig,) = resolve(str(tmp_path / "rig.yaml"), "animal")
    assert (rig.licence, rig.credit) == ("CC0-1.0", "An artist")
    with pytest.raises(UserError, match="found no hdri"):
        resolve(str(tmp_path), "hdri")
    with pytest.raises(UserError, match="synthgen rig"):
        resolve(str(tmp_path / "a.png"), "animal")


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(UserError, match='Did you mean "zebra"'):
        resolve("zebar", "animal")
