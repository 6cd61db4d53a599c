"""Each IDL file, as Thrift's compiler reads it, is the wire format that existing clients speak."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support import SOURCE


@pytest.fixture(scope="module", params=["classic", "v19"])
def api(request):
    return request.param


@pytest.fixture(scope="module")
def idl(api, tmp_path_factory):
    folder = tmp_path_factory.mktemp(api)
    command = [os.environ.get("THRIFT", "thrift"), "--gen", "json", "-out", folder]
    subprocess.run([*command, SOURCE / "thrift" / f"{api}.thrift"], check=True)
    return json.loads((folder / f"{api}.json").read_text())


@pytest.fixture(scope="module")
def wire(api):
    return json.loads((Path(__file__).parent / "wire" / f"{api}.json").read_text())


def type_name(holder, key="type"):
    name, details = holder[f"{key}Id"], holder.get(key, {})
    match name:
        case "list" | "set":
            return f"{name}<{type_name(details, 'elemType')}>"
        case "map":
            return f"map<{type_name(details, 'keyType')},{type_name(details, 'valueType')}>"
    return details.get("class", name)


def row(field):
    need = "default" if field["required"] == "req_out" else field["required"]
    default = [field["default"]] if "default" in field else []
    return [field["key"], field["name"], type_name(field), need, *default]


def as_sent(fields, wire):
    """An enum travels as an i32, and the compiler's description calls it one."""
    return [[*it[:2], "i32" if it[2] in wire["enums"] else it[2], *it[3:]] for it in fields]


def test_version_and_service(idl, wire):
    assert {it["name"]: it["value"] for it in idl["constants"]} == {"VERSION": wire["version"]}
    assert [service["name"] for service in idl["services"]] == ["Cassandra"]


def test_enums(idl, wire):
    assert {
        enum["name"]: {it["name"]: it["value"] for it in enum["members"]} for enum in idl["enums"]
    } == wire["enums"]


@pytest.mark.parametrize("kind", ["structs", "exceptions"])
def test_fields(idl, wire, kind):
    assert {
        struct["name"]: [row(field) for field in struct["fields"]]
        for struct in idl["structs"]
        if struct["isException"] == (kind == "exceptions")
    } == {name: as_sent(fields, wire) for name, fields in wire[kind].items()}


def test_methods(idl, wire):
    assert {
        method["name"]: {
            "args": [row(field) for field in method["arguments"]],
            "returns": type_name(method, "returnType"),
            "throws": [row(field)[:3] for field in method["exceptions"]],
        }
        for method in idl["services"][0]["functions"]
        if not method["oneway"]
    } == {name: {**it, "args": as_sent(it["args"], wire)} for name, it in wire["methods"].items()}


def test_docs_list_every_method(wire):
    page = (SOURCE / "docs" / "api.md").read_text()
    assert [name for name in wire["methods"] if f"`{name}`" not in page] == []
