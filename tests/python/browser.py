"""Headless Chromium, driven through its debugging pipe, and the fixtures that open a report in it.

The pipe carries the DevTools protocol: JSON messages, each ended by a NUL.
"""

import json
import os
import shutil
import subprocess
import tempfile

import pytest

from conftest import run

OPTIONS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--remote-debugging-pipe",
]

# Chromium reads commands from descriptor 3, and answers on descriptor 4.
WITH_PIPES = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh"]


class Browser:
    """One tab. Making it skips the test if there is no Chromium."""

    def __init__(self):
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        if not program:
            pytest.skip("no Chromium")
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        command = [*WITH_PIPES, program, *OPTIONS, f"--user-data-dir={self.profile.name}"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

        self.unread = b""
        self.last_id = 0
        self.messages = []  # all that have come since the page was opened
        self.session = {}  # members that send a command to the tab, and not to the browser

        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.send(f"{domain}.enable")

    def close(self):
        self.process.terminate()
        self.process.communicate()
        self.profile.cleanup()

    # ---- The protocol ----

    def receive(self):
        """Waits for the next message, which is a reply or an event."""
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.messages.append(message)
        return message

    def send(self, method, **params):
        """Sends a command, and waits for its result."""
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            message = self.receive()
            if message.get("id") == self.last_id:
                return message["result"]

    def events_called(self, *methods):
        return [message["params"] for message in self.messages if message.get("method") in methods]

    # ---- Reading the page ----

    def open(self, path):
        self.messages.clear()
        self.send("Page.navigate", url=f"file://{os.path.abspath(path)}")
        while not self.events_called("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        """Runs JavaScript in the page, and returns its value. An exception fails the test."""
        reply = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply["result"].get("description")
        return reply["result"].get("value")

    def texts(self, selector):
        """The text of every element that matches."""
        return self.evaluate(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")

    def table_cells(self, selector):
        """The text in the body of the first table that matches, by row and without headings."""
        rows = f"[...document.querySelector({selector!r}).tBodies[0].rows]"
        return self.evaluate(f"{rows}.map(row => [...row.querySelectorAll('td')].map(td => td.textContent))")

    def complaints(self):
        """Whatever has gone to the console."""
        self.evaluate("0")  # the events before its reply are read on the way
        return self.events_called("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")

    def requests(self):
        """What the page has loaded, apart from data that it holds itself."""
        urls = (event["request"]["url"] for event in self.events_called("Network.requestWillBeSent"))
        return [url for url in urls if not url.startswith("data:")]

    # ---- Acting as a user ----

    def type(self, selector, text):
        """Replaces the text in a box."""
        self.evaluate(f"{{ const box = document.querySelector({selector!r}); box.focus(); box.select(); }}")
        self.send("Input.insertText", text=text)

    def click(self, selector, across=0.5, down=0.5):
        """Clicks an element, at these fractions of its width and its height."""
        box = self.evaluate(f"""{{
            const target = document.querySelector({selector!r});
            target.scrollIntoView();
            target.getBoundingClientRect().toJSON();
        }}""")
        point = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.close()


@pytest.fixture
def show(chromium):
    """A function that runs `gputrace report` with its arguments, and opens the page.

    Afterwards the page must have loaded nothing but itself, and left the console empty.
    """

    def show_report(*arguments):
        run("report", *arguments, "-o", "r.html")
        chromium.open("r.html")
        return chromium

    yield show_report
    if os.path.exists("r.html"):
        assert chromium.complaints() == []
        assert chromium.requests() == [f"file://{os.path.abspath('r.html')}"]
