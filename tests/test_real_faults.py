"""The default settings on real faults, and the lessons on data other than the workshop."""

from pathlib import Path

import pytest
from test_public import MIRROR, needs_mirror

import machsound as ms
from benchmarks import alarms
from machsound import evaluation
from machsound.datasets import add_fault, workshop
from tools import lessons, matrix


@pytest.mark.course
@needs_mirror
@pytest.mark.parametrize("task", ["laser-later", "motor-new-speed"])
@pytest.mark.parametrize("kind", ["AutoencoderDetector", "FCDDDetector", "GANDetector"])
def test_each_network_raises_its_alarm_on_a_real_fault_and_not_before(kind, task, monkeypatch):
    monkeypatch.delenv("MACHSOUND_DATA")  # Lesson 08 has left the laser's networks in the cache.
    result = ms.evaluate(getattr(ms, kind)(), task).iloc[0]
    assert result["AUC"] >= 0.95
    assert result["faulty time in alarm"] >= 0.8
    assert result["healthy time in alarm"] <= 0.02


@needs_mirror
def test_the_spectral_detector_on_the_five_tasks():
    table = ms.evaluate(ms.SpectralDetector(), evaluation.REAL_TASKS).droplevel("detector")
    assert table["AUC"].mean() >= 0.95
    assert table["AUC"].min() >= 0.85
    same_material = table.loc[["laser-later", "motor-new-speed", "motor-new-unit"]]
    assert same_material["healthy time in alarm"].max() <= 0.02
    assert same_material["faulty time in alarm"].min() >= 0.8


@needs_mirror
@pytest.mark.parametrize(("old", "new"), [("mdf", "paper"), ("paper", "mdf")])
def test_20_s_of_a_new_material_end_its_false_alarms_and_keep_the_faults(old, new):
    known, added, tasks = alarms.material_tasks(old, new)
    detector = ms.SpectralDetector().fit(known)
    assert ms.evaluate(detector, tasks[1])["healthy time in alarm"].item() > 0.5
    table = ms.evaluate(detector.add_normal(added), tasks)
    assert table["healthy time in alarm"].max() <= 0.05
    assert table["faulty time in alarm"].min() >= 0.9


@needs_mirror
def test_machines_that_the_course_does_not_download():
    if not (Path(MIRROR) / "fan").is_dir():
        pytest.skip("this mirror has no fan, valve, bearing rig or mill")
    for task in alarms.other_machines(Path(MIRROR)):
        detector = ms.SpectralDetector().fit(task.train)
        if task.name.startswith(("fan", "bearing")):
            assert not detector.predict(task.normal).any(), task.name
            # Through the air, three takes last only 2 s, and two of those are missed.
            least = 0.75 if task.name.endswith("air") else 0.9
            assert detector.predict(task.faulty).mean() >= least, task.name
        elif task.name == "valve":  # Its faults are mostly missed, as the manual says.
            assert detector.predict(task.normal).mean() <= 0.1


@pytest.mark.parametrize("fault", ["bearing", "squeal"])
def test_a_minute_of_a_quiet_fault_is_heard_among_noisy_neighbours(fault):
    result = ms.evaluate(ms.SpectralDetector(), alarms.factory_task(fault, 0, count=6)).iloc[0]
    assert result["faults caught"] == 1
    assert result["healthy time in alarm"] <= 0.02


def test_half_an_hour_of_new_takes_is_quiet_and_a_steady_fault_is_one_prompt_alarm():
    takes = workshop.faults(healthy_takes=200, takes_per_fault=0, seed=8).recordings
    detector = ms.SpectralDetector().fit(takes[:20])
    assert detector.alarms(ms.join(takes[20:])) == []
    (alarm,) = detector.alarms(add_fault(ms.join(takes[20:29]), "bearing", [(15, 75)], level=-3))
    assert alarm[:2] == (15, 75) and alarm.raised <= 20


@pytest.mark.parametrize(
    "name", [pytest.param("motor-new-unit", marks=needs_mirror), "factory-leak"]
)
def test_the_saved_results_are_those_of_todays_detector(name):
    ((task, _), row), *_ = ms.evaluate(ms.SpectralDetector(), name).iterrows()
    saved = evaluation.benchmark_results().set_index(["task", "detector", "seed"])
    columns = ["AUC", "pAUC", "recall"]
    assert list(saved.loc[(task, "spectral", 0), columns]) == pytest.approx(
        list(row[columns]), abs=0.01
    )


@pytest.mark.course
def test_lesson_09_runs_on_a_single_normal_take(tmp_path, write_wav, hum):
    write_wav(tmp_path / "fan/normal/take.wav", hum(20, 16_000).samples, 16_000)
    then = "assert [alarm[:2] for alarm in stream.alarms] == [(8, 13)], stream.alarms"
    notebook = lessons.run(*lessons.chosen(["09"]), data=str(tmp_path / "fan"), then=then)
    assert notebook.cells[-1].execution_count


@pytest.fixture(scope="module")
def small_folder(tmp_path_factory):
    return matrix.make_folder("small", tmp_path_factory.mktemp("students"))


@pytest.mark.course
@pytest.mark.parametrize("lesson", lessons.LESSONS, ids=lambda path: path.stem)
def test_a_lesson_runs_on_a_small_folder_and_again_backwards(lesson, small_folder, monkeypatch):
    monkeypatch.setenv("MACHSOUND_DATA", str(small_folder.parent / "data"))  # Shared by the ten
    assert matrix.problems(lesson, str(small_folder), again=True) == []
