"""A window of 10x10 cells at every cell of every level, cut out only where it is asked for."""

import torch
from torch import Tensor
from torch.nn import functional as F

SIDE = 10  # cells


class Windows:
    """Places number the cells of all levels in one row. A window's centre is the top left corner of its cell."""

    def __init__(self, levels: list[Tensor], strides: list[int]) -> None:
        tables, places, start = [], [], 0
        for number, (level, stride) in enumerate(zip(levels, strides, strict=True)):
            padded = F.pad(level.permute(0, 2, 3, 1), [0, 0, *[SIDE // 2, SIDE // 2 - 1] * 2])
            tables.append(padded.flatten(1, 2))
            rows, columns = (torch.arange(side, device=level.device) for side in level.shape[2:])
            y, x = (axis.flatten() for axis in torch.meshgrid(rows, columns, indexing="ij"))
            zero, width = torch.zeros_like(x), padded.shape[2]
            places.append(torch.stack([x, y, zero + stride, zero + number, start + y * width + x, zero + width], 1))
            start = start + tables[-1].shape[1]
        self._table = torch.cat(tables, 1)
        cells = torch.cat(places)
        self.strides = cells[:, 2].float()  # (places,)
        self.centres = cells[:, :2].float() * self.strides[:, None]  # (places, 2)
        self.levels, self._corners, self._row_lengths = cells[:, 3], cells[:, 4], cells[:, 5]

    def boxes(self, places: Tensor) -> Tensor:
        """(N, 4), in the image's pixels."""
        centres, reach = self.centres[places], self.strides[places][:, None] * (SIDE / 2)
        return torch.cat([centres - reach, centres + reach], 1)

    def features(self, images: Tensor, places: Tensor) -> Tensor:
        """(N, 100, channels), for N pairs of an image's index in the batch and a place."""
        steps = torch.arange(SIDE, device=places.device)
        corners = images * self._table.shape[1] + self._corners[places]
        cells = (corners[:, None] + steps * self._row_lengths[places][:, None])[:, :, None] + steps
        channels = int(self._table.shape[2])
        return self._table.flatten(0, 1).index_select(0, cells.flatten()).view(-1, SIDE * SIDE, channels)
