from __future__ import annotations

from collections.abc import Iterator

import pytest
import xvfb


@pytest.fixture
def screen() -> Iterator[str]:
    with xvfb.display() as name:
        yield name


@pytest.fixture(autouse=True)
def no_devices(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        monkeypatch.delenv(name, raising=False)
