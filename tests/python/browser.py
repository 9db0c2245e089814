"""Headless Chromium, driven through its debugging pipe."""

import json
import os
import shutil
import subprocess
import tempfile

import pytest


class Browser:
    def __init__(self):
        program = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("no Chromium")
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        options = (
            "--headless --no-sandbox --disable-gpu --disable-background-networking --remote-debugging-pipe"
        )
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *options.split()]
        self.process = subprocess.Popen(
            [*command, f"--user-data-dir={self.profile.name}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.unread, self.serial, self.events, self.session = b"", 0, [], {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.send(f"{domain}.enable")

    def close(self):
        self.process.terminate()
        self.process.communicate()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def send(self, method, **params):
        self.serial += 1
        message = {"id": self.serial, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.serial:
            pass
        return reply["result"]

    def events_called(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, path):
        self.events.clear()
        self.send("Page.navigate", url=f"file://{os.path.abspath(path)}")
        while not self.events_called("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        return self.send("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")

    def type(self, selector, text):
        self.evaluate(f"{{ const box = document.querySelector({selector!r}); box.focus(); box.select(); }}")
        self.send("Input.insertText", text=text)

    def click(self, selector, across=0.5, down=0.5):
        box = self.evaluate(
            f"{{ const e = document.querySelector({selector!r}); e.scrollIntoView(); e.getBoundingClientRect().toJSON(); }}"
        )
        place = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def complaints(self):
        return self.events_called("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")

    def requests(self):
        urls = (event["request"]["url"] for event in self.events_called("Network.requestWillBeSent"))
        return [url for url in urls if not url.startswith("data:")]
