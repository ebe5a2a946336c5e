"""A picture that is painted back to front, and remembers which parts stay visible."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import find_objects

from ..labels.masks import LocalMask
from ..labels.model import Object

# A part counts when at least this share of it can be seen.
_VISIBLE_SHARE = 0.3


@dataclass
class RenderedObject(Object):
    actual: int = 0  # all its parts, the hidden ones too


class Canvas:
    def __init__(self, background: np.ndarray) -> None:
        self.pixels = background
        self._top_part = np.zeros(background.shape[:2], np.int32)  # 0 where no part shows
        self._owners = [-1]
        self._areas = [1.0]

    def paint(self, left: int, top: int, colour: np.ndarray, alpha: np.ndarray, owner: int | None = None) -> None:
        """Lay an (h, w, 3) sprite over the picture. With `owner`, it is a part of that object."""
        part = 0
        if owner is not None:
            part = len(self._owners)
            self._owners.append(owner)
            self._areas.append(float(alpha.sum()))
        height, width = self._top_part.shape
        x1, y1 = max(left, 0), max(top, 0)
        x2, y2 = min(left + alpha.shape[1], width), min(top + alpha.shape[0], height)
        if x1 >= x2 or y1 >= y2:
            return
        place, inside = np.s_[y1:y2, x1:x2], np.s_[y1 - top : y2 - top, x1 - left : x2 - left]
        alpha = alpha[inside].astype(np.float32)
        sprite = colour[inside].clip(0, 255).astype(np.uint8)
        self.pixels[place] = cv2.blendLinear(sprite, self.pixels[place], alpha, 1 - alpha)
        self._top_part[place][alpha > 0.5] = part

    def photo(self, rng: np.random.Generator) -> np.ndarray:
        """The picture with a lens's softness and a sensor's grain."""
        grain = rng.integers(0, 7, self.pixels.shape, dtype=np.uint8)
        return cv2.add(cv2.GaussianBlur(self.pixels, (0, 0), 0.6), grain)

    def outlines(self) -> list[Object]:
        """Each part that counts as an object of its own, with the mask of what shows."""
        height, width = self._top_part.shape
        masks = {
            part: LocalMask(self._top_part[place] == part, place[1].start, place[0].start)
            for part, place in enumerate(find_objects(self._top_part), 1)
            if place
        }
        shown = (mask for part, mask in masks.items() if mask.area >= _VISIBLE_SHARE * self._areas[part])
        return [mask.to_object(width, height) for mask in shown]

    def objects(self) -> list[Object]:
        """Each object that shows a part: a box around what shows, and a dot in the middle of each part."""
        ys, xs = np.nonzero(self._top_part)
        parts, owners = self._top_part[ys, xs], np.array(self._owners)
        shown = np.bincount(parts, minlength=len(owners))
        sums = np.stack([np.bincount(parts, axis + 0.5, len(owners)) for axis in (xs, ys)], axis=1)
        visible = shown >= _VISIBLE_SHARE * np.array(self._areas)
        objects: list[Object] = []
        for owner in np.unique(owners[visible]):
            own = visible & (owners == owner)
            x, y = xs[own[parts]], ys[own[parts]]
            box = (float(x.min()), float(y.min()), float(x.max() + 1), float(y.max() + 1))
            dots = sums[own] / shown[own, None]
            objects.append(RenderedObject(box, count=len(dots), parts=dots, actual=int((owners == owner).sum())))
        return objects
