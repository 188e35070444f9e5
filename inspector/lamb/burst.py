"""The tone burst's frequency, length and moment, from a recorded excitation or from the signals alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inspector.core.arrays import Floats, refine_peaks

_LONE_SHARE = 0.93
"""Of an excitation's energy, at least this much lies in its one burst."""
_CYCLES = (1.0, 60.0)


@dataclass(frozen=True, eq=False)
class Bursts:
    """In samples, so that they hold whatever the sample rate is."""

    period: float
    length: float
    centres: Floats
    """Where each row's burst has the centre of its energy; NaN for a row that holds no lone burst."""


def find_bursts(excitation: Floats) -> Bursts | None:
    """None unless some of the rows hold one tone burst and little else."""
    rows = _centred(_overrange_filled(excitation))
    # Some recorders begin with a run of one stale value.
    rows[np.arange(rows.shape[1]) < (rows != rows[:, :1]).argmax(axis=1)[:, None]] = 0
    size = np.abs(rows).max(axis=0)
    loud = np.flatnonzero(size > 0.2 * size.max())
    if len(loud) < 3:
        return None
    margin = loud[-1] - loud[0]
    first = max(loud[0] - margin, 0)
    near = rows[:, first : loud[-1] + margin].astype(float)
    power = _power(near, 8 * near.shape[1])
    cycles_per_bin = 0.5 / (len(power) - 1)
    peak = float(refine_peaks(power[None], np.array([power.argmax()]))[0][0])
    if peak < 8:
        return None
    period = 1 / (peak * cycles_per_bin)

    centres, lengths = np.full((2, len(rows)), np.nan)
    for row, envelope in enumerate(np.abs(in_band(near, period))):
        if not envelope.any():
            continue
        (start, stop), (rise, fall) = _span(envelope, 0.1), _span(envelope, 0.5)
        inside = np.arange(max(int(start), 0), min(int(stop) + 2, len(envelope)))
        # Exact for a Hann window, and near enough for a clipped or a square one.
        length = stop - start + 0.694 * (stop - start - (fall - rise))
        is_lone = np.sum(near[row, inside] ** 2) > _LONE_SHARE * float(rows[row] @ rows[row])
        is_tone = np.sum(envelope[inside] ** 2) / 2 > 0.8 * np.sum(near[row, inside] ** 2)
        if is_lone and is_tone and _CYCLES[0] <= length / period <= _CYCLES[1] and length < 0.9 * rows.shape[1]:
            # Weights that fade to nothing at the span's ends keep the centre from jumping with them.
            weights = np.maximum(envelope[inside] ** 2 - (0.1 * envelope.max()) ** 2, 0)
            centres[row], lengths[row] = first + np.average(inside, weights=weights), length
    return Bursts(period, float(np.nanmedian(lengths)), centres) if np.isfinite(centres).any() else None


def strongest_period(signals: Floats) -> tuple[float, float]:
    """The period, in samples, that the signals hold most of; and the share of their energy that lies near it."""
    power = _band_power(signals)
    bins = np.arange(len(power))
    total = np.concatenate([[0], np.cumsum(power)])
    nearby = total[np.minimum((bins * 1.3).astype(int) + 1, len(power))] - total[(bins / 1.3).astype(int)]
    if not nearby.any():
        return 2.0, 0.0
    band = bins[int(nearby.argmax() / 1.5) : int(nearby.argmax() * 1.5) + 1]
    return 2 * (len(power) - 1) / np.average(band, weights=power[band]), float(nearby.max() / total[-1])


def energy_share_at(signals: Floats, period: float) -> float:
    """The share of the signals' energy within 30% of a period."""
    power = _band_power(signals)
    middle = 2 * (len(power) - 1) / period
    return float(power[int(middle / 1.3) : int(middle * 1.3) + 1].sum() / (power.sum() or 1))


def in_band(rows: Floats, period: float) -> NDArray[np.complexfloating]:
    """The analytic signal, without the noise and harmonics from twice the burst's frequency up."""
    size = 1 << (2 * rows.shape[1] - 1).bit_length()
    kept = 2 * np.clip(2.6 - period * np.fft.rfftfreq(size), 0, 0.8) / 0.8
    kept[0] /= 2
    return np.fft.ifft(np.fft.rfft(rows, size) * kept, size)[:, : rows.shape[1]]


def _centred(rows: Floats) -> Floats:
    rows = np.where(np.isfinite(rows), rows, 0)
    return rows - np.median(rows[:, :: rows.shape[1] // 2000 + 1], axis=1, keepdims=True)


def _power(rows: Floats, least_size: int) -> Floats:
    return (np.abs(np.fft.rfft(rows, 1 << (least_size - 1).bit_length())) ** 2).sum(axis=0)


def _band_power(signals: Floats) -> Floats:
    """The spectrum without drift, which often outweighs the wave."""
    rows = _centred(signals[:: len(signals) // 32 + 1]).astype(float)
    trends = np.linalg.qr(np.vander(np.linspace(-1, 1, rows.shape[1]), 4))[0]
    power = _power(rows - rows @ trends @ trends.T, 2 * rows.shape[1])
    power[: 4 * len(power) // rows.shape[1] + 1] = 0
    return power


def _span(envelope: Floats, share: float) -> tuple[float, float]:
    """Between samples, where the envelope passes a share of its peak on either side of that peak."""
    above = np.concatenate([[0], envelope, [0]]) - share * envelope.max()
    low = np.flatnonzero(above < 0)
    after = np.searchsorted(low, above.argmax())
    start, stop = (at - 1 + above[at] / (above[at] - above[at + 1]) for at in (low[after - 1], low[after] - 1))
    return start, stop


def _overrange_filled(rows: Floats) -> Floats:
    """Some recorders write 0 for a sample beyond their range. Such runs are set to the range's end instead."""
    filled = rows.copy()
    for row in filled:
        limit = np.abs(np.nan_to_num(row)).max()
        edges = np.flatnonzero(np.diff(row == 0))
        starts, stops = edges[:-1], edges[1:] + 1
        is_overrange = (row[starts] * row[stops] > (0.7 * limit) ** 2) & (stops - starts > 2)
        for start, stop in zip(starts[is_overrange], stops[is_overrange], strict=True):
            row[start + 1 : stop] = np.copysign(limit, row[start])
    return filled
