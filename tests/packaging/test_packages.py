"""Clones the last commit, makes its tarball, builds the packages from that, and uses them.

One build serves every test, since it takes most of the time.
"""

import contextlib
import os
import re
import shlex
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest
from sandbox import ENVIRONMENT, Sandbox, obstacle
from usage import COMMANDS

import support.server
from support import BUILD, SOURCE
from support.process import Process
from support.server import storage_conf

sys.path.append(str(SOURCE / "tests/compatibility/generated"))
from address_book import EXAMPLES, OUTPUT

CONFIG = "/etc/colonnade/storage-conf.xml"
UNIT = "/lib/systemd/system/colonnade.service"

STORE = "set AddressBook['writers']['Hugo'] = {street: '6 place des Vosges', town: 'Paris'}"
READ = "get AddressBook['writers']['Hugo']"
STORED = [("street", "6 place des Vosges"), ("town", "Paris")]


def shell(script, folder, **variables):
    """Returns the output. The make that runs this test passes nothing on."""
    outer = {name: it for name, it in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
    env = {**outer, **variables}
    result = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=env, stdout=subprocess.PIPE, encoding="utf-8"
    )
    assert result.returncode == 0, result.stdout[-4000:]
    return result.stdout


def columns(output):
    return re.findall(r"'(\w+)' = '([^']*)'", output)


@pytest.fixture(scope="module")
def clone():
    if not (SOURCE / ".git").exists():
        pytest.skip("these sources are not a git checkout")
    with tempfile.TemporaryDirectory(prefix="cln-") as folder:
        # Not ./quickstart deb, which would install what is missing on this machine.
        script = """
            git clone -q "$URL" .
            ./autogen.sh
            mkdir build && cd build && ../configure -q && make deb
        """
        thrifty = {"DEB_BUILD_OPTIONS": "noopt noautodbgsym terse", "DEB_CFLAGS_STRIP": "-g"}
        shell(script, folder, URL=SOURCE.as_uri(), **thrifty)
        yield Path(folder)


@pytest.fixture(scope="module")
def packages(clone):
    return clone / "build" / "deb"


@pytest.fixture
def machine(clone, packages):
    """Has the packages installed, and no sources."""
    if reason := obstacle():
        pytest.skip(reason)
    with contextlib.closing(Sandbox(packages, hidden=[clone, BUILD, SOURCE])) as sandbox:
        # The sandbox forgets the developer's own installation, and spares man its slow index.
        sandbox.run("""
            rm -rf /etc/colonnade /var/lib/colonnade /var/lib/man-db/auto-update
            dpkg --purge colonnade 2>/dev/null
            dpkg --install ./*.deb
        """)
        yield sandbox


@contextlib.contextmanager
def service(machine):
    """Runs the unit's command as the unit's user. The ports are the sandbox's own."""
    unit = dict(re.findall(r"^(\w+)=(.*)", machine.run(f"cat {UNIT}"), re.M))
    user = ["setpriv", f"--reuid={unit['User']}", f"--regid={unit['User']}", "--clear-groups"]
    command = [*machine.enter, *user, *shlex.split(unit["ExecStart"])]
    with tempfile.TemporaryDirectory(prefix="cln-") as folder:
        process = Process(command, Path(folder) / "server.log", env=ENVIRONMENT)
        with contextlib.closing(process):
            process.wait_for(r"\bready\b")
            yield
            assert not [line for line in process.log() if "warning:" in line]


def test_tarball_holds_every_file(clone):
    (path,) = clone.glob("build/colonnade-*.tar.gz")
    with tarfile.open(path) as tarball:
        held = {name.partition("/")[2] for name in tarball.getnames()}
    committed = shell("git ls-files -- ':!:.*' ':!:*/.*'", clone).splitlines()
    assert "quickstart" in committed
    assert not set(committed) - held


def test_build_leaves_the_checkout_clean(clone):
    assert shell("git status --porcelain", clone) == ""


def test_lintian(packages):
    shell("lintian --allow-root --fail-on error,warning ./*.changes", packages)


def test_program_runs_from_any_folder(packages, tmp_path, new_server, monkeypatch):
    """As far as one can go without root."""
    shell('dpkg-deb --extract "$PACKAGES"/colonnade_*.deb .', tmp_path, PACKAGES=packages)
    program = tmp_path / "usr" / "bin" / "colonnade"
    monkeypatch.setattr(support.server, "PROGRAM", program)
    server = new_server((tmp_path / CONFIG[1:]).read_text()).start(cwd=tmp_path)
    ask = f'"$PROGRAM" shell -p {server.port} -k Examples -e'
    shell(f'{ask} "{STORE}"', tmp_path, PROGRAM=program)
    assert columns(shell(f'{ask} "{READ}"', tmp_path, PROGRAM=program)) == STORED


def test_what_is_installed(machine):
    assert machine.run("dpkg-query -W -f '${Conffiles}' colonnade").split()[::2] == [CONFIG]
    assert machine.run("stat -c '%U:%G %a' /var/lib/colonnade") == "colonnade:colonnade 700\n"
    assert machine.run("getent passwd colonnade").endswith("/nologin\n")
    assert machine.run(f"systemd-analyze verify {UNIT} 2>&1") == ""
    assert machine.run("systemctl is-enabled colonnade || true") == "disabled\n"
    for page in "colonnade", "storage-conf.xml", *(f"colonnade-{name}" for name in COMMANDS):
        assert machine.run(f"man -w {page}").startswith("/usr/share/man/")
    load = ". /usr/share/bash-completion/bash_completion; _completion_loader colonnade; complete -p"
    assert "-F _colonnade colonnade\n" in machine.run("bash", load)


def test_data_outlives_the_package(machine):
    with service(machine):
        machine.run("colonnade shell -k Examples", STORE)
        assert columns(machine.run("colonnade shell -k Examples", READ)) == STORED
        machine.run(f"colonnade snapshot --config {CONFIG} backup")

    machine.run(f"echo '<!-- mine -->' >>{CONFIG}; dpkg --install colonnade_*.deb")
    machine.run("dpkg --remove colonnade; test ! -e /usr/bin/colonnade")
    assert machine.run(f"tail -n1 {CONFIG}") == "<!-- mine -->\n"
    assert "/var/lib/colonnade is kept" in machine.run("dpkg --purge colonnade")
    machine.run("test ! -e /etc/colonnade; dpkg --install colonnade_*.deb")

    with service(machine):
        assert columns(machine.run("colonnade shell -k Examples", READ)) == STORED

    # As on a new machine: root restores before the first start.
    machine.run("dpkg --purge colonnade; rm -r /var/lib/colonnade; dpkg --install colonnade_*.deb")
    machine.run(f"colonnade restore --config {CONFIG} backup")
    with service(machine):
        assert columns(machine.run("colonnade shell -k Examples", READ)) == STORED


def test_client_library(machine):
    build = "cat >main.c; cc -Wall -Werror main.c $(pkg-config --cflags --libs colonnade-client)"
    machine.run(build, (EXAMPLES / "address-book.c").read_text())
    assert "libcolonnade-client.so.0" in machine.run("ldd a.out")
    with service(machine):
        assert machine.run("./a.out 9160") == OUTPUT

    machine.run(
        build,
        "#include <classic_cassandra.h>\n#include <v19_cassandra.h>\n#include <stdio.h>\n"
        "int main(void) {\n"
        "    puts(g_type_name(CLASSIC_TYPE_CASSANDRA_CLIENT));\n"
        "    puts(g_type_name(V19_TYPE_CASSANDRA_CLIENT));\n"
        "}\n",
    )
    assert machine.run("./a.out").split() == ["ClassicCassandraClient", "V19CassandraClient"]


def test_plugin_of_the_manual(machine):
    manual = machine.run("cat /usr/share/doc/colonnade/docs/comparators.md")
    machine.run("cat >short-first.c", re.search(r"```c\n(.*?)```", manual, re.S)[1])
    machine.run(re.search(r"```sh\n([^`]*colonnade-comparator[^`]*)```", manual)[1])
    machine.run('mv comparators/* "$(pkg-config --variable=comparatordir colonnade-comparator)"')

    families = {
        "Own": 'CompareWith="ShortFirstType"',
        "Shipped": 'CompareWith="CaseInsensitiveType"',
    }
    machine.run(f"cat >{CONFIG}", storage_conf(families))

    def order(family):
        row = f"{support.server.KEYSPACE}.{family}['k']"
        machine.run("colonnade shell", f"set {row} = {{'10': '', '9': '', 'B': '', 'a': ''}}")
        return [name for name, _ in columns(machine.run("colonnade shell", f"get {row}"))]

    with service(machine):
        assert order("Own") == ["9", "B", "a", "10"]
        assert order("Shipped") == ["10", "9", "a", "B"]


def test_idl_and_its_repairs(machine):
    for api in "classic", "v19":
        generated = machine.run(f"""
            mkdir {api} && cd {api}
            idl=$(pkg-config --variable=idldir colonnade-client)
            thrift --gen c_glib -out . "$idl/{api}.thrift"
            "$idl/fix-c-glib.pl" *.[ch]
            cat {api}_cassandra.c
        """)
        assert generated == (BUILD / "thrift" / "gen-c" / f"{api}_cassandra.c").read_text()


def test_uninstall_and_distclean_leave_nothing(packages, tmp_path):
    """No other test needs the tree in which the packages were built."""
    (tree,) = packages.glob("*/build-deb")
    shell(f"make -s install DESTDIR='{tmp_path}'", tree)
    assert (tmp_path / "usr" / "bin" / "colonnade").exists()
    shell(f"make -s uninstall DESTDIR='{tmp_path}' && make -s distclean", tree)
    assert shell(f"find . '{tmp_path}' ! -type d", tree) == ""
