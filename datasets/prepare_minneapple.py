"""Build label files from MinneApple's photos and instance masks. See datasets/README.md."""

import argparse
import json
import os
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from partcount_d2.errors import InputError
from partcount_d2.labels.masks import LocalMask
from partcount_d2.labels.model import Category, Labels, Photo
from partcount_d2.labels.to_coco import to_coco
from partcount_d2.photos import PHOTO_SUFFIXES, photo_size

# Also marks the label files that a later run may replace.
DESCRIPTION = "MinneApple (N. Häni, P. Roy and V. Isler, 2020), CC BY-NC-SA 3.0 US; by prepare_minneapple.py"
VAL_SHARE = 0.15


def read_labelled(path: Path, mask_path: Path) -> Photo:
    """A mask holds one number per apple, and 0 for the background."""
    try:
        with Image.open(mask_path) as image:
            numbers = np.asarray(image)
    except FileNotFoundError:
        raise InputError(f"{path}: has no mask {mask_path}") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{mask_path}: damaged, or not a PNG: {error}") from error
    width, height = photo_size(path)
    if numbers.shape != (height, width):
        raise InputError(f"{mask_path}: must be one channel of apple numbers, {width}x{height} as its photo")
    masks = (LocalMask(numbers == number, 0, 0) for number in np.unique(numbers[numbers > 0]))
    # A name is the video's, then "_image" and the frame's number.
    video = path.stem.rpartition("_")[0]
    return Photo(path, width, height, [mask.to_object(width, height) for mask in masks], group=video)


def read_folder(folder: Path) -> list[Photo]:
    paths = sorted(path for path in (folder / "images").glob("[!.]*") if path.suffix.lower() in PHOTO_SUFFIXES)
    if not paths:
        raise InputError(f"{folder / 'images'}: holds no photos")
    return [read_labelled(path, folder / "masks" / f"{path.stem}.png") for path in paths]


def hold_out(photos: list[Photo]) -> tuple[list[Photo], list[Photo]]:
    """Whole videos, the shortest first, since neighbouring frames show the same apples."""
    frames, held = Counter(photo.group for photo in photos), set[str]()
    for video in sorted(frames, key=lambda video: (frames[video], video))[:-1]:
        if sum(frames[one] for one in held) < VAL_SHARE * len(photos):
            held.add(video)
    return [p for p in photos if p.group not in held], [p for p in photos if p.group in held]


def build(root: Path) -> dict[str, list[Photo]]:
    root = root / "detection" if (root / "detection").is_dir() else root
    train = root / "train" if (root / "train").is_dir() else root
    if not (train / "masks").is_dir():
        raise InputError(f"{root}: expected images/ and masks/ here, in train/, or in detection/train/")
    splits = dict(zip(("train", "val"), hold_out(read_folder(train)), strict=True))
    splits["test"] = read_folder(root / "test") if (root / "test" / "masks").is_dir() else []
    return splits


def written_here(path: Path) -> bool:
    try:
        return bool(json.loads(path.read_bytes())["info"]["description"] == DESCRIPTION)
    except (OSError, ValueError, LookupError, TypeError):
        return False


def prepare(root: Path, out: Path) -> None:
    files = {out / f"apples_{split}.json": photos for split, photos in build(root).items()}
    for path in filter(os.path.lexists, files):
        if not written_here(path):
            raise InputError(f"{path}: not written by this script, so not replaced; move it or use --out")
    out.mkdir(parents=True, exist_ok=True)
    for path, photos in files.items():
        if not photos:
            path.unlink(missing_ok=True)  # an earlier run's may overlap today's splits
            print(f"{path}: not written: val needs a second video, and test needs test/masks/")
            continue
        draft = path.with_suffix(".partial")
        draft.write_text(json.dumps(to_coco(Labels([Category("apple")], photos), out, DESCRIPTION)))
        draft.replace(path)
        print(f"{path}: {len(photos)} photos, {sum(len(photo.objects) for photo in photos)} apples")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", metavar="UNPACKED_FOLDER", type=Path)
    parser.add_argument("--out", metavar="DIR", type=Path, help="default: $DETECTRON2_DATASETS/minneapple")
    args = parser.parse_args(argv)
    datasets = Path(os.environ.get("DETECTRON2_DATASETS") or "datasets").expanduser()
    try:
        prepare(args.root, args.out or datasets / "minneapple")
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
