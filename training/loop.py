"""Trains one network from a seed, and carries on from its last checkpoint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from calibration.arrays import Floats
from training.optimiser import Optimiser, pace_at

CHECKPOINT_EVERY, VALIDATION_BATCHES = 1000, 30


@dataclass(frozen=True)
class Task:
    weights: Path  # where the product looks for them
    examples: Callable[[int], list[Any]]  # from a seed
    seeds: range
    validation_seeds: range
    sample: Callable[[Any, np.random.Generator], tuple[Floats, ...]]  # an example's inputs, then its targets
    network: Callable[[], nn.Module]
    losses: Callable[..., Tensor]  # from the outputs and the targets
    steps: int
    batch: int
    rounds: int = 1  # of `steps`, each a warm restart from the last one's weights
    bfloat16: bool = False  # twice as fast where the processor has it
    any_size: bool = False  # of the inputs, once exported


def _batch(task: Task, examples: Sequence[Any], rng: np.random.Generator) -> list[Tensor]:
    samples = (task.sample(examples[index], rng) for index in rng.integers(len(examples), size=task.batch))
    inputs, *targets = (torch.from_numpy(np.stack(part)) for part in zip(*samples, strict=True))
    return [inputs.contiguous(memory_format=torch.channels_last), *targets]


def _losses(task: Task, network: nn.Module, examples: Sequence[Any], *seed: int) -> Tensor:
    inputs, *targets = _batch(task, examples, np.random.default_rng(seed))
    with torch.autocast("cpu", enabled=task.bfloat16):
        outputs = network(inputs)
    return task.losses(outputs.float(), *targets)


def _mean_in_words(losses: list[Tensor]) -> str:
    return " ".join(f"{loss:.3f}" for loss in torch.stack(losses).mean(dim=0))


def train(task: Task, examples: Sequence[Any], held_out: Sequence[Any], checkpoint: Path) -> nn.Module:
    """Each step's batch follows from its number, so a run that was stopped ends as one that was not."""
    torch.set_num_threads(1)  # sums in another order would give other weights
    torch.manual_seed(0)
    network = task.network().to(memory_format=torch.channels_last)
    done, last, optimiser, recent = 0, task.rounds * task.steps, Optimiser(network), []
    if checkpoint.exists():
        done, weights, moments, optimiser.velocities = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.adam.load_state_dict(moments)
    for step in range(done + 1, last + 1):
        network.train().zero_grad()
        losses = _losses(task, network, examples, 0, step)
        optimiser.descend(losses, pace_at((step - 1) % task.steps + 1, task.steps))
        recent.append(losses.detach())
        if step % CHECKPOINT_EVERY == 0 or step == last:
            with torch.no_grad():
                unseen = [_losses(task, network.eval(), held_out, 1, n) for n in range(VALIDATION_BATCHES)]
            print(f"step {step}: {_mean_in_words(recent)}; held out: {_mean_in_words(unseen)}", flush=True)
            torch.save(
                (step, network.state_dict(), optimiser.adam.state_dict(), optimiser.velocities),
                checkpoint.with_suffix(".new"),
            )
            checkpoint.with_suffix(".new").replace(checkpoint)
            recent = []
    return network.eval()


def export(network: nn.Module, inputs: Floats, path: Path, *, any_size: bool = False) -> None:
    """As ONNX, for inputs like these."""
    free = {"inputs": {2: "rows", 3: "columns"}, "outputs": {2: "output_rows", 3: "output_columns"}}
    torch.onnx.export(
        network.eval(),
        (torch.from_numpy(inputs)[None],),
        path,
        input_names=["inputs"],
        output_names=["outputs"],
        dynamic_axes=free if any_size else None,
        opset_version=13,
        dynamo=False,
    )
