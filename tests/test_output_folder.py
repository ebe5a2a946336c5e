import pytest

from partcount_d2 import InputError
from partcount_d2.output_folder import OutputFolder


def run(path, files, outdated=()):
    folder = OutputFolder(path, files)
    for name, content in files.items():
        folder.write(name, content)
    folder.finish(outdated)


def test_a_file_that_is_edited_during_the_run_is_kept(tmp_path):
    run(tmp_path, {"a.csv": b"first"})
    folder = OutputFolder(tmp_path, ["a.csv"])
    (tmp_path / "a.csv").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"a\.csv was edited"):
        folder.write("a.csv", b"second")
    assert (tmp_path / "a.csv").read_bytes() == b"edited"
    assert not list(tmp_path.glob("*partial"))


def test_only_untouched_files_are_removed_as_outdated(tmp_path):
    run(tmp_path, {"pictures/old/a.jpg": b"a", "pictures/edited.jpg": b"b"})
    for name in ("edited.jpg", "foreign.jpg"):
        (tmp_path / "pictures" / name).write_bytes(b"theirs")
    run(tmp_path, {}, ["pictures"])
    assert sorted(path.name for path in (tmp_path / "pictures").iterdir()) == ["edited.jpg", "foreign.jpg"]


def test_two_commands_share_a_folder(tmp_path):
    for content in (b"first", b"second"):
        run(tmp_path, {"objects.csv": content})
        run(tmp_path, {"groups.csv": iter([content, b"!"])})
    assert [(tmp_path / name).read_bytes() for name in ("objects.csv", "groups.csv")] == [b"second", b"second!"]


def test_a_killed_run_leaves_nothing_that_looks_foreign(tmp_path):
    OutputFolder(tmp_path, ["a.csv"]).write("a.csv", b"first")
    run(tmp_path, {"a.csv": b"second"})
    assert (tmp_path / "a.csv").read_bytes() == b"second"
