"""The one training loop: seeded, cancellable and resumable, for any number of folds at once."""

import hashlib
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from inspector import __version__
from inspector.core.atomic import replacing
from inspector.core.errors import InspectorError
from inspector.core.failures import log
from inspector.core.folders import cache_folder
from inspector.core.parallel import map_on_cores
from inspector.core.progress import Progress, silent
from inspector.learning.recipe import Epoch, Recipe
from inspector.learning.runtime import device, one_thread
from inspector.learning.splits import Split
from inspector.learning.stack import Loss, Solo, Stack, Weights

Watcher = Callable[[Sequence[Epoch]], object]
"""Told the whole history after each epoch."""
_JUDGED_ROWS, _JUDGED_IMAGES = 1024, 64
_SEEDING = Lock()


@dataclass(frozen=True)
class Task:
    build: Callable[[int], nn.Module]
    """Makes the network of a member, given its number."""
    data: tuple[np.ndarray, ...]
    """Arrays with one row for each example."""
    step: Loss
    judge: Loss
    """On validation rows; the epoch where it is least is kept."""
    draws: Callable[[np.random.Generator, int], tuple[np.ndarray, ...]] = lambda _generator, _rows: ()
    """Random arrays with so many rows, which follow the data into `step` and `judge`. The judge's never change."""
    is_stacked: bool = True
    """False for networks on images, which then step one by one."""
    momentum: float = 0.9
    cools: bool = False
    """Whether the learning rate falls to nothing by the last epoch, which gets more out of a short run."""


@dataclass(frozen=True)
class Trained:
    networks: list[nn.Module]
    losses: list[float]
    """Each network's validation loss."""
    history: list[Epoch]


def train(
    task: Task,
    splits: Sequence[Split],
    recipe: Recipe,
    progress: Progress = silent,
    watch: Watcher | None = None,
    threads: int = 2,
) -> Trained:
    """Train one network on each split. Called again after an interruption, it goes on from the last whole epoch."""
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.seed)
        networks = [task.build(member) for member in range(len(splits))]
    checkpoint = cache_folder() / "training" / f"{_fingerprint(task, splits, recipe, networks)}.safetensors"
    networks = [network.to(device()) for network in networks]
    data = [torch.as_tensor(values, device=device()) for values in task.data]
    threads = 1 if device().type == "cuda" else min(threads, len(splits))
    teams = np.array_split(np.arange(len(splits)), threads if task.is_stacked else len(splits))
    kind, judged_rows = (Stack, _JUDGED_ROWS) if task.is_stacked else (Solo, _JUDGED_IMAGES)
    stacks = [
        kind([networks[member] for member in team], team.tolist(), recipe.learning_rate, task.momentum)
        for team in teams
    ]
    history, best = _resume(checkpoint, stacks)
    steps = math.ceil(max(len(rows) for rows, _ in splits) / recipe.batch_size)

    def batch_of(rows: torch.Tensor, generator: np.random.Generator) -> list[torch.Tensor]:
        drawn = (torch.as_tensor(values, device=device()) for values in task.draws(generator, rows.numel()))
        return [*(values[rows] for values in data), *(values.unflatten(0, rows.shape) for values in drawn)]

    @one_thread()
    def run_epoch(stack: Stack) -> dict[int, tuple[float, float, Weights]]:
        if not stack.members:
            return {}
        orders = [
            np.random.default_rng([recipe.seed, one, len(history)]).permutation(splits[one][0]) for one in stack.members
        ]
        batches = torch.as_tensor(np.array([np.resize(order, (steps, recipe.batch_size)) for order in orders]))
        total = torch.zeros(len(orders), device=device())
        generator = np.random.default_rng([recipe.seed, stack.members[0], len(history), 1])
        for step, rows in enumerate(batches.to(device()).unbind(1)):
            progress(done := (len(history) + step / steps) / recipe.epochs, f"Epoch {len(history) + 1}")
            if task.cools:
                stack.slow_to(min(1, 2 * (1 - done)))
            total += stack.step(task.step, batch_of(rows, generator)) / steps
        results = {}
        for member, training in zip(stack.members, total.tolist(), strict=True):
            weights, judged = stack.weights_of(member), torch.as_tensor(splits[member][1])
            parts, unchanging = judged.split(judged_rows), np.random.default_rng(recipe.seed)
            losses = (len(rows) * stack.judge(task.judge, weights, batch_of(rows, unchanging)) for rows in parts)
            results[member] = training, sum(losses) / len(judged), weights
        return results

    while len(history) < recipe.epochs and any(stack.members for stack in stacks):
        parts = map_on_cores(run_epoch, stacks, silent, "", threads)
        results = {member: result for part in parts for member, result in part.items()}
        if not all(math.isfinite(result[1]) for result in results.values()):
            raise InspectorError("Training diverged: its loss is no longer a number. Lower the learning rate.")
        rows = [results.get(member, (None, None)) for member in range(len(splits))]
        history.append(Epoch(tuple(row[0] for row in rows), tuple(row[1] for row in rows)))
        ages = {member: len(history) - 1 - _best_epoch(history, member) for member in results}
        best |= {member: results[member][2] for member, age in ages.items() if age == 0}
        with one_thread():
            for stack in stacks:
                stack.keep([member for member in stack.members if ages[member] < recipe.patience])
            _save(checkpoint, stacks, history, best)
        if watch:
            watch(tuple(history))

    for member, network in enumerate(networks):
        network.load_state_dict(best[member])
    checkpoint.unlink(missing_ok=True)
    losses = [history[_best_epoch(history, member)].validation[member] or 0.0 for member in range(len(splits))]
    return Trained([network.cpu().eval() for network in networks], losses, history)


def _best_epoch(history: Sequence[Epoch], member: int) -> int:
    return int(np.nanargmin(np.array([epoch.validation[member] for epoch in history], float)))


def _fingerprint(task: Task, splits: Sequence[Split], recipe: Recipe, networks: Sequence[nn.Module]) -> str:
    """Equal only for runs that would take the same steps. Unless it cools, a run may resume with more epochs."""
    steering = asdict(recipe) | {"epochs": recipe.epochs * task.cools}
    digest = hashlib.sha256(repr((__version__, steering, networks[0])).encode())
    first_weights = (values.numpy() for network in networks for values in network.state_dict().values())
    for values in (*task.data, *(rows for split in splits for rows in split), *first_weights):
        digest.update(values.tobytes())
    return digest.hexdigest()[:24]


def _save(path: Path, stacks: Sequence[Stack], history: Sequence[Epoch], best: dict[int, Weights]) -> None:
    groups = {f"stack{number}": stack.state() for number, stack in enumerate(stacks) if stack.members}
    groups |= {f"best{member}": weights for member, weights in best.items()}
    tensors = {
        f"{group}:{name}": values.contiguous().cpu() for group, part in groups.items() for name, values in part.items()
    }
    about = {"members": [stack.members for stack in stacks], "history": [asdict(epoch) for epoch in history]}
    with replacing(path) as scratch:
        scratch.write_bytes(save(tensors, {"progress": json.dumps(about)}))


def _resume(path: Path, stacks: Sequence[Stack]) -> tuple[list[Epoch], dict[int, Weights]]:
    if not path.exists():
        return [], {}
    groups: dict[str, Weights] = {}
    try:
        with safe_open(path, "pt") as saved:
            about = json.loads(saved.metadata()["progress"])
            for key in saved.keys():  # noqa: SIM118  It is no mapping.
                group, name = key.split(":")
                groups.setdefault(group, {})[name] = saved.get_tensor(key).clone()
    except (SafetensorError, OSError, ValueError, KeyError) as error:
        log.warning("Training starts again, because %s cannot be read: %s", path, error)
        return [], {}
    if len(about["members"]) != len(stacks):
        return [], {}
    for number, (stack, members) in enumerate(zip(stacks, about["members"], strict=True)):
        stack.restore(groups.get(f"stack{number}", {}), members)
    history = [Epoch(tuple(epoch["training"]), tuple(epoch["validation"])) for epoch in about["history"]]
    return history, {member: groups[f"best{member}"] for member in range(len(history[0].training))}
