"""From what Snakemake was given to complete, checked settings."""

import copy
import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jsonschema

from gibbs.pipeline.locations import SCHEMA, THESIS_CONFIG, read_yaml
from gibbs.pipeline.typed_text import as_typed, read_as_text

Settings = dict[str, Any]

_THESIS_OUTPUT = "results/thesis"
SOURCE_KEYS = ("path", "sample_sheet", "resource")


def load_settings(config: Mapping[str, Any], configfiles: Sequence[Path] = ()) -> Settings:
    """Settings with every default filled in; a ValueError names the first key at fault.

    A config that names no data sets adjusts the thesis's.
    """
    schema = read_yaml(SCHEMA)
    text: Settings = {}
    for file in configfiles:
        text = _merged(text, read_as_text(file))
    settings = as_typed(config, text, schema)
    if "output" not in settings:
        settings["output"] = _default_output(configfiles, "datasets" in settings)
    if "datasets" not in settings:
        settings = _merged(as_typed(read_yaml(THESIS_CONFIG), None, schema), settings)
    errors = jsonschema.Draft202012Validator(schema).iter_errors(settings)
    # A misspelt key also leaves a required one missing, and is the more useful thing to hear.
    error = min(errors, key=lambda error: error.validator != "additionalProperties", default=None)
    if error:
        raise ValueError(_explain(error))
    settings = _with_defaults(settings, schema)
    _check_references(settings)
    output = Path(settings["output"]).expanduser()
    for place in (output, *output.parents):
        if place.is_file():
            raise ValueError(f"output must name a folder, and {place} is a file")
    return settings | {"output": str(output)}


def _default_output(configfiles: Sequence[Path], own_datasets: bool) -> str:
    if not configfiles:
        return "results/analysis" if own_datasets else _THESIS_OUTPUT
    if Path(configfiles[-1]).read_bytes() == THESIS_CONFIG.read_bytes():
        return _THESIS_OUTPUT
    output = f"results/{Path(configfiles[-1]).stem}"
    if output == _THESIS_OUTPUT and own_datasets:
        raise ValueError(f"{output} is kept for the thesis: rename the config, or set output")
    return output


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    # Scenarios are a list in all but form: naming some replaces the rest.
    return base | {
        key: value if key == "scenarios" else _merged(base.get(key), value)
        for key, value in changes.items()
    }


def _with_defaults(value: Any, schema: Mapping[str, Any]) -> Any:
    if value is True and "properties" in schema:
        value = {}
    if not isinstance(value, dict):
        return value
    members = schema.get("properties", {})
    defaults = {key: member["default"] for key, member in members.items() if "default" in member}
    return {
        key: _with_defaults(item, members.get(key) or schema.get("additionalProperties") or {})
        for key, item in (copy.deepcopy(defaults) | value).items()
    }


def _explain(error: jsonschema.ValidationError) -> str:
    place = ".".join(map(str, error.absolute_path)) or "the config"
    schema: Any = error.schema
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        known = list(schema["properties"])
        key = next(key for key in instance if key not in known)
        close = difflib.get_close_matches(key.lower(), known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}"
        return f"unknown key {key!r} in {place}; {hint}"
    if error.validator == "pattern":
        return f"{place}: {instance!r} is not allowed; {schema['title']}"
    if error.validator == "maxItems":
        return f"{place} may list at most {error.validator_value} values"
    return f"{place}: {'it is empty' if instance is None else error.message}"


def _check_references(settings: Settings) -> None:
    datasets, scenarios = settings["datasets"], settings["bandit"]["scenarios"]
    if not datasets and not scenarios and not settings["studies"]:
        raise ValueError("datasets is empty: name one, or remove the key to run the thesis")
    for name, dataset in datasets.items():
        if sum(key in dataset for key in SOURCE_KEYS) != 1:
            raise ValueError(f"datasets.{name} needs either a path or a sample_sheet, and not both")
        for key in ("budget", "value_per_species"):
            if key in dataset and "cost_per_sample" not in dataset:
                raise ValueError(f"datasets.{name}.{key} needs cost_per_sample beside it")
        if dataset["plug_in"] and dataset["model"] == "auto":
            raise ValueError(f"datasets.{name}.plug_in needs a named model, such as pitman-yor")
        if "decimals" in dataset and not dataset["plug_in"]:
            raise ValueError(f"datasets.{name}.decimals needs plug_in: true beside it")
    for name, scenario in scenarios.items():
        if ("zipf" in scenario) == ("dataset" in scenario):
            raise ValueError(f"bandit.scenarios.{name} needs either zipf or dataset, and not both")
    for place, users in (("bandit.scenarios", scenarios), ("studies", settings["studies"])):
        for name, user in users.items():
            for wanted in datasets_used(user):
                if wanted not in datasets:
                    raise ValueError(f"{place}.{name}: there is no data set named {wanted!r}")


def datasets_used(section: Settings) -> list[str]:
    """The data sets that a scenario or a study reads."""
    return [section["dataset"]] if "dataset" in section else section.get("datasets", [])
