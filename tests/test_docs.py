"""The manual's examples run, and its API page leaves nothing out."""

import importlib.util
import os
import re
import tomllib
from pathlib import Path

import pytest
from test_public import MIRROR

import machsound as ms

COURSE = Path(__file__).parent.parent
PAGES = [COURSE / "README.md", *sorted(COURSE.glob("docs/*.md"))]
EXAMPLES = {
    page.name: blocks
    for page in PAGES
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
}


@pytest.fixture
def readers_files(tmp_path, monkeypatch, hum, write_wav, encode):
    """What the examples suppose that their reader has."""
    monkeypatch.chdir(tmp_path)
    for take in range(4):
        healthy, faulty = hum(12, seed=take).samples, hum(12, seed=9, whistle=(0, 12)).samples
        for machine in "my_fan", "my_machine":
            write_wav(tmp_path / f"data/{machine}/normal/{take}.wav", healthy)
            write_wav(tmp_path / f"data/{machine}/blocked/{take}.wav", faulty)
        for name, sound in (
            ("train/normal", healthy),
            ("test/normal", healthy),
            ("test/anomaly", faulty),
        ):
            write_wav(tmp_path / f"dcase2020/dev_data/fan/{name}_id_00_{take}.wav", sound)
    write_wav(tmp_path / "data/my_fan/high_speed/0.wav", hum(12, seed=5).samples)
    encode(tmp_path / "today.m4a", hum(5, 44_100, whistle=(1, 4)), "aac")


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_of_a_page_run_in_order(page, readers_files):
    names = {"__name__": "example"}
    for code in EXAMPLES[page]:
        if "laser" in code and not os.path.isdir(MIRROR):  # noqa: PTH112
            pytest.skip("MACHSOUND_MIRROR names no folder with the public recordings")
        if "dask" in code and not importlib.util.find_spec("distributed"):
            pytest.skip("needs dask[distributed]")
        exec(compile(code, page, "exec"), names)
    assert len(names) > 2


@pytest.mark.parametrize(
    "module", ["", "datasets", "models", "training", "evaluation", "plots", "widgets", "homework"]
)
def test_the_api_page_names_every_export(module):
    quoted = " ".join(re.findall(r"`(.*?)`", (COURSE / "docs/api.md").read_text("utf-8")))
    exports = (getattr(ms, module) if module else ms).__all__
    assert not set(exports) - set(re.findall(r"\w+", quoted))


def test_the_version_is_the_same_everywhere():
    version = tomllib.loads((COURSE / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert f"\nversion: {version}\n" in (COURSE / "CITATION.cff").read_text("utf-8")
    assert f"\n## {version}\n" in (COURSE / "CHANGELOG.md").read_text("utf-8")
