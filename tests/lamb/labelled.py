"""A small lab's measurements: short records of copies of the paper's plate."""

from functools import cache

from inspector.lamb.baselines import prepare
from inspector.lamb.comparison import compare
from inspector.lamb.lab.labels import Label, write_labels
from inspector.lamb.paper_plates import DEFECTS, PaperPlate
from inspector.lamb.simulate import Instrument, simulate
from inspector.lamb.writer import save_measurement

SHORT = Instrument(record_s=150e-6)


@cache
def measured(plate, state, repeat=0, instrument=SHORT, defects=None):
    seed = 10 * ["baseline", *DEFECTS].index(state) + repeat
    defects = defects or DEFECTS.get(state, ())
    return simulate(PaperPlate(plate).plate, instrument, defects, 21 + repeat, seed, f"{plate} {state} {repeat}.h5")


def labelled(plates=range(3), states=("baseline", "baseline", "intact", "intact", "hole", "crack")):
    return [
        (Label(one.source, state, f"plate {plate}"), one)
        for plate in plates
        for place, state in enumerate(states)
        for one in [measured(plate, state, states[:place].count(state))]
    ]


def compared(plate, state, instrument=SHORT, defects=None):
    baselines = prepare([measured(plate, "baseline", repeat, instrument) for repeat in range(2)])
    return compare(measured(plate, state, 0, instrument, defects), baselines)[0]


def write_lab(folder, rows):
    for _, measurement in rows:
        save_measurement(measurement, folder / measurement.name)
    write_labels([Label(folder / label.source, label.kind, label.specimen) for label, _ in rows], folder / "labels.csv")
    return folder / "labels.csv"
