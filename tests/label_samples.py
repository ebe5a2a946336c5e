"""One small scene, written out as each labelling tool writes it."""

import csv
import io
import json

from PIL import Image

PHOTO, SIZE = "épi 1.jpg", (2000, 1000)
BOXES = [(100, 100, 300, 400), (1200, 100, 1400, 500), (600, 600, 800, 900)]
DOTS = [(150, 150.5), (250, 250), (200, 350), (1250, 200), (1350, 400), (1800, 900)]
# Three parts, two parts, not counted, and a dot in no box.
EXPECTED = [(PHOTO, SIZE, [("spike", BOXES[0], 3), ("spike", BOXES[1], 2), ("spike", BOXES[2], None)], 1)]


def digest(labels):
    return [
        (
            photo.path.name,
            (photo.width, photo.height),
            [(labels.categories[obj.category].name, obj.box, obj.count) for obj in photo.objects],
            len(photo.stray_parts),
        )
        for photo in labels.photos
    ]


def save_photo(path, size=SIZE, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", size, 90).save(path, **options)
    return path


def cvat_text(shapes, name=PHOTO):
    image = f'<image id="0" name="{name}" width="{SIZE[0]}" height="{SIZE[1]}">\n{shapes}\n</image>'
    return f'<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n{image}\n</annotations>\n'


def labelme_text(shapes, name=PHOTO):
    """A shape is its label, its type, its points, and perhaps its group."""
    drawn = [dict(zip(("label", "shape_type", "points", "group_id"), shape, strict=False)) for shape in shapes]
    return _json({"shapes": drawn, "imagePath": name, "imageWidth": SIZE[0], "imageHeight": SIZE[1]})


def studio_result(kind, label, value, **more):
    size = {"original_width": SIZE[0], "original_height": SIZE[1]}
    return {"type": kind, "value": value | {kind: [label]}, **size, **more}


def studio_text(results, name="/data/upload/3/0a1b2c3d-épi_1.jpg"):
    return _json([{"data": {"image": name}, "annotations": [{"result": results}]}])


def _json(content):
    return json.dumps(content, ensure_ascii=False, indent=1)


def _csv(rows):
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


_XYWH = [(x1, y1, x2 - x1, y2 - y1) for x1, y1, x2, y2 in BOXES]
_DOTS_TABLE = _csv([("photo", "x", "y"), *((PHOTO, *dot) for dot in DOTS)])
_VIA = [({"name": "rect", "x": x, "y": y, "width": w, "height": h}, {"kind": "spike"}) for x, y, w, h in _XYWH]
_VIA += [({"name": "point", "cx": x, "cy": y}, {"kind": "spikelet"}) for x, y in DOTS]
_VOC_BOX = "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"


def _coco(*extras):
    annotations = [{"image_id": 4, "category_id": 0, "bbox": box, **e} for box, e in zip(_XYWH, extras, strict=True)]
    image = {"id": 4, "file_name": PHOTO, "width": SIZE[0], "height": SIZE[1], "stray_parts": DOTS[5:]}
    return _json({"images": [image], "categories": [{"id": 0, "name": "spike"}], "annotations": annotations})


def _keypoints(dots):
    return {"keypoints": [value for dot in dots for value in (*dot, 2)] + [0, 0, 0]}


# For each format its files. The first is the one to read, and dots.csv goes to --dots.
SAMPLES = {
    "coco": {"labels.json": _coco({"parts": DOTS[:3]}, {"parts": DOTS[3:5]}, {})},
    "keypoints": {"labels.json": _coco(_keypoints(DOTS[:3]), _keypoints(DOTS[3:5]), _keypoints([]))},
    "cvat": {
        "labels.xml": cvat_text(
            "".join('<box label="spike" xtl="{}" ytl="{}" xbr="{}" ybr="{}"/>\n'.format(*box) for box in BOXES)
            + f'<points label="spikelet" points="{";".join(f"{x},{y}" for x, y in DOTS)}"/>'
        )
    },
    "labelme": {
        "épi 1.json": labelme_text(
            [("spike", "rectangle", [box[2:], box[:2]]) for box in BOXES] + [("spikelet", "point", [d]) for d in DOTS]
        )
    },
    "label_studio": {
        "labels.json": studio_text(
            [
                studio_result("rectanglelabels", "spike", {"x": x / 20, "y": y / 10, "width": w / 20, "height": h / 10})
                for x, y, w, h in _XYWH
            ]
            + [studio_result("keypointlabels", "spikelet", {"x": x / 20, "y": y / 10, "width": 1}) for x, y in DOTS]
        )
    },
    "via_json": {
        "labels.json": _json(
            {"a1": {"filename": PHOTO, "regions": [{"shape_attributes": s, "region_attributes": a} for s, a in _VIA]}}
        )
    },
    "via_csv": {
        "labels.csv": _csv(
            [("filename", "file_size", "region_shape_attributes", "region_attributes")]
            + [(PHOTO, 1, json.dumps(shape), json.dumps(attributes)) for shape, attributes in _VIA]
        )
    },
    "yolo": {
        "épi 1.txt": "".join(
            f"0 {(x + w / 2) / 2000} {(y + h / 2) / 1000} {w / 2000} {h / 1000}\n" for x, y, w, h in _XYWH
        ),
        "classes.txt": "spike\n",
        "dots.csv": _DOTS_TABLE,
    },
    "voc": {
        "épi 1.xml": f"<annotation>\n<filename>{PHOTO}</filename>\n"
        + "".join(f"<object><name>spike</name>{_VOC_BOX.format(*box)}</object>\n" for box in BOXES)
        + "</annotation>\n",
        "dots.csv": _DOTS_TABLE,
    },
    "paper": {"labels.csv": _csv([(PHOTO, "spike", *box) for box in BOXES] + [(PHOTO, "spikelet", *d) for d in DOTS])},
}


def write_sample(folder, name, encoding="utf-8", newline="\n"):
    """Returns the label file, and the table of dots or None."""
    save_photo(folder / PHOTO)
    for file, text in SAMPLES[name].items():
        (folder / file).write_text(text, encoding=encoding, newline=newline)
    return folder / next(iter(SAMPLES[name])), folder / "dots.csv" if "dots.csv" in SAMPLES[name] else None
