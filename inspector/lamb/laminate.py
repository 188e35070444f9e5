"""What a plate is made of, and the TOML file that says so."""

import difflib
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core.arrays import Floats
from inspector.core.errors import InspectorError
from inspector.core.folders import bundled
from inspector.core.text import read_text
from inspector.lamb.layup import MOST_PLIES, parse_layup

Triple = tuple[float, float, float]
_KEYS = ("name", "material", "layup", "ply_mm", "thickness_mm", "density_kg_m3", "e_gpa", "g_gpa", "poisson")
_LARGEST_FILE_BYTES = 1 << 16
_LARGEST_STIFFNESS_RATIO = 1000


@dataclass(frozen=True)
class Material:
    """Orthotropic, with axis 1 along the fibres and axis 3 through the thickness."""

    density_kg_m3: float
    e_gpa: Triple
    """1, 2, 3"""
    g_gpa: Triple
    """12, 13, 23"""
    poisson: Triple
    """12, 13, 23"""

    def __post_init__(self) -> None:
        _check_range("density_kg_m3", [self.density_kg_m3], 30, 25_000)
        _check_range("e_gpa", self.e_gpa, 0.01, 1200)
        _check_range("poisson", self.poisson, -0.99, 2)
        _check_range("g_gpa", self.g_gpa, 0.01, 600)
        compliances = np.linalg.eigvalsh(self._compliance_per_gpa())
        if compliances[0] <= 1e-9 * compliances[-1]:
            raise InspectorError(
                "No solid has these Poisson's ratios with these moduli. They run 12, 13, 23, and stay under 0.5 "
                "in an isotropic material."
            )
        if compliances[-1] > _LARGEST_STIFFNESS_RATIO * compliances[0]:
            raise InspectorError(
                f"The material is over {_LARGEST_STIFFNESS_RATIO} times stiffer one way than another, which is more "
                "than the solver covers. Check the moduli and Poisson's ratios."
            )

    def _compliance_per_gpa(self) -> Floats:
        compliance = np.diag(1 / np.array([*self.e_gpa, *self.g_gpa[::-1]]))
        for (pulled, across), ratio in zip(((0, 1), (0, 2), (1, 2)), self.poisson, strict=True):
            compliance[pulled, across] = compliance[across, pulled] = -ratio / self.e_gpa[pulled]
        return compliance

    def stiffness_gpa(self, angle_deg: float = 0) -> Floats:
        """In the order xx, yy, zz, yz, xz, xy, with the fibres turned from x towards y."""
        c, s = np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))
        to_ply = np.eye(6)
        to_ply[np.ix_((0, 1, 5), (0, 1, 5))] = [
            [c * c, s * s, c * s],
            [s * s, c * c, -c * s],
            [-2 * c * s, 2 * c * s, c * c - s * s],
        ]
        to_ply[3:5, 3:5] = [[c, -s], [s, c]]
        return to_ply.T @ np.linalg.inv(self._compliance_per_gpa()) @ to_ply


@dataclass(frozen=True)
class Laminate:
    material: Material
    angles_deg: tuple[float, ...]
    """Each ply's fibres, from x towards y. A plain sheet is one ply."""
    ply_mm: float
    name: str = field(default="Laminate", compare=False)
    source: Path | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        _check_range("The number of plies", [len(self.angles_deg)], 1, MOST_PLIES)
        _check_range("A ply's angle", self.angles_deg, -180, 180)
        _check_range("A ply's thickness in mm", [self.ply_mm], 0.01, 100)
        _check_range("The plate's thickness in mm", [self.thickness_mm], 0.05, 100)

    @property
    def thickness_mm(self) -> float:
        return len(self.angles_deg) * self.ply_mm


def shipped_laminates() -> dict[str, Laminate]:
    """By the name that `read_laminate` takes."""
    return {name: read_laminate(path) for name, path in _shipped_files().items()}


def read_material(name: str) -> Material:
    return _material({"material": name})


def read_laminate(path_or_name: Path | str) -> Laminate:
    path, shipped = Path(path_or_name), _shipped_files()
    if not path.is_file():
        if str(path) not in shipped:
            raise InspectorError(f"{path} is neither a file nor a shipped laminate ({', '.join(shipped)}).")
        path = shipped[str(path)]
    try:
        if path.stat().st_size > _LARGEST_FILE_BYTES:
            raise InspectorError("It is too large to be a laminate file.")
        return _laminate(tomllib.loads(read_text(path)), path)
    except OSError as error:
        raise InspectorError(f"{path.name} cannot be read: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InspectorError(f"{path.name} is not valid TOML: {error}.") from error
    except InspectorError as error:
        raise InspectorError(f"{path.name}: {error}") from error


def _shipped_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("resources/laminates").glob("*.toml"))}


def _laminate(values: dict[str, Any], path: Path) -> Laminate:
    for key in values:
        _check_known("key", key, _KEYS)
    material, layup = _material(values), values.get("layup")
    if layup is None and "ply_mm" in values and len(set(material.e_gpa)) > 1:
        raise InspectorError('layup is missing. Write it as layup = "[45/0/-45/90]3s".')
    angles = (0.0,) if layup is None else parse_layup(str(layup))
    if "ply_mm" in values or "thickness_mm" not in values:
        ply_mm = _number(values, "thickness_mm" if layup is None and "ply_mm" not in values else "ply_mm")
    else:
        ply_mm = _number(values, "thickness_mm") / len(angles)
    laminate = Laminate(material, angles, ply_mm, str(values.get("name", path.stem)), path)
    if "thickness_mm" in values and not np.isclose(_number(values, "thickness_mm"), laminate.thickness_mm, rtol=5e-3):
        raise InspectorError(
            f"{len(angles)} plies of {ply_mm:g} mm make {laminate.thickness_mm:g} mm, "
            f"but thickness_mm is {values['thickness_mm']}. Keep the one that is right."
        )
    return laminate


def _material(values: dict[str, Any]) -> Material:
    if "material" in values:
        materials = tomllib.loads(bundled("resources/materials.toml").read_text("utf-8"))
        _check_known("material", str(values["material"]), materials)
        values = materials[values["material"]] | values
    density = _number(values, "density_kg_m3")
    if isinstance(values.get("e_gpa"), list):
        return Material(density, _triple(values, "e_gpa"), _triple(values, "g_gpa"), _triple(values, "poisson"))
    e_gpa, poisson = _number(values, "e_gpa"), _number(values, "poisson")
    _check_range("poisson", [poisson], -0.99, 0.499)
    g_gpa = e_gpa / (2 + 2 * poisson)
    if "g_gpa" in values and not np.isclose(_number(values, "g_gpa"), g_gpa, rtol=0.03):
        raise InspectorError(f"One e_gpa means an isotropic material, whose g_gpa would be {g_gpa:.3g}. Leave it out.")
    return Material(density, (e_gpa,) * 3, (g_gpa,) * 3, (poisson,) * 3)


def _number(values: dict[str, Any], key: str) -> float:
    if key not in values:
        raise InspectorError(f"{key} is missing.")
    if type(values[key]) not in (int, float) or not abs(values[key]) < 1e100:
        raise InspectorError(f"{key} must be a number, not {values[key]!r}.")
    return float(values[key])


def _triple(values: dict[str, Any], key: str) -> Triple:
    if not isinstance(values.get(key), list) or len(values[key]) != 3:
        raise InspectorError(f"{key} must list three numbers, for {'1, 2, 3' if key == 'e_gpa' else '12, 13, 23'}.")
    first, second, third = (_number({key: value}, key) for value in values[key])
    return first, second, third


def _check_known(kind: str, word: str, known: Iterable[str]) -> None:
    if word not in known:
        close = difflib.get_close_matches(word.lower(), list(known), n=1)
        hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
        raise InspectorError(f"There is no {kind} “{word}”. {hint}")


def _check_range(what: str, values: Iterable[float], low: float, high: float) -> None:
    for value in values:
        if not low <= value <= high:
            raise InspectorError(f"{what} is {value:g}, outside {low:g} to {high:g}. Check the value and its unit.")
