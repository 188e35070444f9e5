"""Chooses the way to image a change, and keeps what was learned from the baselines for it."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from threading import Lock

import numpy as np
from pydantic import TypeAdapter

from inspector import __version__
from inspector.core.atomic import replacing
from inspector.core.errors import InspectorError
from inspector.core.folders import cache_folder
from inspector.core.progress import Progress, portion, silent
from inspector.lamb.baseband import Waves
from inspector.lamb.baselines import Reference
from inspector.lamb.comparison import Comparison
from inspector.lamb.laminate import Laminate
from inspector.lamb.locating.arrivals import likely_fronts, likely_speeds, share_explained_by_distance
from inspector.lamb.locating.classic import FrontImager, rapid
from inspector.lamb.locating.echo_fit import fit_plate
from inspector.lamb.locating.echoes import EchoPlate
from inspector.lamb.locating.field import Field, Located
from inspector.lamb.locating.scatter import ScatterImager
from inspector.lamb.locating.scatter_fit import ScatterModel
from inspector.lamb.measurement import distinct_paths
from inspector.lamb.settings import Imaging

_MOST_UNEXPLAINED = {6: 0.2, 28: 0.3}
"""Of the baselines, by the number of paths, for the echo model to be trusted. A false model fits few paths well."""
_LEAST_BY_DISTANCE = 0.25
_LEAST_EXPLAINED = 0.35
"""Of the change, for one small scatterer to be believed."""


class Locator:
    def __init__(self, reference: Reference, field: Field, laminate: Laminate | None) -> None:
        self.reference, self.field, self.laminate = reference, field, laminate
        self.plate: EchoPlate | None = None
        self._imager: ScatterImager | None = None
        self._is_learned, self._learning = False, Lock()

    @property
    def _healthy(self) -> Waves:
        return self.reference.waves[self.reference.middle] * self.reference.window.weight

    @cached_property
    def _fronts(self) -> FrontImager | None:
        window, usable = self.reference.window, self.reference.usable
        fronts = likely_fronts(window, self._healthy[usable], self.field.ends[usable], self.laminate)
        return FrontImager(window, self.field, fronts) if fronts else None

    def check_against_arrivals(self, table_name: str) -> None:
        usable = self.reference.usable
        share = share_explained_by_distance(self.reference.window, self._healthy[usable], self.field.ends[usable])
        if share is not None and share < _LEAST_BY_DISTANCE:
            raise InspectorError(
                f"{table_name} does not fit the baselines: its distances explain only {share:.0%} of how the waves' "
                "arrival differs from path to path. Check that its sensors are numbered as they are wired."
            )

    def scatter_imager(self, progress: Progress = silent) -> ScatterImager | None:
        """None where the plate's echoes could not be learned."""
        with self._learning:
            if not self._is_learned:
                self.plate = plate = self._learned_plate(portion(progress, 0, 0.8))
                paths = len(distinct_paths(self.field.paths[self.reference.usable]))
                most = np.interp(paths, list(_MOST_UNEXPLAINED), list(_MOST_UNEXPLAINED.values()))
                if plate is not None and plate.unexplained <= most:
                    model = ScatterModel(plate, self.reference.window, self.field, self._healthy)
                    self._imager = ScatterImager(model, portion(progress, 0.8, 1))
                self._is_learned = True
        return self._imager

    def _learned_plate(self, progress: Progress) -> EchoPlate | None:
        window, usable = self.reference.window, self.reference.usable
        waves, ends = self._healthy[usable], self.field.ends[usable]
        digest = hashlib.sha256(f"{__version__}{window}".encode() + waves.tobytes() + ends.tobytes()).hexdigest()
        kept, stored = cache_folder() / "plates" / f"{digest[:24]}.json", TypeAdapter(EchoPlate)
        with suppress(OSError, ValueError):
            return stored.validate_json(kept.read_bytes())
        if not (speeds := likely_speeds(window, waves, ends)):
            return None
        plate = fit_plate(window, waves, ends, speeds, progress)
        with suppress(InspectorError), replacing(kept) as scratch:
            scratch.write_bytes(stored.dump_json(plate))
        return plate

    def locate(self, comparison: Comparison, method: Imaging, progress: Progress = silent) -> Located | None:
        """None when the method needs a wave speed, and the baselines show none."""
        compensated, usable, note = comparison.compensated, comparison.health.usable, ""
        if method == "rapid":
            return rapid(self.field, compensated.change, usable)
        if method == "echo":
            if imager := self.scatter_imager(progress):
                located = imager.locate(comparison)
                if located.explained >= _LEAST_EXPLAINED:
                    return located
                note = "One small scatterer does not explain the change, so the image is from first arrivals."
            else:
                note = (
                    "The baselines do not fit one wave mode on a rectangular, nearly isotropic plate, so the image "
                    "is from first arrivals."
                )
        if self._fronts is None:
            return None
        if method == "das":
            return self._fronts.delay_and_sum(compensated.residual, usable)
        noise = np.maximum(compensated.noise, comparison.limits.usual * compensated.strength / 4)
        return replace(self._fronts.onsets(compensated.residual, compensated.baseline, noise, usable), note=note)
