"""What the frame and occlusion do to a mean, measured on labels alone."""

from pathlib import Path

import numpy as np

from partcount_d2.inference.tables import at_edge
from partcount_d2.labels.coco import read_coco
from partcount_d2.labels.model import Object, Photo, boxes_of

from .detections import counted

_FRAME_SHARES, _FRAMES_PER_PHOTO = (0.9, 0.8, 0.6, 0.4), 50


def frame_rows(folder: Path) -> list[list[str]]:
    """Smaller frames are laid over WGISD's labels, so the whole count of each cluster that they cut is known."""
    photos = [
        photo for split in ("train", "val", "test") for photo in read_coco(folder / f"clusters_{split}.json").photos
    ]
    rng, rows = np.random.default_rng(0), [["frame's side", "clusters cut, %", "cut ones kept", "cut ones left out"]]
    for share in _FRAME_SHARES:
        centred, shown, whole = np.concatenate([_framed(photo, share, rng) for photo in photos], axis=1)
        # Counting an object where its centre lies favours no size.
        errors = [100 * (np.nanmean(counts) / np.nanmean(centred) - 1) for counts in (shown, whole)]
        cut = 1 - np.isfinite(whole).sum() / np.isfinite(shown).sum()
        rows.append([f"{share:.0%} of the photo's", f"{100 * cut:.0f}", *(f"{error:+.1f}" for error in errors)])
    return rows


def _framed(photo: Photo, share: float, rng: np.random.Generator) -> np.ndarray:
    """Per cluster and random frame: its count if centred in it, its dots in it, and its count if uncut. Else NaN."""
    size, found = np.array([photo.width, photo.height]), []
    frame = Photo(photo.path, *(share * size).astype(int))
    clusters = [(obj.parts, obj) for obj in photo.objects if obj.parts is not None and not at_edge(obj, photo)]
    for corner in rng.uniform(0, (1 - share) * size, (_FRAMES_PER_PHOTO, 2)):
        for dots, obj in clusters:
            box = boxes_of([obj]).reshape(2, 2) - corner
            inside = (np.abs(np.vstack([box.mean(0), dots - corner]) / (share * size) - 0.5) < 0.5).all(1)
            cut = at_edge(Object(tuple(box.ravel())), frame)
            found.append([len(dots) if inside[0] else np.nan, inside[1:].sum() or np.nan, np.nan if cut else len(dots)])
    return np.array(found).reshape(-1, 3).T


def occlusion_rows(folder: Path) -> list[list[str]]:
    """Labels alone: all dotted clusters, against those that a person judged to be in full view."""
    rows = [["clusters", "number", "cut by the frame, %", "mean dots of the others"]]
    for name, kind in {"in full view (`countable`)": "countable", "all (`clusters`)": "clusters"}.items():
        photos = [p for split in ("train", "val", "test") for p in read_coco(folder / f"{kind}_{split}.json").photos]
        dotted = [obj for photo in photos for obj in counted(photo, photo.objects)]
        counts = [obj.count or 0 for obj in dotted if not obj.at_edge]
        rows.append([name, str(len(dotted)), f"{100 - 100 * len(counts) / len(dotted):.0f}", f"{np.mean(counts):.1f}"])
    return rows
