"""Dispersion swept over frequency or direction, as lines to draw and as a table."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from inspector import __version__
from inspector.core.arrays import Floats
from inspector.core.progress import Progress, silent
from inspector.core.tables import Table
from inspector.lamb.dispersion import Wave, cut_offs_hz, is_one_branch, waves
from inspector.lamb.laminate import Laminate
from inspector.lamb.waveguide import frequency_range_hz, shear_resonance_hz

_STEPS = 150
_ACTIVITY = "Solving the dispersion"


@dataclass(frozen=True)
class Sweep:
    laminate: Laminate
    against: Literal["frequency", "direction"]
    waves: list[Wave]
    cut_offs_hz: dict[str, float]

    def lines(self, velocity: Literal["phase", "group"]) -> dict[str, tuple[Floats, Floats]]:
        """For each mode, kHz or degrees and m/s, with NaN wherever its name moves to another branch."""
        points: dict[str, list[tuple[float, float]]] = {}
        latest: dict[str, Wave] = {}
        for wave in self.waves:
            if wave.mode in latest and not is_one_branch(latest[wave.mode], wave):
                points[wave.mode].append((np.nan, np.nan))
            across = wave.frequency_hz / 1e3 if self.against == "frequency" else wave.direction_deg
            points.setdefault(wave.mode, []).append((across, wave.phase_m_s if velocity == "phase" else wave.group_m_s))
            latest[wave.mode] = wave
        return {mode: (np.array(line)[:, 0], np.array(line)[:, 1]) for mode, line in points.items()}

    def table(self) -> Table:
        header = ["mode", "frequency_khz", "direction_deg", "phase_m_s", "group_m_s", "skew_deg"]
        rows = [
            (wave.mode, wave.frequency_hz / 1e3, wave.direction_deg, wave.phase_m_s, wave.group_m_s, wave.skew_deg)
            for wave in sorted(self.waves, key=lambda wave: wave.mode)
        ]
        return Table(header, rows, self.about())

    def about(self) -> dict[str, str]:
        laminate, material = self.laminate, self.laminate.material
        about = {
            "laminate": laminate.name,
            "plies_deg": _listed(laminate.angles_deg),
            "thickness_mm": f"{laminate.thickness_mm:g}",
            "density_kg_m3": f"{material.density_kg_m3:g}",
            **{key: _listed(getattr(material, key)) for key in ("e_gpa", "g_gpa", "poisson")},
            "app_version": __version__,
        }
        return about | ({"cut_offs": cut_offs_text(self.cut_offs_hz)} if self.cut_offs_hz else {})


def frequency_sweep(laminate: Laminate, direction_deg: float, up_to_hz: float, progress: Progress = silent) -> Sweep:
    cut_offs = cut_offs_hz(laminate, up_to_hz, direction_deg)
    # Curves are steepest at the lowest frequencies and just above each cut-off.
    steep = [up_to_hz / (_STEPS * factor) for factor in (3, 10)] + [1.002 * hertz for hertz in cut_offs.values()]
    frequencies_hz = np.union1d(np.linspace(0, up_to_hz, _STEPS + 1), np.round(steep))
    found = []
    for hertz in frequencies_hz[(frequencies_hz >= frequency_range_hz(laminate)[0]) & (frequencies_hz <= up_to_hz)]:
        progress(hertz / up_to_hz, _ACTIVITY)
        found += waves(laminate, float(hertz), direction_deg, up_to_hz)
    return Sweep(laminate, "frequency", found, cut_offs)


def direction_sweep(laminate: Laminate, frequency_hz: float, progress: Progress = silent) -> Sweep:
    found = []
    for direction_deg in range(181):
        progress(direction_deg / 180, _ACTIVITY)
        found += waves(laminate, frequency_hz, direction_deg)
    return Sweep(laminate, "direction", found, {})


def useful_top_hz(laminate: Laminate, burst_hz: float | None = None) -> float:
    """A sweep's end that shows the burst's band, and the first cut-offs if they are near or there is no burst."""
    top_hz = 2.5 * shear_resonance_hz(laminate)
    if burst_hz is not None:
        top_hz = min(max(top_hz / 2, 2 * burst_hz), 6 * burst_hz)
    return float(np.clip(top_hz, *frequency_range_hz(laminate)))


def cut_offs_text(cut_offs: dict[str, float]) -> str:
    return ", ".join(f"{mode} {hertz / 1e3:.1f} kHz" for mode, hertz in cut_offs.items())


def _listed(values: tuple[float, ...]) -> str:
    return f"[{', '.join(f'{value:g}' for value in values)}]"
