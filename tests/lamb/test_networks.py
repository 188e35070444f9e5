import numpy as np
import pytest
import torch
from torch import nn

from inspector.core.errors import Cancelled
from inspector.lamb.learning_settings import Effort
from inspector.lamb.networks import CLASSIFIERS, GENERATORS
from inspector.lamb.networks.diffusion import BETAS
from inspector.lamb.networks.fitting import Examples, Lesson, generate, in_blocks
from inspector.lamb.networks.unet import TwoAxisAttention
from inspector.learning.runtime import one_thread

KINDS = np.arange(18) % 2
STRIPES = (0.5 + 0.2 * np.sin(np.arange(64) / 3) * (2 * KINDS - 1)[:, None, None] * np.ones((64, 1))).astype("f4")


def lesson(steps):
    return Lesson(Examples(STRIPES, KINDS), Effort("compact", steps, steps))


@pytest.fixture(autouse=True)
def _one_thread():
    with one_thread():
        yield


def test_the_papers_sizes():
    with torch.device("meta"):
        network, generator = CLASSIFIERS["densenet"](3, "paper"), GENERATORS["attention-ddpm"](3, "paper")
    assert sum(weights.numel() for weights in network.parameters()) == pytest.approx(18e6, rel=0.02)
    assert sum(isinstance(layer, nn.Conv2d) and layer.kernel_size == (3, 3) for layer in network.modules()) == 98
    assert generator.unet.places.shape[-2:] == (64, 64)
    assert (len(BETAS), BETAS[0], BETAS[-1]) == pytest.approx((100, 1e-4, 0.5))


def test_attention_reaches_along_both_axes():
    maps = torch.randn(2, 32, 5, 7, requires_grad=True)
    TwoAxisAttention(32)(maps)[0, 0, 0, 0].backward()
    assert maps.grad[0].abs().sum(dim=0).min() > 0
    assert not maps.grad[1].any()


@pytest.mark.parametrize("name", ["ddpm", "vae", "dcgan"])
def test_generators_learn_each_class(name):
    made = generate(lesson(15).generator(name), np.array([0, 1] * 4))
    likeness = np.sum((made.pictures - 0.5) * (STRIPES[1] - 0.5), axis=(1, 2))
    assert likeness[1::2].mean() > 0 > likeness[::2].mean()


@pytest.mark.parametrize("size", ["compact", "paper"])
@pytest.mark.parametrize("sampler", ["generate_plainly", "generate_fast"])
def test_samplers_recover_a_gaussian_from_its_exact_denoiser(size, sampler):
    generator, variance = GENERATORS["ddpm"](2, size), 0.5
    generator.centre += 0.5
    generator.spread *= 0.05

    def exact(noisy, steps, _classes):
        kept = generator.kept[steps]
        gain = (1 - kept).sqrt() if size == "paper" else variance * kept.sqrt()
        return gain * noisy / (variance * kept + 1 - kept)

    generator.unet.forward = exact
    random = np.random.default_rng(0)
    made = in_blocks(generator, lambda block: getattr(generator, sampler)(block, random), np.zeros(4, int))
    assert (made.mean(), made.std()) == pytest.approx((0.5, 0.05 * variance**0.5), rel=0.06)


def test_a_cancelled_generator_resumes_to_the_same_weights():
    def stop(history):
        if len(history) == 2:
            raise Cancelled

    whole, epochs = lesson(4).generator("attention-ddpm"), []
    with pytest.raises(Cancelled):
        lesson(4).generator("attention-ddpm", watch=stop)
    resumed = lesson(4).generator("attention-ddpm", watch=lambda history: epochs.append(len(history)))
    assert epochs == [3, 4]
    assert all(map(torch.equal, whole.parameters(), resumed.parameters()))
