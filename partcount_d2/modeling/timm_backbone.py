"""Any timm model as a Detectron2 Backbone."""

import logging
from typing import Any, Self

import timm
import torch
from detectron2.modeling import Backbone
from torch import Tensor, nn
from torch.nn import functional as F

from ..errors import InputError

# timm warns that the classifier's weights go unused, which is what a backbone is for.
logging.getLogger("timm.models._builder").setLevel(logging.ERROR)


def create_model(name: str, pretrained: bool, **timm_args: Any) -> Any:
    try:
        return timm.create_model(name, pretrained, **timm_args)
    except OSError as error:
        raise InputError(
            f"The ImageNet weights of {name} must be downloaded once, from Hugging Face, and that failed. "
            f"Connect to the internet, or start from a trained model. The cause: {error}"
        ) from error


class TimmBackbone(Backbone):
    """A timm model's features, under the names of Detectron2's ResNet: "res3" has stride 8, and so on."""

    def __init__(self, name: str, out_features: list[str], pretrained: bool, freeze_bn: bool, **timm_args: Any) -> None:
        super().__init__()
        if ":" in name or not timm.is_model(name):
            raise InputError(f"timm has no model {name!r}; timm.list_models(pretrained=True) gives the names")
        self.freeze_bn = freeze_bn
        self._out_features = out_features
        self._out_feature_strides = {feature: 2 ** int(feature[-1]) for feature in out_features}

        offered: Any = timm.create_model(name, features_only=True, **timm_args).feature_info
        stages = dict(zip(offered.reduction(), offered.out_indices, strict=True))
        # Where a stride is missing, as in a ViT, the nearest one is resampled.
        chosen = [
            stages[min(stages, key=lambda stride: max(stride / wanted, wanted / stride))]
            for wanted in self._out_feature_strides.values()
        ]
        indices = sorted(set(chosen))
        net: Any = create_model(name, pretrained, features_only=True, out_indices=indices, **timm_args)
        if type(net).__name__ in ("EfficientNetFeatures", "MobileNetV3Features"):
            # These two would also run the stages whose output nobody reads.
            del net.blocks[net.feature_info.get("stage")[-1] :]
        self.net = net
        self._sources = [indices.index(index) for index in chosen]
        channels = self.net.feature_info.channels()
        self._out_feature_channels = {f: channels[i] for f, i in zip(out_features, self._sources, strict=True)}

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        stages = self.net(images.contiguous(memory_format=torch.channels_last))
        features = {}
        for (name, stride), source in zip(self._out_feature_strides.items(), self._sources, strict=True):
            feature = stages[source]
            if getattr(self.net, "output_fmt", None) == "NHWC":
                feature = feature.permute(0, 3, 1, 2)
            size = [side // stride for side in images.shape[2:]]
            if self.net.feature_info.reduction()[source] != stride or list(feature.shape[2:]) != size:
                feature = F.interpolate(feature, size, mode="bilinear")
            features[name] = feature
        return features

    def freeze(self, freeze_at: int) -> None:
        """Freeze the layers down to stride 2**freeze_at, as MODEL.BACKBONE.FREEZE_AT does for a ResNet."""
        early = [stage for stage in self.net.feature_info.info if stage["reduction"] <= 2**freeze_at]
        if not early:
            return
        # timm lists modules in the order in which they run, but may flatten their names.
        last = early[-1]["module"].replace(".", "_")
        modules = [(name.replace(".", "_"), module) for name, module in self.net.named_modules()]
        ends = [i for i, (name, _) in enumerate(modules) if name == last or name.startswith(f"{last}_")]
        for _, module in modules[: max(ends, default=-1) + 1]:
            for parameter in module.parameters(recurse=False):
                parameter.requires_grad = False

    def steady_rare_channels(self, least_variance: float) -> None:
        """Bound the gain of the BatchNorm layers that learn. Call it after `freeze`.

        A channel that seldom fires gets a variance near zero. A photo on which it does fire, such as one with a
        white sky, would then swamp every later layer, and fill with false detections.
        """
        for module in self.modules():
            if isinstance(module, nn.BatchNorm2d) and not self._keeps_statistics(module):
                module.eps = max(module.eps, least_variance)

    def _keeps_statistics(self, norm: nn.BatchNorm2d) -> bool:
        return self.freeze_bn or not norm.weight.requires_grad

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        # Not FrozenBatchNorm2d: timm's norm layers hold the activation too, and converting drops it.
        for module in self.modules():
            if isinstance(module, nn.BatchNorm2d) and self._keeps_statistics(module):
                module.eval()
        return self
