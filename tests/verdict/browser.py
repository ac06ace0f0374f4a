"""Headless Chromium, driven by its DevTools protocol over a pair of pipes."""

import fcntl
import json
import os
import subprocess

from tests.harness import SCRATCH, environment

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    f"--user-data-dir={SCRATCH}/browser",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # As root it starts no other way.
]


def pipe():
    """Its ends are above the descriptors that the browser takes."""
    ends = os.pipe()
    moved = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in ends]
    for end in ends:
        os.close(end)
    return moved


class Browser:
    def __init__(self):
        commands, self.commands = pipe()
        self.answers, answers = pipe()
        script = f'exec chromium "$@" 3<&{commands} 4>&{answers}'
        # Chromium's socket in TMPDIR needs a short path.
        self.process = subprocess.Popen(
            ["bash", "-c", script, "chromium", *FLAGS],
            pass_fds=[commands, answers],
            env=environment(TMPDIR="/tmp"),
            stderr=subprocess.DEVNULL,
        )
        os.close(commands)
        os.close(answers)
        self.unread, self.count, self.session, self.events = b"", 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.wait()

    def read(self):
        while b"\0" not in self.unread:
            chunk = os.read(self.answers, 1 << 20)
            assert chunk, "the browser has ended"
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.count += 1
        command = {"id": self.count, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (message := self.read()).get("id") != self.count:
            pass
        return message["result"]

    def events_of(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, url):
        self.events = []
        self.call("Page.navigate", url=url)
        while not self.events_of("Page.loadEventFired"):
            self.read()

    def value(self, expression):
        options = {"returnByValue": True, "awaitPromise": True}
        answer = self.call("Runtime.evaluate", expression=expression, **options)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def press(self, *keys):
        for key in keys:
            text = {"text": key} if len(key) == 1 else {}
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, **text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)
