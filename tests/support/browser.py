"""Headless Chromium, driven through its DevTools pipe."""

import base64
import fcntl
import json
import os
import select
import shutil
import subprocess

FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--hide-scrollbars", "--remote-debugging-pipe",
]
PATIENCE_SECONDS = 120


def find_browser():
    return shutil.which("chromium") or shutil.which("chromium-browser")


class Browser:
    """One tab. After open(), `requests` and `complaints` hold what the page asked for and logged."""

    def __init__(self, profile):
        its_input, self.to_browser = os.pipe()
        self.from_browser, its_output = os.pipe()

        def use_descriptors_3_and_4():
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (its_input, its_output)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            [find_browser(), *FLAGS, *sandbox, f"--user-data-dir={profile}", "about:blank"],
            preexec_fn=use_descriptors_3_and_4, close_fds=False,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
        )
        os.close(its_input)
        os.close(its_output)
        self.unread, self.last_id, self.session, self.events = b"", 0, None, []
        tab = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=tab, flatten=True)["sessionId"]
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")

    def close(self):
        os.close(self.to_browser)  # which asks it to leave
        try:
            self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
            os.close(self.from_browser)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.from_browser], [], [], PATIENCE_SECONDS)[0], "Chromium hangs"
            more = os.read(self.from_browser, 1 << 20)
            assert more, "Chromium ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params}
        if self.session:
            message["sessionId"] = self.session
        os.write(self.to_browser, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.last_id:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, width=1100, scheme="light", media="screen"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", media=media,
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events = []
        self.call("Page.navigate", url=path.resolve().as_uri())
        while not self.heard("Page.loadEventFired"):
            self.receive()
        self.evaluate("0")  # lets late messages arrive
        self.requests = [sent["request"]["url"] for sent in self.heard("Network.requestWillBeSent")]
        self.complaints = (self.heard("Log.entryAdded") + self.heard("Runtime.exceptionThrown")
                           + self.heard("Runtime.consoleAPICalled"))

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def printed(self):
        """The page as a PDF."""
        return base64.b64decode(self.call("Page.printToPDF")["data"])
