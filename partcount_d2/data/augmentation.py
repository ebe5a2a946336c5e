"""Training augmentations, each one pass over the pixels, since a CPU also has the network to run."""

from collections.abc import Callable

import cv2
import numpy as np
from detectron2.config import CfgNode
from detectron2.data import transforms as T

# An object of which a view shows less than this is no longer one to find.
MIN_SHOWN = 0.25
_LUMA = np.array([0.299, 0.587, 0.114])


class AffineTransform(T.Transform):
    """Maps x, y by a (2, 3) matrix into an image of `size` (height, width)."""

    def __init__(self, matrix: np.ndarray, size: tuple[int, int]) -> None:
        super().__init__()
        self.matrix, self.size = matrix, size

    def apply_image(self, img: np.ndarray) -> np.ndarray:
        # OpenCV puts a pixel's centre at whole coordinates, and Detectron2 its corner.
        matrix = self.matrix.copy()
        matrix[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5
        return cv2.warpAffine(img, matrix, self.size[::-1])

    def apply_coords(self, coords: np.ndarray) -> np.ndarray:
        return coords @ self.matrix[:, :2].T + self.matrix[:, 2]

    def apply_box(self, box: np.ndarray) -> np.ndarray:
        """The box around the turned inscribed ellipse. Fruit is round: turned corners would inflate it."""
        box = np.reshape(box, (-1, 4))
        centre = self.apply_coords((box[:, :2] + box[:, 2:]) / 2)
        half = np.sqrt(((box[:, 2:] - box[:, :2]) / 2) ** 2 @ (self.matrix[:, :2] ** 2).T)
        return np.hstack([centre - half, centre + half])


class RandomView(T.Augmentation):
    """Flip, zoom and turn the photo, and cut out a window, most often around an object."""

    def __init__(
        self,
        window: tuple[float, ...],
        zoom: tuple[float, float],
        rotation: float,
        flip: str,
        scale: Callable[[tuple[int, int]], float] = lambda size: 1 / max(size),
    ) -> None:
        """`window` is height and width after a photo is resized by `scale` of its size, or () for all of it.

        `flip` is as INPUT.RANDOM_FLIP: "horizontal", "vertical" or "none".
        """
        super().__init__()
        self.window, self.scale, self.zoom, self.rotation, self.flip = window, scale, zoom, rotation, flip

    def get_transform(self, image: np.ndarray, boxes: np.ndarray) -> T.Transform:
        photo = np.array(image.shape[1::-1])
        zoom = np.exp(np.random.uniform(*np.log(self.zoom)) + np.random.uniform(-0.1, 0.1, 2))
        size = np.array(self.window[::-1]) / self.scale(tuple(photo)) if self.window else photo * zoom
        size = np.maximum(1, np.floor(size + 1e-6))
        centre = np.random.uniform(0, photo)
        if len(boxes) and np.random.rand() < 0.8:
            box = boxes[np.random.randint(len(boxes))]
            centre = (box[:2] + box[2:]) / 2 + np.random.uniform(-0.3, 0.3, 2) * size / zoom
        reach = np.minimum(size / zoom, photo) / 2
        centre = centre.clip(reach, photo - reach)

        if self.flip != "none" and np.random.rand() < 0.5:
            zoom[int(self.flip == "vertical")] *= -1
        turn = cv2.getRotationMatrix2D((0, 0), np.random.uniform(-self.rotation, self.rotation), 1)[:, :2]
        linear = turn * zoom
        return AffineTransform(np.column_stack([linear, size / 2 - linear @ centre]), (int(size[1]), int(size[0])))


class RandomLight(T.Augmentation):
    """Change exposure, contrast, white balance, saturation and now and then sharpness."""

    def __init__(self, strength: float, grey_share: float = 0.0) -> None:
        super().__init__()
        self.strength, self.grey_share = strength, grey_share

    def get_transform(self, image: np.ndarray) -> T.Transform:
        def factor(spread: float, count: int = 1) -> np.ndarray:
            return np.exp(np.random.uniform(-spread, spread, count) * self.strength)

        grey = np.full((3, 3), 1 / 3)
        mix = (grey + factor(0.5) * (np.eye(3) - grey)) * factor(0.12, 3) * factor(0.4) * 0.93**self.strength
        if np.random.rand() < self.grey_share:
            mix = np.tile(_LUMA @ mix, (3, 1))
        curve = (255 * np.linspace(0, 1, 256) ** factor(0.35)).round().astype(np.uint8)
        blur = np.random.uniform(0.5, 1.5) * self.strength if np.random.rand() < 0.15 else 0

        def relight(img: np.ndarray) -> np.ndarray:
            img = cv2.transform(cv2.LUT(img, curve), mix)
            return cv2.GaussianBlur(img, (0, 0), blur) if blur else img

        return T.ColorTransform(relight)


def random_light(cfg: CfgNode) -> RandomLight | None:
    strength, grey_share = cfg.INPUT.COLOUR_JITTER, cfg.INPUT.GREY
    return RandomLight(strength, grey_share) if strength or grey_share else None
