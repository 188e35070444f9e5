"""The fast sampler against the plain 100-step loop, on the attention DDPM of the study's budget."""

import time
from functools import partial

import numpy as np
import pytest

from inspector.lamb.learning_settings import STUDY_SETTINGS
from inspector.lamb.networks.fitting import distance_between, in_blocks
from inspector.lamb.study import Combination, Trial
from inspector.lamb.study_data import Material

ROUNDS, EACH_CLASS = 4, 128


@pytest.mark.parametrize("variant", ["raw", "residual"])
def test_sampling(variant):
    trial, material = Trial(STUDY_SETTINGS["budget"], "plate", 0), Material(variant)
    generator = trial.generator(Combination("attention-ddpm", material=material))
    judge, held_out = trial.classifier(Combination(material=material)), trial.signals(material)[1].pictures
    samplers = {"plain": generator.generate_plainly, "fast": generator.generate_fast}
    seconds, made = dict.fromkeys(samplers, 0), {name: [] for name in samplers}
    for seed in range(ROUNDS):
        for name, sampler in samplers.items():
            sample, start = partial(sampler, random=np.random.default_rng(seed)), time.process_time()
            made[name].append(in_blocks(generator, sample, np.repeat(np.arange(3), EACH_CLASS)))
            seconds[name] += time.process_time() - start
    distances = {name: distance_between(judge, held_out, np.concatenate(parts)) for name, parts in made.items()}
    print(f"\n{ROUNDS * 3 * EACH_CLASS} {variant} pictures on one core, against {len(held_out)} of held-out plates")
    for name, parts in made.items():
        error = np.std([distance_between(judge, held_out, part) for part in parts], ddof=1) / ROUNDS**0.5
        print(f"  {name}: {seconds[name]:.1f} s, Fréchet distance {distances[name]:.4f} ± {error:.4f}")
    speed, change = seconds["plain"] / seconds["fast"], distances["fast"] / distances["plain"] - 1
    print(f"  {speed:.1f}× faster (aim: 4×), at a distance of {change:+.1%} (aim: within 10%)")
