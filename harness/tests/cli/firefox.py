"""Drives a headless Firefox with real keys, through Marionette on the loopback address."""

import json
import shutil
import socket
import subprocess
import time

from browser import PAINTED, PATIENCE_S

PROGRAM = shutil.which("firefox") or shutil.which("firefox-esr")
# It picks a free port. With no names, its own services stay off the network.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.trr.mode": 5}
CODES = {"Tab": "\ue004", "Enter": "\ue007", "Shift": "\ue008", "Control": "\ue009"}
CODES |= {"ArrowLeft": "\ue012", "ArrowRight": "\ue014"}


class Firefox:
    """One tab, with a part of Browser's methods."""

    def __init__(self, profile):
        lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in PREFERENCES.items()]
        (profile / "user.js").write_text("\n".join(lines))
        self._process = subprocess.Popen(
            [PROGRAM, "--headless", "--marionette", "--no-remote", "--profile", profile],
            env={"HOME": str(profile), "PATH": "/usr/bin:/bin"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        port, end = profile / "MarionetteActivePort", time.monotonic() + PATIENCE_S
        while not (port.exists() and port.read_text()):
            assert self._process.poll() is None, "Firefox has ended"
            assert time.monotonic() < end, "Firefox hangs"
            time.sleep(0.1)
        self._socket = socket.create_connection(("127.0.0.1", int(port.read_text())), PATIENCE_S)
        self._replies = self._socket.makefile("rb")
        self._receive()
        self.call("WebDriver:NewSession")
        self.call("WebDriver:SetWindowRect", width=1200, height=740)

    def close(self):
        self._replies.close()
        self._socket.close()
        self._process.terminate()
        self._process.wait(PATIENCE_S)

    def _receive(self):
        digits = b""
        while (byte := self._replies.read(1)) != b":":
            assert byte, "Firefox has ended"
            digits += byte
        return json.loads(self._replies.read(int(digits)))

    def call(self, method, **params):
        text = json.dumps([0, 1, method, params]).encode()
        self._socket.sendall(b"%d:%s" % (len(text), text))
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def open(self, path):
        self.call("WebDriver:Navigate", url=path.as_uri())
        self.ask(PAINTED)

    def ask(self, expression):
        return self.call("WebDriver:ExecuteScript", script=f"return {expression}", args=[])["value"]

    def text(self, selector):
        return self.ask(f"document.querySelector({selector!r}).innerText")

    def click(self, selector):
        found = self.call("WebDriver:FindElement", using="css selector", value=selector)["value"]
        self.call("WebDriver:ElementClick", id=next(iter(found.values())))
        self.ask(PAINTED)

    def press(self, *keys):
        """Holds them all down together."""
        codes = [CODES.get(key, key) for key in keys]
        actions = [{"type": "keyDown", "value": code} for code in codes]
        actions += [{"type": "keyUp", "value": code} for code in reversed(codes)]
        self.call(
            "WebDriver:PerformActions", actions=[{"type": "key", "id": "k", "actions": actions}]
        )
        self.ask(PAINTED)

    def type(self, text):
        for letter in text:
            self.press(letter)
