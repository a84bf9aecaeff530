"""`.measure/metrics.yml`: the metrics that a project defines."""

import io
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from measure_widget.model import limits
from measure_widget.model.errors import MeasureError
from measure_widget.model.filing import text_fault, texts_in
from measure_widget.model.metric import Metric
from measure_widget.model.problems import explain
from measure_widget.model.text import decoded
from measure_widget.workspace.files import replace_file

FILE = Path(".measure", "metrics.yml")
_MAX_BYTES = 256 * 1024
_MAX_DEPTH = 10
_MAX_ALIASES = 200


class MetricsError(MeasureError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"{FILE.as_posix()}, line {line}: {problem}")


def load_metrics(top: Path) -> dict[str, Metric]:
    text = _read(top)
    return _metrics(text) if text else {}


def define_metric(top: Path, name: str, metric: Metric) -> None:
    """Add a metric to the file, keeping its comments and layout."""
    from ruamel.yaml import YAML
    from ruamel.yaml.scalarstring import LiteralScalarString

    text = _read(top)
    if name in _metrics(text):
        raise MeasureError(f"{FILE.as_posix()} already defines {name!r}. Choose another name.")
    fields = metric.model_dump(exclude_defaults=True)
    if "\n" in (query := metric.query or "") and query.replace("\n", "").isprintable():
        fields["query"] = LiteralScalarString(query)
    document = _parse(text)
    # A file of comments alone has no document to hang them on.
    output = io.StringIO()
    if document is None:
        output.write(text.rstrip() + "\n" if text.strip() else "")
        document = {"metrics": {}}
    if "metrics" in document and not document["metrics"]:
        document["metrics"] = {}
    definitions = document.get("metrics", document)
    if isinstance(definitions, list):
        definitions.append({"name": name} | fields)
    else:
        definitions[name] = fields
    yaml = YAML()
    yaml.width = limits.QUERY_BYTES
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(document, output)
    _metrics(output.getvalue())
    path = top / FILE
    try:
        path.parent.mkdir(exist_ok=True)
        replace_file(path, output.getvalue(), mode=None)
    except OSError as error:
        raise MeasureError(f"Cannot write {FILE.as_posix()}: {error.strerror}.") from None


def _read(top: Path) -> str:
    path = top / FILE
    if not path.resolve().is_relative_to(top):
        raise MetricsError(1, "it is a link that leads out of the checkout. Make it a plain file.")
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise MetricsError(1, f"the file is over the limit of {_MAX_BYTES // 1024} KB.")
        return decoded(path.read_bytes()).replace("\r\n", "\n")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise MetricsError(line, "this is not UTF-8 text. Save the file as UTF-8.") from None
    except OSError as error:
        raise MetricsError(1, f"{error.strerror}.") from None


def _parse(text: str) -> Any:
    from ruamel.yaml import YAML, events
    from ruamel.yaml.error import YAMLError

    try:
        depth = aliases = 0
        for event in YAML().parse(text):
            depth += isinstance(event, events.CollectionStartEvent)
            depth -= isinstance(event, events.CollectionEndEvent)
            aliases += isinstance(event, events.AliasEvent)
            if depth > _MAX_DEPTH or aliases > _MAX_ALIASES:
                raise MetricsError(
                    event.start_mark.line + 1,
                    f"over the limit of {_MAX_DEPTH} levels of nesting or {_MAX_ALIASES} aliases.",
                )
        yaml = YAML()
        yaml.preserve_quotes = True
        return yaml.load(text)
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise MetricsError(mark.line + 1 if mark else 1, f"{problem[:200]}.") from None


@lru_cache(maxsize=8)
def _metrics(text: str) -> dict[str, Metric]:
    document = _parse(text)
    if document is not None and not isinstance(document, dict):
        raise MetricsError(1, "expected `metrics:`, and under it one entry a metric.")
    definitions = (document or {}).get("metrics", document) or {}
    if not isinstance(definitions, dict | list):
        raise MetricsError(1, "expected one entry a metric under `metrics:`.")
    metrics = {}
    for key in definitions if isinstance(definitions, dict) else range(len(definitions)):
        fields, line = definitions[key], _line(definitions, key)
        if not isinstance(fields, dict):
            raise MetricsError(line, "expected a metric's fields, such as `query:` and `unit:`.")
        given = dict(fields)
        name = given.pop("name", None) if isinstance(definitions, list) else key
        if not isinstance(name, str) or not name.isprintable() or name in metrics:
            raise MetricsError(line, "each metric needs a name of its own, as text.")
        try:
            metrics[name] = metric = Metric.model_validate(given)
        except ValidationError as error:
            field = (error.errors(include_input=False)[0]["loc"] or [None])[0]
            unknown = (key for key in given if key not in Metric.model_fields)
            line = _line(fields, field or next(unknown, None)) or line
            raise MetricsError(line, f"in {name!r}, {explain(error)}") from None
        if fault := text_fault([name, *texts_in(metric.model_dump())]):
            raise MetricsError(line, f"{name!r} {fault}.")
    return metrics


def _line(node: Any, key: object) -> int:
    return int((node.lc.data or {}).get(key, [-1])[0]) + 1
