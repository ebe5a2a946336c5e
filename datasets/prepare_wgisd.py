"""Build the WGISD label files from a clone of github.com/thsant/wgisd. See datasets/README.md."""

import argparse
import filecmp
import json
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pycocotools import mask as rle

Json = dict[str, Any]
Dots = list[list[int]]

GENERATOR = "prepare_wgisd.py"  # marks the label files that a later run may replace
SPLITS = ("train", "val", "test")
# Held out beside the photos of the paper's val_berries.txt.
EXTRA_VAL = {"CDY_20180427_153144437_BURST000_COVER_TOP", "CDY_2027", "CFR_1628"}
WIDTH = 2048  # masks and dots are in pixels at this width
TINY_BOX = 2  # px; a slip of the mouse
MASK_REACH = 10  # px; masks often miss the berries on the rim
BOX_MARGIN = 4  # px; so do boxes, which were fitted to the masks
WIDE_MARGIN = {"CSV_1905": 41}  # one bunch reaches this far out of its box, into its neighbours'
SPILL_OVER = 5  # a box that adds no more dots than this holds only a neighbour's berries


class InputError(Exception):
    """A mistake that the user can put right."""


def note(message: str) -> None:
    print(f"note: {message}", file=sys.stderr)


def read_rows(path: Path, form: str) -> list[tuple[str, list[float]]]:
    """Return each line's NAME, if `form` begins with one, and its numbers."""
    fields, rows = form.split(), []
    named = fields[0] == "NAME"
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        if not (words := line.split()):
            continue
        try:
            values = [float(word) for word in words[named:]]
            if len(words) != len(fields) or not all(abs(value) < 1e6 for value in values):
                raise ValueError
        except ValueError:
            raise InputError(f"{path}, line {number}: expected '{form}', found {line[:60]!r}") from None
        # Only the last part of a name is kept, so that no list can point outside the clone or the output.
        rows.append((Path(words[0]).name.removesuffix(".jpg") if named else "", values))
    return rows


def read_list(path: Path, form: str) -> list[tuple[str, list[float]]]:
    """Like `read_rows`, for the lists that a partial clone may lack."""
    if path.exists():
        return read_rows(path, form)
    note(f"{path} is missing; taken as empty")
    return []


def read_masks(path: Path) -> np.ndarray:
    """Return H x W x boxes booleans."""
    try:
        with path.open("rb") as file:
            masks: np.ndarray = np.load(file)["arr_0"] > 0
    except (ValueError, LookupError, EOFError, TypeError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path}: not a NumPy archive that holds 'arr_0'; restore it with git") from None
    if masks.ndim != 3:
        raise InputError(f"{path}: expected H x W x boxes, found shape {masks.shape}")
    return masks


def read_size(path: Path) -> tuple[int, int]:
    try:
        with Image.open(path) as photo:
            size, orientation = photo.size, photo.getexif().get(0x0112, 1)
    except OSError:
        raise InputError(f"{path}: not a readable photo; restore it with git") from None
    # partcount applies EXIF rotation, which would turn the photo from under its labels.
    if 2 <= orientation <= 8:
        raise InputError(f"{path}: has an EXIF rotation; store it upright, without the tag")
    return size


def read_boxes(path: Path, width: int, height: int) -> list[list[int]]:
    """Return [x, y, w, h] in whole pixels for every line of a YOLO file."""
    boxes: list[list[int]] = []
    for _, (_, cx, cy, w, h) in read_rows(path, "CLASS CX CY W H"):
        if not all(0 <= value <= 1 for value in (cx, cy, w, h)):
            raise InputError(f"{path}: box {len(boxes) + 1} is not in fractions of the photo, from 0 to 1")
        x1, x2 = (int(np.clip((cx + side * w / 2) * width, 0, width)) for side in (-1, 1))
        y1, y2 = (int(np.clip((cy + side * h / 2) * height, 0, height)) for side in (-1, 1))
        boxes.append([x1, y1, x2 - x1, y2 - y1])
    return boxes


def assign_to_masks(dots: Dots, masks: np.ndarray, keep: list[int]) -> dict[int | None, Dots]:
    """Group the dots by the nearest of the masks in `keep`; those out of reach go under None."""
    groups: dict[int | None, Dots] = {}
    for x, y in sorted(dots):
        left, top = max(x - MASK_REACH, 0), max(y - MASK_REACH, 0)
        window = masks[top : max(y + MASK_REACH + 1, 0), left : max(x + MASK_REACH + 1, 0), keep]
        ys, xs, owners = np.nonzero(window)
        distances = np.hypot(xs + left - x, ys + top - y)
        in_reach = distances.size and distances.min() <= MASK_REACH
        groups.setdefault(keep[owners[distances.argmin()]] if in_reach else None, []).append([x, y])
    return groups


def assign_to_boxes(dots: Dots, boxes: dict[int, list[int]], margin: int) -> dict[int, Dots]:
    """Group the dots by the fewest boxes that cover them: upstream does not say which it dotted."""
    points, xywh = np.array(dots), np.array(list(boxes.values())).reshape(-1, 1, 4)
    gaps = np.maximum(xywh[..., :2] - points, points - xywh[..., :2] - xywh[..., 2:]).clip(min=0)
    covers = gaps.max(axis=2) <= margin  # boxes x dots
    if not covers.any():
        return {}
    owners = np.full(len(dots), -1)
    chosen: list[int] = []
    while True:
        gains = covers & (owners < 0)
        best = int(gains.sum(axis=1).argmax())
        if chosen and gains[best].sum() <= SPILL_OVER:
            break
        owners[gains[best]] = best
        chosen.append(best)
    nearest = np.array(chosen)[np.linalg.norm(gaps[chosen], axis=2).argmin(axis=0)]
    owners = np.where(owners < 0, nearest, owners)
    return {list(boxes)[row]: points[owners == row].tolist() for row in chosen}


def label_photo(clone: Path, name: str, image_id: int, passes: list[Dots]) -> dict[str, tuple[Json, list[Json]]]:
    """Return the image and annotations for each set that has this photo. `passes` are its countable dots."""
    photo, box_file, mask_file = (clone / "data" / f"{name}.{suffix}" for suffix in ("jpg", "txt", "npz"))
    masks = read_masks(mask_file) if mask_file.exists() else None
    if photo.exists():
        width, height = read_size(photo)
    elif masks is not None:
        note(f"{photo} is missing; its size comes from its masks")
        height, width = masks.shape[:2]
    else:
        note(f"{photo} is missing and has no masks to give its size; left out")
        return {}
    if width != WIDTH:
        raise InputError(f"{photo if photo.exists() else mask_file}: {width} px wide; the labels need {WIDTH}")
    lines = read_boxes(box_file, width, height)
    if masks is not None and masks.shape != (wanted := (height, width, len(lines))):
        raise InputError(f"{mask_file}: has shape {masks.shape}, but the photo and its boxes need {wanted}")
    boxes = {line: box for line, box in enumerate(lines) if min(box[2:]) > TINY_BOX}

    def annotation(line: int) -> Json:
        box = boxes[line]
        ids = {"id": 100 * image_id + line, "image_id": image_id, "category_id": 1}
        return {**ids, "bbox": box, "area": box[2] * box[3], "iscrowd": 0}

    if len(lines) > 100:
        raise InputError(f"{box_file}: more than 100 boxes, so its annotation ids would clash")
    image: Json = {"id": image_id, "file_name": f"images/{name}.jpg", "width": width, "height": height}
    image["group"] = name.split("_")[0]
    clusters, strays = {line: annotation(line) for line in boxes}, {}
    if masks is not None:
        for line, cluster in clusters.items():
            encoded = rle.encode(np.asfortranarray(masks[:, :, line], dtype=np.uint8))
            cluster["area"] = int(rle.area(encoded))
            cluster["segmentation"] = {"size": [height, width], "counts": encoded["counts"].decode()}
        if (dot_file := clone / "contrib" / "berries" / f"{name}-berries.txt").exists():
            dots = [[round(x), round(y)] for _, (x, y) in read_rows(dot_file, "X Y")]
            groups = assign_to_masks(dots, masks, list(boxes))
            strays = {"stray_parts": groups.get(None, [])}
            # A cluster with no dot was passed over, and gets no "parts": [] would mean zero berries.
            for line in clusters.keys() & groups.keys():
                clusters[line]["parts"] = groups[line]
    labels = {"clusters": ({**image, **strays}, list(clusters.values()))}

    counted: dict[int, Dots] = {}
    for dots in passes:
        if not (found := assign_to_boxes(dots, boxes, WIDE_MARGIN.get(name, BOX_MARGIN))):
            raise InputError(f"{box_file}: no box holds any of this photo's dots in *_berries.txt")
        if found.keys() & counted.keys():
            note(f"{name}: a bunch is dotted twice; the first dots are kept")
        counted = found | counted
    if counted:
        countable = [{**annotation(line), "parts": counted[line]} for line in sorted(counted)]
        labels["countable"] = ({**image, "exhaustive": False}, countable)
    return labels


def build(clone: Path) -> dict[str, Json]:
    """Return the six label files by name."""
    if not (clone / "train.txt").is_file():
        raise InputError(f"{clone / 'train.txt'} is missing; give a clone of github.com/thsant/wgisd")
    passes: dict[str, list[Dots]] = {}
    val = set(EXTRA_VAL)
    for split in SPLITS:
        rows = read_list(clone / f"{split}_berries.txt", "NAME CLASS X Y")
        # A photo that comes back further down the list was dotted again.
        for name, run in groupby(rows, key=lambda row: row[0]):
            passes.setdefault(name, []).append([[round(x), round(y)] for _, (_, x, y) in run])
            if split == "val":
                val.add(name)
    splits = {name: "val" if name in val else "train" for name, _ in read_rows(clone / "train.txt", "NAME")}
    splits |= {name: "test" for name, _ in read_list(clone / "test.txt", "NAME")}
    if unlisted := sorted(passes.keys() - splits.keys()):
        note(f"dotted, but in neither train.txt nor test.txt, so left out: {', '.join(unlisted)}")

    files: dict[str, Json] = {
        f"{kind}_{split}.json": {
            "info": {"description": f"Embrapa WGISD, {kind}, {split}; see README.md", "generator": GENERATOR},
            "categories": [{"id": 1, "name": "cluster", "part": "berry"}],
            "images": [],
            "annotations": [],
        }
        for kind in ("clusters", "countable")
        for split in SPLITS
    }
    for image_id, name in enumerate(sorted(splits), 1):
        for kind, (image, annotations) in label_photo(clone, name, image_id, passes.get(name, [])).items():
            files[f"{kind}_{splits[name]}.json"]["images"].append(image)
            files[f"{kind}_{splits[name]}.json"]["annotations"] += annotations
    if not any(labels["images"] for labels in files.values()):
        raise InputError(f"{clone / 'data'}: holds none of the photos in train.txt and test.txt")
    return files


def written_here(path: Path) -> bool:
    try:
        return bool(json.loads(path.read_bytes())["info"]["generator"] == GENERATOR)
    except (OSError, ValueError, LookupError, TypeError):
        return False


def prepare(clone: Path, out: Path) -> None:
    files = build(clone)
    names = sorted({Path(image["file_name"]).name for labels in files.values() for image in labels["images"]})
    photos = {out / "images" / name: source for name in names if (source := clone / "data" / name).exists()}
    # Everything is checked before anything is written, so that a refusal leaves `out` as it was.
    for path in filter(os.path.lexists, [*(out / name for name in files), *photos]):
        if not (filecmp.cmp(path, photos[path], shallow=False) if path in photos else written_here(path)):
            raise InputError(f"{path}: not written by this script, so not replaced; move it or use --out")
    (out / "images").mkdir(parents=True, exist_ok=True)
    # Files arrive by renaming: half a file, left by Ctrl-C, would be refused as someone else's.
    with tempfile.TemporaryDirectory(dir=out) as folder:
        draft = Path(folder) / "draft"
        for path, source in photos.items():
            if not path.exists():
                shutil.move(shutil.copyfile(source, draft), path)
        for name, labels in files.items():
            draft.write_text(json.dumps(labels, separators=(",", ":")))
            draft.replace(out / name)
            print(f"{out / name}: {len(labels['images'])} photos, {len(labels['annotations'])} clusters")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", metavar="UPSTREAM_CLONE", type=Path)
    parser.add_argument("--out", metavar="DIR", type=Path, help="default: $DETECTRON2_DATASETS/wgisd")
    args = parser.parse_args(argv)
    root = Path(os.environ.get("DETECTRON2_DATASETS") or "datasets").expanduser()
    try:
        prepare(args.clone, args.out or root / "wgisd")
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
