"""Neighbouring objects compete for the parts between them, so that no part is counted twice."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..labels.model import Object

# Dots of two objects are one part if nearer than this share of the distance between neighbouring parts.
_SAME_PART = 0.5
# An object with one dot has no such distance; this share of its width stands in.
_LONE_SPACING = 0.5
# Candidates beyond an object's count stand in for dots that it loses, if they score at least this.
_RESERVE_SCORE = 0.15


@dataclass
class Claim:
    """What the counter says of one object, having seen only its crop."""

    obj: Object
    count: float
    dots: np.ndarray  # (K, 2) candidates, best first
    scores: np.ndarray  # (K,) roughly the chance that each is a part of this object

    def best_dots(self) -> np.ndarray:
        return np.arange(min(round(self.count), len(self.dots)))


def share_parts(claims: list[Claim]) -> list[np.ndarray]:
    """For each object, the indices of the candidates that it keeps. Their number is its count."""
    sizes = [max(round(claim.count), int((claim.scores >= _RESERVE_SCORE).sum())) for claim in claims]
    claims = [Claim(c.obj, c.count, c.dots[:size], c.scores[:size]) for c, size in zip(claims, sizes, strict=True)]
    rivals = _rivals(claims)

    # Where the claims on one part add up to more than one, each object gives up its share of the excess.
    wanted = [claim.count for claim in claims]
    for (owner, dot), others in rivals.items():
        own = min(1, claims[owner].scores[dot])
        total = own + sum(min(1, claims[other].scores[index]) for other, index in others)
        wanted[owner] -= own * (1 - 1 / max(1, total))

    kept: list[list[int]] = [[] for _ in claims]
    taken: set[tuple[int, int]] = set()
    ranked = sorted((-s, owner, dot) for owner, c in enumerate(claims) for dot, s in enumerate(c.scores.tolist()))
    for _, owner, dot in ranked:
        if len(kept[owner]) < round(wanted[owner]) and (owner, dot) not in taken:
            kept[owner].append(dot)
            taken.update(rivals.get((owner, dot), ()))
    return [np.array(indices, dtype=int) for indices in kept]


def _rivals(claims: list[Claim]) -> dict[tuple[int, int], list[tuple[int, int]]]:
    """For each contested (object, dot), the other objects' dots on the same part."""
    reach = {owner: _SAME_PART * _spacing(claim) for owner, claim in enumerate(claims) if len(claim.dots)}
    bounds = {
        o: (*(claims[o].dots.min(0) - r).tolist(), *(claims[o].dots.max(0) + r).tolist()) for o, r in reach.items()
    }
    rivals: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for (first, a), (second, b) in combinations(bounds.items(), 2):
        overlap = a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
        if overlap and claims[first].obj.category == claims[second].obj.category:
            same = _distances(claims[first].dots, claims[second].dots) < (reach[first] + reach[second]) / 2
            for one, other in np.argwhere(same).tolist():
                rivals.setdefault((first, one), []).append((second, other))
                rivals.setdefault((second, other), []).append((first, one))
    return rivals


def _spacing(claim: Claim) -> float:
    dots = claim.dots[: max(2, round(claim.count))]
    return (
        float(np.median(np.sort(_distances(dots, dots))[:, 1]))
        if len(dots) > 1
        else _LONE_SPACING * (claim.obj.box[2] - claim.obj.box[0])
    )


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.hypot(first[:, None, 0] - second[:, 0], first[:, None, 1] - second[:, 1])
