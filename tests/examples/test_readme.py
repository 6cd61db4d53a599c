"""The README's examples work as printed, and the docs lead where they say."""

import re
import subprocess

from support import PATIENCE, SOURCE
from support.server import PROGRAM

README = SOURCE / "README.md"
PAGES = [README, *sorted(SOURCE.glob("docs/*.md"))]


def without_timestamps(text):
    return re.sub(r"@\d+", "@", text)


def test_first_example(new_server):
    flags, script, shown = re.search(
        r"build/colonnade shell (.*?) <<'END'\n(.*?)END\n```\s+```\n(.*?)```",
        README.read_text(),
        re.DOTALL,
    ).groups()
    server = new_server((SOURCE / "storage-conf.xml").read_text()).start()
    command = [PROGRAM, "shell", "--port", str(server.port), *flags.split()]
    output = subprocess.check_output(command, input=script, text=True, timeout=PATIENCE)
    assert without_timestamps(output) == without_timestamps(shown)


def test_example_in_cql(new_server):
    statement = re.search(r"^cqlsh .* -e '(.*)'$", README.read_text(), re.MULTILINE)[1]
    db = new_server((SOURCE / "storage-conf.xml").read_text()).start().connect_cql()
    db(
        'INSERT INTO "Examples"."AddressBook" (key, column1, column2, value) '
        "VALUES (textAsBlob('writers'), 'Hugo', 'town', textAsBlob('Paris'))"
    )
    assert db(statement) == [("Hugo", "town", "Paris")]


def test_every_page_is_listed():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", README.read_text(), re.MULTILINE)
    assert sorted(listed) == [page.name for page in PAGES[1:]]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!https?:)([^\s)]+)\)", page.read_text())
    ]
    assert links
    assert [f"{page.name}: {link}" for page, link in links if not leads_somewhere(page, link)] == []
