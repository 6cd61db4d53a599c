"""The rules of docs/architecture.md, checked on the sources and on the object files."""

import graphlib
import re
import subprocess
from collections import defaultdict

import pytest

from support import BUILD, SOURCE

SRC = SOURCE / "src"
TEXTS = {
    str(path.relative_to(SRC)): path.read_text()
    for path in SRC.rglob("*.[chly]")
    if not path.with_suffix(".y").exists() or path.suffix == ".y"
}
LAYERS = re.findall(r"^include src/(.+)/Makefile.inc$", (SRC / "Makefile.inc").read_text(), re.M)


def layer_of(file):
    return max((layer for layer in LAYERS if file.startswith(f"{layer}/")), key=len)


def includes_of(file):
    return [name for name in re.findall(r'^#include "(.+)"', TEXTS[file], re.M) if name in TEXTS]


def symbols(file, kind):
    command = ["nm", "--extern-only", "--format=just-symbols", kind, BUILD / "src" / file]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def test_includes_point_down():
    upward = [
        (file, included)
        for file in TEXTS
        for included in includes_of(file)
        if LAYERS.index(layer_of(included)) > LAYERS.index(layer_of(file))
    ]
    assert upward == []


def test_no_files_call_each_other_in_a_circle():
    objects = [file[:-1] + "o" for file in TEXTS if file.endswith(".c")]
    home = {name: file for file in objects for name in symbols(file, "--defined-only")}
    uses = {
        file: {home[name] for name in symbols(file, "--undefined-only") if name in home}
        for file in objects
    }
    assert "cli/main.o" in list(graphlib.TopologicalSorter(uses).static_order())


def test_no_type_name_means_two_things():
    definition = re.compile(r"^(?:\} (Cln\w+);|struct (Cln\w+) \{|typedef .*\(\*(Cln\w+)\))", re.M)
    homes = defaultdict(list)
    for file, text in TEXTS.items():
        for names in definition.findall(text):
            homes["".join(names)].append(file)
    assert "ClnStore" in homes
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


@pytest.mark.parametrize(
    ("header", "users"),
    [
        ("<rocksdb/", "store/embedded/rocksdb/"),
        ("<libxml/", "config/xml.c"),
        ("<openssl/ssl.h>", "net/tls.c"),
        ("_cassandra.h>", "server/thrift/"),
        ('"store/methods.h"', "store/"),
        ('"store/cluster/', ("store/cluster/", "service/service.c")),
    ],
)
def test_a_dependency_stays_in_its_place(header, users):
    includers = [file for file, text in TEXTS.items() if re.search(f"#include .*{header}", text)]
    assert includers
    assert [file for file in includers if not file.startswith(users)] == []


def test_each_layer_has_a_readme():
    assert [layer for layer in LAYERS if not (SRC / layer / "README.md").exists()] == []
