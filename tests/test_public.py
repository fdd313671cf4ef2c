import functools
import http.server
import os
import threading

import pytest

import machsound as ms

MIRROR = os.environ.get("MACHSOUND_MIRROR", "")
needs_mirror = pytest.mark.skipif(
    not os.path.isdir(MIRROR),  # noqa: PTH112 (an empty Path is this folder)
    reason="MACHSOUND_MIRROR names no folder with the public recordings",
)


@pytest.fixture
def serve(monkeypatch):
    """Serves a folder on loopback, as the mirror."""
    servers = []

    def start(folder):
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=str(folder))
        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        monkeypatch.setenv("MACHSOUND_MIRROR", f"http://127.0.0.1:{servers[-1].server_port}/")
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@needs_mirror
def test_the_laser_comes_from_a_folder_with_progress_and_credit(capsys):
    data = ms.load_dataset("laser")
    assert (len(data), len(data.classes), data.sample_rate) == (10, 6, 16_000)
    assert set(data.normal.table["class"]) == {"cutting_in_focus"}
    printed = capsys.readouterr().out
    assert "10/10" in printed
    assert "Chisato Takami" in printed
    assert ms.load_dataset("laser", "faults").classes == [
        "cutting_in_focus",
        "cutting_not_in_focus",
    ]


@needs_mirror
def test_the_motors_come_from_an_address_and_only_a_damaged_file_is_fetched_again(
    serve, data_folder, capsys
):
    serve(MIRROR)
    assert ms.load_dataset("motors").summary()["takes"].to_dict() == {
        "Bearing": 7, "Healthy": 22, "Propeller": 14,
    }  # fmt: skip
    (data_folder / "downloads/motors/Bearing/M4/1700.wav").write_bytes(b"cut off")
    capsys.readouterr()
    assert len(ms.load_dataset("motors")) == 43
    assert " 1/1 " in capsys.readouterr().out


def test_a_wrong_checksum_is_refused_and_not_kept(serve, tmp_path, data_folder, write_wav, hum):
    write_wav(tmp_path / "mirror/laser/background/background.wav", hum(1).samples)
    serve(tmp_path / "mirror")
    with pytest.raises(ValueError, match=r"background\.wav has the wrong checksum"):
        ms.load_dataset("laser")
    assert not [path for path in data_folder.rglob("*") if path.is_file()]


def test_with_no_network_the_message_names_the_way_on(serve, tmp_path):
    server = serve(tmp_path)
    server.shutdown()
    server.server_close()
    with pytest.raises(ConnectionError, match=r'network.*DATA = "workshop".*MACHSOUND_MIRROR'):
        ms.load_dataset("laser")
