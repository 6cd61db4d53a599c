"""What the commands find out, refuse and print before the first write."""

import os
import shutil
import uuid

import pytest

from support import v19
from support.client import KEYSPACE
from support.logins import SIMPLE, set_users
from support.move import EVERY_KIND, between_servers, contents, fill, run, side
from support.server import storage_conf
from support.stand_in import Cassandra06, Cassandra11, Relay


def refusal(target, *arguments, **options):
    """Returns what a command says that must fail, and leave `target` as it is."""
    before = target.connect19().describe_keyspaces(), contents(target)
    said = run(*arguments, status=1, **options).stderr
    assert (target.connect19().describe_keyspaces(), contents(target)) == before
    return said


def export_of(source):
    return run("export", *side("from", source)).stdout


@pytest.mark.parametrize("framed", [False, True])
def test_the_api_and_the_framing_are_found_out(new_server, target, framed):
    source = new_server().start()
    fill(source.connect19(), counters=False)
    for handler in Cassandra06(source.connect()), Cassandra11(source.connect19()):
        with handler.serving(framed) as address:
            said = run("copy", "--from", address, *side("to", target)).stderr
            run("verify", "--from", address, *side("to", target))
        api = "classic" if isinstance(handler, Cassandra06) else "19.x"
        assert f"Source: {address}, Cassandra with the {api} API, RandomPartitioner" in said
    assert contents(target) == contents(source)


def test_colonnade_s_classic_port_is_refused(source, target, folder):
    source.connect19().put("Standard", b"k", b"c", b"v", ttl=1000)
    text = export_of(source)
    for server in source, target:
        server.stop()
        server.start(port19=server.port19)
    ours, theirs = ["--from", f"127.0.0.1:{source.port}"], ["--to", f"127.0.0.1:{target.port}"]
    for server, arguments in [
        (source, ["export", *ours, "all.jsonl"]),
        (source, ["export", *ours, "--from-api", "classic"]),
        (source, ["copy", *ours, *side("to", target)]),
        (source, ["verify", *ours, *side("to", target)]),
        (target, ["copy", *side("from", source), *theirs]),
        (target, ["verify", *side("from", source), *theirs]),
        (target, ["import", *theirs]),
    ]:
        said = refusal(target, *arguments, input=text)
        assert f"give its 19.x port, which is {server.port19}" in said
    assert not list(folder.iterdir())


def test_the_other_port_is_named_as_far_as_it_is_known(new_server):
    class FirstRelease(Relay):
        def get_string_property(self, name):
            return "?" if name == "19.x port" else self.db.get_string_property(name)

    source = new_server(storage_conf(Thrift19Port=9199)).start(port19="off")
    assert "port is off" in run("export", "--from", f"127.0.0.1:{source.port}", status=1).stderr
    with FirstRelease(source.connect()).serving() as address:
        assert "its file sets to 9199" in run("export", "--from", address, status=1).stderr


def test_another_partitioner_needs_a_flag(source, new_server):
    target = new_server(storage_conf({}, Partitioner="Murmur3Partitioner")).start()
    source.connect19().put("Standard", b"k", b"c", b"v")
    text, to = export_of(source), side("to", target)
    with Cassandra06(source.connect()).serving() as old:
        for command in ["copy", *side("from", source)], ["copy", "--from", old], ["import"]:
            said = refusal(target, *command, *to, input=text)
            assert '"RandomPartitioner" and the target "Murmur3Partitioner"' in said
            assert "--change-partitioner" in said
    run("import", *to, "--change-partitioner", input=text)
    assert contents(target) == contents(source)


def test_another_comparator_needs_a_flag(source, new_server):
    target = new_server(storage_conf({"Longs": "", "Super": 'ColumnType="Super"'})).start()
    said = refusal(target, "copy", *between_servers(source, target))
    assert 'Longs is sorted by "LongType", and on the target by "BytesType"' in said
    assert 'Super is sorted by "UTF8Type"' in said
    run("copy", *between_servers(source, target), "--change-comparator")


def test_other_types_need_a_flag(new_server):
    source = new_server(storage_conf({"F": 'ValueType="LongType" DefaultTTLSeconds="99"'})).start()
    target = new_server(storage_conf({"F": 'ValueType="DoubleType" KeyType="UTF8Type"'})).start()
    said = refusal(target, "copy", *between_servers(source, target))
    assert 'values of "LongType", which the target would read as "DoubleType"' in said
    assert "keys of" not in said
    done = run("copy", *between_servers(source, target), "--change-types")
    assert "a default TTL of 99 s, and of 0 s on the target" in done.stderr


def test_three_copies_become_one_only_with_a_flag(new_server):
    source = new_server().start()
    target = new_server(storage_conf({}).replace(KEYSPACE, "Other")).start()
    source.connect19().put("Standard", b"k", b"c", b"v")
    to = side("to", target)
    with Cassandra06(source.connect(), copies=3).serving() as old:
        text = run("export", "--from", old).stdout
        for command in ["copy", "--from", old], ["import"]:
            said = run(*command, *to, input=text, status=1).stderr
            assert "has 3 copies, and the target's embedded store keeps one" in said
            assert "--one-copy" in said
        assert KEYSPACE not in target.connect().describe_keyspaces()
        run("copy", "--from", old, *to, "--one-copy")
    assert target.connect19().describe_keyspace(KEYSPACE).replication_factor == 3
    assert contents(target) == contents(source)


def test_the_embedded_store_s_factor_is_kept(new_server, target):
    source = new_server(storage_conf(ReplicationFactor=3)).start()
    run("copy", *between_servers(source, target))
    empty = new_server(storage_conf({}).replace(KEYSPACE, "Other")).start()
    run("import", *side("to", empty), input=export_of(source))
    assert empty.connect19().describe_keyspace(KEYSPACE).replication_factor == 3


def test_one_copy_is_not_made_on_several_nodes_unasked(source, new_server):
    class Ring(Relay):
        def execute_cql3_query(self, text, *rest):
            if b"host_id" not in text:
                return self.db.execute_cql3_query(text, *rest)
            row = v19.ttypes.CqlRow(b"", [v19.ttypes.Column(b"host_id", uuid.uuid4().bytes)])
            return v19.ttypes.CqlResult(v19.ttypes.CqlResultType.ROWS, [row])

    target = new_server(storage_conf({}).replace(KEYSPACE, "Other")).start()
    with Ring(target.connect19(None)).serving() as ring:
        copy = ["copy", *side("from", source), "--to", ring]
        assert "one copy on a cluster of 2 nodes" in run(*copy, status=1).stderr
        run(*copy, "--one-copy")


def test_what_the_login_cannot_see_or_read_is_not_passed_over(new_server, target):
    more = '</Keyspace><Keyspace Name="Secret"><ColumnFamily Name="F"/>'
    source = new_server(
        storage_conf({"G": ""}, '<ColumnFamily Name="Standard"/>' + more, Authenticator=SIMPLE)
    )
    grants = f"{KEYSPACE}=ann,bob,eve\nSecret=bob\nSecret.F.<ro>=eve\n<modify-keyspaces>=bob"
    set_users(source, "ann=pw\nbob=pw\neve=pw", grants).start()
    options = {"env": os.environ | {"COLONNADE_PASSWORD": "pw"}}
    flags = between_servers(source, target)
    for command in ["copy", *flags], ["verify", *flags], ["export", *side("from", source)]:
        said = refusal(target, *command, "--from-user", "ann", **options)
        assert 'has 1 keyspace that the user "ann" may not see' in said
        assert f'--keyspace among "{KEYSPACE}"' in said
    back = ["verify", *between_servers(target, source), "--to-user", "ann"]
    assert "give a --to-user who sees all" in refusal(target, *back, **options)
    said = refusal(target, "copy", *flags, "--from-user", "eve", **options)
    assert "cannot read Secret.G" in said
    run("copy", *flags, "--from-user", "ann", "--keyspace", KEYSPACE, **options)

    with Relay(source.connect19(None)).serving() as first_release:
        export = ["export", "--from", first_release, "--from-user"]
        assert "may have keyspaces" in run(*export, "ann", status=1, **options).stderr
        assert "Secret" in run(*export, "bob", **options).stdout


def test_a_misspelt_name_is_refused(source, target):
    flags, text = between_servers(source, target), export_of(source)
    commands = [["copy", *flags], ["verify", *flags]]
    commands += [["export", *side("from", source)], ["import", *side("to", target)]]
    for command in commands:
        for flag, wrong, right in [
            ("--exclude", f"{KEYSPACE}.Long", f"{KEYSPACE}.Longs"),
            ("--exclude", "library.Longs", f"{KEYSPACE}.Longs"),
            ("--family", f"{KEYSPACE}.longs", f"{KEYSPACE}.Longs"),
            ("--keyspace", "Libary", KEYSPACE),
        ]:
            said = refusal(target, *command, flag, wrong, input=text)
            assert f'"{wrong}"; did you mean "{right}"?' in said


def test_single_families_can_be_chosen(source, target):
    db = source.connect19()
    fill(db)
    db.system_add_keyspace(v19.keyspace_def("More", v19.family_def("F", "More")))
    flags, chosen = between_servers(source, target), ["--family", f"{KEYSPACE}.Longs"]
    run("copy", *flags, *chosen, "--exclude", "More.F")
    run("verify", *flags, *chosen)
    assert target.connect().describe_keyspaces() == {KEYSPACE}
    text = export_of(source)
    run("import", *side("to", target), "-k", KEYSPACE, "--family", "Counts", input=text)
    assert {family for family, _ in contents(target)} == {"Longs", "Counts"}
    assert "Exported 1 columns" in run("export", *side("from", source), *chosen).stderr
    run("copy", *flags, *chosen, "--keyspace", "More")
    assert list(target.connect19().families("More")) == ["F"]
    assert {family for family, _ in contents(target)} == {"Longs", "Counts"}


@pytest.mark.parametrize("command", ["copy", "verify"])
def test_one_store_is_not_both_sides(source, command):
    same_port = [*side("from", source), "--to", f"localhost:{source.port19}"]
    assert "are the same server" in run(command, *same_port, status=2).stderr
    with Relay(source.connect19()).serving() as proxy:
        flags = [*side("from", source), "--to", proxy, "--to-api", "19.x"]
        assert "are the same server" in run(command, *flags, status=1).stderr
    with (
        Cassandra06(source.connect()).serving() as first,
        Cassandra06(source.connect()).serving() as second,
        Cassandra06(source.connect(), token="1").serving() as other_ring,
    ):
        said = run(command, "--from", first, "--to", second, status=1).stderr
        assert "are the same cluster" in said
        run(command, "--from", first, "--to", other_ring)


def test_a_copy_of_a_store_s_files_is_another_store(source, new_server):
    fill(source.connect19())
    source.stop()
    clone = new_server(storage_conf(EVERY_KIND))
    shutil.copytree(source.data_dir, clone.data_dir)
    run("verify", *between_servers(source.start(), clone.start()))


def test_the_plan_is_printed_and_a_dry_run_writes_nothing(source, new_server, folder):
    families = {"Standard": "", "Longs": EVERY_KIND["Longs"], "Super": ""}
    target = new_server(storage_conf(families)).start()
    fill(source.connect19())
    target.connect19().put("Standard", b"k", b"c", b"v")
    plan = f"""\
Target: 127.0.0.1:{target.port19}, Colonnade with the embedded store, RandomPartitioner
Keyspace {KEYSPACE}: replication factor 1; on the target with replication factor 1
  {KEYSPACE}.Counts: new on the target
  {KEYSPACE}.Longs: empty on the target
  {KEYSPACE}.Standard: has rows on the target, none of which is deleted
  {KEYSPACE}.Super: left out
  {KEYSPACE}.Totals: new on the target
"""
    for command in ["copy", *side("from", source)], ["import"]:
        flags = [*command, *side("to", target), "--dry-run"]
        assert plan in refusal(target, *flags, input=export_of(source))
    assert not list(folder.iterdir())
    assert plan in run("copy", *between_servers(source, target), status=1).stderr
