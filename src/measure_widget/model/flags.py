"""A filing's fields as flags, for the command line and for `%%measure`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from measure_widget.model.errors import FilingError
from measure_widget.model.filing import Filing
from measure_widget.model.traits import Form, form_of

_SPELLINGS = {"caveats": "--caveat", "tags": "--tag"}
_OPPOSITES = {"higher_is_better": "--lower-is-better"}
_METAVARS = {"number": "NUMBER", "numbers": "NUMBERS", "structure": "JSON"}


class Flag(NamedTuple):
    field: str
    form: Form
    help: str

    @property
    def spelling(self) -> str:
        return _SPELLINGS.get(self.field, f"--{self.field.replace('_', '-')}")

    @property
    def opposite(self) -> str:
        """The flag that turns a switch off."""
        return _OPPOSITES.get(self.field, f"--no-{self.spelling[2:]}")

    @property
    def repeatable(self) -> bool:
        return self.form in ("texts", "numbers") or self.field == "values"

    @property
    def metavar(self) -> str:
        if self.field == "values":
            return "NAME=NUMBER|JSON"
        return _METAVARS.get(self.form, "TEXT")

    def read(self, given: Any) -> Any:
        """What the flag's words mean as a field of a filing."""
        if self.form == "numbers":
            return " ".join(given)
        if self.field == "values":
            return _named_numbers(given)
        return list(given) if self.repeatable else given


def filing_flags() -> Iterator[Flag]:
    for name, field in Filing.__pydantic_fields__.items():
        yield Flag(name, form_of(field.annotation), field.description or "")


def read_flags(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, with those that are a filing's fields in the filing's form."""
    flags = {flag.field: flag for flag in filing_flags()}
    return {
        name: flags[name].read(given) if name in flags else given
        for name, given in options.items()
        if given is not None and given != ()
    }


def _named_numbers(words: list[str]) -> dict[str, str] | str:
    if len(words) == 1 and words[0].lstrip().startswith("{"):
        return words[0]
    pairs = [word.rpartition("=") for word in words]
    numbers = {name: number for name, _, number in pairs}
    if "" in numbers or len(numbers) < len(pairs):
        raise FilingError(
            "values: give each number once, as in --values p50=12 --values p95=40, "
            "or all as one JSON object."
        )
    return numbers
