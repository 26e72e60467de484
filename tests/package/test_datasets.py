"""The download is tested against a server on loopback, never against the real address."""

import hashlib
import shutil
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pandas as pd
import pytest
import rdata
import yaml

from pcastab import datasets
from pcastab._support import files
from pcastab.datasets import RowsUnavailable, load_swiss_heads, swiss_heads_available

MADE_UP = pd.DataFrame({"MFB": [1.5, 2.5, 4.0], "BAM": [3.0, 1.0, 2.0]})


def sha256(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serve made-up rows, and point a copy of the catalogue at them."""
    state = SimpleNamespace(folder=tmp_path / "served", requests=[], release=None)
    state.folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            if state.release:
                state.release.wait(10)
            else:
                super().do_GET()

        def log_message(self, *args):
            pass

    http = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=state.folder))
    threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
    catalogue = datasets.catalogue()
    catalogue["swiss_heads"]["url"] = f"http://127.0.0.1:{http.server_port}/"
    for scale, file in enumerate(catalogue["swiss_heads"]["files"].values(), start=1):
        rdata.write_rda(state.folder / file["name"], {"heads": MADE_UP * scale})
        file["sha256"] = sha256(state.folder / file["name"])
    (tmp_path / "catalogue.yml").write_text(yaml.safe_dump(catalogue))
    monkeypatch.setattr(files, "DATA", tmp_path)
    monkeypatch.setenv("PCASTAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PCASTAB_DATA", raising=False)
    yield state
    http.shutdown()
    http.server_close()


def test_a_file_is_downloaded_once(server):
    for _ in range(2):
        pd.testing.assert_frame_equal(load_swiss_heads("male"), MADE_UP)
        pd.testing.assert_frame_equal(load_swiss_heads("female"), MADE_UP * 2)
    assert swiss_heads_available()
    assert server.requests == ["/swiss.heads.rda", "/f.swiss.heads.rda"]


def test_a_damaged_copy_in_the_cache_is_replaced(server):
    load_swiss_heads("male")
    (files.cache_folder() / "data" / "swiss.heads.rda").write_text("damaged")
    pd.testing.assert_frame_equal(load_swiss_heads("male"), MADE_UP)


def test_a_wrong_download_is_refused_and_not_kept(server):
    (server.folder / "swiss.heads.rda").write_text("<html>Please log in</html>")
    with pytest.raises(RowsUnavailable, match="wrong checksum"):
        load_swiss_heads("male")
    assert not list((files.cache_folder() / "data").iterdir())


def test_a_failed_download_is_tried_once_and_says_what_to_do(server):
    (server.folder / "swiss.heads.rda").unlink()
    assert not swiss_heads_available()
    assert len(server.requests) == 1
    with pytest.raises(RowsUnavailable, match="set PCASTAB_DATA"):
        load_swiss_heads("male")


def test_a_silent_server_is_given_up(server, monkeypatch):
    monkeypatch.setattr(datasets, "TIMEOUT", 0.2)
    server.release, start = threading.Event(), time.monotonic()
    assert not swiss_heads_available()
    assert time.monotonic() - start < 9  # the server would hold on for 10 s
    server.release.set()


def test_a_named_folder_rules_out_the_download(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PCASTAB_DATA", str(tmp_path / "own"))
    assert not swiss_heads_available()
    shutil.copytree(server.folder, tmp_path / "own")
    pd.testing.assert_frame_equal(load_swiss_heads("male"), MADE_UP)
    (tmp_path / "own" / "swiss.heads.rda").write_text("something else")
    with pytest.raises(ValueError, match="checksum"):
        load_swiss_heads("male")
    assert server.requests == []


def test_an_unknown_table_is_refused():
    with pytest.raises(ValueError, match="'male', 'female'"):
        load_swiss_heads("men")


def test_the_catalogue_describes_the_files_that_ship():
    catalogue = datasets.catalogue()
    for entry in catalogue.values():
        assert {"source", "licence", "citation", "files"} <= set(entry)
    listed = {
        file["name"]: file["sha256"]
        for entry in catalogue.values()
        for file in entry["files"].values()
        if entry["included"]
    }
    assert listed == {file.name: sha256(file) for file in files.DATA.glob("*.csv")}
    assert not list(files.DATA.rglob("*.rda"))
