"""The blog's memory stays flat over 100,000 page views."""

import http.client
import itertools

from support import PATIENCE
from support.blog import Visitor

VIEWS = 100_000
WARM_UP = 5_000
# The smallest leak that malloc allows, on one page in four, would be more than this.
SLACK_KB = 512

PAGES = {
    "/": 200,
    "/post/what-is-a-super-column": 200,
    "/tag/basics": 200,
    "/author/The%20Librarian": 200,
    "/feed.atom": 200,
    "/edit/a-row-is-a-record": 200,
    "/post/absent": 404,
}


def test_memory_stays_flat(new_blog, record_property):
    blog = new_blog("--demo")
    connection = http.client.HTTPConnection("127.0.0.1", blog.port, timeout=PATIENCE)

    def browse(views):
        """Every view is by a new visitor. Now and then one writes, and never comes back."""
        for n, (path, status) in zip(range(views), itertools.cycle(PAGES.items())):
            connection.request("GET", path)
            response = connection.getresponse()
            response.read()
            assert response.status == status
            if n % 200 == 0:
                writer = Visitor(blog.port, blog.key)
                address = writer.publish("Brief", "a,b", author="The Architect")
                writer.submit(address, commenter="Me", comment="Hi")
                writer.submit("/delete/brief")

    browse(WARM_UP)
    before = blog.resident_kb()
    browse(VIEWS)
    after = blog.resident_kb()
    connection.close()
    record_property("resident memory", f"{before} kB, and {after} kB after {VIEWS} more views")
    assert after - before < SLACK_KB
