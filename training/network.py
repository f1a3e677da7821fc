"""A small U-Net. `scorer.pieces.seeing.network` says what its inputs and outputs mean."""

from torch import Tensor, nn

from scorer.pieces.seeing.network import CENTRE, HIDDEN, INPUTS, LABELS, OUTPUTS, Label

WIDTHS = (16, 32, 48, 64)  # channels at a half, a quarter, an eighth and a sixteenth of the view's size
LAST_WIDTH = 24


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _doubled(features: Tensor) -> Tensor:
    return nn.functional.interpolate(features, scale_factor=2.0)


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        half, quarter, eighth, sixteenth = WIDTHS
        self.down = nn.ModuleList(
            [
                nn.Sequential(_layer(INPUTS, half, 4, 2), _layer(half, half)),
                nn.Sequential(_layer(half, quarter, 4, 2), _layer(quarter, quarter)),
                nn.Sequential(_layer(quarter, eighth, 4, 2), _layer(eighth, eighth), _layer(eighth, eighth)),
                nn.Sequential(
                    _layer(eighth, sixteenth, 4, 2),
                    _layer(sixteenth, sixteenth),
                    _layer(sixteenth, sixteenth),
                ),
            ]
        )
        self.narrow = nn.ModuleList(
            [_layer(sixteenth, eighth, 1), _layer(eighth, quarter, 1), _layer(quarter, half, 1)]
        )
        self.up = nn.ModuleList([_layer(eighth, eighth), _layer(quarter, quarter), _layer(half, LAST_WIDTH)])
        self.head = nn.Conv2d(LAST_WIDTH, OUTPUTS, 1)
        # What needs context, such as the kind of piece, would otherwise have to pass the narrowest layer.
        self.coarse_head = nn.Conv2d(quarter, OUTPUTS, 1, bias=False)
        bias = self.head.get_parameter("bias").data  # most places are bare
        bias[CENTRE], bias[HIDDEN], bias[LABELS.start + Label.BARE] = -4.0, -6.0, 2.0

    def forward(self, features: Tensor) -> Tensor:
        skips = []
        for stage in self.down:
            features = stage(features)
            skips.append(features)
        for narrow, stage, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            coarser, features = features, stage(skip + _doubled(narrow(features)))
        return self.head(features) + _doubled(self.coarse_head(coarser))
