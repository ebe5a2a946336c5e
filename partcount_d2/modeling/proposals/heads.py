"""The attention map of a level, and the objectness and the mask of a window."""

from torch import Tensor, nn

from .windows import SIDE

MASK_SIDE = 40
# A layer sums 100 cells. Unscaled, one step of Adam would switch most of its units off for good.
_CELL_WEIGHT = 1 / SIDE


def scale_attention(dim: int) -> nn.Module:
    """A logit per cell, for the window there."""
    return nn.Sequential(nn.Conv2d(dim, dim, 3, padding=1), nn.ReLU(), nn.ZeroPad2d((2, 1, 2, 1)), nn.Conv2d(dim, 1, 4))


class ObjectnessHead(nn.Module):
    def __init__(self, dim: int, fc_dim: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(SIDE * SIDE * dim, fc_dim),
            nn.ReLU(),
            nn.Linear(fc_dim, 2 * fc_dim),
            nn.ReLU(),
            nn.Linear(2 * fc_dim, 1),
        )

    def forward(self, windows: Tensor) -> Tensor:
        """Logits (N,) for windows (N, 100, dim)."""
        return self.layers(windows.flatten(1) * _CELL_WEIGHT)[:, 0]


class MaskHead(nn.Module):
    def __init__(self, dim: int, fc_dim: int) -> None:
        super().__init__()
        self.attention = nn.Linear(SIDE * SIDE * dim, SIDE * SIDE)
        self.layers = nn.Sequential(nn.Linear(SIDE * SIDE * dim, fc_dim), nn.ReLU(), nn.Linear(fc_dim, MASK_SIDE**2))

    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the masks (N, 40, 40), and of the attention (N, 10, 10) that picks the object in each window."""
        attention = self.attention(windows.flatten(1) * _CELL_WEIGHT)
        masks = self.layers((windows * attention.sigmoid()[:, :, None]).flatten(1) * _CELL_WEIGHT)
        return masks.view(-1, MASK_SIDE, MASK_SIDE), attention.view(-1, SIDE, SIDE)
