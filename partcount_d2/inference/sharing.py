"""Neighbouring objects compete for the parts between them, so that no part is counted twice."""

from dataclasses import dataclass, replace

import numpy as np

from ..labels.model import Object
from ..labels.spacing import distances, dot_spacing
from .tiling import Neighbours

# Dots of two objects are one part if nearer than this share of the distance between neighbouring parts.
_SAME_PART = 0.5
# An object with one dot has no such distance; this share of its width stands in.
_LONE_SPACING = 0.5
# Candidates beyond an object's count stand in for dots that it loses, if they score at least this.
_RESERVE_SCORE = 0.15
# An object repeats others if they hold more than this share of its parts.
_REPEAT_SHARE = 0.75
# A box around two objects often scores as high as theirs, so scores are divided by this power of the area.
_SIZE_PENALTY = 0.3

_Dot = tuple[int, int]  # an object, and one of its candidates
_Rivals = list[dict[int, list[_Dot]]]  # per object and contested candidate, others' dots on the same part


@dataclass
class Claim:
    """What the counter says of one object, having seen only its crop."""

    obj: Object
    count: float
    dots: np.ndarray  # (K, 2) candidates, best first
    scores: np.ndarray  # (K,) roughly the chance that each is a part of this object
    weak: bool = False  # under the model's threshold: it takes nothing from the others, as plot means may leave it out

    @property
    def area(self) -> float:
        x1, y1, x2, y2 = self.obj.box
        return (x2 - x1) * (y2 - y1)

    def trimmed(self) -> "Claim":
        size = max(round(self.count), int((self.scores >= _RESERVE_SCORE).sum()))
        return replace(self, dots=self.dots[:size], scores=self.scores[:size].clip(max=1))

    def best_dots(self) -> np.ndarray:
        return np.arange(min(round(self.count), len(self.dots)))


def share_parts(claims: list[Claim], drop_repeats: bool = True) -> list[np.ndarray | None]:
    """For each object, the indices of the candidates that it keeps, or None if it only repeats surer objects."""
    claims = [claim.trimmed() for claim in claims]
    rivals = _rivals(claims)
    repeats = _repeats(claims, rivals) if drop_repeats else set()
    wanted = _fair_counts(claims, rivals, repeats)
    kept: dict[int, list[int]] = {owner: [] for owner in range(len(claims)) if owner not in repeats}
    ranked = sorted(
        (claims[owner].weak, -score / claims[owner].area, owner, dot)
        for owner in kept
        for dot, score in enumerate(claims[owner].scores.tolist())
    )
    taken: set[_Dot] = set()
    for *_, owner, dot in ranked:
        if len(kept[owner]) < round(wanted[owner]) and (owner, dot) not in taken:
            kept[owner].append(dot)
            taken.update(rivals[owner].get(dot, ()))
    return [np.array(kept[owner], dtype=int) if owner in kept else None for owner in range(len(claims))]


def _repeats(claims: list[Claim], rivals: _Rivals) -> set[int]:
    """Objects whose parts nearly all belong to surer ones. NMS misses a box inside another, or one around two."""
    standing = [(not claim.weak, claim.obj.score / claim.area**_SIZE_PENALTY) for claim in claims]
    repeats: set[int] = set()
    for owner in sorted(range(len(claims)), key=standing.__getitem__, reverse=True):
        claim, shared = claims[owner], 0.0
        for dot, others in rivals[owner].items():
            surer = [claims[i].scores[at] for i, at in others if i not in repeats and standing[i] > standing[owner]]
            shared += min(claim.scores[dot], max(surer, default=0))
        if shared > _REPEAT_SHARE * claim.scores.sum():
            repeats.add(owner)
    return repeats


def _fair_counts(claims: list[Claim], rivals: _Rivals, repeats: set[int]) -> list[float]:
    """Where the claims on one part add up to more than one, the objects give up the excess.

    The smaller box gives up less: a detector's usual mistake is a box that reaches over its neighbour.
    """
    counts = [claim.count for claim in claims]
    for owner, contested in enumerate(rivals):
        weak = claims[owner].weak
        for dot, others in contested.items():
            dots = [(owner, dot), *((i, at) for i, at in others if i not in repeats and claims[i].weak <= weak)]
            chances = [float(claims[index].scores[at]) for index, at in dots]
            if (excess := sum(chances) - 1) > 0:
                rights = [chance / claims[index].area for chance, (index, _) in zip(chances, dots, strict=True)]
                outranked = any(claims[index].weak < weak for index, _ in dots)
                given_up = excess if outranked else excess * (1 - rights[0] / sum(rights)) / (len(dots) - 1)
                counts[owner] -= min(chances[0], given_up)
    return counts


def _rivals(claims: list[Claim]) -> _Rivals:
    reach = {owner: _SAME_PART * _spacing(claim) for owner, claim in enumerate(claims) if len(claim.dots)}
    owners = list(reach)
    bounds = np.array([(claims[o].dots.min(0) - r, claims[o].dots.max(0) + r) for o, r in reach.items()])
    rivals: _Rivals = [{} for _ in claims]
    for first, second in ((owners[a], owners[b]) for a, b in Neighbours(bounds).pairs()):
        if claims[first].obj.category == claims[second].obj.category:
            same = distances(claims[first].dots, claims[second].dots) < (reach[first] + reach[second]) / 2
            for one, other in np.argwhere(same).tolist():
                rivals[first].setdefault(one, []).append((second, other))
                rivals[second].setdefault(other, []).append((first, one))
    return rivals


def _spacing(claim: Claim) -> float:
    dots = claim.dots[: max(2, round(claim.count))]
    return dot_spacing(dots) if len(dots) > 1 else _LONE_SPACING * (claim.obj.box[2] - claim.obj.box[0])
