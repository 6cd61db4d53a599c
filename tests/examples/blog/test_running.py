"""Starting and stopping, by itself and as ./quickstart does it, and losing the store."""

import contextlib
import os
import signal
import socket
import subprocess

import pytest

from support import BUILD, PATIENCE, SOURCE
from support.blog import PROGRAM, Visitor, announcement
from support.process import Process
from support.server import storage_conf


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_store_down_and_back(server, writer, reader):
    fields = reader.fill(writer.publish("P"), commenter="Me", comment="Do not lose this")
    server.kill()
    for path in ("/", "/tag/a", "/post/p", "/author/Writer", "/write", "/feed.atom"):
        page = reader.get(path, 503)
        assert page.texts("h1") == ["The store is not answering"]
        assert f"127.0.0.1:{server.port}" in page.problem()
    reader.get("/style.css")
    held = reader.post("/post/p", fields)
    assert held.status == 503

    server.start(port=server.port)
    assert reader.post("/post/p", held.fields()).status == 303
    assert reader.get("/post/p").comments() == ["Do not lose this"]

    # A restart between two views goes unnoticed.
    server.stop()
    server.start(port=server.port)
    assert reader.get("/").titles() == ["P"]


def test_a_store_that_hangs(server, writer):
    writer.publish("P")
    server.process.child.send_signal(signal.SIGSTOP)
    try:
        assert "timed out" in writer.get("/tag/other", 503).problem()
    finally:
        server.process.child.send_signal(signal.SIGCONT)
    assert writer.get("/").titles() == ["P"]


def test_the_blog_may_start_before_the_store(server, new_blog):
    server.stop()
    visitor = Visitor(new_blog().port)
    visitor.get("/", 503)
    server.start(port=server.port)
    visitor.get("/")


def test_a_store_without_the_keyspace(new_server, new_blog):
    blog = new_blog("--demo", thrift_port=new_server(storage_conf()).start().port)
    blog.process.wait_for("warning: no demo posts: .*BloggyAppy")
    assert "BloggyAppy" in Visitor(blog.port).get("/", 502).problem()


def test_deleted_demo_posts_stay_deleted(new_blog):
    blog = new_blog("--demo")
    writer = Visitor(blog.port, blog.key)
    anchors = writer.get("/").all("article/h2/a")
    assert len(anchors) == 5
    for anchor in anchors:
        writer.submit(anchor.get("href").replace("/post/", "/delete/"))
    assert Visitor(new_blog("--demo").port).get("/").titles() == []


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--port", "65536"], "--port must be"),
        (["--thrift-port", "0"], "--thrift-port must be"),
        (["--listen", "everywhere"], "IP address"),
        (["--colour"], "--colour"),
        (["extra"], "only options"),
    ],
)
def test_bad_options(flags, complaint):
    result = subprocess.run([PROGRAM, *flags], capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 2
    assert complaint in result.stderr


@pytest.fixture
def run_both(tmp_path):
    """The last step of ./quickstart, in a process group of its own as in a terminal."""
    with contextlib.ExitStack() as cleanup:

        def run(*flags):
            command = [SOURCE / "examples/blog/run", BUILD, "--config", SOURCE / "storage-conf.xml"]
            command += ["--data-dir", tmp_path / "my data", "--thrift-port", "0"]
            command += ["--thrift19-port", "0", "--cql-port", "0", *flags]
            process = Process(command, tmp_path / "log", start_new_session=True)
            cleanup.callback(process.close)
            return process

        yield run


def thrift_port(process):
    return int(process.wait_for(r"classic Thrift API on \S+:(\d+)$")[1])


def test_quickstart_runs_both_and_a_signal_stops_both(run_both):
    for run, ending in enumerate([signal.SIGINT, signal.SIGTERM, signal.SIGHUP]):
        process = run_both("--blog-port", "0")
        port, key = announcement(process)
        visitor = Visitor(port, key)
        assert len(visitor.get("/").titles()) == 5 + run
        assert ("blog: loaded the demo posts" in process.log()) == (run == 0)
        visitor.publish("Mine", author="The Librarian")
        os.killpg(process.child.pid, ending)
        process.expect_exit(0)
        assert not is_listening(port)
        assert not is_listening(thrift_port(process))


def test_quickstart_stops_the_server_if_the_blog_cannot_start(run_both):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        process = run_both(f"--blog-port={taken.getsockname()[1]}")
        process.expect_exit(1)
    process.wait_for("blog: could not serve on port .* in use")
    process.wait_for("--blog-port N")
    assert not is_listening(thrift_port(process))


def test_quickstart_passes_on_the_servers_refusal(run_both, tmp_path):
    process = run_both("--blog-port", "0", "--config", tmp_path / "absent.xml")
    process.expect_exit(1)
    (line,) = process.log()
    assert "absent.xml" in line


def test_quickstart_without_the_blog(run_both):
    process = run_both("--no-blog")
    process.wait_for(r"\bready\b")
    process.stop()
    assert not any("blog:" in line for line in process.log())
