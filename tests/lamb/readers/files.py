"""One known path, written in every layout."""

import h5py
import numpy as np
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from inspector.lamb.readers import open_measurement
from inspector.lamb.writer import save_measurement

RATE, FREQUENCY, SAMPLES, LEAD_S = 2e6, 100e3, 400, 20e-6
TIME = np.arange(SAMPLES) / RATE


def burst(time, frequency=FREQUENCY, cycles=5):
    phase = np.clip(time * frequency, 0, cycles)
    return np.sin(2 * np.pi * phase) * np.sin(np.pi * phase / cycles) ** 2


def wave(time, frequency=FREQUENCY):
    return 0.02 * burst(time - 50e-6, frequency) + 0.015 * burst(time - 115e-6, frequency)


DRIVE, SIGNAL = 10 * burst(TIME - LEAD_S), wave(TIME - LEAD_S)


def rows(form, *columns):
    return "".join(form.format(*cells) + "\n" for cells in zip(*columns, strict=True))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def plain(path, scale=1.0, lead_s=LEAD_S, frequency=FREQUENCY, noise=0):
    drive, signal = 10 * burst(TIME - lead_s, frequency), scale * wave(TIME - lead_s, frequency) + noise
    return write(path, "time,ch1,ch2\n" + rows("{:.6g},{:.6g},{:.6g}", TIME, drive, signal))


def keysight(path):
    body = rows("{:+.5E},{:+.5E},{:+.5E}", TIME - 5e-6, DRIVE, SIGNAL)
    return write(path, f"x-axis,1,2\nsecond,Volt,Volt\n-5.50000E-06,,\n{body}+195.0000E-06,,\n")


def tektronix_columns(path):
    settings = (
        f"Model,DPO2024\nHorizontal Units,S\nSample Interval,5e-07\nRecord Length,{SAMPLES}\nVertical Units,V,V\n"
    )
    return write(path, settings + "Label,,\nTIME,CH1,CH2\n" + rows("{:.5e},{:.6g},{:.6g}", TIME, DRIVE, SIGNAL))


def tektronix_folder(path):
    for name, values in (("CH1", DRIVE), ("CH2", SIGNAL)):
        settings = ["Record Length,4.000000e+02", "Sample Interval,5.000000e-07", ",", f"Source,{name}"]
        settings += ["Vertical Units,V", "Horizontal Units,s", "Probe Atten,1.000000e+01"]
        settings += [","] * (SAMPLES - len(settings))
        write(path / f"F0000{name}.CSV", rows("{},,{:17.12f},{:10.6f},", settings, TIME, values))
    return path


def rigol(path):
    header = "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-5.000000e-06,5.000000e-07\n"
    return write(path, header + rows("{},{:.5e},{:.5e},", range(SAMPLES), DRIVE, SIGNAL))


def siglent(path):
    header = f"Record Length,Analog:{SAMPLES}\nSample Interval,CH1:5.0E-07\nHorizontal Units,us\nSource,CH1,CH2\n"
    return write(path, header + "Second,Volt,Volt\n" + rows("{:.11f},{:.6f},{:.6f}", TIME, DRIVE, SIGNAL))


def picoscope(path):
    body = rows("{:.8f};{:.8f};{:.8f}", TIME * 1e6, DRIVE, SIGNAL * 1e3).replace(".", ",")
    return write(path, "Time;Channel A;Channel B\n(us);(V);(mV)\n\n" + body)


def lvm(path, has_times=False):
    header = (
        "LabVIEW Measurement\t\nSeparator\tTab\n***End_of_Header***\t\n\t\nChannels\t2\t\t\n"
        f"Samples\t{SAMPLES}\t{SAMPLES}\t\nY_Unit_Label\tVolts\tmV\t\nX_Dimension\tTime\tTime\t\nX0\t0,0\t0,0\t\n"
        "Delta_X\t5,000000E-7\t5,000000E-7\t\n***End_of_Header***\t\t\t\nX_Value\tDrive\tResponse\tComment\n"
    )
    times = [f"{time:.6f}" if has_times else "" for time in TIME]
    return write(path, header + rows("{}\t{:.6f}\t{:.6f}", times, DRIVE, SIGNAL * 1e3).replace(".", ","))


def lvm_with_times(path):
    return lvm(path, has_times=True)


def tdms(path, groups=("Run",)):
    clock = {"wf_increment": 1 / RATE, "wf_start_offset": 0.0}
    with TdmsWriter(path) as file:
        for group in groups:
            drive = ChannelObject(group, "ai0", DRIVE, clock | {"unit_string": "Volts"})
            file.write_segment([drive, ChannelObject(group, "ai1", SIGNAL * 1e3, clock | {"unit_string": "mV"})])
    return path


def guided_waves(path, frequency=FREQUENCY, changes=None):
    arrays = {
        "pitchcatch/catch": wave(TIME - LEAD_S, frequency)[None].astype("f4"),
        "pitchcatch/pitch": 10 * burst(TIME - LEAD_S, frequency)[None].astype("f4"),
        "command/pitchcatch/channels": np.array([[0, 1]], "u1"),
        "command/pitchcatch/sampling_frequency": [RATE],
        "command/pitchcatch/signal_frequency": [frequency],
        "command/pitchcatch/signal_cycles": [5],
        "Temperature/values": [20.0, 21.0],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file.update({name: values for name, values in (arrays | (changes or {})).items() if values is not None})
    return path


def mat_setup(path):
    definition = {"actuator": 1, "sensor": 2, "signal_type": "BURST5", "frequency1": FREQUENCY, "gain": 40}
    setup = {"sampling_rate": RATE, "number_pretrigger": 0, "signal_definition": definition}
    savemat(path, {"setup": setup, "a0": DRIVE, "s0": 100 * SIGNAL}, appendmat=False)
    return path


def mat_coupon(path, stated_rate=RATE, gains=(20,)):
    fields = "actuator", "sensor", "frequency", "gain", "signal_actuator", "signal_sensor", "sampling_rate"
    paths = [(1, 2 + n, 100, gain, DRIVE, SIGNAL * 10 ** (gain / 20), stated_rate) for n, gain in enumerate(gains)]
    savemat(path, {"coupon": {"path_data": np.array(paths, [(name, object) for name in fields])}}, appendmat=False)
    return path


def saved(path):
    save_measurement(open_measurement(guided_waves(path.with_name("source.h5"))), path.with_suffix(".h5"))
    return path.with_suffix(".h5")


LAYOUTS = (
    *(plain, keysight, tektronix_columns, tektronix_folder, rigol, siglent, picoscope),
    *(lvm, lvm_with_times, tdms, guided_waves, mat_setup, mat_coupon, saved),
)
