"""The default settings on a real fault, and the lessons on data other than the workshop."""

import pytest
from test_public import needs_mirror

import machsound as ms
from benchmarks import real_faults
from tools import lessons


@needs_mirror
@pytest.mark.parametrize(
    ("name", "least"), [("spectral", 0.97), ("autoencoder", 0.85), ("FCDD", 0.97), ("GAN", 0.97)]
)
def test_each_detector_hears_the_laser_lose_focus(name, least):
    task = real_faults.laser_later(ms.load_dataset("laser"))
    result = real_faults.evaluate(real_faults.DETECTORS[name](), *task)
    assert result["AUC"] >= least
    assert result["false alarms"] <= 0.05


@pytest.mark.parametrize("lesson", lessons.chosen(["00", "01", "02", "06"]), ids=lambda p: p.stem)
def test_the_quick_lessons_run_on_a_students_folder(lesson, tmp_path, write_wav, hum):
    write_wav(tmp_path / "fan/normal/take.wav", hum(20).samples)
    write_wav(tmp_path / "fan/whistle/take.wav", hum(20, 44_100, 1, (0, 20)).samples, 44_100)
    notebook = lessons.run(lesson, data=str(tmp_path / "fan"))
    printed = [o.get("text", "") for cell in notebook.cells for o in cell.get("outputs", [])]
    assert "fan: 2 recordings in 2 classes at 8,000 Hz" in "".join(printed)
