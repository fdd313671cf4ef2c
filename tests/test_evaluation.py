import os

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from test_public import needs_mirror

import machsound as ms
from machsound import evaluation, features
from machsound.evaluation import standard
from machsound.evaluation.intervals import bootstrap_areas, intervals, share_interval

BASELINES = [ms.LoudnessDetector, ms.OneClassSVMDetector, ms.GaussianMixtureDetector]


@pytest.fixture
def task(hum):
    faulty = [hum(10, seed=seed, whistle=(0, 5)) for seed in (3, 4)]
    return ms.Task("fan", hum(40), [hum(10, seed=1), hum(10, seed=2)], faulty)


@pytest.mark.parametrize("kind", BASELINES)
def test_a_baseline_times_a_loud_fault_and_hears_a_dead_microphone(kind, hum):
    detector = kind().fit(hum(100))
    assert [alarm[:2] for alarm in detector.alarms(hum(8, seed=1, whistle=(4, 7)))] == [(4, 7)]
    assert detector.predict(ms.Recording(np.zeros(16_000), 8000)).tolist() == [1]
    assert kind().fit(hum(10)).threshold_ > 0


def test_a_row_holds_what_the_detector_gives(task):
    detector = ms.SpectralDetector()
    row = ms.evaluate(detector, task).loc["fan", "SpectralDetector"]
    assert "not fitted" in detector.summary()
    detector.fit(task.train)
    normal, faulty = (
        np.concatenate([*map(detector.timeline, p)]) for p in (task.normal, task.faulty)
    )
    assert row["AUC"] == evaluation.auc(normal, faulty)
    assert row["false alarms"] == np.mean(normal > detector.threshold_)
    assert row["recall"] == np.mean(faulty > detector.threshold_) >= 0.5
    assert row["AUC low"] <= row["AUC"] <= row["AUC high"]


def test_the_alarm_columns_worked_out_by_hand(hum):
    healthy = [hum(30, seed=1), hum(30, seed=2, whistle=(10, 16))]
    faulty = [hum(10, seed=3, whistle=(2, 10)), hum(10, seed=4)]
    row = ms.evaluate(ms.SpectralDetector(), ms.Task("fan", hum(40), healthy, faulty)).iloc[0]
    assert row.iloc[:5].to_dict() == {
        "healthy time in alarm": 6 / 60,
        "faulty time in alarm": 8 / 20,
        "false alarms an hour": 60,
        "faults caught": 1 / 2,
        "delay, s": 5,
    }


def test_a_fitted_detector_is_judged_as_it_is(task, hum):
    detector = ms.SpectralDetector().fit(hum(20, seed=9))
    detector.threshold_ = 0.5
    assert ms.evaluate(detector, task)["healthy time in alarm"].item() == 1
    assert "fitted on 20 s" in detector.summary()


def test_no_interval_is_empty_or_missing_even_for_one_flawless_recording(hum):
    task = ms.Task("fan", hum(40), hum(10, seed=1), hum(10, seed=2, whistle=(0, 10)))
    row = ms.evaluate(ms.SpectralDetector(), task).iloc[0]
    assert row.notna().all() and (row["AUC"], row["false alarms"]) == (1, 0)
    for measure in (name.removesuffix(" low") for name in row.index if name.endswith(" low")):
        assert row[f"{measure} low"] <= row[measure] <= row[f"{measure} high"]
        assert row[f"{measure} high"] - row[f"{measure} low"] > 0.5


@pytest.mark.parametrize(("seen", "groups"), [(0, 4), (3, 10), (40, 40)])
def test_the_interval_of_a_share_is_scipys_wilson_interval(seen, groups):
    expected = stats.binomtest(seen, groups).proportion_ci(method="wilson")
    np.testing.assert_allclose(share_interval(seen / groups, groups), expected, atol=1e-4)


def test_the_drawn_areas_agree_with_scikit_learn_when_all_groups_are_equal():
    normal, faulty = np.random.default_rng(0).normal([[0], [1]], 1, (2, 57)).round(1)  # With ties
    expected = [evaluation.auc(normal, faulty), evaluation.partial_auc(normal, faulty)]
    drawn = bootstrap_areas([normal] * 3, [faulty] * 2)
    np.testing.assert_allclose(drawn, np.c_[expected, expected])


def test_repeating_a_files_windows_does_not_narrow_an_interval():
    files = np.random.default_rng(0).normal([[[0]], [[1]]], 1, (2, 8, 1))
    once = intervals(*map(list, files), 0.5)
    assert np.ptp(once[0]) > 0.2
    np.testing.assert_allclose(intervals(*map(list, files.repeat(50, axis=2)), 0.5), once)


@pytest.fixture
def write(tmp_path, write_wav, hum):
    def write(pattern, count, faulty=False):
        for number in range(count):
            seed = [number, *pattern.encode()]
            sound = hum(6, seed=seed, whistle=(2, 5 * faulty))
            write_wav(tmp_path / pattern.format(number), sound.samples)

    return write


def test_dcase_is_judged_by_file_for_each_unit(tmp_path, write):
    for unit in "id_00", "id_02":
        write(f"fan/train/normal_{unit}_{{}}.wav", 6)
        write(f"fan/test/normal_{unit}_{{}}.wav", 3)
        write(f"fan/test/anomaly_{unit}_{{}}.wav", 2, faulty=True)
    table = ms.evaluate({"ours": ms.SpectralDetector()}, tmp_path)
    assert table.index.tolist() == [("fan id_00", "ours"), ("fan id_02", "ours")]
    assert (table[["AUC", "pAUC", "recall"]] == 1).all(axis=None)  # By window, half is faulty.


def test_later_dcase_sets_get_an_auc_for_each_domain(tmp_path, write):
    write("fan/train/section_00_source_train_normal_{}_x.wav", 6)
    write("fan/test/section_00_source_test_normal_{}_x.wav", 2)
    write("fan/test/section_00_target_test_normal_{}_x.wav", 2, faulty=True)
    write("fan/test/section_00_source_test_anomaly_{}_x.wav", 4, faulty=True)
    row = ms.evaluate(ms.SpectralDetector(), tmp_path / "fan").iloc[0]
    assert row["AUC source"] == 1 > row["AUC target"]
    assert row["AUC"] == pytest.approx((row["AUC source"] + row["AUC target"]) / 2)


def test_mimii_tests_on_as_many_normal_files_as_faulty_ones(tmp_path, write):
    write("pump/id_04/normal/{}.wav", 7)
    write("pump/id_04/abnormal/{}.wav", 2, faulty=True)
    (task,) = evaluation.folder_tasks(tmp_path / "pump")
    assert [[file.stem for file in part] for part in (task.normal, task.train)] == [
        [*"01"],
        [*"23456"],
    ]


def test_the_jobs_go_to_joblibs_backend_and_give_the_same_table(task):
    class WhereAmI(ms.LoudnessDetector):
        def _learn(self, windows):
            raise ChildProcessError(os.getpid())

    detectors = [ms.SpectralDetector(), ms.LoudnessDetector()]
    here = ms.evaluate(detectors, task)
    with joblib.parallel_config("loky", n_jobs=2):
        pd.testing.assert_series_equal(ms.evaluate(detectors, task)["pAUC"], here["pAUC"])
        with pytest.raises(ChildProcessError) as raised:
            ms.evaluate(WhereAmI(), task)
    assert raised.value.args[0] != os.getpid()


def test_a_folder_with_both_kinds_gives_each_role_its_own_files(tmp_path, write, hum):
    write("fan/normal/{}.wav", 2)
    write("fan/whistle/{}.wav", 1, faulty=True)
    task = ms.Task("fan", hum(), tmp_path / "fan", tmp_path / "fan")
    assert [file.parent.name for file in task.normal + task.faulty] == [*["normal"] * 2, "whistle"]


def test_mistakes_are_named(task, tmp_path, write):
    write("fan/normal/{}.wav", 3)
    for call, message in (
        (lambda: ms.Task("leaky", task.train, task.train, task.faulty), "trains on"),
        (lambda: ms.Task("empty", task.train, [], task.faulty), "no normal sound"),
        (lambda: ms.evaluate(ms.SpectralDetector, task), "Pass instances"),
        (lambda: ms.evaluate([ms.SpectralDetector(), ms.SpectralDetector(0.1)], task), "Name them"),
        (lambda: ms.evaluate(ms.SpectralDetector(), "laser-latr"), "laser-later"),
        (lambda: ms.evaluate(ms.SpectralDetector(), tmp_path / "fan"), "0 faulty"),
    ):
        with pytest.raises((ValueError, TypeError, FileNotFoundError), match=message):
            call()


def test_a_clue_is_taken_from_all_of_the_sound(task):
    levelled = evaluation.without_loudness(task)
    levels = [features.level(r.blocks(1)) for r in levelled.train + levelled.faulty]
    assert np.ptp(np.concatenate(levels)) < 0.01
    assert ms.evaluate(ms.SpectralDetector(), [levelled, evaluation.below(task, 2000)])[
        "recall"
    ].tolist() == pytest.approx([0.5, 0], abs=0.1)


def test_offline_the_lesson_gets_the_workshop_and_is_told(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MACHSOUND_MIRROR", str(tmp_path))
    standard._public.cache_clear()
    assert all("simulated" in task.name for task in evaluation.lesson_tasks("laser"))
    assert "simulated workshop instead" in capsys.readouterr().out


@needs_mirror
@pytest.mark.parametrize("name", evaluation.REAL_TASKS)
def test_the_five_tasks_are_the_published_ones(name):
    folder = os.environ["MACHSOUND_MIRROR"]
    if not os.path.isfile(listing := f"{folder}/tasks.csv"):  # noqa: PTH113
        pytest.skip("this mirror has no tasks.csv")
    task = ms.load_task(name)
    for role, rows in pd.read_csv(listing).query("task == @name").groupby("role"):
        sounds = getattr(task, {"fault": "faulty"}.get(role, role))
        for sound, row in zip(sounds, rows.itertuples(), strict=True):
            whole = ms.load(f"{folder}/{row.file}").resample(16_000)
            np.testing.assert_array_equal(
                sound.samples, whole.excerpt(row.start_s, row.end_s).samples
            )


def test_the_microphones_of_a_take_stay_together_and_faults_stay_out(hum):
    rows = [
        (hum(6, seed=place), {"class": name, "take": take, "normal": name == "normal"})
        for place, (name, take) in enumerate([("normal", 0)] * 2 + [("normal", 1), ("fault", 2)])
    ]
    data = ms.Dataset.from_rows("fan", rows)
    task = evaluation.without_loudness(ms.Task("fan", data, hum(seed=8), hum(seed=9)))
    assert "18 s of normal sound in 2 takes" in repr(
        ms.SpectralDetector().fit(task.training_takes())
    )
    assert "23 s of normal sound in 3 takes" in repr(ms.SpectralDetector().fit([data, hum(5)]))
