import pytest

from synthgen.blender import finding
from synthgen.blender.finding import BLENDER_VARIABLE, blender_program
from synthgen.core.errors import UserError


@pytest.fixture
def without_bpy(tmp_path, monkeypatch):
    monkeypatch.setattr(finding, "has_bpy_module", lambda: False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv(BLENDER_VARIABLE, raising=False)


def blender_in(folder, version):
    program = folder / finding.PROGRAM
    program.parent.mkdir(parents=True)
    program.write_text(f"#!/bin/sh\necho 'a warning'\necho 'Blender {version}'\n")
    program.chmod(0o755)
    return program


def test_another_version_is_passed_over_for_one_that_blenderproc_downloaded(without_bpy, tmp_path):
    blender_in(tmp_path / "bin", "4.20.1")
    with pytest.raises(UserError, match=r"needs Blender 4\.2, and none was found\. .*SYNTHGEN_BLENDER") as refusal:
        blender_program()
    assert "\n" not in str(refusal.value)
    downloaded = blender_in(tmp_path / "blender" / "blender-4.2.1-linux-x64", "4.2.1 LTS")
    assert blender_program() == downloaded


def test_one_on_the_path_is_found(without_bpy, tmp_path):
    assert blender_in(tmp_path / "bin", "4.2.9 LTS") == blender_program()


def test_a_given_one_comes_before_the_module_and_is_checked(tmp_path, monkeypatch):
    program = blender_in(tmp_path / "my é", "4.2.3")
    for given in (program, f'"{tmp_path / "my é"}"'):
        monkeypatch.setenv(BLENDER_VARIABLE, str(given))
        assert blender_program() == program
    for given, cause in ((blender_in(tmp_path / "new", "5.0.1"), "Blender 5.0.1"), (tmp_path, "no Blender there")):
        monkeypatch.setenv(BLENDER_VARIABLE, str(given))
        with pytest.raises(UserError, match=cause):
            blender_program()
