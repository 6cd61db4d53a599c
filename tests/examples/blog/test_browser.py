"""The blog in headless Chromium. With SCREENSHOTS set to a folder, saves what it sees there."""

import functools
import http.server
import os
import threading
from pathlib import Path

import pytest
from selenium.webdriver.support.ui import Select

from support.browser import SCREENS, Browser

POST = "/post/what-is-a-super-column"


@pytest.fixture
def blog(new_blog):
    return new_blog("--demo")


@pytest.fixture
def browser(blog):
    with Browser(blog.port) as browser:
        yield browser


def test_a_newcomers_first_visit(blog, browser):
    browser.visit("/")
    browser.follow("What is a super column?")
    browser.send(commenter="Γεια <b>", email="secret@example.org", comment="one\ntwo")
    assert browser.one(".comment:target p").text == "one\ntwo"
    assert browser.one(".comment:target bdi").text == "Γεια <b>"
    assert browser.texts("#form-calls .method")[-1] == "batch_mutate"
    assert len(browser.texts("#page-calls .super")) == 3
    assert "secret" not in browser.page_source

    browser.follow("Write")
    browser.follow("add one")
    browser.send(name="新人", key=blog.key)
    browser.follow("Write")
    Select(browser.one("select")).select_by_visible_text("新人")
    browser.send(title="最初の投稿", tags="日本語、..", body="**Bold** <script>alert(1)</script>")
    assert browser.texts(".prose strong") == ["Bold"]
    assert browser.texts(".prose") == ["Bold <script>alert(1)</script>"]
    browser.follow("..")
    browser.follow("最初の投稿")

    browser.follow("Edit")
    browser.send(tags="basics")
    assert browser.texts("#form-calls .deleted") == ["deleted"] * 2
    browser.follow("basics")
    browser.follow("最初の投稿")
    browser.follow("Delete")
    browser.send()
    assert len(browser.texts(".summary")) == 5
    assert browser.get_log("browser") == []


@pytest.mark.parametrize("screen", SCREENS)
def test_pages_fit_the_screen_and_the_panel_folds(browser, other, screen):
    word = "W" * 200
    other.publish(word, 1, [word], title=word, author=word, tags=word, body=f"{word}\n\n    {word}")
    other.put("Authors", word, {"bio": word})
    pages = {
        "home": "/",
        "post": POST,
        "tag": "/tag/basics",
        "author": "/author/The Librarian",
        "write": "/write",
        "missing": "/post/absent",
        **{f"long-{kind}": f"/{kind}/{word}" for kind in ("post", "tag", "author", "edit")},
    }
    browser.resize(*SCREENS[screen])
    for name, path in pages.items():
        browser.visit(path)
        if folder := os.environ.get("SCREENSHOTS"):
            browser.save_screenshot(str(Path(folder) / f"{screen}-{name}.png"))
        for box in (browser.one("html"), browser.one(".panel")):
            assert box.get_property("scrollWidth") <= box.get_property("clientWidth"), name

    browser.visit(POST)
    page, panel = browser.one(".page").rect, browser.one(".panel").rect
    assert (panel["x"] >= page["x"] + page["width"]) == (screen == "desktop")
    call = browser.one(".call")
    for shown in (False, True):
        browser.one(".panel summary").click()
        # Selenium's is_displayed() is true inside a closed <details> too.
        assert browser.execute_script("return arguments[0].checkVisibility()", call) == shown


def test_a_page_on_another_port_cannot_post(browser, other, tmp_path):
    """The worst case: it gets the blog's cookies sent, and even knows the token."""
    browser.visit(POST)
    fields = {"token": browser.one("[name=token]").get_property("value")}
    fields |= {"commenter": "Forger", "comment": "Forged"}
    inputs = "".join(f'<input name="{name}" value="{value}">' for name, value in fields.items())
    form = f'<form method="post" action="{browser.site}{POST}">{inputs}<button>Go</button></form>'
    (tmp_path / "index.html").write_text(form)
    before = other.family("Comments")

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as elsewhere:
        threading.Thread(target=elsewhere.serve_forever, daemon=True).start()
        browser.get(f"http://127.0.0.1:{elsewhere.server_port}/")
        browser.send()
        elsewhere.shutdown()
    assert "another site" in browser.one(".problem").text
    assert other.family("Comments") == before
