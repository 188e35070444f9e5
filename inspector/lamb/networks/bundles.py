"""The cards of networks on pictures, and loading their bundles."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from torch import nn

from inspector import __version__
from inspector.core.errors import InspectorError
from inspector.lamb.learning_settings import Size, Variant
from inspector.lamb.networks.fitting import Lesson
from inspector.learning.bundle import load_weights
from inspector.learning.cards import Card, find_model, read_card


class About(BaseModel, frozen=True):
    """The settings on the card of every network on pictures."""

    classes: tuple[str, ...] = Field(min_length=2)
    variant: Variant
    span_s: tuple[float, float]
    size: Size


Settings = TypeVar("Settings", bound=About)
Network = TypeVar("Network", bound=nn.Module)


def new_card(task: str, architecture: str, about: About, lesson: Lesson, **others: Any) -> Card:
    effort = asdict(lesson.effort) | {"learning_rate": lesson.effort.learning_rate}
    unscored: dict[str, Any] = {"valid_range": {}, "scored_by": "nothing", "scores": {}}
    return Card(
        task=task,
        architecture=architecture,
        inputs=(f"{about.variant} picture",),
        scaling={},
        settings=about.model_dump(),
        recipe={name: value for name, value in effort.items() if isinstance(value, int | float)},
        seed=lesson.seed,
        app_version=__version__,
        **unscored | others,
    )


def open_bundle(
    name_or_folder: str,
    task: str,
    settings: type[Settings],
    architectures: Mapping[Any, Callable[[int, Size], Network]],
    complete: Callable[[Network, Settings], object] = lambda _network, _about: None,
) -> tuple[Card, Settings, Network]:
    """`complete` gives the network any further buffers that its weights hold."""
    folder = find_model(name_or_folder)
    card = read_card(folder)
    if card.task != task or card.architecture not in architectures:
        raise InspectorError(
            f"The model {folder.name} is a {card.architecture} for {card.task}. "
            f"Here a {' or '.join(architectures)} for {task} is needed."
        )
    try:
        about = settings.model_validate(card.settings)
    except ValidationError as error:
        raise InspectorError(
            f"The model {folder.name} is damaged: its card's {error.errors()[0]['loc'][0]} is wrong."
        ) from error
    network = architectures[card.architecture](len(about.classes), about.size)
    complete(network, about)
    load_weights(folder, card, network)
    return card, about, network
