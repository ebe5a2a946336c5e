"""Stand-ins for the counter's backbone, where it uses the detector's (Khoroshevsky et al., 2021, section 3.4)."""

from detectron2.layers import ShapeSpec
from detectron2.modeling import Backbone
from torch import Tensor


class SharedBackbone(Backbone):
    """Runs the detector's backbone on the crops."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        # In a tuple it is no submodule, so its weights are saved and optimised once.
        self._lent = (backbone,)

    @property
    def size_divisibility(self) -> int:
        return self._lent[0].size_divisibility

    def output_shape(self) -> dict[str, ShapeSpec]:
        return self._lent[0].output_shape()

    def forward(self, crops: Tensor) -> dict[str, Tensor]:
        return self._lent[0](crops)


class NoBackbone(Backbone):
    """For crops that are cut from one level of the detector's pyramid, and so are features already."""

    def __init__(self, level: str, shape: ShapeSpec) -> None:
        super().__init__()
        self._level, self._shape = level, shape

    def output_shape(self) -> dict[str, ShapeSpec]:
        return {self._level: self._shape}

    def forward(self, crops: Tensor) -> dict[str, Tensor]:
        return {self._level: crops}
