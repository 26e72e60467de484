"""Finding a browser where none is on PATH, with a stand-in for Playwright."""

import asyncio
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from playwright import sync_api

from pcastab_book.publishing.pdf import NoChromium, chromium


@pytest.fixture
def installed(monkeypatch):
    channels = []

    def launch(channel, args):
        if channel not in channels:
            raise sync_api.Error("not found")
        return channel

    playwright = SimpleNamespace(chromium=SimpleNamespace(launch=launch))
    monkeypatch.setattr(sync_api, "sync_playwright", lambda: nullcontext(playwright))
    monkeypatch.setattr("shutil.which", lambda name: None)
    monkeypatch.delenv("PCASTAB_CHROMIUM", raising=False)
    return channels


def test_an_installed_browser_is_found_by_its_channel(installed):
    with pytest.raises(NoChromium, match="Install Chromium"), chromium():
        pass
    installed.append("msedge")
    with chromium() as browser:
        assert browser == "msedge"


def test_windows_gets_its_own_event_loop_back(installed, monkeypatch):
    installed.append("chrome")
    with monkeypatch.context() as patch:
        patch.setattr(asyncio, "set_event_loop_policy", reset := Mock())
        patch.setattr(sys, "platform", "win32")
        with chromium():
            pass
    reset.assert_called_once_with(None)
