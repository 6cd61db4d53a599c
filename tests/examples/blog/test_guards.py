"""Who may post, and what a request may hold."""

import pytest

from support.blog import Visitor

WRITERS_FORMS = ["/write", "/edit/p", "/delete/p", "/new-author"]
TYPED = {"title": "X", "body": "X", "name": "X", "commenter": "X", "comment": "X"}


@pytest.fixture
def unchanged(writer, other):
    """Publishes /post/p. The test fails if it then changes the store."""

    def everything():
        return [other.family(f) for f in ("Authors", "BlogEntries", "TaggedPosts", "Comments")]

    writer.publish("P")
    before = everything()
    yield
    assert everything() == before


@pytest.mark.usefixtures("unchanged")
def test_writing_needs_the_key(blog, reader):
    for path in WRITERS_FORMS:
        for key in ("", "wrong", blog.key[:-1], blog.key + "0"):
            page = reader.post(path, reader.fill(path, **TYPED, key=key))
            assert page.status == 403
            assert "writing key" in page.problem()
            assert blog.key not in page.source

    # Neither the form's token nor another browser's pass stands in for it.
    reader.cookies[f"blog{blog.port}_writer"] = reader.fill("/write")["token"]
    assert reader.post("/delete/p", reader.fill("/delete/p")).status == 403


def test_the_key_is_asked_for_once(blog, writer, reader):
    writer.submit("/new-author", name="A", key=f" {blog.key.upper()}\n")
    assert "key" not in writer.fill("/write")
    name = f"blog{blog.port}_writer"
    assert writer.cookies[name]["httponly"]
    reader.cookies[name] = writer.cookies[name].value
    assert "key" in reader.fill("/write")


@pytest.mark.usefixtures("unchanged")
def test_cross_site_posts_are_refused(blog, writer, reader):
    for path in ["/post/p", *WRITERS_FORMS]:
        fields = writer.fill(path, **TYPED)
        for token in ("", reader.fill(path)["token"]):
            assert writer.post(path, fields | {"token": token}).status == 403
        assert Visitor(blog.port).post(path, fields).status == 403
        for headers in (
            {"Origin": "http://elsewhere.example"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "cross-site"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            page = writer.post(path, fields, headers)
            assert (page.status, page.all("form")) == (403, [])


def test_a_post_from_the_blogs_own_origin_is_taken(blog, writer):
    fields = writer.fill("/new-author", name="A")
    origin = {"Origin": f"http://127.0.0.1:{blog.port}"}
    assert writer.post("/new-author", fields, origin).status == 303


def test_a_form_from_before_a_restart_can_be_sent_again(new_blog, blog, writer, reader):
    fields = reader.fill(writer.publish("P"), commenter="Me", comment="Hi")
    blog.process.stop()
    assert new_blog(port=blog.port).key != blog.key
    page = reader.post("/post/p", fields)
    assert "expired" in page.problem()
    assert reader.post("/post/p", page.fields()).status == 303
    assert reader.get("/post/p").comments() == ["Hi"]


@pytest.mark.usefixtures("unchanged")
def test_bodies_that_are_no_form(reader):
    start = f"token={reader.fill('/post/p')['token']}&commenter=Me&comment="
    for rest in ("%ff", "a%00b", "a\0b", "%zz", "a&b"):
        page = reader.request("POST", "/post/p", start + rest)
        assert page.status == 400
        assert "UTF-8" in page.problem()

    # Refused on its headers: no body is ever sent.
    page = reader.request("POST", "/post/p", headers={"Content-Length": str(10**10)})
    assert (page.status, page.problem()) == (413, "A form may hold 2 MB at most.")
    with pytest.raises(ConnectionError):
        reader.request("POST", "/post/p", iter([start.encode(), b"x" * 2**21]))
    reader.get("/")
