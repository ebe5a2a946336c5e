"""From dots to maps and back. Maps are (N, H, W); dots are (N, P, 2), from 0 to 1, padded with NaN."""

import torch
from torch import Tensor
from torch.nn import functional as F


def in_crop(dots: Tensor) -> Tensor:
    return ((dots >= 0) & (dots <= 1)).all(2)


def cell_centres(cells: int, like: Tensor) -> Tensor:
    return (torch.arange(cells, device=like.device).float() + 0.5) / cells


def gaussian_profiles(dots: Tensor, size: torch.Size, sigma: tuple[float, float]) -> tuple[Tensor, Tensor]:
    """A Gaussian of height 1 at each dot, as its factors along y (N, P, H) and x (N, P, W)."""

    def profile(axis: int, cells: int) -> Tensor:
        distance = (cell_centres(cells, dots) - dots[..., axis, None]) * cells / sigma[axis]
        # The cut-off keeps denormal numbers out, which make a CPU many times slower.
        return torch.where(distance.abs() < 5, torch.exp(-0.5 * distance.clamp(-5, 5) ** 2), 0)

    return profile(1, size[0]), profile(0, size[1])


def local_maximum(maps: Tensor) -> Tensor:
    return F.max_pool2d(maps[:, None], 3, stride=1, padding=1)[:, 0]


def find_peaks(maps: Tensor, scores: Tensor) -> dict[str, Tensor]:
    """Candidate dots at the peaks of `maps`, in the order of `scores` there, placed between the cells."""
    height, width = maps.shape[1:]
    # Other cells rank below all real peaks: they fill in where two parts merge into one peak.
    scores = torch.where(maps >= local_maximum(maps), scores, scores * 0.05)
    scores, cells = scores.flatten(1).topk(int(height * width) // 4, dim=1)  # a map has no more peaks

    weight = maps + 1e-9
    moments = [weight * cell_centres(width, maps), weight * cell_centres(height, maps)[:, None], weight]
    x, y, total = (local_sum(moment).flatten(1).gather(1, cells) for moment in moments)
    return {"parts": torch.stack([x / total, y / total], dim=2), "part_scores": scores}


def local_sum(maps: Tensor) -> Tensor:
    return F.conv2d(maps[:, None], maps.new_ones(1, 1, 3, 3), padding=1)[:, 0]
