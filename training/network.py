"""A small U-Net. `scorer.pieces.seeing.network` says what its inputs and outputs mean."""

from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from scorer.pieces.seeing.network import INPUTS, OUTPUTS, Label

WIDTHS = (16, 32, 48, 64)  # channels at a half, a quarter, an eighth and a sixteenth of the view's size
LAST_WIDTH = 24
KERNEL_NORM = 2.2  # of each filter after training; the optimiser's steps are sized for it


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, outputs: int = OUTPUTS) -> None:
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
        self.head = nn.Conv2d(LAST_WIDTH, outputs, 1)

    def forward(self, features: Tensor) -> Tensor:
        skips = []
        for stage in self.down:
            features = stage(features)
            skips.append(features)
        for narrow, stage, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            features = stage(skip + nn.functional.interpolate(narrow(features), scale_factor=2.0))
        return self.head(features)


@torch.no_grad()  # type: ignore[untyped-decorator,unused-ignore]
def labelling_part(path: Path, inputs: Tensor) -> Network:
    """An exported network with only its labels, ready for more training.

    The export folds each batch normalisation into its convolution. They are parted again on typical `inputs`.
    """
    graph, network = onnx.load(path).graph, Network(len(Label))
    arrays = {one.name: torch.tensor(onnx.numpy_helper.to_array(one)) for one in graph.initializer}
    *folded, head = (
        [arrays[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv"
    )
    layers = [*chain(*network.down), *chain(*zip(network.narrow, network.up, strict=True))]

    def unfold(scale: Tensor, bias: Tensor, norm: nn.BatchNorm2d, given: tuple[Tensor]) -> None:
        norm.running_var, norm.running_mean = torch.var_mean(given[0], (0, 2, 3))
        norm.weight.copy_((norm.running_var + norm.eps).sqrt() / scale)
        norm.bias.copy_(norm.running_mean / scale + bias)

    with ExitStack() as hooks:
        for (convolution, norm, _), (kernel, bias) in zip(layers, folded, strict=True):
            scale = KERNEL_NORM / kernel.flatten(1).norm(dim=1).clamp(min=1e-9)
            convolution.weight.copy_(kernel * scale[:, None, None, None])
            hooks.enter_context(norm.register_forward_pre_hook(partial(unfold, scale, bias)))
        network.eval()(inputs)
    network.head.load_state_dict({"weight": head[0][-len(Label) :], "bias": head[1][-len(Label) :]})
    return network
