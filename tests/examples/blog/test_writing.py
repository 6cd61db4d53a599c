"""Forms, and what they leave in the store."""

import time
from xml.etree import ElementTree

import pytest

from support import EFFORT
from support.blog import ALL, link, time_uuid

ATOM = {"": "http://www.w3.org/2005/Atom"}


def test_forms_write_exactly_the_articles_model(writer, reader, other):
    began = int(time.time())
    profile = {"email": "a@example.org", "twitter": "a", "bio": "Writes."}
    assert writer.submit("/new-author", name=" The  Author ", **profile) == "/author/The%20Author"
    body = "    code\r\n\r\nText\r\n"
    assert (
        writer.publish("Hello, World!", " a ,b c\uff0ca,,", body, "The Author")
        == "/post/hello-world"
    )
    reader.submit("/post/hello-world", commenter="Me", email="m@example.org", comment="Hi")

    assert other.family("Authors")["The Author"] == profile | {"numPosts": "1"}
    post = other.family("BlogEntries")["hello-world"]
    assert began <= int(post.pop("pubDate")) <= time.time()
    assert post == {
        "title": "Hello, World!",
        "body": "    code\n\nText",
        "author": "The Author",
        "tags": "a,b c",
        "slug": "hello-world",
    }
    assert other.index() == {tag: ["hello-world"] for tag in (ALL, "a", "b c")}
    ((name, comment),) = other.family("Comments")["hello-world"].items()
    assert time_uuid(began).time <= name.time <= time_uuid(int(time.time()) + 1).time
    assert began <= int(comment.pop("commentTime")) <= time.time()
    assert comment == {"commenter": "Me", "email": "m@example.org", "comment": "Hi"}


def test_a_post_never_overwrites_another(writer):
    addresses = [writer.publish(title) for title in ("Same", "same!", "SAME", "🎉", "?")]
    assert addresses == [f"/post/{s}" for s in ("same", "same-2", "same-3", "post", "post-2")]


def test_a_clock_that_is_ahead_loses_no_post_and_keeps_no_comment(writer, other):
    ahead = time.time_ns() // 1000 + 3600 * 10**6
    other.put("BlogEntries", "same", {"title": "Same"}, timestamp=ahead)
    other.put("Comments", "same", {time_uuid(1): {"comment": "Old"}}, timestamp=ahead + 100)
    writer.submit("/delete/same")
    assert writer.get(writer.publish("Same")).comments() == []
    assert other.family("BlogEntries")["same"]["body"] == "Text."


def test_a_slug_a_tag_and_an_author_may_share_a_key(writer, other):
    writer.submit("/new-author", name="x")
    writer.publish("x", "x", author="x")
    assert other.index() == {ALL: ["x"], "x": ["x"]}
    assert other.family("Authors")["x"]["numPosts"] == "1"


def test_random_edits_leave_no_stale_entry(writer, reader, other, rng):
    authors = ["Writer", "Other"]
    writer.submit("/new-author", name="Other")
    posts = {}
    for _ in range(40 * EFFORT):
        tags, author = rng.sample("abcde", rng.randrange(4)), rng.choice(authors)
        action = rng.choice(["publish", "edit", "delete"]) if posts else "publish"
        if action == "publish":
            address = writer.publish(rng.choice("xyz"), ",".join(tags), author=author)
            posts[address.removeprefix("/post/")] = tags, author
            assert reader.get(address).comments() == []
            reader.submit(address, commenter="Me", comment="Hi")
        elif action == "edit":
            slug = rng.choice(list(posts))
            writer.submit(f"/edit/{slug}", tags=",".join(tags), author=author)
            posts[slug] = tags, author
        else:
            slug = rng.choice(list(posts))
            writer.submit(f"/delete/{slug}")
            del posts[slug]

        index = {}
        for slug, (tags, _) in posts.items():
            for tag in (ALL, *tags):
                index.setdefault(tag, []).append(slug)
        assert other.index() == index
        assert set(other.family("BlogEntries")) == set(other.family("Comments")) == set(posts)
        assert {name: int(row["numPosts"]) for name, row in other.family("Authors").items()} == {
            name: sum(author == name for _, author in posts.values()) for name in authors
        }


def test_another_clients_post_can_be_retagged_and_deleted(writer, other):
    """Its TimeUUIDs differ, repeat and lie deep in a row, and its clock counts nanoseconds."""
    crowd = {time_uuid(n): "crowd" for n in range(2100)}
    other.put("TaggedPosts", "a", crowd | {time_uuid(5000): "p", time_uuid(6000): "p"})
    other.put("TaggedPosts", " b", {time_uuid(7000): "p"})
    other.put("TaggedPosts", ALL, {time_uuid(8000): "p"})
    post = {"title": "Old", "body": "Text", "author": "Nobody", "tags": "a, b", "extra": "kept"}
    other.put("BlogEntries", "p", post, timestamp=time.time_ns())

    writer.submit("/edit/p", title="New", tags="b,c")
    assert other.family("BlogEntries")["p"] == post | {"title": "New", "tags": "b,c"}
    assert other.index() == {"a": ["crowd"] * 2100, "b": ["p"], "c": ["p"], ALL: ["p"]}
    assert list(other.family("TaggedPosts")["c"]) == [time_uuid(8000)]

    writer.submit("/delete/p")
    assert other.index() == {"a": ["crowd"] * 2100}
    assert other.family("BlogEntries") == {}
    assert list(other.family("Authors")) == ["Writer"]


@pytest.mark.parametrize(
    "text",
    [
        "列柱 Στοά أعمدة स्तंभ 🏛",
        "</title></textarea><script>alert(1)</script>",
        "\"'><img src=x onerror=alert(1)> &amp; ]]>",
        "{{token}} {{>key.html}} %s%n",
        "a/../b?c=d#e%41+\\",
        "..",
    ],
    ids=["scripts", "elements", "attributes", "templates", "path", "dots"],
)
def test_text_stays_text(writer, reader, text):
    author = writer.submit("/new-author", name=text, bio=text)
    address = writer.publish(text, text, f"`{text}`", text)
    reader.submit(address, commenter=text, comment=text)

    post = reader.get(address)
    assert post.texts("title") == [f"{text} · BloggyAppy"]
    for place in ("h1", "code", "a[@rel='tag']", "a[@rel='author']", "article//h3/bdi"):
        assert post.texts(place) == [text]
    assert post.comments() == [text]
    assert text in post.texts("aside//bdi")
    assert post.links("author") == [author]
    for path in ("/", author, *post.links("tag")):
        page = reader.get(path)
        assert page.titles() == [text]
        assert page.all("script") == page.all("*[@onerror]") == []
    fields = writer.fill(address.replace("/post/", "/edit/"))
    assert [fields[name] for name in ("title", "tags", "author")] == [text] * 3

    entry = ElementTree.fromstring(reader.get("/feed.atom").source).find("entry", ATOM)
    assert entry.findtext("title", None, ATOM) == entry.findtext("author/name", None, ATOM) == text
    assert entry.find("category", ATOM).get("term") == text


def test_markdown_cannot_carry_script(writer):
    body = "<script>a()</script>\n\nA List<T> [x](javascript:a()) [y](/tag/y)"
    page = writer.get(writer.publish("T", body=body))
    assert page.texts("div[@class='prose']/p") == ["<script>a()</script>\n", "A List<T> x y"]
    assert [a.get("href") for a in page.all("div[@class='prose']//a")] == ["", "/tag/y"]
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]


def test_a_slug_cannot_add_a_header(reader, other):
    slug = "a\r\nSet-Cookie: b=c"
    other.publish(slug, 1, title="T")
    address = reader.submit(link("post", slug), commenter="Me", comment="Hi")
    assert reader.get(address).comments() == ["Hi"]
    assert "b" not in reader.cookies


def test_a_refused_form_says_why_and_keeps_what_was_typed(writer, other):
    good = {"title": "T", "author": "Writer", "tags": "a", "body": "\nMy <long> text"}
    for change, complaint in [
        ({"title": " \t"}, "title is missing"),
        ({"title": "é" * 201}, "201 characters, and the most is 200"),
        ({"body": "x" * 100_001}, "the most is 100000"),
        ({"author": "Ghost"}, "no author “Ghost”"),
        ({"tags": f"a,{ALL}"}, "lists every post"),
        ({"tags": ",".join(map(str, range(21)))}, "21 tags"),
        ({"tags": "x" * 61}, "more than 60"),
    ]:
        page = writer.post("/write", writer.fill("/write", **good | change))
        assert page.status == 422
        assert complaint in page.problem()
        assert page.fields().items() >= (good | change).items()
    assert other.family("BlogEntries") == other.index() == {}

    page = writer.post("/new-author", writer.fill("/new-author", name="Writer", bio="Usurper"))
    assert (page.status, page.fields()["bio"]) == (409, "Usurper")
    assert other.family("Authors") == {"Writer": {"numPosts": "0"}}


def test_a_comment_on_a_deleted_post_is_given_back(writer, reader, other):
    fields = reader.fill(writer.publish("P"), commenter="Me", comment="Too late")
    writer.submit("/delete/p")
    page = reader.post("/post/p", fields)
    assert (page.status, page.fields()["comment"]) == (404, "Too late")
    assert other.family("Comments") == {}
