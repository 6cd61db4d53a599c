"""A server with the sample storage-conf.xml, and the blog in front of it."""

import contextlib
import itertools

import pytest

from support import SOURCE
from support.blog import Blog, OtherClient, Visitor


@pytest.fixture
def server(new_server):
    return new_server((SOURCE / "storage-conf.xml").read_text()).start()


@pytest.fixture
def new_blog(server, tmp_path):
    numbers = itertools.count()
    with contextlib.ExitStack() as cleanup:

        def make(*flags, thrift_port=None, **options):
            log = tmp_path / f"blog-{next(numbers)}.log"
            blog = Blog(thrift_port or server.port, log, *flags, **options)
            cleanup.callback(blog.process.close)
            return blog

        yield make


@pytest.fixture
def blog(new_blog):
    return new_blog()


@pytest.fixture
def reader(blog):
    return Visitor(blog.port)


@pytest.fixture
def writer(blog, other):
    """Knows the key. The author "Writer" exists."""
    other.put("Authors", "Writer", {"numPosts": "0"})
    return Visitor(blog.port, blog.key)


@pytest.fixture
def other(client):
    return OtherClient(client)
