"""Faults of the sensors rather than of the structure: they spoil every path of one sensor, and no other."""

from dataclasses import dataclass

import numpy as np

from inspector.core.arrays import Floats, Ints, Mask
from inspector.lamb.baseband import Envelopes, Waves, Window, energy
from inspector.lamb.baselines import DEAD_LEVEL, QUIETEST, Reference
from inspector.lamb.compensation import Compensated
from inspector.lamb.spread import Limits

_DEBONDED_DRIFT = 0.22
_MOST_OF_ITS_PATHS = 0.75


@dataclass(frozen=True)
class Health:
    faults: dict[int, str]
    """By sensor number: dead, debonded, clipped or missing."""
    usable: Mask
    lost: dict[str, int]
    """How many paths are left out for a cause that names no sensor."""


def check_alone(window: Window, pairs: Ints, heard: Envelopes) -> Health:
    """What shows with no baseline."""
    silent = (energy(heard.waves * window.weight) <= QUIETEST * heard.noise) & ~heard.missing
    signs = {"missing": heard.missing, "clipped": heard.clipped, "dead": silent}
    return _blame(pairs, np.ones(len(pairs), bool), signs, silent)


def check_against(reference: Reference, heard: Envelopes, compensated: Compensated, limits: Limits) -> Health:
    present, change = reference.usable & ~heard.missing, compensated.change
    # The median would be a faulty sensor's when it has half of the paths.
    loud = np.quantile(compensated.level[present], 0.7) if present.sum() >= 3 else 1.0
    silent = (compensated.strength <= QUIETEST / 2 * heard.noise + 1e-90) | (
        compensated.level < DEAD_LEVEL * min(loud, 1)
    )
    signs = {"missing": heard.missing, "clipped": heard.clipped, "dead": silent}
    like_before = present & ~silent & (change < 0.5)
    if reference.tells_heat and like_before.any():
        signs["dead"] = silent | ((change > 0.7) & (np.median(change[like_before]) < 0.02))
        level = np.log(compensated.level + 1e-9)
        drift = np.hypot(
            level - _most_common(level[like_before]),
            compensated.lag_rad - _most_common(compensated.lag_rad[like_before]),
        )
        drifted = (drift > np.maximum(_DEBONDED_DRIFT, 2 * reference.spread.drift)) & (change < 0.3)
        signs["debonded"] = drifted | ((change > limits.usual) & _is_recoloured(reference.window, compensated, limits))
    return _blame(reference.pairs, reference.usable, signs, silent)


def _most_common(values: Floats) -> float:
    """The middle of the tightest two fifths of the values; of equally tight ones, that nearest zero."""
    ordered, count = np.sort(values), max(1, int(0.4 * len(values)))
    low, high = ordered[: len(values) - count + 1], ordered[count - 1 :]
    return float(((low + high) / 2)[np.argmin(high - low + 0.2 * np.abs(low + high))])


def _is_recoloured(window: Window, compensated: Compensated, limits: Limits) -> Mask:
    """Whether a smooth filter, as a loosening bond makes, turns the baseline into the measurement."""
    columns: list[Waves] = [compensated.baseline]
    for _ in range(3):
        columns.append(window.slope(columns[-1]) * window.step_s)
    time_s = window.time_s / window.time_s[-1]
    basis = np.linalg.qr(np.stack([*columns, columns[0] * time_s, columns[1] * time_s], axis=-1))[0]
    explained = energy((compensated.residual[:, None] @ basis.conj())[:, 0]) / compensated.strength
    return compensated.change - explained < np.clip(limits.usual, 0.1 * compensated.change, 0.3 * compensated.change)


def _blame(pairs: Ints, expected: Mask, signs: dict[str, Mask], silent: Mask) -> Health:
    usable, faults = expected.copy(), {}
    lost = {"silent or clipped in the baselines": int((~expected).sum())}
    for fault, shows in signs.items():
        while (sensor := _common_sensor(pairs, usable, shows, fault)) is not None:
            faults[sensor] = fault
            usable &= (pairs != sensor).all(axis=1)
        if fault in ("missing", "dead"):
            cause, unheard = ("missing", shows) if fault == "missing" else ("silent", silent)
            lost[cause], usable = int((usable & unheard).sum()), usable & ~unheard
    return Health(dict(sorted(faults.items())), usable, {cause: count for cause, count in lost.items() if count})


def _common_sensor(pairs: Ints, usable: Mask, shows: Mask, fault: str) -> int | None:
    """The sensor that best accounts for the paths that show a fault, if one does."""
    bad, ranked = usable & shows, []
    if not bad.any() or (fault != "clipped" and not (usable & ~shows).any()):
        return None
    for sensor in np.unique(pairs[bad]).tolist():
        sends, hears = (pairs == sensor).T & usable
        own = sends | hears
        if fault == "clipped":
            ranked.append(
                ((own & bad).sum() if (hears & bad).any() or (own & bad).sum() > 1 else 0, (hears & bad).sum(), sensor)
            )
            continue
        for role in (own, sends, hears):
            partners = len(np.unique(pairs[role & bad])) - 1
            is_only_path = fault == "dead" and role is own and own.sum() == 1
            if (partners >= 2 or is_only_path) and (role & bad).sum() >= (
                _MOST_OF_ITS_PATHS if role is own else 1
            ) * role.sum():
                ranked.append(((role & bad).sum(), (hears & bad).sum(), sensor))
    return max(ranked)[2] if ranked else None
