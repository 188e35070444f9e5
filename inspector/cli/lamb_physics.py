"""`inspector lamb dispersion`"""

from pathlib import Path
from typing import Literal

from inspector.cli.lamb import app
from inspector.cli.output import AsJson, progress_bar, show, table_text


@app.command
def dispersion(
    laminate: str,
    /,
    *,
    khz: float,
    direction: float = 0,
    out: Path | None = None,
    against: Literal["frequency", "direction"] = "frequency",
    as_json: AsJson = False,
) -> None:
    """List the waves that a laminate carries, with their phase and group velocities.

    Parameters
    ----------
    laminate
        A laminate's TOML file, or the name of a shipped one such as `cfrp-sample`.
    khz
        The frequency.
    direction
        In degrees from the 0° fibres towards the 90° fibres; 0 by default. Both velocities are along it.
    out
        Where to write curves: .csv or .xlsx.
    against
        What the curves sweep: `frequency` up to --khz, which is the default, or `direction` from 0° to 180°.
    """
    from inspector.core.atomic import check_suffix, check_target
    from inspector.core.tables import TABLE_SUFFIXES, Table, write_table
    from inspector.lamb import dispersion_curves as curves
    from inspector.lamb.dispersion import cut_offs_hz, waves
    from inspector.lamb.laminate import read_laminate

    plate, hertz = read_laminate(laminate), 1e3 * khz
    found = waves(plate, hertz, direction)
    if out:
        check_suffix(out, TABLE_SUFFIXES)
        check_target(out, plate.source)
        with progress_bar() as progress:
            if against == "frequency":
                sweep = curves.frequency_sweep(plate, direction, hertz, progress)
            else:
                sweep = curves.direction_sweep(plate, hertz, progress)
        write_table(sweep.table(), out, plate.source)
    if as_json:
        show([{"mode": wave.mode, "phase_m_s": wave.phase_m_s, "group_m_s": wave.group_m_s} for wave in found], True)
        return
    rows = [(wave.mode, f"{wave.phase_m_s:.1f}", f"{wave.group_m_s:.1f}", f"{wave.skew_deg:z.1f}") for wave in found]
    top_hz = max(curves.useful_top_hz(plate), curves.useful_top_hz(plate, hertz))
    cut_offs = curves.cut_offs_text(cut_offs_hz(plate, top_hz, direction))
    print(f"{plate.name} at {khz:g} kHz, towards {direction:g}°")
    print(table_text(Table(["mode", "phase_m_s", "group_m_s", "skew_deg"], rows)))
    print(f"Cut-offs below {top_hz / 1e3:.0f} kHz: {cut_offs or 'none'}")
    if out:
        print(f"Wrote {out}")
