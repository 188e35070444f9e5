"""What a model says of itself, and where models are kept. Reading a card needs no torch."""

import json
import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from inspector.core.errors import InspectorError
from inspector.core.folders import bundled, data_folder

FORMAT_VERSION = 1
CARD_FILE, WEIGHTS_FILE = "card.json", "weights.safetensors"


class Card(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format_version: int = FORMAT_VERSION
    name: str = ""
    task: str
    architecture: str
    inputs: tuple[str, ...]
    scaling: dict[str, tuple[float, float]]
    """The value that becomes 0, and the one that becomes 1."""
    trained_on: str
    simulated: bool
    valid_range: dict[str, tuple[float, float]]
    scored_by: str
    scores: dict[str, dict[str, float | None]]
    """On data that the scored networks never saw, beside a baseline."""
    settings: dict[str, Any]
    """Whatever else its task needs to use it."""
    recipe: dict[str, float | int]
    seed: int
    command: str
    """Rebuilds it."""
    app_version: str
    weights_sha256: str = ""

    @property
    def id(self) -> str:
        return f"{self.name}@{self.weights_sha256[:8]}"


def read_card(folder: Path) -> Card:
    try:
        stored = json.loads((folder / CARD_FILE).read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise InspectorError(f"The model {folder.name} was saved by a newer Inspector. Upgrade to use it.")
        return Card.model_validate(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = str(error)
    raise InspectorError(f"The model {folder.name} is damaged: its {CARD_FILE} cannot be read ({cause}).")


def own_model_folder(name: str) -> Path:
    if not re.fullmatch(r"\w[\w .+-]{0,79}", name) or name.endswith((".", " ")):
        raise InspectorError(f"“{name}” cannot name a model. Use letters, digits, spaces and - _ . +")
    if name.lower() in map(str.lower, model_folders()):
        raise InspectorError(f"There is a model named “{name}” already. Choose another name.")
    return data_folder() / "models" / name


def new_model_folder(name: str | None, out: Path | None) -> Path:
    """Where a model will go, checked before it is trained."""
    if (name is None) == (out is None):
        raise InspectorError("Give the model either a --name or an --out folder.")
    folder = out or own_model_folder(name or "")
    if folder.exists():
        raise InspectorError(f"{folder} exists already. Choose another name, or remove it first.")
    return folder


def model_folders() -> dict[str, Path]:
    """Shipped models, then the user's own, by name."""
    homes = (bundled("models"), data_folder() / "models")
    return {card.parent.name: card.parent for home in homes for card in sorted(home.glob(f"[!.]*/{CARD_FILE}"))}


def cards_for(task: str) -> tuple[dict[str, Card], dict[str, str]]:
    """The models for a task by name, and what is wrong with any that cannot be read."""
    cards, faults = {}, {}
    for name, folder in model_folders().items():
        try:
            if (card := read_card(folder)).task == task:
                cards[name] = card
        except InspectorError as error:
            faults[name] = str(error)
    return cards, faults


def find_model(name_or_folder: str) -> Path:
    known = model_folders()
    if name_or_folder in known:
        return known[name_or_folder]
    if Path(name_or_folder).is_dir():
        return Path(name_or_folder)
    raise InspectorError(f"There is no model “{name_or_folder}”. Known: {', '.join(known) or 'none'}.")
