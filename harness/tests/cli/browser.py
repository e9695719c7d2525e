"""Drives a headless Chromium with real input, through its DevTools pipe.

$RETAKE_BROWSER names the browser; the default is chromium.
"""

from __future__ import annotations

import fcntl
import json
import os
import select
import subprocess
from pathlib import Path
from typing import Any

PATIENCE_S = 120  # Only so that a hang fails.
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    # The browser's own services stay off the network too.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Browser:
    """One tab. An exception in its page fails whichever call comes next."""

    def __init__(self, profile: Path) -> None:
        theirs_in, self._commands = os.pipe()
        self._replies, theirs_out = os.pipe()

        def place_pipes() -> None:
            copies = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 10) for fd in (theirs_in, theirs_out)]
            os.dup2(copies[0], 3)
            os.dup2(copies[1], 4)

        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # Chromium's refuses root.
        program = os.environ.get("RETAKE_BROWSER", "chromium")
        self._process = subprocess.Popen(
            [program, *FLAGS, *sandbox, f"--user-data-dir={profile}", "about:blank"],
            preexec_fn=place_pipes,
            close_fds=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(theirs_in)
        os.close(theirs_out)
        self._unread = b""
        self._count = 0
        self._session: dict[str, str] = {}
        self.requests: list[str] = []
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1200, 640)

    def close(self) -> None:
        os.close(self._commands)  # It ends when this pipe does.
        os.close(self._replies)
        try:
            self._process.wait(PATIENCE_S)
        finally:
            self._process.kill()

    def _receive(self) -> dict[str, Any]:
        while b"\0" not in self._unread:
            assert select.select([self._replies], [], [], PATIENCE_S)[0], "the browser hangs"
            more = os.read(self._replies, 1 << 20)
            assert more, "the browser has ended"
            self._unread += more
        text, _, self._unread = self._unread.partition(b"\0")
        message: dict[str, Any] = json.loads(text)
        assert message.get("method") != "Runtime.exceptionThrown", message["params"]
        if message.get("method") == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        return message

    def _send(self, method: str, params: dict[str, Any]) -> None:
        self._count += 1
        command = {"id": self._count, "method": method, "params": params, **self._session}
        os.write(self._commands, json.dumps(command).encode() + b"\0")

    def call(self, method: str, **params: Any) -> Any:
        self._send(method, params)
        while (reply := self._receive()).get("id") != self._count:
            pass
        assert "result" in reply, reply
        return reply["result"]

    def resize(self, width: int, height: int, scale: float = 1) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": scale}
        self.call("Emulation.setDeviceMetricsOverride", mobile=False, **size)

    def open(self, path: Path) -> None:
        self.requests = []
        self._send("Page.navigate", {"url": path.as_uri()})
        while self._receive().get("method") != "Page.loadEventFired" or not self.requests:
            pass
        self.ask(PAINTED)

    def ask(self, expression: str) -> Any:
        """The value of some JavaScript."""
        reply = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply["exceptionDetails"]
        return reply["result"].get("value")

    def text(self, selector: str) -> str:
        return str(self.ask(f"document.querySelector({selector!r}).innerText"))

    def _mouse(self, kind: str, point: list[float], **params: Any) -> None:
        self.call("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **params)

    def drag(self, start: list[float], end: list[float]) -> None:
        self._mouse("mouseMoved", start)
        self._mouse("mousePressed", start, button="left", clickCount=1)
        self._mouse("mouseMoved", end, button="left")
        self._mouse("mouseReleased", end, button="left", clickCount=1)
        self.ask(PAINTED)

    def click(self, target: str | list[float]) -> None:
        """Click a point, or the middle of the element that a selector names."""
        if isinstance(target, str):
            found = f"document.querySelector({target!r})"
            self.ask(f"{found}.scrollIntoView({{block: 'nearest'}})")
            box = self.ask(f"{found}.getBoundingClientRect().toJSON()")
            target = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
        self.drag(target, target)

    def wheel(self, point: list[float], distance: int) -> None:
        self._mouse("mouseWheel", point, deltaX=0, deltaY=distance)
        self.ask(PAINTED)

    def press(self, *keys: str) -> None:
        """The last key, perhaps with Shift."""
        code = (
            {"windowsVirtualKeyCode": 9} if keys[-1] == "Tab" else {}
        )  # For it to move the focus.
        modifiers = 8 if "Shift" in keys else 0
        self.call(
            "Input.dispatchKeyEvent", type="keyDown", key=keys[-1], modifiers=modifiers, **code
        )
        self.ask(PAINTED)

    def type(self, text: str) -> None:
        self.call("Input.insertText", text=text)
        self.ask(PAINTED)
