"""Networks of one architecture that take their steps together, as one batched network."""

import copy
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.func import functional_call, stack_module_state, vmap

Loss = Callable[..., Tensor]
"""Given a network and one batch of each data tensor, returns a mean loss."""
Weights = dict[str, Tensor]
_MOMENTS = ("exp_avg", "exp_avg_sq")


class Stack:
    """Small networks spend their time on overhead for each operation; stacked, they share it."""

    def __init__(
        self, networks: Sequence[nn.Module], members: Sequence[int], learning_rate: float, momentum: float = 0.9
    ) -> None:
        self.members, self._momentum = list(members), momentum
        self._shape, self._learning_rate = copy.deepcopy(networks[0]), learning_rate
        self._parameters, self._buffers = stack_module_state(list(networks))
        self._optimiser = self._new_optimiser()

    def _new_optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self._parameters.values(), self._learning_rate, (self._momentum, 0.999), fused=True)

    def slow_to(self, share: float) -> None:
        """Take the next steps at this share of the learning rate."""
        self._optimiser.param_groups[0]["lr"] = share * self._learning_rate

    def _loss(self, loss: Loss, weights: Weights, *batch: Tensor) -> Tensor:
        return loss(lambda *inputs: functional_call(self._shape, weights, inputs), *batch)

    def _losses(self, loss: Loss, weights: Weights, batch: Sequence[Tensor]) -> Tensor:
        return vmap(lambda *given: self._loss(loss, *given), randomness="different")(weights, *batch)

    def step(self, loss: Loss, batch: Sequence[Tensor]) -> Tensor:
        """One update of every member, each on its own batch along the first axis. Returns their losses."""
        if not self._shape.training:
            self._shape.train()
        losses = self._losses(loss, self._parameters | self._buffers, batch)
        self._optimiser.zero_grad()
        losses.sum().backward()
        self._optimiser.step()
        return losses.detach()

    def weights_of(self, member: int) -> Weights:
        place = self.members.index(member)
        return {name: values.detach()[place].clone() for name, values in (self._parameters | self._buffers).items()}

    @torch.no_grad()
    def judge(self, loss: Loss, weights: Weights, batch: Sequence[Tensor]) -> float:
        self._shape.eval()
        return float(self._loss(loss, weights, *batch))

    def state(self) -> Weights:
        """All that is needed to go on later, with the members along the first axis."""
        state = {name: values.detach() for name, values in (self._parameters | self._buffers).items()}
        for name, values in self._parameters.items():
            moments = self._optimiser.state[values]
            state |= {f"{name}/{key}": moments[key] for key in _MOMENTS}
            state[f"{name}/step"] = moments["step"].expand(len(values))
        return state

    def restore(self, state: Weights, members: Sequence[int]) -> None:
        self.members = list(members)
        if not members:
            return
        state = {name: values.to(next(self._shape.parameters()).device).clone() for name, values in state.items()}
        self._parameters = {name: state[name].requires_grad_() for name in self._parameters}
        self._buffers = {name: state[name] for name in self._buffers}
        self._optimiser = self._new_optimiser()
        for name, values in self._parameters.items():
            moments = {key: state[f"{name}/{key}"] for key in _MOMENTS}
            self._optimiser.state[values] = moments | {"step": state[f"{name}/step"][0].clone()}

    def keep(self, members: Sequence[int]) -> None:
        if list(members) != self.members:
            places = [self.members.index(member) for member in members]
            self.restore({name: values[places] for name, values in self.state().items()}, members)


class Solo(Stack):
    """One network. Those that work on images have little overhead to share, and vmap only slows them."""

    def _losses(self, loss: Loss, weights: Weights, batch: Sequence[Tensor]) -> Tensor:
        own = {name: values.squeeze(0) for name, values in weights.items()}
        return self._loss(loss, own, *(values[0] for values in batch))[None]
