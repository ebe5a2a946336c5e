"""The feature pyramid: the backbone's levels, and one shared neck that halves a level for each further one."""

from detectron2.modeling import Backbone
from torch import Tensor, nn
from torch.nn import functional as F

from ...errors import InputError


class ResidualNeck(nn.Module):
    """Average pooling, plus a learned correction."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.residual = nn.Sequential(nn.Conv2d(dim, dim, 3, padding=1), nn.ReLU(), nn.Conv2d(dim, dim, 1))

    def forward(self, level: Tensor) -> Tensor:
        return F.avg_pool2d(level + self.residual(level), 2, ceil_mode=True)


class Pyramid(nn.Module):
    def __init__(self, backbone: Backbone, strides: list[int], dim: int) -> None:
        super().__init__()
        self.backbone, self.strides = backbone, list(strides)
        shapes = backbone.output_shape()
        self._names = {shape.stride: name for name, shape in shapes.items() if shape.stride in strides}
        self.divisibility = max(shape.stride for shape in shapes.values())
        if self.strides != sorted(set(strides)) or not strides or strides[0] not in self._names:
            offered = [shape.stride for shape in shapes.values()]
            raise InputError(f"MODEL.PROPOSALS.STRIDES must rise, and start with one of the backbone's {offered}")
        self.laterals = nn.ModuleDict(
            {
                name: nn.Sequential(nn.Conv2d(shapes[name].channels, dim, 1, bias=False), nn.BatchNorm2d(dim))
                for name in self._names.values()
            }
        )
        if any(stride not in self._names and stride / 2 in strides for stride in strides):
            self.neck = ResidualNeck(dim)

    def forward(self, images: Tensor) -> list[Tensor]:
        """A level (B, dim, H, W) per stride."""
        features, levels = self.backbone(images), {}
        for stride in self.strides:
            if name := self._names.get(stride):
                levels[stride] = self.laterals[name](features[name])
            elif stride / 2 in levels:
                levels[stride] = self.neck(levels[stride // 2])
            else:  # S24, which starts the levels between the powers of two
                finer = max(levels)
                padded = F.pad(levels[finer], [0, 1, 0, 1], "replicate")
                levels[stride] = F.interpolate(padded, scale_factor=finer / stride, mode="bilinear")
        return list(levels.values())
