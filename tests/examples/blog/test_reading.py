"""Pages, over data that another client wrote."""

from xml.etree import ElementTree

import pytest

from support.blog import ALL, Visitor, Wiretap, link, time_uuid

ATOM = {"": "http://www.w3.org/2005/Atom"}
NOON = 1250596800  # 18 August 2009


def feed_entries(visitor):
    page = visitor.get("/feed.atom")
    assert page.headers.get_content_type() == "application/atom+xml"
    return ElementTree.fromstring(page.source).findall("entry", ATOM)


def walk(visitor, path):
    pages = [visitor.get(path)]
    while later := pages[-1].links("next"):
        pages.append(visitor.get(*later))
    return pages


def test_the_articles_model_shows_on_every_page(reader, other):
    profile = {"email": "ed@example.org", "twitter": "ed", "bio": "Edits.", "numPosts": "1"}
    other.put("Authors", "The Editor", profile)
    post = {"title": "Hello", "body": "Some *text*.\n\nMore.", "author": "The Editor"}
    other.publish("hi", NOON, ["fun", "cats"], tags="fun,cats", pubDate=str(NOON), **post)
    comment = {"commenter": "Reader", "comment": "Nice", "commentTime": str(NOON + 60)}
    other.put("Comments", "hi", {time_uuid(NOON): comment})

    for path in ("/", "/tag/fun", "/tag/cats", "/author/The%20Editor"):
        page = reader.get(path)
        assert page.titles() == ["Hello"]
        assert page.texts("p[@class='excerpt']") == ["Some text."]
        assert page.texts("main//time") == ["18 August 2009"]
        assert page.links("tag") == ["/tag/fun", "/tag/cats"]
        assert page.links("author") == ["/author/The%20Editor"]
    assert page.texts("header//p[@class='byline']/*") == ["1 post", "@ed", "ed@example.org"]

    page = reader.get("/post/hi")
    assert page.texts("div[@class='prose']//em") == ["text"]
    assert page.comments() == ["Nice"]
    assert page.texts("article//h3") == ["Reader 18 August 2009, 12:01 UTC"]
    assert "Edits." in page.texts("main//p")

    (entry,) = feed_entries(reader)
    assert entry.findtext("id", None, ATOM) == time_uuid(NOON).urn
    assert entry.findtext("updated", None, ATOM) == "2009-08-18T12:00:00Z"
    assert entry.findtext("content", None, ATOM) == "<p>Some <em>text</em>.</p>\n<p>More.</p>\n"
    assert entry.find("link", ATOM).get("href") == "/post/hi"


@pytest.mark.parametrize(("count", "sizes"), [(0, [0]), (10, [10]), (21, [10, 10, 1])])
def test_lists_page_from_the_newest(reader, other, count, sizes):
    for n in range(count):
        other.publish(f"p{n}", NOON + n * 1000, ["a/b"], title=str(n))
    for path in ("/", link("tag", "a/b")):
        pages = [page.titles() for page in walk(reader, path)]
        assert [len(titles) for titles in pages] == sizes
        assert [int(title) for titles in pages for title in titles] == list(range(count))[::-1]


def test_comments_page_from_the_oldest(reader, other):
    other.publish("p", NOON, title="P")
    other.put("Comments", "p", {time_uuid(NOON + n): {"comment": str(n)} for n in range(45)})
    pages = walk(reader, "/post/p")
    assert [len(page.comments()) for page in pages] == [20, 20, 5]
    assert [int(text) for page in pages for text in page.comments()] == list(range(45))
    assert pages[2].texts("section[@id='comments']/h2") == ["45 comments"]
    newest = reader.submit("/post/p", commenter="Me", comment="Last")
    assert reader.get(newest).comments()[-1] == "Last"


def test_calls_are_fixed_and_the_panel_tells_the_truth(server, new_blog, other):
    expected = {
        "/": ["get_slice", "multiget_slice"],
        "/tag/t": ["get_slice", "multiget_slice"],
        "/author/A": ["get_slice", "get_slice", "multiget_slice"],
        "/post/p0": ["get_slice", "get_slice", "get_count", "get_slice"],
    }
    with Wiretap(server.port) as tap:
        blog = new_blog(thrift_port=tap.port)
        visitor = Visitor(blog.port, blog.key)
        other.put("Authors", "A", {"bio": "B"})
        for posts in (1, 120):
            for n in range(posts):
                other.publish(f"p{n}", NOON + n, ["t"], title="T", author="A", tags="t")
                other.put("Comments", "p0", {time_uuid(NOON + n): {"comment": "C"}})
            for path, calls in expected.items():
                assert visitor.get(path).calls() == tap.take() == calls

        fields = visitor.fill("/write", title="New", body="Text", tags="a,b,c")
        tap.take()
        address = visitor.post("/write", fields).headers["Location"]
        calls = tap.take()
        assert [call for call in calls if call != "get_slice"] == ["batch_mutate"]
        assert Visitor(blog.port).get(address).calls("form") == []
        assert visitor.get(address).calls("form") == calls
        assert visitor.get(address).calls("form") == []
        tap.shutdown()


def test_the_panel_shows_rows_super_columns_and_columns(reader, other):
    other.publish("p", NOON, title="P")
    other.put("Comments", "p", {time_uuid(NOON): {"commenter": "Me", "comment": "Hi"}})
    page = reader.get("/post/p")
    assert page.texts("aside//summary/bdi") == ["p", "p"]
    assert page.texts("aside//details[@class='row']/ul/li/bdi") == ["title", "P"]
    (name,) = page.all("li[@class='super']/p/bdi")
    assert name.get("title") == str(time_uuid(NOON))
    assert page.texts("li[@class='super']//li/bdi") == ["comment", "Hi", "commenter", "Me"]


def test_addresses_of_commenters_are_never_shown(reader, other):
    other.publish("p", NOON, title="P")
    other.put("Comments", "p", {time_uuid(NOON): {"email": "secret@a", "Email": "secret@b"}})
    address = reader.submit("/post/p", commenter="Me", email="secret@c", comment="Hi")
    page = reader.get(address)
    assert "batch_mutate" in page.calls("form")
    assert page.texts("li[@class='super']//span").count("not shown") == 4
    for source in (page.source, reader.get("/").source, reader.get("/feed.atom").source):
        assert "secret" not in source
    assert list(other.family("Comments")["p"].values())[1]["email"] == "secret@c"


def test_missing_and_damaged_columns_break_no_page(reader, other):
    other.publish("bare", NOON, body="Only a body")
    other.publish("orphan", NOON + 1, title="Orphan", author="Nobody", pubDate="yesterday")
    other.publish("far", NOON + 2, title="Far", pubDate="9" * 18, tags=",, ,", author="x" * 70000)
    other.publish("raw\udcff", -(10**9), title="a\0b\udcffc\x01", body="\udcc3\x02", tags="\udce9")
    other.put("TaggedPosts", ALL, {time_uuid(NOON + 3): "gone", time_uuid(NOON + 4): ""})
    other.put("Comments", "bare", {time_uuid(NOON): {"commentTime": "-1", "link": "x"}})

    home = reader.get("/")
    assert home.titles() == ["Far", "Orphan", "bare", "a\ufffdb\ufffdc\ufffd"]
    assert home.texts("main//time")[:3] == ["18 August 2009"] * 3
    for anchor in home.all("article/h2/a"):
        assert reader.get(anchor.get("href")).texts("h1") == [anchor.text]
        reader.get(anchor.get("href").replace("/post/", "/edit/"))
    assert reader.get("/post/bare").texts("article//h3/bdi") == ["Anonymous"]
    assert reader.get("/author/Nobody").titles() == ["Orphan"]
    assert len(feed_entries(reader)) == 4


def test_bad_addresses_are_explained(reader):
    assert "no post “<x>”" in reader.get("/post/%3Cx%3E", 404).problem()
    assert "no author" in reader.get("/author/x", 404).problem()
    for path in ("/nothing", "/post/", "/tag/?name=", "/edit/x", "/delete/x", "/post/%ff"):
        reader.get(path, 404)
    for start in ("x", "", "00000000-0000-4000-8000-000000000000"):
        assert "TimeUUID" in reader.get(f"/?from={start}", 400).problem()
    assert reader.request("PUT", "/write").headers["Allow"] == "GET, HEAD, POST"
    assert reader.request("POST", "/").status == 405
    assert reader.request("HEAD", "/").status == 200
