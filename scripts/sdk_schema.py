"""Prints a Pulumi schema with the names and types in a package's Python SDK, for one whose own schema cannot be had.

python3 scripts/sdk_schema.py azure-native FOLDER/pulumi_azure_native
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CLASS = re.compile(r"^class (\w+)", re.MULTILINE)
GETTER = re.compile(r'@pulumi\.getter(?:\(name="(\w+)"\))?\n(?: +@.*\n)* +def (\w+)\(self\) -> (.*):\n')
TOKEN = re.compile(r"^ +'([\w-]+:[\w/.-]+:\w+)',$", re.MULTILINE)
ALIAS = re.compile(r'Alias\(type_="([^"]+)"\)')
WRAPPER = re.compile(r"(?:pulumi\.Input|pulumi\.Output|Optional)\[(.*)\]")
PLAIN = {"str": "string", "bool": "boolean", "int": "integer", "float": "number"}


def classes(file: Path) -> Iterator[tuple[str, str]]:
    parts = CLASS.split(file.read_text())
    return zip(parts[1::2], parts[2::2])


def prefix_of(modules: list[str], own: str) -> str:
    """A type of another module is written as in `_meta.v1.outputs.ObjectMeta`."""
    path = "/".join(module.lstrip("_") for module in modules if module != "outputs")
    return f"{own.partition(':')[0]}:{path}:" if path else own


def shape(annotation: str, prefix: str) -> Json:
    while wrapped := WRAPPER.fullmatch(annotation):
        annotation = wrapped[1]
    outer, _, inner = annotation.removesuffix("]").partition("[")
    *modules, name = outer.strip("'").split(".")
    if name == "Sequence":
        return {"type": "array", "items": shape(inner, prefix)}
    if name == "Mapping":
        return {"type": "object", "additionalProperties": shape(inner.partition(", ")[2], prefix)}
    if name.endswith("Args") or modules[-1:] == ["outputs"]:
        return {"$ref": f"#/types/{prefix_of(modules, prefix)}{name}"}
    if name == "Any" or name == "Union" and "str" not in inner:
        return {"$ref": "pulumi.json#/Any"}
    # What is left is an enum, or one beside any text.
    return {"type": PLAIN.get(name, "string")}


def properties(source: str, prefix: str) -> tuple[Json, list[str]]:
    found = {}
    required = []
    for spelled, name, annotation in GETTER.findall(source):
        found[spelled or name] = shape(annotation, prefix)
        if "Optional[" not in annotation:
            required.append(spelled or name)
    return found, required


def resource(file: Path, prefix: str) -> tuple[str, Json] | None:
    sources = list(classes(file))
    token = TOKEN.search(sources[-1][1]) if len(sources) == 2 else None
    if not token:
        return None
    inputs, required_inputs = properties(sources[0][1], prefix)
    outputs, required = properties(sources[1][1], prefix)
    return token[1], {
        "inputProperties": inputs,
        "requiredInputs": required_inputs,
        "properties": outputs,
        "required": required,
        "aliases": [{"type": alias} for alias in ALIAS.findall(sources[1][1])],
    }


def package(name: str, root: Path) -> Json:
    types = {}
    resources = {}
    for file in sorted(root.glob("*/**/*.py")):
        prefix = f"{name}:{file.parent.relative_to(root)}:"
        if file.stem in ("_inputs", "outputs"):
            for type_name, source in classes(file):
                members, required = properties(source, prefix)
                types[prefix + type_name] = {"type": "object", "properties": members, "required": required}
        elif found := resource(file, prefix):
            resources[found[0]] = found[1]
    settings, _ = properties(dict(classes(root / "provider.py"))["ProviderArgs"], "")
    return {"name": name, "provider": {"inputProperties": settings}, "resources": resources, "types": types}


if __name__ == "__main__":
    json.dump(package(sys.argv[1], Path(sys.argv[2])), sys.stdout)
