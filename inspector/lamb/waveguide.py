"""A laminate's thickness as a small eigenproblem.

Every layer is one polynomial element, of an order that follows the wavelength. The modes at a spread of wave vectors
then give a basis of a few dozen shapes. Units are mm, µs, GPa and g/cm³, which need no factors between them.
With the motion (U cos φ, V cos φ, W sin φ), every matrix is real.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from math import ceil, log2

import numpy as np
from numpy.polynomial import legendre
from scipy import linalg

from inspector.core.arrays import Floats
from inspector.core.errors import InspectorError
from inspector.lamb.laminate import Laminate

_LOWEST_HZ_MM = 50
_MOST_SHEAR_WAVELENGTHS = 8
"""Through the thickness, where some fifty modes travel."""
_SNAPSHOTS = 24
_SHAPE_TOLERANCE = 3e-3
"""In the energy norm. Frequencies err by about its square."""
_GOLDEN_TURN_RAD = np.pi * (3 - 5**0.5) / 2

_STRAINS = np.zeros((3, 6, 3))
"""Strains from (U, V, W): the terms in d/dz, in kx and in ky."""
_STRAINS[0, (4, 3, 2), (0, 1, 2)] = 1
_STRAINS[1, (0, 5, 4), (0, 1, 2)] = _STRAINS[2, (5, 1, 3), (0, 1, 2)] = -1, -1, 1


@dataclass(frozen=True, eq=False)
class Waveguide:
    """The basis is the thickness resonances, with unit mass: first those in the plane, then those across it."""

    stiffness: Floats
    """(3, 3, shapes, shapes): the quadratic form in (1, kx, ky)."""
    in_plane: int
    motion: Floats
    """(3, depths, shapes): U, V and W at depths that mirror about the middle, weighted so that squares sum to mass."""

    @property
    def resonances_rad_us(self) -> Floats:
        return np.sqrt(np.diag(self.stiffness[0, 0]))

    def roots(self, frequency_hz: float, direction_rad: float) -> tuple[Floats, Floats, Floats]:
        """Each travelling wave, shortest first: wavenumber in rad/mm, energy velocity (x, y) in mm/µs, and shape."""
        omega, split = 2e-6 * np.pi * frequency_hz, self.in_plane
        unit = np.array([0, np.cos(direction_rad), np.sin(direction_rad)])
        along = np.tensordot(unit, self.stiffness, 1)
        coupling = along[0] + along[0].T
        # The term linear in k only ties the plane to W, so with kW as the unknown the problem is linear in k².
        constant, squared = self.stiffness[0, 0] - omega**2 * np.eye(len(coupling)), np.tensordot(unit, along, 1)
        constant[:split, split:] = coupling[:split, split:]
        squared[split:, :split] = coupling[split:, :split]
        squares, vectors = np.linalg.eig(np.linalg.solve(-squared, constant))
        travelling = np.flatnonzero(np.abs(squares.imag) < 1e-7 * squares.real)
        travelling = travelling[np.argsort(-squares.real[travelling])]
        wavenumbers = np.sqrt(squares.real[travelling])
        # Rounding can turn a double root into a conjugate pair, whose two parts span the same shapes.
        shapes = (vectors.real + vectors.imag)[:, travelling]
        shapes[split:] /= wavenumbers
        shapes /= np.linalg.norm(shapes, axis=0)
        energies = np.einsum("abiw,iw->wab", self.stiffness[1:] @ shapes, shapes)
        velocities = (energies[..., 0] + wavenumbers[:, None] * (energies @ unit)) / omega
        return wavenumbers, velocities, shapes


def frequency_range_hz(laminate: Laminate) -> tuple[float, float]:
    return _LOWEST_HZ_MM / laminate.thickness_mm, 2 * _MOST_SHEAR_WAVELENGTHS * shear_resonance_hz(laminate)


def shear_resonance_hz(laminate: Laminate) -> float:
    """No cut-off lies below this."""
    return 1e6 * _slowest_shear_mm_us(laminate) / (2 * laminate.thickness_mm)


def waveguide_for(laminate: Laminate, frequency_hz: float, up_to_hz: float = 0) -> Waveguide:
    """One that holds up to the higher of the two frequencies. Bands are half octaves, so that they are reused."""
    lowest, highest = frequency_range_hz(laminate)
    for hertz in (frequency_hz, up_to_hz or frequency_hz):
        if not lowest <= hertz <= highest:
            raise InspectorError(
                f"{laminate.name}: {hertz / 1e3:.6g} kHz is outside the {lowest / 1e3:.3g} to "
                f"{highest / 1e3:.0f} kHz that the solver covers for this plate."
            )
    resonance_hz = shear_resonance_hz(laminate)
    band = max(0, ceil(2 * log2(max(frequency_hz, up_to_hz) / resonance_hz)))
    return _reduced(laminate, resonance_hz * 2 ** (band / 2))


def _slowest_shear_mm_us(laminate: Laminate) -> float:
    material = laminate.material
    return (1e3 * min(*material.g_gpa, min(material.e_gpa) / 2) / material.density_kg_m3) ** 0.5


@lru_cache(maxsize=64)
def _reduced(laminate: Laminate, top_hz: float) -> Waveguide:
    omega, shear = 2e-6 * np.pi * top_hz, _slowest_shear_mm_us(laminate)
    top_wavenumber = float(np.hypot(1.1 * omega / shear, np.sqrt(2 * omega / (shear * laminate.thickness_mm))))
    stiffness, values, depths = _elements(laminate, top_wavenumber)
    size = values.shape[1]
    mass = np.kron(np.eye(3), values.T @ values)

    snapshots = []
    for step in range(_SNAPSHOTS):
        wavenumber, turn = top_wavenumber * ((step + 1) / _SNAPSHOTS) ** 2, step * _GOLDEN_TURN_RAD
        terms = np.array([1, wavenumber * np.cos(turn), wavenumber * np.sin(turn)])
        at_wave_vector = np.tensordot(np.outer(terms, terms), stiffness)
        squares, shapes = linalg.eigh(at_wave_vector, mass, subset_by_value=(0, (1.4 * omega) ** 2))
        snapshots.append(shapes / np.sqrt(squares))

    # Rigid and linear motion must be exact, or long flexural waves lock.
    straight = linalg.solve(mass[:size, :size], values.T @ depths, assume_a="pos")
    bases, resonances = [], []
    for block, components in ((slice(2 * size), 2), (slice(2 * size, None), 1)):
        still, inertia = stiffness[0, 0, block, block], mass[block, block]
        to_energy = linalg.cholesky(still + omega**2 * inertia)
        exact = np.linalg.qr(to_energy @ np.kron(np.eye(components), straight)).Q
        seen = to_energy @ np.hstack(snapshots)[block]
        further, weights, _ = np.linalg.svd(seen - exact @ (exact.T @ seen), full_matrices=False)
        basis = linalg.solve_triangular(to_energy, np.hstack([exact, further[:, weights > _SHAPE_TOLERANCE]]))
        squares, shapes = linalg.eigh(basis.T @ still @ basis, basis.T @ inertia @ basis)
        squares[:components] = 0
        bases.append(basis @ shapes)
        resonances.append(squares)
    basis = linalg.block_diag(*bases)
    reduced = basis.T @ stiffness @ basis
    reduced[0, 0] = np.diag(np.concatenate(resonances))
    return Waveguide(reduced, len(resonances[0]), values @ basis.reshape(3, size, -1))


def _elements(laminate: Laminate, top_wavenumber: float) -> tuple[Floats, Floats, Floats]:
    """The stiffness form; then the shape functions, and 1 and z, at Gauss points weighted by the root of their mass."""
    material, ply_mm, count = laminate.material, laminate.ply_mm, len(laminate.angles_deg)
    layers = [(angle, len(list(plies))) for angle, plies in groupby(laminate.angles_deg)]
    # Along stiff fibres, motion dies away from a face faster than it varies along the plate.
    steepness = top_wavenumber * (max(material.e_gpa) / min(material.g_gpa)) ** 0.25
    orders = [
        max(2 + 4 * plies // count, ceil(1 + (phase := steepness * plies * ply_mm) / 3 + phase**0.5 / 2))
        for _, plies in layers
    ]
    size = sum(orders) + 1
    # Every ply takes the same points, so that they mirror whatever the stack.
    points, weights = legendre.leggauss(max(orders) + 1)
    stiffness, values = np.zeros((3, 3, 3, size, 3, size)), []
    first = 0
    for (angle, plies), order in zip(layers, orders, strict=True):
        local = ((2 * np.arange(plies)[:, None] + 1 + points) / plies - 1).ravel()
        root_weights = np.sqrt(np.tile(weights, plies) * ply_mm / 2)[:, None]
        series = _shape_functions(order)
        value = root_weights * legendre.legval(local, series).T
        slope = root_weights * legendre.legval(local, legendre.legder(series)).T * 2 / (plies * ply_mm)
        factors, nodes = np.stack([slope, value, value]), slice(first, first + order + 1)
        moduli = np.einsum("asi,st,btj->abij", _STRAINS, material.stiffness_gpa(angle), _STRAINS)
        integrals = factors.transpose(0, 2, 1)[:, None] @ factors
        stiffness[:, :, :, nodes, :, nodes] += np.einsum("abij,abmn->abimjn", moduli, integrals)
        values.append(np.pad(value, ((0, 0), (first, size - nodes.stop))))
        first += order
    root_density = (material.density_kg_m3 / 1e3) ** 0.5
    depth = ((2 * np.arange(count)[:, None] + 1 + points) / count - 1).ravel()
    straight = np.sqrt(np.tile(weights, count))[:, None] * np.vander(depth, 2, increasing=True)
    return stiffness.reshape(3, 3, 3 * size, 3 * size), root_density * np.vstack(values), straight


def _shape_functions(order: int) -> Floats:
    """Legendre series in columns: the top face's hat, the bubbles that vanish on both faces, the bottom face's hat."""
    series = np.zeros((order + 1, order + 1))
    series[:2, 0], series[:2, -1] = (0.5, -0.5), (0.5, 0.5)
    for degree in range(2, order + 1):
        series[[degree - 2, degree], degree - 1] = -1, 1
    return series
