import importlib.util
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from machsound.__main__ import main
from machsound.paths import lessons

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("myst_nb"), reason="needs [site]")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site é")
    assert main(["site", str(folder)]) == 0
    return {
        path: BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        for path in folder.rglob("*.html")
    }


def test_every_link_and_picture_leads_somewhere(pages):
    links = [
        (path, urlsplit(tag.get("href") or tag["src"]))
        for path, page in pages.items()
        for tag in page.select("a[href], img[src]")
    ]
    local = [(path, link) for path, link in links if not link.scheme]
    assert len(local) > 500
    for path, link in local:
        target = (path.parent / unquote(link.path)).resolve() if link.path else path
        assert target.suffix in (".html", ".png") and target.exists(), (path.name, link)
        assert not link.fragment or pages[target].find(id=link.fragment), (path.name, link)
    assert not [tag.text for page in pages.values() for tag in page.select(".xref.myst")]


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_a_lesson_keeps_its_sound_and_its_described_pictures(pages, lesson):
    (page,) = (page for path, page in pages.items() if path.stem == lesson.stem)
    cells = nbformat.read(lesson, 4).cells
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    pictures = page.select("article img")
    assert len(pictures) == sum("image/png" in data for data in shown) > 0
    assert all(len(picture["alt"].split()) > 5 for picture in pictures)
    players = page.select('audio[src^="data:audio"]')
    assert len(players) == sum("<audio" in data.get("text/html", "") for data in shown)


def test_it_leaves_a_folder_of_other_files_alone(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(SystemExit):
        main(["site", str(tmp_path)])
    assert "Choose a new folder" in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text() == "mine"
