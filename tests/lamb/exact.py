"""The exact equations of a layered plate, to judge the solver by. They share only the ply's stiffness with it."""

import numpy as np
from scipy.linalg import expm
from scipy.optimize import brentq

from inspector.lamb.laminate import Laminate, read_material
from inspector.lamb.layup import parse_layup

VOIGT = np.array([[0, 5, 4], [5, 1, 3], [4, 3, 2]])


def stack(layup, thickness_mm=2.0, material="cfrp-t700"):
    angles = parse_layup(layup)
    return Laminate(read_material(material), angles, thickness_mm / len(angles))


def determinant_sign(laminate, wavenumber, direction_deg, frequency_hz):
    """Of the system that carries motion and traction from one free face to the other, in steps too thin to overflow."""
    inertia = laminate.material.density_kg_m3 / 1e3 * (2e-6 * np.pi * frequency_hz) ** 2
    steps, carriers = int(wavenumber * laminate.ply_mm) + 1, []
    for angle in laminate.angles_deg:
        c = laminate.material.stiffness_gpa(angle - direction_deg)[VOIGT[:, :, None, None], VOIGT]
        along, mixed, soft = c[:, 0, :, 0], 1j * wavenumber * c[:, 0, :, 2], np.linalg.inv(c[:, 2, :, 2])
        spring = wavenumber**2 * along + mixed @ soft @ mixed.T - inertia * np.eye(3)
        system = np.block([[-soft @ mixed.T, soft], [spring, -mixed @ soft]])
        carriers += [expm(system * laminate.ply_mm / steps)] * steps
    size = 6 * len(carriers)
    matrix = -np.eye(size, size + 6, 6, dtype=complex)
    for step, carrier in enumerate(carriers):
        matrix[6 * step : 6 * step + 6, 6 * step : 6 * step + 6] = carrier
    return np.linalg.slogdet(np.delete(matrix, [3, 4, 5, -3, -2, -1], axis=1)).sign


def is_root(laminate, wave, within, others=()):
    """Whether an exact root lies this near in frequency. None beside another wave, whose root could hide it."""
    gaps = [abs(other.phase_m_s / wave.phase_m_s - 1) for other in others if other is not wave]
    if min(gaps, default=1) < 10 * within:
        return None
    below, above = (
        determinant_sign(laminate, wave.wavenumber_rad_mm, wave.direction_deg, wave.frequency_hz * (1 + side * within))
        for side in (-1, 1)
    )
    return bool((below / above).real < 0)


def rayleigh_lamb_m_s(laminate, frequency_hz, symmetric):
    """The phase velocities of an isotropic plate's S or A modes, ascending, up to 30 km/s."""
    stiffness, density = laminate.material.stiffness_gpa(), laminate.material.density_kg_m3
    omega, half_m = 2 * np.pi * frequency_hz, laminate.thickness_mm / 2e3

    def residual(speed):
        k = omega / speed
        p, q = (np.emath.sqrt(omega**2 * density / (1e9 * stiffness[i, i]) - k**2) for i in (0, 5))
        one, other = (q, p) if symmetric else (p, q)
        return np.real(
            (q**2 - k**2) ** 2 * np.sin(one * half_m) / one * np.cos(other * half_m)
            + 4 * k**2 * other * np.sin(other * half_m) * np.cos(one * half_m)
        )

    speeds = np.geomspace(min(1500, (frequency_hz * laminate.thickness_mm / 1e3) ** 0.5 * 30), 30_000, 4000)
    return [brentq(residual, *speeds[i : i + 2]) for i in np.flatnonzero(np.diff(np.sign(residual(speeds))))]
