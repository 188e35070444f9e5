"""Pictures of a registration, of a model's errors, of a study, and of generated signals."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from inspector.core.atomic import check_suffix, replacing

if TYPE_CHECKING:
    from inspector.lamb.lab.augmenting import Showcase
    from inspector.learning.recipe import Epoch
    from inspector.thz.depth import DepthMap
    from inspector.thz.registration import Registration
    from inspector.thz.training import Evaluation


@contextmanager
def _page(target: Path, title: str, size: tuple[float, float]) -> Iterator[Figure]:
    check_suffix(target, (".png",))
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title, parse_math=False, wrap=True, fontsize=11)
    yield figure
    with replacing(target) as scratch:
        figure.savefig(scratch, dpi=120, format="png")


def write_registration_png(target: Path, title: str, depth: "DepthMap", registration: "Registration") -> None:
    grid, edges = depth.grid, registration.band_edges_mm
    with _page(target, title, (14, 4.4)) as figure:
        limit = 3 * registration.rms_mm
        maps = (
            ("Time of flight, with the microscope's contours", depth.depth_mm, "viridis", depth.colour_range_mm),
            ("Time of flight less microscope", registration.residual_mm, "coolwarm", (-limit, limit)),
        )
        for place, (name, values, colours, (low, high)) in enumerate(maps, 1):
            axes = figure.add_subplot(1, 3, place, title=name, xlabel="x (mm)", ylabel="y (mm)")
            shown = axes.imshow(values, colours, origin="lower", extent=grid.extent_mm, vmin=low, vmax=high)
            figure.colorbar(shown, ax=axes, label="mm")
        figure.axes[0].contour(grid.x_mm, grid.y_mm, registration.truth_mm, edges[1:-1], colors="white", linewidths=0.8)
        x, y, z = registration.points_mm[:15_000].T
        solid: Any = figure.add_subplot(1, 3, 3, projection="3d", xlabel="x (mm)", ylabel="y (mm)", zlabel="Depth (mm)")
        solid.scatter(x, y, z, c=np.digitize(z, edges[1:-1]), s=1, cmap="viridis")
        solid.set_title("The cloud in five depth bands")
        solid.invert_zaxis()


def write_evaluation_png(target: Path, title: str, evaluation: "Evaluation", history: Sequence["Epoch"] = ()) -> None:
    truth, predicted = evaluation.truth_mm, evaluation.predicted_mm
    with _page(target, title, (13 if history else 9, 4.2)) as figure:
        scatter, histogram, *losses = figure.subplots(1, 3 if history else 2)
        scatter.plot(truth, predicted, ".", markersize=1.5)
        scatter.axline((0, 0), slope=1, color="0.4", linewidth=0.8)
        scatter.set(xlabel="True depth (mm)", ylabel="Predicted depth (mm)")
        histogram.hist(1000 * (predicted - truth), 60, log=True)
        histogram.set(xlabel="Error (µm)", ylabel="Points")
        for axes in losses:
            for name in ("training", "validation"):
                axes.semilogy(
                    range(1, len(history) + 1),
                    np.array([getattr(epoch, name)[-1] for epoch in history], float),
                    label=name,
                )
            axes.set(xlabel="Epoch", ylabel="Loss of the final network (scaled)")
            axes.legend()


def write_study_png(target: Path, title: str, rows: Sequence[dict[str, Any]]) -> None:
    """R² against RSD, as in the paper's Figure 12, with one panel for each split."""
    splits, names = (list(dict.fromkeys(row[key] for row in rows)) for key in ("split", "model"))
    with _page(target, title, (4 + 4.5 * len(splits), 4.8)) as figure:
        for split, axes in zip(splits, figure.subplots(1, len(splits), squeeze=False)[0], strict=True):
            for row in (row for row in rows if row["split"] == split and row["rsd_percent"] is not None):
                index = names.index(row["model"])
                axes.plot(
                    row["r_squared"],
                    row["rsd_percent"],
                    "os^vD<>pPXh*d8H"[index],
                    color=f"C{index}",
                    label=row["model"],
                )
            axes.set(title=f"Split: {split}", xlabel="R²", ylabel="RSD (%)", yscale="log")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter("{x:g}")
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center", fontsize=8)


def write_showcase_png(target: Path, showcase: "Showcase", each: int = 3) -> None:
    """A row for each class, in which each generated signal follows the real one nearest to it."""
    with _page(target, showcase.caption, (5.4 * each, 0.8 + 2 * len(showcase.classes))) as figure:
        grid = figure.subplots(len(showcase.classes), 2 * each, sharex=True, sharey="row")
        for kind, name in enumerate(showcase.classes):
            for pair, row in zip(grid[kind].reshape(each, 2), np.flatnonzero(showcase.kinds == kind), strict=False):
                sides = (showcase.origin, showcase.nearest, "C0"), ("generated", showcase.generated, "C1")
                for axes, (origin, signals, colour) in zip(pair, sides, strict=True):
                    axes.plot(showcase.time_us, signals[row], colour, linewidth=0.6)
                    axes.set_title(f"{name}, {origin}", parse_math=False, fontsize=9)
        figure.supxlabel("Flight time (µs)")
        figure.supylabel(showcase.quantity)
