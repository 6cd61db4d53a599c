"""A server that is wrong, slow or gone must not pass for a fast one."""

import json
import socket
import threading
import time

import pytest
from thrift.Thrift import TMessageType, TType

from support import raw
from support.bench import in_slices, relay
from support.client import ttypes


def last_column(items):
    return items[-1].column or items[-1].super_column.columns[-1]


def flip_a_bit(items):
    column = last_column(items)
    column.value = column.value[:-1] + bytes([column.value[-1] ^ 1])


def swap_values(items):
    items[0].column.value, items[1].column.value = items[1].column.value, items[0].column.value


def backdate(items):
    last_column(items).timestamp -= 3600 * 10**6


def revive_a_deleted_column(items):
    items[0].column.name = (1).to_bytes(8, "big")


def shuffle_subcolumns(items):
    columns = items[0].super_column.columns
    columns[1], columns[2] = columns[2], columns[1]


def flatten(items):
    items[0] = ttypes.ColumnOrSuperColumn(column=last_column(items))


@pytest.mark.parametrize(
    ("workload", "change", "complaint"),
    [
        ("read", list.pop, "the number of columns is 4, not 5"),
        ("read", lambda items: items.append(items[0]), "the number of columns is 6, not 5"),
        ("read", swap_values, "the value of column 1 is"),
        ("read", backdate, "the timestamp of column 5 is from before this run"),
        ("read", lambda items: setattr(items[0].column, "value", None), "value of Column"),
        ("timeline", list.reverse, "the name of column 1 is"),
        ("comments", list.reverse, "the name of super column 1 is"),
        ("comments", flip_a_bit, "the value of column 4 is"),
        ("comments", shuffle_subcolumns, "the name of column 2 is"),
        ("comments", flatten, "item 1 is not one super column"),
        ("comments", lambda items: items[7].super_column.columns.pop(), "subcolumns is 3, not 4"),
        ("subcolumn", flip_a_bit, "the value of column 1 is"),
        ("queue", revive_a_deleted_column, "the name of column 1 is"),
        ("feed", flip_a_bit, "the value of column 1000 is"),
    ],
)
def test_a_wrong_slice_is_caught(bench, ready_server, monkeypatch, workload, change, complaint):
    monkeypatch.setattr(ttypes.Column, "validate", lambda _: None)
    with relay(ready_server.port, in_slices(change)) as port:
        status, output, errors = bench.run("--port", port, "--json", "--clients", "1", workload)
    assert status == 3
    assert errors.startswith(f"colonnade: {workload}: a wrong slice of row ")
    assert complaint in errors
    report = json.loads(output)
    assert complaint in report["error"]
    assert "floor" in report["results"]
    assert workload not in report["results"]


def test_subcolumns_may_run_backward_as_from_cassandra_3(bench, ready_server):
    def reverse_inside(items):
        for item in items:
            item.super_column.columns.reverse()

    with relay(ready_server.port, in_slices(reverse_inside)) as port:
        assert "comments" in bench.results("--port", port, "comments")


def answer(*fields, method="batch_mutate", kind=TMessageType.REPLY, **options):
    return raw.message(method, raw.record(*fields), framed=True, kind=kind, **options)


WHY = raw.string_field(1, b"the disk is full")


@pytest.mark.parametrize(
    ("reply", "status", "complaint"),
    [
        (answer(raw.field(TType.STRUCT, 1, raw.record(WHY))), 1, '"the disk is full"'),
        (answer(raw.field(TType.STRUCT, 3, raw.record())), 1, "it timed out"),
        (answer(WHY, kind=TMessageType.EXCEPTION), 1, '"the disk is full"'),
        (answer(method="insert"), 3, "not one reply to batch_mutate"),
        (answer(seqid=7), 3, "not one reply to batch_mutate"),
        (answer() + b"x", 3, "not one reply to batch_mutate"),
        (answer(raw.field(TType.I32, 0, raw.i32(1))), 3, "has the wrong type"),
        (b"HTTP/1.1 400 Bad Request", 3, "not in Thrift's binary protocol"),
        (b"", 4, "the server closed it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_write_must_be_acknowledged(bench, ready_server, reply, status, complaint):
    with relay(ready_server.port, lambda call, _: reply if b"mutate" in call else None) as port:
        assert complaint in bench.failure(status, "--port", port, "append")


def test_damaged_replies_are_survived(bench, ready_server, rng):
    """Any damage to the columns of a slice is an error; none may be a crash."""
    for _ in range(8):
        share, bit = rng.random(), 1 << rng.randrange(8)

        def damage(call, reply, share=share, bit=bit):
            if b"get_slice" not in call or len(reply) < 100:
                return None
            at = 21 + int(share * (len(reply) - 21))  # past the header
            return raw.string(reply[:at] + bytes([reply[at] ^ bit]) + reply[at + 1 :])

        with relay(ready_server.port, damage) as port:
            assert bench.run("--port", port, "--clients", "1", "comments")[0] in (1, 3)


def test_a_silent_server_is_given_up_on(bench):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        errors = bench.failure(4, "--port", silent.getsockname()[1], "--timeout", "0.2")
    assert "no reply within the --timeout of 0.2 s" in errors
    assert "add --unframed" in errors


def test_half_a_reply_is_given_up_on(bench, ready_server):
    with relay(
        ready_server.port, lambda call, _: answer()[:9] if b"mutate" in call else None
    ) as port:
        errors = bench.failure(4, "--port", port, "--timeout", "2", "append")
    assert errors == "colonnade: append: no reply within the --timeout of 2 s\n"


def test_a_stall_counts_against_every_reading_that_it_delays(bench, ready_server):
    """Each sensor's first reading is held for 400 ms, past the time when all ten were due. Counted
    from their sending, nine in ten would be fast."""
    connection = threading.local()

    def stall(call, _):
        if b"key00000001" in call and not vars(connection):
            connection.has_stalled = True
            time.sleep(0.4)

    with relay(ready_server.port, stall) as port:
        feed = bench.results("--port", port, "--seconds", "0.1", "feed")["feed"]
    assert feed["calls"] == 100
    assert feed["p50_us"] >= 300_000


def test_a_feed_that_falls_behind_is_not_taken_for_silence(bench, ready_server):
    """Thirty readings of 150 ms each leave a sensor more than the timeout behind."""

    def delay(call, _):
        time.sleep(0.15 if b"Sensors" in call and b"get_slice" not in call else 0)

    with relay(ready_server.port, delay) as port:
        feed = bench.results("--port", port, "--seconds", "0.3", "--timeout", "3", "feed")["feed"]
    assert feed["calls"] == 300
    assert feed["max_us"] > 3_000_000
