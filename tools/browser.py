"""Real JupyterLab and Voilà in headless Chromium, with a file as its microphone."""

import contextlib
import importlib.util
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
import pytest

CHROMIUM = os.environ.get("MACHSOUND_BROWSER") or shutil.which("chromium")
INSECURE_HOST = "lab.test"  # Chromium is told that it means this computer, but it isn't localhost.
PICTURE = "img.widget-image, .machsound canvas"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
REMEMBER_MICROPHONES = """
window.microphones = [];
const open = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
if (open) navigator.mediaDevices.getUserMedia = async (wanted) => {
  const stream = await open(wanted);
  window.microphones.push(Object.assign(stream.getTracks()[0], { opened: performance.now() }));
  return stream;
};
"""


needed = pytest.mark.skipif(
    "MACHSOUND_BROWSER" not in os.environ
    and not (CHROMIUM and importlib.util.find_spec("playwright")),
    reason="needs Chromium and Playwright",
)


@contextlib.contextmanager
def _page(*options: str, height: int = 1000, allowed: bool = True) -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=[*OFFLINE, "--use-fake-device-for-media-stream", *options],
        )
        page = browser.new_page(
            viewport={"width": 1280, "height": height}, permissions=["microphone"] * allowed
        )
        page.set_default_timeout(60_000)
        page.add_init_script(REMEMBER_MICROPHONES)
        yield page
        browser.close()


@contextlib.contextmanager
def demo(name: str) -> Iterator[Any]:
    """A 1280 × 720 page that shows `machsound demo NAME`. `page.seconds` is how long that took."""
    with _page(height=720) as page, tempfile.TemporaryDirectory() as folder:
        start, log = time.perf_counter(), Path(folder, "log")
        command = [sys.executable, "-m", "machsound", "demo", name, "--no-browser"]
        with log.open("wb") as file:
            server = subprocess.Popen(command, stdout=file, stderr=file)
        try:
            while not (address := re.search(r"(http://127\S+token=\w+)\s", log.read_text("utf-8"))):
                if server.poll() is not None or time.perf_counter() > start + 60:
                    raise TimeoutError(log.read_text("utf-8"))
                time.sleep(0.02)
            page.goto(address[1], wait_until="commit")
            page.wait_for_function(f"document.querySelector('{PICTURE}')?.clientWidth > 1000")
            page.seconds = time.perf_counter() - start
            yield page
        finally:
            server.terminate()
            server.wait()


class Lab:
    """A JupyterLab server on loopback, with a token, that keeps everything in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.data, self._token = folder, folder / "data", secrets.token_hex()
        own = ("JUPYTER_RUNTIME", "JUPYTER_CONFIG", "JUPYTERLAB_SETTINGS", "JUPYTERLAB_WORKSPACES")
        environment = os.environ | {f"{name}_DIR": str(folder / name) for name in own}
        self._server = subprocess.Popen(
            [
                *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
                *("--ip=127.0.0.1", "--port=0", f"--ServerApp.root_dir={folder}"),
                f"--ServerApp.local_hostnames={INSECURE_HOST}",
                "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
                "--LabApp.extension_manager=readonly",
                "--log-level=ERROR",
            ],
            env=environment | {"JUPYTER_TOKEN": self._token, "MACHSOUND_DATA": str(self.data)},
        )
        for _ in range(600):
            time.sleep(0.1)
            with contextlib.suppress(StopIteration, json.JSONDecodeError):
                record = next((folder / "JUPYTER_RUNTIME").glob("jpserver-*.json"))
                self._port = json.loads(record.read_bytes())["port"]
                return
        self.close()
        raise TimeoutError("JupyterLab did not start.")

    def close(self) -> None:
        self._server.terminate()
        self._server.wait()

    @contextlib.contextmanager
    def notebook(
        self, *cells: str, microphone: Path, allowed: bool = True, host: str = "127.0.0.1"
    ) -> Iterator[Any]:
        """A Playwright page on a new notebook of these cells, of which the first has been run."""
        name = secrets.token_hex(4)
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / f"{name}.ipynb")
        sound = f"--use-file-for-fake-audio-capture={microphone}%noloop"
        with _page(sound, allowed=allowed) as page:
            place = f"lab/workspaces/{name}/tree/{name}.ipynb"
            page.goto(f"http://{host}:{self._port}/{place}?token={self._token}")
            page.get_by_text("| Idle").wait_for()
            run_cell(page, 0)
            page.locator(".machsound").wait_for()
            yield page


def run_cell(page: Any, number: int) -> None:
    page.locator(".jp-Cell .cm-content").nth(number).click()
    page.keyboard.press("Control+Enter")


def microphone_states(page: Any) -> list[str]:
    """Either live or ended, for each time that the page has opened the microphone."""
    return page.evaluate("microphones.map((track) => track.readyState)")
