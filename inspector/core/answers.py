"""Options whose fields answer the questions that a file leaves open."""

from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

from inspector.core.errors import InspectorError


@dataclass(frozen=True)
class Answers:
    """Each field is named by a `Question.key`, and is None until it is answered."""

    RANGES: ClassVar[dict[str, tuple[float, float]]] = {}

    def __post_init__(self) -> None:
        for name, (low, high) in self.RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InspectorError(f"{name.replace('_', '-')} must lie between {low:g} and {high:g}, not {value:g}.")

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def over(self, defaults: Self) -> Self:
        return replace(defaults, **self.given())

    def answering(self, answers: dict[str, Any]) -> Self:
        """With further answers, which may be typed text."""
        import pydantic

        try:
            return pydantic.TypeAdapter(type(self)).validate_python(self.given() | answers)
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
            raise InspectorError(f"{str(fault['loc'][0]).replace('_', '-')}: {fault['msg']}.") from error
