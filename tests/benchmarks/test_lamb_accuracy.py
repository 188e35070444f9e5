"""On simulated plates whose seeds neither tuning nor training used."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from inspector.lamb.baselines import prepare
from inspector.lamb.classifier.evidence import evidence_of
from inspector.lamb.classifier.lessons import draw_defects
from inspector.lamb.classifier.model import load_classifier
from inspector.lamb.classify import with_kind
from inspector.lamb.inspection import Structure
from inspector.lamb.paper_plates import CLASSES, paper_plates
from inspector.lamb.published import train_published
from inspector.lamb.simulate import random_plate, simulate
from inspector.lamb.simulate.fullwave import awkward_sheet, random_sheet
from inspector.learning.cards import find_model
from inspector.learning.classification import calibration_error

FIRST = 5000


def full_wave(sheet, seed):
    generator = np.random.default_rng(seed)

    def measure(kind, number):
        drawn = draw_defects(generator, sheet.sensors_mm, kind, sheet.wavelength_mm / 22) if kind else ()
        defects = [replace(one, depth_share=generator.uniform(0.3, 0.6)) for one in drawn]
        return defects, sheet.measure(generator.uniform(20, 50), defects, number)

    return sheet.baselines(), measure


def by_rays(seed):
    (plate, instrument), generator = random_plate(seed), np.random.default_rng(seed)

    def measure(kind, number):
        defects = draw_defects(generator, plate.sensors_mm, kind) if kind else ()
        return defects, simulate(plate, instrument, defects, generator.uniform(20, 40), 100 + number)

    return [simulate(plate, instrument, (), celsius, celsius) for celsius in range(20, 41, 5)], measure


FAMILIES = {
    "rectangles": (lambda seed: full_wave(random_sheet(seed), seed), range(FIRST, FIRST + 15)),
    "awkward": (lambda seed: full_wave(awkward_sheet(seed), seed), range(FIRST, FIRST + 10)),
    "laminates": (by_rays, range(FIRST + 500, FIRST + 524)),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_verdicts_places_and_kinds(family):
    make, seeds = FAMILIES[family]
    answers, kinds, misses = Counter(), Counter(), {"echo": [], "das": [], "rapid": []}
    for seed in seeds:
        healthy, measure = make(seed)
        structure = Structure(prepare(healthy))
        others = [["two", "delamination", "added mass"][seed % 3]]
        for number, kind in enumerate([None] * 4 + ["hole", "crack"] * 2 + others):
            defects, measurement = measure(kind, number)
            found = with_kind(structure.inspect(measurement))
            answers["damaged" if kind else "healthy", found.verdict.answer] += 1
            named = found.kind and found.kind.name
            if kind in others:
                kinds["other named" if named else "other undetermined"] += 1
            elif kind:
                kinds["undetermined" if not named else "right" if named == kind else "wrong"] += 1
                for method, listed in misses.items():
                    if place := (one := structure.inspect(measurement, method)).position_mm:
                        miss_mm = np.hypot(*np.subtract(place, (defects[0].x_mm, defects[0].y_mm)))
                        listed.append((miss_mm, one.located.uncertainty_mm))
    print(f"\n{family}: {dict(answers)}\n  {dict(kinds)}")
    for method, listed in misses.items():
        miss_mm, circle_mm = np.array(listed or [(np.nan, np.nan)]).T
        print(
            f"  {method}: {len(listed)} of {4 * len(seeds)} placed; median miss {np.median(miss_mm):.1f} mm; "
            f"{(miss_mm > 20).sum()} over 20 mm; {(miss_mm <= circle_mm).mean():.0%} inside their circle, "
            f"whose median radius is {np.median(circle_mm):.0f} mm"
        )
    assert not answers["healthy", "damaged"]


@pytest.fixture(scope="module")
def published():
    return train_published()


@pytest.mark.parametrize("anywhere", [False, True])
def test_the_papers_plate(published, anywhere):
    ours, theirs, blind, truths, probabilities = Counter(), Counter(), [], [], []
    for plate in paper_plates(range(FIRST + 100 * anywhere, FIRST + 100 * anywhere + 40), anywhere):
        structure = Structure(prepare(plate.baselines))
        for state in CLASSES:
            found = with_kind(structure.inspect(measurement := plate.measure(state)))
            said = found.kind.name if found.kind else found.verdict.answer
            ours[state, "right" if said == state else "wrong" if said in CLASSES else "unsure"] += 1
            theirs[published.predict(measurement) == state] += 1
            if found.kind and state != "intact":
                truths.append(found.kind.classes.index(state))
                probabilities.append(found.kind.probabilities)
        blind.append(healthy_guess(structure, plate) == plate.seed % 2)
    right = sum(ours[state, "right"] for state in CLASSES) / ours.total()
    print(f"\n{'Anywhere' if anywhere else 'At the centre'}: {right:.1%} right, {dict(ours)}")
    print(f"  published {theirs[True] / theirs.total():.1%}; from healthy signals {np.mean(blind):.0%}")
    print(f"  calibration error {calibration_error(np.array(truths), np.array(probabilities)):.3f}")
    assert not ours["intact", "wrong"]


def healthy_guess(structure, plate):
    """Hole or crack, when the network is made to answer for a plate before it is damaged."""
    found = structure.judge(plate.measure("intact", 1))
    return (
        load_classifier(find_model("lamb-kind")).votes(evidence_of(found.look, found.field, None)).mean(0)[:2].argmax()
    )
