"""Installs the distributed sources in a prefix, removes them, and builds on what is left."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from address_book import EXAMPLES, OUTPUT, SHIPPED

import support.server
from support import BUILD, SOURCE
from support.server import storage_conf


def shell(script, folder, **variables):
    """Returns the output. The make that runs this test passes nothing on."""
    outer = {name: it for name, it in os.environ.items() if name not in ("MAKEFLAGS", "MAKELEVEL")}
    env = {**outer, **variables}
    return subprocess.check_output(["sh", "-ec", script], cwd=folder, env=env, encoding="utf-8")


@pytest.fixture(scope="module")
def prefix():
    with tempfile.TemporaryDirectory(prefix="cln-") as folder:
        script = """
            make -s -C "$BUILD" distdir distdir="$PWD/source"
            (cd source && ./configure -q --prefix="$PREFIX" CFLAGS=-O0 && make -s -j2 install)
            rm -rf source
        """
        prefix = Path(folder) / "prefix"
        shell(script, folder, BUILD=BUILD, PREFIX=prefix)
        yield prefix


@pytest.fixture
def outside(prefix, tmp_path, monkeypatch):
    """Runs a script as a user of the prefix would. Servers are then the installed program."""
    monkeypatch.setattr(support.server, "PROGRAM", prefix / "bin" / "colonnade")
    paths = {"PKG_CONFIG_PATH": prefix / "lib" / "pkgconfig", "LD_LIBRARY_PATH": prefix / "lib"}
    return lambda script, **variables: shell(script, tmp_path, **paths, **variables)


def test_client(outside, tmp_path, new_server):
    shutil.copy(EXAMPLES / "address-book.c", tmp_path)
    outside("cc -Wall -Werror address-book.c $(pkg-config --cflags --libs colonnade-client)")
    assert "libcolonnade-client.so" in outside("ldd a.out")
    assert outside(f"./a.out {new_server(SHIPPED).start().port}") == OUTPUT


def test_library_has_both_apis(outside, tmp_path):
    (tmp_path / "both.c").write_text(
        "#include <classic_cassandra.h>\n#include <v19_cassandra.h>\n#include <stdio.h>\n"
        "int main(void) {\n"
        "    puts(g_type_name(CLASSIC_TYPE_CASSANDRA_CLIENT));\n"
        "    puts(g_type_name(V19_TYPE_CASSANDRA_CLIENT));\n"
        "}\n"
    )
    names = outside("cc both.c $(pkg-config --cflags --libs colonnade-client); ./a.out")
    assert names.split() == ["ClassicCassandraClient", "V19CassandraClient"]


def test_plugin_of_the_manual(outside, tmp_path, new_server):
    manual = (SOURCE / "docs" / "comparators.md").read_text()
    (tmp_path / "short-first.c").write_text(re.search(r"```c\n(.*?)```", manual, re.S)[1])
    outside(re.search(r"```sh\n([^`]*colonnade-comparator[^`]*)```", manual)[1])
    outside('mv comparators/* "$(pkg-config --variable=comparatordir colonnade-comparator)"')

    families = {
        "Own": 'CompareWith="ShortFirstType"',
        "Shipped": 'CompareWith="CaseInsensitiveType"',
    }
    client = new_server(storage_conf(families)).start().connect()
    for family in families:
        for name in b"10", b"9", b"B", b"a":
            client.put(family, "k", name, b"")
    assert list(client.row("Own", "k")) == [b"9", b"B", b"a", b"10"]
    assert list(client.row("Shipped", "k")) == [b"10", b"9", b"a", b"B"]


@pytest.mark.parametrize("api", ["classic", "v19"])
def test_idl_and_its_repairs(outside, tmp_path, api):
    outside(f"""
        idl=$(pkg-config --variable=idldir colonnade-client)
        "${{THRIFT:-thrift}}" --gen c_glib -out . "$idl/{api}.thrift"
        "$idl/fix-c-glib.pl" *.[ch]
    """)
    name = f"{api}_cassandra.c"
    assert (tmp_path / name).read_text() == (BUILD / "thrift" / "gen-c" / name).read_text()
