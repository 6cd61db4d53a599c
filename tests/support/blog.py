"""The example blog on a free port, a visitor to it, and another client of its keyspace."""

import http.client
import http.cookies
import re
import socket
import socketserver
import struct
import threading
import uuid
from urllib.parse import quote, urlencode

import html5lib

from support import BUILD, PATIENCE
from support.client import ONE, as_bytes, as_dict, as_string, between, parent, ttypes, write
from support.process import Process

PROGRAM = BUILD / "examples" / "blog" / "blog"
KEYSPACE = "BloggyAppy"
ALL = "__notag__"


def link(kind, name):
    return f"/{kind}/{quote(as_bytes(name), safe='')}"


def time_uuid(seconds):
    ticks = 0x01B21DD213814000 + seconds * 10**7
    fields = (ticks & 0xFFFFFFFF, ticks >> 32 & 0xFFFF, ticks >> 48, 0, 0, 1)
    return uuid.UUID(fields=fields, version=1)


def text_of(element):
    return "".join(element.itertext())


class Page:
    """A reply. Its HTML is parsed as a browser would, except that any fault is an error."""

    def __init__(self, response):
        self.status = response.status
        self.headers = response.headers
        self.source = response.read().decode()
        if self.source and self.headers.get_content_type() == "text/html":
            parser = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False)
            self.tree = parser.parse(self.source)

    def all(self, path):
        return self.tree.findall(f".//{path}")

    def texts(self, path):
        return [text_of(element) for element in self.all(path)]

    def links(self, rel):
        return [element.get("href") for element in self.all(f"main//a[@rel='{rel}']")]

    def titles(self):
        return self.texts("article[@class='summary']/h2")

    def comments(self):
        return self.texts("section[@id='comments']/article//p")

    def problem(self):
        (problem,) = self.texts("*[@role='alert']")
        return problem

    def calls(self, of="page"):
        return self.texts(f"div[@id='{of}-calls']//b[@class='method']")

    def fields(self):
        """Returns what a browser would send from the page's form."""
        fields = {item.get("name"): item.get("value", "") for item in self.all("form//input")}
        fields |= {item.get("name"): text_of(item) for item in self.all("form//textarea")}
        for menu in self.all("form//select"):
            for option in (menu.findall("option[@selected]") or list(menu))[:1]:
                fields[menu.get("name")] = option.get("value")
        return fields


class Visitor:
    """Keeps cookies, and fills in forms. With `key`, gives it to any form that asks."""

    def __init__(self, port, key=None):
        self.port = port
        self.key = key
        self.cookies = http.cookies.SimpleCookie()

    def request(self, method, path, body=None, headers=None):
        cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in self.cookies.items())
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, body, {"Cookie": cookies, **(headers or {})})
            page = Page(connection.getresponse())
        finally:
            connection.close()
        for cookie in page.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        return page

    def get(self, path, status=200):
        page = self.request("GET", path.partition("#")[0])
        assert page.status == status
        return page

    def post(self, path, fields, headers=None):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.request("POST", path, urlencode(fields), kind | (headers or {}))

    def fill(self, path, **typed):
        fields = self.get(path).fields()
        if "key" in fields and self.key:
            fields["key"] = self.key
        return fields | typed

    def submit(self, path, **typed):
        """Sends a form that must be taken. Returns the address that it leads to."""
        reply = self.post(path, self.fill(path, **typed))
        assert reply.status == 303, reply.problem()
        return reply.headers["Location"]

    def publish(self, title, tags="", body="Text.", author="Writer"):
        return self.submit("/write", title=title, tags=tags, body=body, author=author)


def announcement(process):
    """Waits for the blog to start. Returns its port and its writing key."""
    port = int(process.wait_for(r"The blog: +http://127\.0\.0\.1:(\d+)/$")[1])
    return port, process.wait_for(r"Writing key: +(\S+)$")[1]


class Blog:
    def __init__(self, thrift_port, log_path, *flags, port=0, **popen_options):
        command = [PROGRAM, "--port", str(port), "--thrift-port", str(thrift_port), *flags]
        self.process = Process(command, log_path, **popen_options)
        self.port, self.key = announcement(self.process)

    def resident_kb(self):
        with open(f"/proc/{self.process.child.pid}/status") as status:
            return int(re.search(r"VmRSS:\s*(\d+)", status.read())[1])


class OtherClient:
    """Reads and writes the article's model directly. Names are strings or UUIDs."""

    def __init__(self, client):
        self.client = client

    def put(self, family, key, columns, timestamp=1):
        def raw(item):
            if isinstance(item, dict):
                return {raw(name): raw(value) for name, value in item.items()}
            return item.bytes if isinstance(item, uuid.UUID) else as_bytes(item)

        mutations = [write(name, value, timestamp) for name, value in raw(columns).items()]
        self.client.batch_mutate(KEYSPACE, {key: {family: mutations}}, ONE)

    def publish(self, slug, seconds, under=(), **columns):
        self.put("BlogEntries", slug, columns)
        for tag in (ALL, *under):
            self.put("TaggedPosts", tag, {time_uuid(seconds): slug})

    def family(self, name):
        """Returns every row that has a column."""

        def cooked(columns, by_time):
            return {
                uuid.UUID(bytes=name) if by_time else as_string(name): (
                    cooked(value, False) if isinstance(value, dict) else as_string(value)
                )
                for name, value in columns.items()
            }

        everything = ttypes.KeyRange("", "", count=10000)
        rows = self.client.get_range_slices(KEYSPACE, parent(name), between(), everything, ONE)
        by_time = name in ("TaggedPosts", "Comments")
        return {row.key: cooked(as_dict(row.columns), by_time) for row in rows if row.columns}

    def index(self):
        return {tag: list(row.values()) for tag, row in self.family("TaggedPosts").items()}


class Wiretap(socketserver.ThreadingTCPServer):
    """Passes framed calls on to a server, and lists their names in `calls`."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), None)
        self.port = self.server_address[1]
        self.target = target
        self.calls = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def finish_request(self, request, client_address):
        def frame(stream):
            size = stream.read(4)
            return size + stream.read(int.from_bytes(size, "big"))

        with socket.create_connection(("127.0.0.1", self.target)) as server:
            calls, replies = request.makefile("rb"), server.makefile("rb")
            while call := frame(calls):
                (length,) = struct.unpack_from(">i", call, 8)
                self.calls.append(call[12 : 12 + length].decode())
                server.sendall(call)
                request.sendall(frame(replies))

    def take(self):
        calls, self.calls = self.calls, []
        return calls
