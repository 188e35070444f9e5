"""The HDF5 files that Inspector writes: maps, and scans as dotTHz."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core.arrays import Floats
from inspector.core.atomic import check_suffix
from inspector.core.hdf5 import as_attribute, writing_hdf5
from inspector.core.progress import Progress, silent
from inspector.thz.scan import Scan, Trace

MAPS_FORMAT, SCAN_FORMAT, FORMAT_VERSION = "thz-maps", "thz-scan", 1
_DOTTHZ_VERSION = "1.00"
_PASSED_ON = ("instrument", "user", "date", "time")


def write_maps(target: Path, scan: Scan, maps: Mapping[str, tuple[np.ndarray, str]], about: Mapping[str, Any]) -> None:
    """`maps` gives each (y, x) array with its unit. `about` becomes attributes, as JSON where it is nested."""
    with writing_hdf5(target, MAPS_FORMAT, FORMAT_VERSION, scan.source) as file:
        axes = {"x_mm": (scan.grid.x_mm, "mm"), "y_mm": (scan.grid.y_mm, "mm")}
        for name, (values, unit) in {**axes, **maps}.items():
            file.create_dataset(name, data=values).attrs["units"] = unit
        for name, value in about.items():
            file.attrs[name] = value if isinstance(value, int | float) else as_attribute(value)


def write_dotthz(scan: Scan, target: Path, progress: Progress = silent) -> None:
    """An image or a line becomes the group `Image`, with missing pixels as NaN; a lone trace, `Measurement`."""
    check_suffix(target, (".thz",))
    rows, columns = scan.grid.shape
    with writing_hdf5(target, SCAN_FORMAT, FORMAT_VERSION, scan.source) as file:
        described: dict[str, Any] = {"incidence [deg]": scan.incidence_deg, "signal unit": scan.signal_unit}
        if scan.trace_index.size == 1:
            group, names = file.create_group("Measurement"), ["Sample"]
            group["ds1"] = _two_columns(Trace(scan.time_ps, scan.read(0, 0)))
        else:
            group, names = file.create_group("Image"), ["time", "dataset"]
            group["ds1"] = scan.time_ps
            cube = group.create_dataset("ds2", (columns, rows, scan.samples), np.float32)
            for column in range(columns):
                progress(column / columns, "Writing dotTHz")
                cube[column] = scan.read(slice(None), column)
            (dy, dx), (x_min, y_min) = scan.grid.pitch_mm, scan.grid.position_of((0, 0))
            place = {"dx [mm]": dx, "dy [mm]": dy, "x_min [mm]": x_min, "y_min [mm]": y_min}
            described = {"width": columns, "height": rows} | place | described
        if scan.reference is not None:
            names.append("Reference")
            group[f"ds{len(names)}"] = _two_columns(scan.reference)
        if scan.assumed:
            described["assumed"] = as_attribute(" ".join(scan.assumed))
        if scan.metadata:
            described["source metadata"] = as_attribute(dict(scan.metadata))

        description = scan.metadata.get("description", "")
        if scan.simulated and not description.lower().startswith("simulated"):
            description = f"Simulated. {description}".strip()
        group.attrs.update({key: as_attribute(scan.metadata.get(key, "")) for key in _PASSED_ON})
        group.attrs.update({f"md{number}": value for number, value in enumerate(described.values(), 1)})
        group.attrs.update(
            description=as_attribute(description),
            mode=f"THz-TDS/{scan.mode.capitalize()}",
            dsDescription=", ".join(names),
            mdDescription=", ".join(described),
            thzVer=_DOTTHZ_VERSION,
            version=_DOTTHZ_VERSION,
        )


def _two_columns(trace: Trace) -> Floats:
    return np.column_stack([trace.time_ps, trace.signal])
