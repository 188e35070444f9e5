"""Recording a simulated plate, with the faults that real electronics and sensors have."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
from scipy import fft

from inspector.core.arrays import Floats
from inspector.core.errors import InspectorError
from inspector.lamb.measurement import Measurement, Record
from inspector.lamb.simulate.defects import Defect
from inspector.lamb.simulate.field import LATEST_SHARE, REFERENCE_C, Field
from inspector.lamb.simulate.plate import Plate

_DRIVE_V, _RECEIVED_V = 10, 0.05
"""Peaks of the burst, and of a mode of strength 1 after 100 mm without damping."""
_BOND_LOSS_PER_C = 1e-3
_DEBONDED_GAIN = 0.3 * np.exp(0.6j)
_CLIPPED_SHARE = 0.4


@dataclass(frozen=True)
class Instrument:
    frequency_hz: float = 210e3
    cycles: float = 5
    sample_rate_hz: float = 5e6
    record_s: float = 400e-6
    both_ways: bool = True
    """Whether each pair of sensors gives two paths or one."""
    noise_share: float = 2e-3
    """Its standard deviation, against the typical path's peak."""
    crosstalk_share: float = 0.15
    """The burst's electrical leak, against the typical path's peak."""
    gain_drift_share: float = 0.01
    """The standard deviation of each sensor's gain between measurements."""
    jitter_s: float = 5e-9
    dead: tuple[int, ...] = ()
    """Sensors, numbered from 1."""
    debonded: tuple[int, ...] = ()
    clipped: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if not (self.cycles >= 2 and self.frequency_hz > 0 and self.sample_rate_hz > 2 * self.band_hz[1]):
            raise InspectorError("A simulated burst needs two or more cycles, and a sample rate above twice its band.")
        if not self.burst_s < self.record_s <= 1e6 / self.sample_rate_hz:
            raise InspectorError("A simulated record must outlast the burst, and hold at most a million samples.")

    @property
    def burst_s(self) -> float:
        return self.cycles / self.frequency_hz

    @property
    def band_hz(self) -> tuple[float, float]:
        """The burst's main lobe and first side lobes."""
        return self.frequency_hz * max(0.1, 1 - 3 / self.cycles), self.frequency_hz * (1 + 3 / self.cycles)

    def burst(self, time_s: Floats) -> Floats:
        window = np.sin(np.pi * np.clip(time_s / self.burst_s, 0, 1)) ** 2
        return window * np.sin(2 * np.pi * self.frequency_hz * time_s)


def simulate(
    plate: Plate,
    instrument: Instrument = Instrument(),
    defects: Sequence[Defect] = (),
    celsius: float = REFERENCE_C,
    seed: int = 0,
    name: str = "simulated",
    recorded: datetime | None = None,
) -> Measurement:
    """One measurement. `seed` draws its noise, drift and jitter, so give every measurement of a plate its own."""
    layout, rate_hz = plate.layout, instrument.sample_rate_hz
    layout.places_of(np.array([*instrument.dead, *instrument.debonded, *instrument.clipped], int))
    pairs = np.array(list((permutations if instrument.both_ways else combinations)(layout.numbers.tolist(), 2)))
    actuator, sensor = (pairs - 1).T
    samples = round(instrument.record_s * rate_hz)
    # The ways to and from a defect can each fill the record, and their sum must not wrap round into it.
    period = fft.next_fast_len(round((2 * LATEST_SHARE * instrument.record_s + 2 * instrument.burst_s) * rate_hz), True)
    time_s, frequencies_hz = np.arange(samples) / rate_hz, fft.rfftfreq(period, 1 / rate_hz)
    low_hz, high_hz = instrument.band_hz
    band = (frequencies_hz >= low_hz) & (frequencies_hz <= high_hz)

    generator = np.random.default_rng([plate.seed, 1, seed])
    drifts = instrument.gain_drift_share * generator.normal(size=len(layout.numbers))
    gains = np.exp(drifts - _BOND_LOSS_PER_C * (celsius - REFERENCE_C)).astype(complex)
    gains[np.isin(layout.numbers, instrument.debonded)] *= _DEBONDED_GAIN
    gains[np.isin(layout.numbers, instrument.dead)] = 0
    late_s = instrument.jitter_s * generator.normal(size=(len(pairs), 1))
    burst = instrument.burst(time_s)
    drive = _RECEIVED_V * fft.rfft(burst, period)[band] * np.exp(-2j * np.pi * frequencies_hz[band] * late_s)
    drive *= (gains[actuator] * gains[sensor])[:, None]

    field = Field(plate, celsius, instrument.band_hz, frequencies_hz[band], instrument.record_s)
    leaks = instrument.crosstalk_share * np.random.default_rng([plate.seed, 2]).uniform(0.5, 1.5, (len(pairs), 1))
    noise = instrument.noise_share * generator.normal(size=(len(pairs), samples))
    # Scaled by the healthy plate, since a noise floor that followed the defects would give them away.
    signals = _RECEIVED_V * field.typical_amplitude * (leaks * burst + noise)
    spectra = np.zeros((len(pairs), len(band)), complex)
    for response, earliest_s in field.parts(defects):
        spectra[:, band] = drive * response[actuator, sensor].conj()
        # Near a cut-off S0 rings before it can arrive. In a real plate the higher modes cancel that.
        cycles_early = (earliest_s[actuator, sensor, None] - time_s) * instrument.frequency_hz
        signals += fft.irfft(spectra, period)[:, :samples] * (1 - 2 * cycles_early).clip(0, 1)
    for number in instrument.clipped:
        if (heard := pairs[:, 1] == number).any():
            rail_v = _CLIPPED_SHARE * np.median(np.abs(signals[heard]).max(axis=1))
            signals[heard] = signals[heard].clip(-rail_v, rail_v)

    excitation = np.tile(_DRIVE_V * burst, (len(pairs), 1))
    record = Record(
        pairs, signals, rate_hz, np.zeros(len(pairs)), instrument.frequency_hz, instrument.burst_s, excitation
    )
    metadata = {"laminate": plate.laminate.name}
    return Measurement(Path(name), (record,), celsius, recorded, layout, simulated=True, metadata=metadata)
