"""From captures to records: one for each frequency, with its burst known and its repeats averaged."""

from dataclasses import replace

import numpy as np

from inspector.core.arrays import Floats
from inspector.lamb.burst import Bursts, energy_share_at, find_bursts, in_band, strongest_period
from inspector.lamb.measurement import SAME_FREQUENCY_SHARE, Record
from inspector.lamb.readers.reading import Capture, Reading, rate_text

USUAL_CYCLES = 5
_FITS_WITHIN = 1.2
"""The factor by which a recorded burst's frequency may differ from the stated one."""
_REPEATS_CORRELATE = 0.8


def make_records(reading: Reading, captures: list[Capture]) -> tuple[Record, ...]:
    if any(0 in capture.pairs for capture in captures):
        reading.assume("The names count from 0, so their sensor 0 is sensor 1 here, and so on.")
        captures = [replace(capture, pairs=capture.pairs + 1) for capture in captures]
    records = [_averaged(reading, _timed(reading, _joined(reading, group))) for group in _by_frequency(captures)]
    return tuple(sorted(records, key=lambda record: record.frequency_hz))


def _by_frequency(captures: list[Capture]) -> list[list[Capture]]:
    """Stated frequencies must be equal, and measured ones close. Captures with neither join the first group."""
    groups: dict[float, list[Capture]] = {}
    unknown: list[Capture] = []
    for capture in captures:
        frequency = capture.frequency_hz or capture.named_hz
        has_rivals = len(captures) > 1 and capture.excitation is not None
        if frequency is None and has_rivals and (bursts := _bursts(capture)):
            measured = capture.sample_rate_hz / bursts.period
            frequency = next((known for known in groups if abs(measured / known - 1) < SAME_FREQUENCY_SHARE), measured)
        (unknown if frequency is None else groups.setdefault(frequency, [])).append(capture)
    first, *others = list(groups.values()) or [[]]
    return [first + unknown, *others]


def _bursts(capture: Capture) -> Bursts | None:
    return None if capture.excitation is None else find_bursts(capture.excitation)


def _joined(reading: Reading, captures: list[Capture]) -> Capture:
    first = captures[0]
    if len(captures) == 1:
        return first
    samples = min(capture.signals.shape[1] for capture in captures)
    for other in captures:
        if abs(other.sample_rate_hz / first.sample_rate_hz - 1) > 1e-4 or other.signals.shape[1] > 1.01 * samples:
            odd = other if other is not first else min(captures, key=lambda capture: capture.signals.shape[1])
            reading.refuse(f"its signals were not sampled alike: {_sampling(first)}, but {_sampling(odd)}.")
    signals = np.concatenate([capture.signals[:, :samples] for capture in captures])
    drives = [capture.signals * np.nan if capture.excitation is None else capture.excitation for capture in captures]
    has_excitation = any(capture.excitation is not None for capture in captures)
    return replace(
        first,
        pairs=np.concatenate([capture.pairs for capture in captures]),
        signals=signals,
        is_settled=all(capture.is_settled for capture in captures),
        start_s=np.concatenate([capture.start_s for capture in captures]),
        excitation=np.concatenate([drive[:, :samples] for drive in drives]) if has_excitation else None,
    )


def _sampling(capture: Capture) -> str:
    path = " → ".join(map(str, capture.pairs[0]))
    return f"one of path {path} has {capture.signals.shape[1]} samples at {rate_text(capture.sample_rate_hz)}"


def _timed(reading: Reading, capture: Capture) -> Record:
    """With the burst's frequency and length, and time zero at its start."""
    options, rate, start_s = reading.options, capture.sample_rate_hz, capture.start_s
    frequency, burst_s = capture.frequency_hz or (options.frequency_khz or 0) * 1e3, capture.burst_s
    if capture.is_settled and burst_s:
        return Record(capture.pairs, capture.signals, rate, start_s, frequency, burst_s, capture.excitation)
    if not np.isfinite(capture.signals).any():
        reading.refuse("its signals hold no numbers.")
    bursts = _bursts(capture)
    if not frequency and (frequency := capture.named_hz or 0) and bursts:
        misfit = max(ratio := frequency * bursts.period / rate, 1 / ratio)
        if _FITS_WITHIN <= misfit < 1.8:
            reading.assume(f"The name says {frequency / 1e3:g} kHz, but the recorded burst's own frequency is used.")
            frequency = 0
    if frequency:
        rate, fitting = _reconciled(reading, capture, frequency, bursts)
        burst_s, frequency = burst_s and burst_s * (frequency / fitting), fitting
        start_s = start_s * (capture.sample_rate_hz / rate)
    else:
        period, share = (bursts.period, 1.0) if bursts else strongest_period(capture.signals)
        if not share:
            reading.ask("frequency_khz", "Its signals are flat. What was the burst's frequency, in kHz?")
        frequency = float(f"{rate / period:.4g}")
        if bursts is None:
            reading.assume("No burst frequency is stated or recorded. It is assumed to be the signals' strongest.")
    if not (burst_s or options.cycles or bursts):
        reading.assume(f"The burst is assumed to last {USUAL_CYCLES} cycles.")
    if bursts and not (burst_s or options.cycles):
        burst_s = bursts.length / rate
    burst_s = burst_s or (options.cycles or USUAL_CYCLES) / frequency

    if bursts:
        timed = burst_s / 2 - bursts.centres / rate
        if not (is_timed := np.isfinite(timed)).all():
            reading.assume("Paths whose excitation shows no burst take their time zero from the others.")
        start_s = np.where(is_timed, timed, start_s + np.nanmedian(timed - start_s))
    else:
        is_far = np.abs(start_s) > 20 * capture.signals.shape[1] / rate
        start_s = np.where(is_far, 0, start_s)
        zero = "the file's time zero" if start_s.any() else "the first sample"
        cause = "No excitation was recorded" if capture.excitation is None else "The excitation shows no lone burst"
        reading.assume(f"{cause}, so the burst is assumed to start at {zero}.")
    excitation = capture.excitation if bursts else None
    return Record(capture.pairs, capture.signals, rate, start_s, frequency, burst_s, excitation)


def _reconciled(reading: Reading, capture: Capture, frequency: float, bursts: Bursts | None) -> tuple[float, float]:
    """A sample rate and a frequency that fit the signals: the stated ones, or else what the user chooses."""
    stated = capture.sample_rate_hz
    period, share = (bursts.period, 1.0) if bursts else strongest_period(capture.signals)

    def fits(rate: float) -> bool:
        if bursts:
            return 1 / _FITS_WITHIN < period * frequency / rate < _FITS_WITHIN
        # Received waves favour other frequencies than the burst's, and hum or noise may outweigh them.
        return rate > 2 * frequency and (share < 0.6 or energy_share_at(capture.signals, rate / frequency) > 0.01)

    if fits(stated):
        return stated, frequency
    if (rate := reading.options.sample_rate_hz) is None:
        factor = period * frequency / stated
        round_factors = np.outer([1, 2, 2.5, 4, 5], 10.0 ** np.arange(-6, 7)).ravel()
        nearest = round_factors[np.abs(np.log(round_factors / factor)).argmin()]
        implied = stated * nearest if abs(nearest / factor - 1) < 0.06 else float(f"{stated * factor:.3g}")
        reading.picture = (capture.signals if capture.excitation is None else capture.excitation)[0]
        reading.ask(
            "sample_rate_hz",
            f"It states {rate_text(stated)}, but its {frequency / 1e3:g} kHz bursts fit {rate_text(implied)}. At the "
            f"stated rate they would be {stated / period / 1e3:.3g} kHz. How many samples were taken in a second?",
            (f"{implied:.0f}", f"{stated:.0f}"),
        )
    if rate != stated:
        reading.assume(f"The sample rate is {rate_text(rate)}, as the user chose. The file states {rate_text(stated)}.")
    if fits(rate):
        return rate, frequency
    reading.assume(f"The stated burst frequency does not fit {rate_text(rate)}, so the recorded one is used.")
    return rate, float(f"{rate / period:.4g}")


def _averaged(reading: Reading, record: Record) -> Record:
    """With each path once: later repeats are shifted onto the first one's times, and averaged with it."""
    rows_of: dict[tuple[int, ...], list[int]] = {}
    for row, pair in enumerate(reading.pairs(record.pairs).tolist()):
        rows_of.setdefault(tuple(pair), []).append(row)
    if len(rows_of) == len(record.pairs):
        return record
    firsts = [rows[0] for rows in rows_of.values()]
    signals, likeness = record.signals[firsts], []
    for signal, rows in zip(signals, rows_of.values(), strict=True):
        shifts = (record.start_s[rows[1:]] - record.start_s[rows[0]]) * record.sample_rate_hz
        repeats = np.array([signal, *map(_shifted, record.signals[rows[1:]], shifts)])
        counts = np.isfinite(repeats).sum(axis=0)
        signal[:] = np.nansum(repeats, axis=0) / np.where(counts, counts, np.nan)
        if len(rows) > 1:
            likeness.append(_likeness(repeats[:, counts == len(rows)], record.sample_rate_hz / record.frequency_hz))
    if np.median(likeness) < _REPEATS_CORRELATE and reading.options.files != "repeats":
        reading.ask(
            "files",
            f"It seems to hold repeats of a path, but they correlate by only {np.median(likeness):.2f}. Are they "
            "repeats to average, or separate measurements?",
            ("repeats", "separate") if reading.path.is_dir() else ("repeats",),
        )
    how = " and averaged" if record.excitation is None else ", aligned on their excitations and averaged"
    reading.assume(f"{max(map(len, rows_of.values()))} records of a path are taken as repeats{how}.")
    excitation = None if record.excitation is None else record.excitation[firsts]
    pairs, start_s = record.pairs[firsts], record.start_s[firsts]
    return replace(record, pairs=pairs, signals=signals, start_s=start_s, excitation=excitation)


def _shifted(signal: Floats, samples: float) -> Floats:
    """NaN where the shifted signal was not recorded."""
    from scipy import ndimage

    moved = ndimage.shift(np.nan_to_num(signal), samples, order=5, mode="nearest")
    places = np.arange(len(signal))
    return np.where(np.interp(places - samples, places, np.isnan(signal), 1, 1) > 0, np.nan, moved)


def _likeness(repeats: Floats, period: float) -> float:
    """The least correlation of any repeat with the first."""
    if not repeats.size:
        return 0.0
    waves = in_band(repeats - repeats.mean(axis=1, keepdims=True), period).real
    sizes = np.linalg.norm(waves, axis=1)
    return float(np.min(waves @ waves[0] / np.maximum(sizes * sizes[0], 1e-300)))
