"""A whole measurement as one HDF5 file."""

from pathlib import Path

from inspector.core.atomic import check_suffix
from inspector.core.hdf5 import HDF5_SUFFIXES, as_attribute, writing_hdf5
from inspector.lamb.measurement import Measurement

FORMAT, FORMAT_VERSION = "lamb-measurement", 1
RECORD_ARRAYS = ("pairs", "signals", "start_s", "excitation")
RECORD_NUMBERS = ("sample_rate_hz", "frequency_hz", "burst_s")


def save_measurement(measurement: Measurement, target: Path) -> None:
    check_suffix(target, HDF5_SUFFIXES)
    with writing_hdf5(target, FORMAT, FORMAT_VERSION, measurement.source) as file:
        file.attrs.update(
            unit=as_attribute(measurement.unit),
            simulated=measurement.simulated,
            assumed=as_attribute(measurement.assumed),
            metadata=as_attribute(dict(measurement.metadata)),
        )
        if measurement.celsius is not None:
            file.attrs["celsius"] = measurement.celsius
        if measurement.recorded is not None:
            file.attrs["recorded"] = measurement.recorded.isoformat()
        for number, record in enumerate(measurement.records):
            group = file.create_group(f"records/{number}")
            group.attrs.update({name: getattr(record, name) for name in RECORD_NUMBERS})
            for name in RECORD_ARRAYS:
                if (values := getattr(record, name)) is not None:
                    group.create_dataset(name, data=values, fletcher32=True)
        if (layout := measurement.layout) is not None:
            group = file.create_group("layout")
            group["numbers"], group["xy_mm"] = layout.numbers, layout.xy_mm
            group.attrs.update(name=as_attribute(layout.name), assumed=as_attribute(layout.assumed))
