"""From shapes to objects: roles, links, folders, and finding the photos."""

import pytest
from label_samples import EXPECTED, PHOTO, SAMPLES, cvat_text, digest, labelme_text, save_photo, write_sample
from PIL import ExifTags, Image

from partcount_d2 import InputError
from partcount_d2.inference.model_folder import INFO, WEIGHTS
from partcount_d2.labels.doubts import Doubt
from partcount_d2.labels.model import Category
from partcount_d2.labels.options import LabelOptions
from partcount_d2.labels.reading import read_labels
from partcount_d2.output_folder import OutputFolder
from partcount_d2.own_files import TRAINING_MARK


def box(label, x1, y1, x2, y2, group=None):
    return label, "rectangle", [(x1, y1), (x2, y2)], group


def dot(label, x, y, group=None):
    return label, "point", [(x, y)], group


@pytest.fixture
def read(tmp_path):
    def read_shapes(*shapes, **options):
        (tmp_path / "a.json").write_text(labelme_text(shapes), encoding="utf-8")
        return read_labels(tmp_path / "a.json", LabelOptions(**options))

    return read_shapes


def counts(labels):
    return [obj.count for photo in labels.photos for obj in photo.objects]


def test_labels_that_differ_in_case_or_spaces_are_one(read):
    labels = read(
        box("Wheat ear", 0, 0, 9, 9), box(" wheat  ear", 20, 0, 29, 9), dot("Grain ", 5, 5), dot("grain", 25, 5)
    )
    assert (labels.categories, counts(labels)) == ([Category("wheat ear", "grain")], [1, 1])


def test_a_link_beats_position_and_a_broken_link_falls_back_to_it(read):
    labels = read(box("a", 0, 0, 90, 90, 0), box("a", 100, 0, 190, 90, 1), dot("b", 110, 50, 0), dot("b", 150, 50, 7))
    assert [obj.parts.tolist() for obj in labels.photos[0].objects] == [[[110, 50]], [[150, 50]]]
    assert labels.doubts.total(Doubt.BROKEN_LINK) == 1


def test_polygons_of_a_group_are_one_object_and_hold_only_their_own_dots(read):
    pieces = [("a", "polygon", [(x, 0), (x + 100, 0), (x, 100)], 1) for x in (0, 200)]
    labels = read(*pieces, dot("b", 20, 20), dot("b", 220, 20), dot("b", 150, 90))
    assert digest(labels)[0][2:] == ([("a", (0, 0, 300, 100), 2)], 1)


def test_dots_of_several_labels_need_a_choice_and_the_rest_is_reported(read, caplog):
    shapes = box("a", 0, 0, 90, 90), dot("berry", 10, 10), dot("berry", 50, 50), dot("stem", 40, 5)
    with pytest.raises(InputError, match=r"--part.*'berry' \(2 dots\), 'stem' \(1 dot\)"):
        read(*shapes)
    with pytest.raises(InputError, match=r"nothing has the label 'bery'.*'berry'"):
        read(*shapes, parts=["bery"])
    assert counts(read(*shapes, parts=["Berry"])) == [2]
    assert Doubt.OTHER_LABEL.value in caplog.text
    assert counts(read(*shapes, parts=["berry", "stem"])) == [3]


def test_each_class_takes_only_its_own_kind_of_part(read):
    ears = [dot("grain", x, 50) for x in (10, 40, 70, 95)]
    labels = read(box("ear", 0, 0, 100, 99), box("pod", 80, 0, 200, 99), *ears, dot("pea", 150, 50), dot("pea", 120, 9))
    assert (labels.categories, counts(labels)) == ([Category("ear", "grain"), Category("pod", "pea")], [4, 2])


def test_parts_as_small_boxes(read):
    shapes = box("ear", 0, 0, 100, 100), box("grain", 10, 10, 20, 30), box("grain", 50, 50, 60, 60)
    with pytest.raises(InputError, match="'grain' lie inside others"):
        read(*shapes)
    assert read(*shapes, parts=["grain"]).photos[0].objects[0].parts.tolist() == [[15, 20], [55, 55]]


def test_exhaustive(read):
    assert read(box("a", 0, 0, 9, 9)).photos[0].exhaustive
    assert not read(box("a", 0, 0, 9, 9), exhaustive=False).photos[0].exhaustive
    assert not read(dot("b", 5, 5)).photos[0].exhaustive  # its objects must not become background


def test_slips_are_noted(read):
    grid = [(x, y) for x in range(10, 100, 20) for y in range(10, 100, 20)]
    once = [box("a", 0, 0, 100, 100, 1), *(dot("b", x, y) for x, y in grid)]
    assert read(*once).doubts.kinds() == [Doubt.MISSING_PHOTO]
    for extra, kind in [
        ([dot("b", x + 2, y + 1) for x, y in grid], Doubt.DOTTED_TWICE),
        ([dot("b", 10, 10)], Doubt.REPEATED_DOT),
        ([box("a", 1, 1, 101, 100)], Doubt.BOXED_TWICE),
        ([dot("b", 900, 900, 1)], Doubt.FAR_DOT),
        ([box("a", 3000, 0, 3100, 50)], Doubt.OFF_PHOTO),
    ]:
        assert read(*once, *extra).doubts.total(kind) == 1
    with pytest.raises(InputError, match="lies in no photo"):
        read(box("a", 0, 0, 1e300, 9))


@pytest.mark.parametrize(
    "name",
    [
        "C:\\Users\\me\\plot2\\IMG 1.jpg",
        "plot2\\img 1.JPG",
        "/srv/plot2/0a1b2c3d-IMG_1.jpg",
        "plot2/IMG_1_jpg.rf.0123456789abcdef0123456789abcdef.jpg",
        "plot2/IMG 1.png",
    ],
)
def test_photos_are_found_under_the_names_that_tools_give_them(tmp_path, name):
    _, second = (save_photo(tmp_path / "photos" / plot / "IMG 1.jpg", (8, 8)) for plot in ("plot1", "plot2"))
    (tmp_path / "a.xml").write_text(cvat_text("", name))
    assert read_labels(tmp_path / "a.xml").photos[0].path == second


def test_no_namesake_stands_in_for_a_photo(tmp_path):
    for name in "plot1/a.jpg", "plot2/b.jpg", "plot3/b.jpg", "20240612-c.jpg":
        save_photo(tmp_path / name, (8, 8))
    for name in "plot2/a.jpg", "20240613-c.jpg":
        (tmp_path / "a.xml").write_text(cvat_text("", name))
        assert read_labels(tmp_path / "a.xml").doubts.total(Doubt.MISSING_PHOTO) == 1
    (tmp_path / "a.xml").write_text(cvat_text("", "b.jpg"))
    with pytest.raises(InputError, match=r"may be .*plot2.* or .*plot3"):
        read_labels(tmp_path / "a.xml")


def test_a_renamed_photo_beside_its_label_file(tmp_path):
    path, _ = write_sample(tmp_path, "labelme")
    path.rename(tmp_path / "new.json")
    (tmp_path / PHOTO).rename(tmp_path / "new.JPG")
    assert read_labels(tmp_path).photos[0].path == tmp_path / "new.JPG"


@pytest.mark.parametrize("layout", ["{kind}/{split}", "{split}/{kind}"])
def test_yolos_folders(tmp_path, layout):
    photos = []
    for split in "train", "val":
        photos.append(save_photo(tmp_path / layout.format(kind="images", split=split) / "a.jpg", (8, 8)))
        (labels := tmp_path / layout.format(kind="labels", split=split)).mkdir(parents=True)
        (labels / "a.txt").write_text("0 .5 .5 .5 .5")
    assert [photo.path for photo in read_labels(tmp_path).photos] == photos
    assert [photo.path for photo in read_labels(labels).photos] == photos[1:]
    photos[1].rename(photos[1].with_name("b.jpg"))
    assert read_labels(tmp_path).doubts.total(Doubt.MISSING_PHOTO) == 1


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_a_size_taken_from_the_photo_follows_its_rotation(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    save_photo(tmp_path / f"a{suffix}", (40, 20), exif=exif)
    (tmp_path / "a.txt").write_text("0 .5 .5 1 1")
    assert read_labels(tmp_path).photos[0].objects[0].box == (0, 0, 20, 40)


def test_a_folder_passes_over_other_files_but_not_broken_or_doubled_labels(tmp_path):
    path, _ = write_sample(tmp_path, "labelme")
    (tmp_path / "notes.txt").write_text("sunny")
    (tmp_path / "._a.json").write_bytes(b"\0")
    labels = read_labels(tmp_path)
    assert (digest(labels), list(labels.doubts.places[Doubt.OTHER_FILE])) == (EXPECTED, ["notes.txt"])
    for text, cause in [
        ("{", "not valid JSON"),
        (path.read_text("utf-8"), "labelled twice"),
        (SAMPLES["coco"]["labels.json"], "several formats"),
    ]:
        (tmp_path / "copy.json").write_text(text, encoding="utf-8")
        with pytest.raises(InputError, match=cause):
            read_labels(tmp_path)


def test_dots_for_other_photos(tmp_path):
    path, dots = write_sample(tmp_path, "voc")
    dots.write_text(SAMPLES["voc"]["dots.csv"] + "other.jpg,1,2\n", encoding="utf-8")
    labels = read_labels(path, LabelOptions(dots=dots, parts=["spikelet"]))
    assert (digest(labels), labels.doubts.total(Doubt.UNKNOWN_PHOTO)) == (EXPECTED, 1)
    assert labels.categories == [Category("spike", "spikelet")]
    with pytest.raises(InputError, match=r"only dots.*--dots"):
        read_labels(dots)
    dots.write_text("photo,x,y\nother.jpg,1,2\n")
    with pytest.raises(InputError, match="names none of the labels' photos"):
        read_labels(path, LabelOptions(dots=dots))


@pytest.mark.parametrize("folder", ["../photos", "{top}/photos", "photos"])
def test_images_names_copies_though_the_first_photos_are_still_there(tmp_path, folder):
    _, copy = (save_photo(tmp_path / name / "a.jpg", (8, 8)) for name in ("photos", "copies"))
    (tmp_path / "a.xml").write_text(cvat_text("", f"{folder.format(top=tmp_path)}/a.jpg"))
    assert read_labels(tmp_path / "a.xml", LabelOptions(copy.parent)).photos[0].path == copy
    (tmp_path / "empty").mkdir()
    found = read_labels(tmp_path / "a.xml", LabelOptions(tmp_path / "empty")).photos[0].path
    assert found.is_file() == (folder != "photos")


@pytest.mark.parametrize("name", ["coco", "labelme"])
def test_results_among_the_labels_are_no_labels(tmp_path, name):
    write_sample(tmp_path, name)
    other = SAMPLES["coco"]["labels.json"].replace(PHOTO, "other.jpg").encode()
    OutputFolder(tmp_path / "out", []).write("predictions.json", other)
    for folder, marks in {"model": [INFO, WEIGHTS], "model2.training": [TRAINING_MARK]}.items():
        (tmp_path / folder).mkdir()
        for file in "train.json", *marks:
            (tmp_path / folder / file).write_bytes(b"{}" if file in marks else other)
    labels = read_labels(tmp_path)
    assert digest(labels) == EXPECTED
    assert list(labels.doubts.places[Doubt.OWN_FILE]) == ["model/train.json", "out/predictions.json"]
    assert len(read_labels(tmp_path / "out").photos) == 1


def test_corrected_predictions_are_labels(tmp_path):
    write_sample(tmp_path, "coco")
    OutputFolder(tmp_path / "out", []).write("predictions.json", b"{}")
    (tmp_path / "out/predictions.json").write_text(SAMPLES["coco"]["labels.json"].replace(PHOTO, "other.jpg"))
    assert len(read_labels(tmp_path).photos) == 2


def test_part_names_the_parts_of_labels_that_draw_none(read):
    assert read(box("ear", 0, 0, 9, 9), parts=["grain"]).categories == [Category("ear", "grain")]
    with pytest.raises(InputError, match="nothing has the label 'grian'"):
        read(box("ear", 0, 0, 9, 9), box("grain", 1, 1, 2, 2), objects=["ear"], parts=["grian"])
