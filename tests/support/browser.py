"""Headless Chromium, which can reach only loopback."""

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from support import PATIENCE

SCREENS = {"phone": (360, 740), "desktop": (1280, 860)}


class Browser(webdriver.Chrome):
    def __init__(self, port):
        options = webdriver.ChromeOptions()
        for flag in (
            "--headless=new",
            "--no-sandbox",  # it cannot start as root otherwise, and sees only our own pages
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        super().__init__(service=Service("/usr/bin/chromedriver"), options=options)
        self.site = f"http://127.0.0.1:{port}"
        self.resize(*SCREENS["desktop"])

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def visit(self, path):
        self.get(self.site + path)

    def one(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [element.text for element in self.find_elements(By.CSS_SELECTOR, selector)]

    def click_through(self, element):
        self.execute_script("window.left = true")
        element.click()
        arrived = "return !window.left && document.readyState == 'complete'"
        WebDriverWait(self, PATIENCE, 0.05).until(lambda _: self.execute_script(arrived))

    def follow(self, text):
        self.click_through(self.find_element(By.LINK_TEXT, text))

    def send(self, **typed):
        for name, text in typed.items():
            self.one(f"form [name={name}]").clear()
            self.one(f"form [name={name}]").send_keys(text)
        self.click_through(self.one("form button"))
