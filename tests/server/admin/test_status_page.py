"""The status page in headless Chromium. With SCREENSHOTS set to a folder, saves what it sees."""

import os
from pathlib import Path

from support.browser import SCREENS, Browser
from support.disk import eventually
from support.monitor import get, port_of
from support.server import FAMILIES, storage_conf


def test_it_fits_each_screen_and_plots_the_calls(new_server):
    families = FAMILIES | {"AFamilyWithARatherLongNameThatHasNoPlaceToBreak": ""}
    server = new_server(storage_conf(families, MetricsPort=0, BackupDirectory="backup")).start()
    client = server.connect19()
    eventually(lambda: client.put("Standard", b"k", b"c", b"v") or "h0L" in get(server, "/")[1])
    with Browser(port_of(server)) as browser:
        for name, (width, height) in SCREENS.items():
            browser.resize(width, height)
            browser.visit("/")
            assert browser.execute_script("return document.documentElement.scrollWidth") <= width
            assert browser.one(".good").text == "Healthy"
            assert len(browser.texts("figure")) == 6
            assert browser.execute_script("return document.querySelector('path').getTotalLength()")
            assert browser.texts("tbody th")[0].endswith(".Standard")
            if folder := os.environ.get("SCREENSHOTS"):
                browser.save_screenshot(Path(folder) / f"status-{name}.png")
        assert browser.get_log("browser") == []
