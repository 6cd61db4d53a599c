"""The example blog, unchanged and with the shipped storage-conf.xml, on a cluster."""

import contextlib
import json
import re
from types import SimpleNamespace

import pytest

from support import SOURCE
from support.blog import ALL, KEYSPACE, Blog, OtherClient, Visitor
from support.cassandra import cluster_flags
from support.drivers import Cqlsh, install

CONFIG = (SOURCE / "storage-conf.xml").read_text()


@pytest.fixture
def new_blog(new_server, node, tmp_path):
    """Makes blogs, each with a server of its own."""
    with contextlib.ExitStack() as cleanup:

        def make():
            server = new_server(CONFIG).start(*cluster_flags(node))
            blog = Blog(server.port, tmp_path / f"blog-{server.port}.log")
            cleanup.callback(blog.process.close)
            return Visitor(blog.port, blog.key), OtherClient(server.connect())

        yield make


@pytest.fixture(autouse=True)
def _no_posts(cql):
    cql.execute(f'DROP KEYSPACE IF EXISTS "{KEYSPACE}"')


def test_what_one_server_writes_another_shows(new_blog):
    (writer, _), (reader, other) = new_blog(), new_blog()
    author = writer.submit("/new-author", name="Writer", bio="Writes.")
    first = writer.publish("First", "a,b")
    second = writer.publish("Second", "b")
    for text in ("One", "Two"):
        reader.submit(first, commenter="Me", comment=text)
    assert reader.get("/").titles() == ["Second", "First"]
    assert reader.get("/tag/a").titles() == ["First"]
    assert writer.get(first).comments() == ["One", "Two"]
    assert "Writes." in reader.get(author).source

    writer.submit("/edit/second", title="Changed", tags="c")
    writer.submit("/delete/first")
    reader.get(first, status=404)
    assert reader.get(second).comments() == []
    assert reader.get("/").titles() == ["Changed"]
    assert other.index() == {ALL: ["second"], "c": ["second"]}
    assert other.family("Comments") == {}
    assert other.family("Authors")["Writer"]["numPosts"] == "1"


def test_cqlsh_on_the_node_reads_the_comments(new_blog, node, tmp_path):
    writer, other = new_blog()
    writer.submit("/new-author", name="Writer")
    post = writer.publish("Hello")
    writer.submit(post, commenter="Ann", comment="First!")
    writer.submit(post, commenter="Zoë", comment="列柱")

    output = Cqlsh(install("python"), tmp_path)(
        SimpleNamespace(cql_port=node.port),
        "SELECT JSON column1, blobAsText(column2) AS field, blobAsText(value) AS text"
        f""" FROM "{KEYSPACE}"."Comments" WHERE key = textAsBlob('hello');""",
    )
    comments = {}
    for row in map(json.loads, re.findall(r"\{.*\}", output)):
        comments.setdefault(row["column1"], {})[row["field"]] = row["text"]
    said = [(comment["commenter"], comment["comment"]) for comment in comments.values()]
    assert said == [("Ann", "First!"), ("Zoë", "列柱")]
    assert comments == {str(name): it for name, it in other.family("Comments")["hello"].items()}
