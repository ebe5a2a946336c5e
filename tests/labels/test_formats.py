import json

import pytest
from label_samples import (
    EXPECTED,
    PHOTO,
    SAMPLES,
    cvat_text,
    digest,
    save_photo,
    studio_result,
    studio_text,
    write_sample,
)

from partcount_d2 import InputError
from partcount_d2.labels.doubts import Doubt
from partcount_d2.labels.options import LabelOptions
from partcount_d2.labels.reading import read_labels


def read(folder, name, text, **options):
    (folder / name).write_text(text, encoding="utf-8")
    return read_labels(folder / name, LabelOptions(**options))


def objects(labels):
    return [(obj.box, obj.count) for photo in labels.photos for obj in photo.objects]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")]
)
def test_every_format_gives_the_same_labels_as_a_file_and_as_a_folder(tmp_path, name, encoding, newline):
    path, dots = write_sample(tmp_path, name, encoding, newline)
    assert digest(read_labels(path, LabelOptions(dots=dots))) == EXPECTED
    assert digest(read_labels(tmp_path)) == EXPECTED


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_cut_anywhere_is_read_or_refused_by_name(tmp_path, name):
    path, _ = write_sample(tmp_path, name)
    whole, refused = path.read_bytes(), 0
    for length in range(0, len(whole), len(whole) // 25 + 1):
        path.write_bytes(whole[:length])
        try:
            read_labels(path)
        except InputError as error:
            refused += 1
            assert path.name in str(error)
    assert refused


def test_the_papers_csv_from_a_spreadsheet_with_decimal_commas(tmp_path):
    save_photo(tmp_path / PHOTO)
    text = "Trial 4;;;;;\nPhoto;Class;x1;y1;x2;y2\n" + SAMPLES["paper"]["labels.csv"].replace(",", ";")
    assert digest(read(tmp_path, "labels.csv", text.replace("150.5", "150,5;;"))) == EXPECTED
    with pytest.raises(InputError, match="line 12: 'Total' is not the name of a photo"):
        read(tmp_path, "labels.csv", text + "Total;;1;2;3;4\n")
    with pytest.raises(InputError, match="not a label file"):
        read(tmp_path, "labels.csv", "photo,class,x,width,y,height\na.jpg,spike,1,2,3,4\n")


@pytest.mark.parametrize("entity", ['"aaaa"', 'SYSTEM "other.txt"'])
def test_xml_entities_are_refused(tmp_path, entity):
    with pytest.raises(InputError, match="entities"):
        read(tmp_path, "a.xml", f'<!DOCTYPE a [<!ENTITY e {entity}>]><annotations><image name="&e;"/></annotations>')


def test_cvat_turned_boxes_masks_skeletons_and_counts(tmp_path):
    shapes = """
        <box label="a" xtl="100" ytl="100" xbr="300" ybr="200" rotation="90"><attribute name="Count">7</attribute></box>
        <ellipse label="a" cx="500" cy="500" rx="20" ry="10" group_id="2"/>
        <skeleton label="b" group_id="2"><points points="1,1" outside="0"/><points points="2,2" outside="1"/></skeleton>
        <mask label="a" left="900" top="10" width="3" height="2" rle="1, 2, 3"/>
        <polyline label="stem" points="1,1;2,2"/>"""
    labels = read(tmp_path, "a.xml", cvat_text(shapes))
    assert objects(labels) == [((150, 50, 250, 250), 7), ((480, 490, 520, 510), 1), ((901, 10, 903, 11), None)]
    assert labels.doubts.total(Doubt.OTHER_SHAPE) == 1


def test_label_studio_turns_about_the_corner_and_links_by_parent_or_relation(tmp_path):
    results = [
        {**studio_result("rectangle", "", {"x": 50, "y": 10, "width": 10, "height": 10, "rotation": 90}), "id": "r"},
        {"type": "labels", "id": "r", "value": {"labels": ["spike"]}},
        studio_result("keypointlabels", "spikelet", {"x": 1, "y": 1}, parentID="r"),
        studio_result("keypointlabels", "spikelet", {"x": 2, "y": 1}, id="k"),
        {"type": "relation", "from_id": "r", "to_id": "k"},
    ]
    labels = read(tmp_path, "a.json", studio_text(results, "/data/local-files/?d=plot%201/a%2Bb.jpg"))
    assert digest(labels) == [("a+b.jpg", (2000, 1000), [("spike", (900, 100, 1000, 300), 2)], 0)]


def test_label_studio_takes_the_latest_annotation_and_no_unlabelled_photo(tmp_path):
    def annotation(x, **more):
        return {"result": [studio_result("rectanglelabels", "a", {"x": x, "y": 0, "width": 1, "height": 1})], **more}

    done = [annotation(1, updated_at="2025-02"), annotation(2, updated_at="2025-01"), annotation(3, was_cancelled=True)]
    tasks = [{"data": {"image": "a.jpg"}, "annotations": done}, {"data": {"image": "b.jpg"}, "annotations": []}]
    labels = read(tmp_path, "a.json", json.dumps(tasks))
    assert digest(labels) == [("a.jpg", (2000, 1000), [("a", (20, 0, 40, 10), None)], 0)]
    assert {Doubt.UNLABELLED_TASK, Doubt.OTHER_ANNOTATION} <= set(labels.doubts.kinds())


def test_yolo_polygons_keypoints_and_names_from_yaml(tmp_path):
    save_photo(tmp_path / "a.png", (100, 100))
    (tmp_path / "data.yaml").write_text("names:\n  3: no\n")
    labels = read(tmp_path, "a.txt", "3 .1 .1 .3 .1 .2 .4\n3 .7 .7 .2 .2 .7 .7 2 0 0 0\n")
    assert digest(labels)[0][2] == [("no", (10, 10, 30, 40), None), ("no", (60, 60, 80, 80), 1)]
    for line, cause in ("3 50 50 10 10", "not pixels"), ("1 .5 .5 .1 .1", "no number 1"):
        with pytest.raises(InputError, match=f"a.txt: line 1.*{cause}"):
            read(tmp_path, "a.txt", line)


@pytest.mark.parametrize(("size", "dots"), [(2, ".7 .7 .65 .65 0 0"), (3, ".7 .7 .9 .65 .65 .8 .6 .6 .1 0 0 0")])
def test_yolo_keypoints_with_no_visibility_or_with_scores_are_no_polygon(tmp_path, size, dots):
    save_photo(tmp_path / "a.png", (100, 100))
    (tmp_path / "data.yaml").write_text(f"kpt_shape: [{size + 1}, {size}]\nnames: [ear]\n")
    assert objects(read(tmp_path, "a.txt", f"0 .7 .7 .2 .2 {dots}")) == [((60, 60, 80, 80), 2)]


@pytest.mark.parametrize(("attributes", "name"), [({"name": "", "kind": "ear"}, "ear"), ({"id": "7"}, "object")])
def test_vias_empty_attributes_and_numbers_are_no_labels(tmp_path, attributes, name):
    shape = {"name": "rect", "x": 0, "y": 0, "width": 9, "height": 9}
    content = {"a": {"filename": "a.jpg", "regions": [{"shape_attributes": shape, "region_attributes": attributes}]}}
    assert read(tmp_path, "a.json", json.dumps(content)).categories[0].name == name


def test_dots_with_spaces_beside_yolo_boxes_and_prose(tmp_path):
    save_photo(tmp_path / "a.png", (100, 100))
    (tmp_path / "Classes.TXT").write_text("ear")
    (tmp_path / "a.txt").write_text("0 .5 .5 .2 .2")
    (tmp_path / "dots.txt").write_text("a.png 0 45 45\na.png 0 55 55\n")
    (tmp_path / "notes.txt").write_text("See rows 3 4\n")
    labels = read_labels(tmp_path)
    assert digest(labels) == [("a.png", (100, 100), [("ear", (40, 40, 60, 60), 2)], 0)]
    assert list(labels.doubts.places[Doubt.OTHER_FILE]) == ["notes.txt"]


def test_coco_as_cvat_and_roboflow_export_it(tmp_path):
    content = json.loads(SAMPLES["coco"]["labels.json"])
    content["categories"] = [{"id": 9, "name": "wheat"}, {"id": 0, "name": "spike", "supercategory": "wheat"}]
    content["annotations"][2] |= {"iscrowd": 1, "attributes": {"occluded": False, "count": 7.0}}
    labels = read(tmp_path, "a.json", json.dumps(content))
    assert ([c.name for c in labels.categories], [count for _, count in objects(labels)]) == (["spike"], [3, 2, 7])


def test_coco_corners_in_any_order_empty_boxes_and_crowds(tmp_path):
    content = json.loads(SAMPLES["coco"]["labels.json"])
    first, second, third = content["annotations"]
    first["bbox"], second["bbox"], third["iscrowd"] = [300, 400, -200, -300], [5, 5, 0, 9], 1
    labels = read(tmp_path, "a.json", json.dumps(content))
    assert objects(labels) == [((100, 100, 300, 400), 3)]
    assert not labels.photos[0].exhaustive
    assert {Doubt.CROWD, Doubt.NO_AREA} <= set(labels.doubts.kinds())


@pytest.mark.parametrize(
    ("name", "photos", "boxes", "dots", "first_box"),
    [
        ("coco_keypoints/person_keypoints_train.json", 1, 1, 2, (2, 2, 5, 3)),
        ("cvat/datumaro_export_project_annotations.xml", 6, 6, 9, (0, 2, 4, 4)),
        ("cvat/sorghum_2022_annotations.xml", 220, 0, 3231, None),
        ("label_studio/test_export_coco_data.json", 1, 2, 2, (159.7, 13.2, 191.5, 44.9)),
        ("label_studio/test_export_yolo_data_keypoints.json", 1, 1, 3, (83.9, 13.3, 186.1, 101.9)),
        ("labelme/primitives.json", 1, 5, 1, (32, 35, 132, 135)),
        ("via/unit_test_annotation1.csv", 3, 7, 5, (225, 164, 279, 216)),
        ("via/unit_test_annotation2.json", 3, 7, 5, (225, 164, 279, 216)),
        ("voc", 3, 9, 0, (191, 107.4, 313, 329.4)),
    ],
)
def test_the_tools_own_files(real_files, name, photos, boxes, dots, first_box):
    labels = read_labels(real_files / "formats" / name)
    assert (len(labels.photos), len(objects(labels))) == (photos, boxes)
    assert sum(photo.total_parts + len(photo.stray_parts) for photo in labels.photos) == dots
    assert not boxes or objects(labels)[0][0] == pytest.approx(first_box, abs=0.06)


def test_real_yolo_files(real_files, tmp_path):
    save_photo(tmp_path / "img_1.jpg", (640, 329))
    labels = read_labels(real_files / "formats/yolo/img_1.txt", LabelOptions(tmp_path, None, ["bus"], ["closed_door"]))
    assert digest(labels)[0][2] == [("bus", (10, 9, 627, 295), 2)]


def test_the_wheat_spike_with_parts_as_boxes(real_files):
    path = real_files / "wheat_spike" / "EOA-w.json"
    with pytest.raises(InputError, match=r"--object.*'grain' \(19 boxes\), 'earn' \(1 box\)"):
        read_labels(path)
    (photo,) = read_labels(path, LabelOptions(objects=["earn"], parts=["grain"])).photos
    assert (photo.path.name, [obj.count for obj in photo.objects]) == ("EOA-w.jpg", [19])
