from partcount_d2.inference.inputs import find_photos
from partcount_d2.output_folder import OutputFolder
from partcount_d2.own_files import TRAINING_MARK


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_a_users_folder_named_overlays_keeps_its_photos(tmp_path):
    touch(tmp_path, "overlays/mine.jpg")
    OutputFolder(tmp_path, []).write("overlays/drawn.jpg", b"")
    assert list(find_photos([tmp_path])) == ["overlays/mine.jpg"]


def test_overlays_are_known_through_a_link(tmp_path):
    touch(tmp_path, "photos/a.jfif")
    OutputFolder(tmp_path / "out", []).write("overlays/plot/drawn.jpg", b"")
    (tmp_path / "photos/link").symlink_to(tmp_path / "out/overlays/plot")
    assert list(find_photos([tmp_path / "photos"])) == ["a.jfif"]


def test_a_stopped_trainings_copies_and_windows_files_are_no_photos(tmp_path):
    touch(tmp_path, "a.jpg", "Thumbs.db", "model.training/0.jpg", f"model.training/{TRAINING_MARK}")
    assert list(find_photos([tmp_path])) == list(find_photos(tmp_path.iterdir())) == ["a.jpg"]
