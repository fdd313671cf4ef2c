import numpy as np
import pytest

import machsound as ms
from machsound.datasets import Dataset, or_workshop
from machsound.paths import PACKAGE, data_folder


@pytest.fixture
def folder(tmp_path, write_wav, hum):
    for name in ("Normal/a.wav", "Normal/june/b.WAV", "rattle/a.wav"):
        write_wav(tmp_path / "fan" / name, hum(1).samples)
    for name in ("Normal/._a.wav", "Normal/notes.txt", ".ipynb_checkpoints/a.wav"):
        (tmp_path / "fan" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "fan" / name).write_text("not sound")
    return tmp_path / "fan"


def numbered(takes=5, microphones=1):
    """Every sample has its own value, so that a shared one shows."""
    rows = [
        (name, take) for name in ("ok", "bad") for take in range(takes) for _ in range(microphones)
    ]
    return Dataset.from_rows(
        "numbered",
        (
            (
                ms.Recording(1000.0 * row + np.arange(1000), 100),
                {
                    "class": name,
                    "take": f"{name}{take}",
                    "normal": name == "ok",
                    "faults": [(7, 8.5)],
                },
            )
            for row, (name, take) in enumerate(rows)
        ),
    )


def test_each_subfolder_is_a_class_and_each_file_a_take(folder):
    assert ms.load_folder(folder).table.to_dict("list") == {
        "class": ["Normal", "Normal", "rattle"],
        "take": ["Normal/a.wav", "Normal/june/b.WAV", "rattle/a.wav"],
        "normal": [True, True, False],
    }


@pytest.mark.parametrize("load", [ms.load_folder, ms.load_dataset])
def test_normal_names_the_healthy_classes(folder, load):
    assert load(folder, normal="rattle").table["normal"].tolist() == [False, False, True]
    with pytest.raises(ValueError, match=r"'idle'.*'rattle'"):
        load(folder, normal=["idle"])


def test_with_no_normal_class_the_message_says_how_to_name_one(folder):
    (folder / "Normal").rename(folder / "idle")
    with pytest.raises(ValueError, match=r"normal=.*idle"):
        _ = ms.load_folder(folder).normal


def test_mixed_rates_meet_at_the_lowest(folder, write_wav, hum, capsys):
    write_wav(folder / "rattle/b.wav", hum(1, 44_100).samples, 44_100)
    assert {(r.sample_rate, r.duration) for r in ms.load_folder(folder).recordings} == {(8000, 1)}
    assert "brought to 8000" in capsys.readouterr().out


def test_no_file_is_passed_over_in_silence(folder, write_wav):
    (folder / "rattle/broken.wav").write_text("oops")
    with pytest.raises(ValueError, match=r"broken\.wav"):
        ms.load_folder(folder)
    write_wav(folder / "loose.wav", np.zeros(10))
    with pytest.raises(ValueError, match=r"loose\.wav has no class"):
        ms.load_folder(folder)


def test_a_folder_is_found_from_the_top_of_the_course(data_folder, write_wav, hum):
    write_wav(data_folder / "fan/normal/a.wav", hum(1).samples)
    assert len(ms.load_dataset("data/fan")) == len(ms.load_dataset("fan")) == 1
    with pytest.raises(FileNotFoundError, match=r'"lazer" is not "workshop", "laser"'):
        ms.load_dataset("lazer")


def test_data_goes_to_the_course_and_never_into_the_package(monkeypatch, tmp_path):
    monkeypatch.delenv("MACHSOUND_DATA")
    monkeypatch.chdir(tmp_path)
    assert PACKAGE not in data_folder().parents
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/00_start_here.ipynb").touch()
    monkeypatch.chdir(tmp_path / "notebooks")
    assert data_folder() == tmp_path / "data"


@pytest.mark.parametrize(("by", "takes"), [("time", 5), ("take", 10)])
def test_splits_are_80_10_10_and_share_no_sample(by, takes):
    parts = [part.blocks(0.1, hop=0.05).samples for part in numbered(takes).split(by)]
    used = [np.unique(part) for part in parts]
    assert [len(values) / (2000 * takes) for values in used] == [0.8, 0.1, 0.1]
    assert len(np.unique(np.concatenate(used))) == 2000 * takes


def test_a_split_by_take_keeps_microphones_together_and_leaves_no_part_empty():
    parts = numbered(takes=3, microphones=2).split("take")
    assert [part.table["take"].tolist() for part in parts] == [
        [f"ok{n}", f"ok{n}", f"bad{n}", f"bad{n}"] for n in range(3)
    ]
    with pytest.raises(ValueError, match="needs 3 takes"):
        numbered(takes=2).split("take")


def test_a_split_by_time_moves_the_fault_spans():
    spans = [part.table["faults"][0] for part in numbered().split("time")]
    assert spans == [[(7, 8)], [(0, 0.5)], []]


def test_per_class_draws_on_every_take_and_labels_survive_a_selection():
    blocks = numbered().anomalous.blocks(0.1, per_class=10)
    assert blocks.rows.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    assert set(blocks.labels) == {1}


def test_runs_are_consecutive_and_stay_within_one_recording():
    runs = numbered().blocks(0.1).runs(steps=7)
    assert runs.samples.shape == (10 * 14, 7, 10)
    assert (np.diff(runs.samples.reshape(-1, 70)) == 1).all()
    assert (runs.rows == runs.rows[:, :1]).all()


def test_a_missing_column_moves_to_the_workshop_and_says_so(folder, capsys):
    data = numbered()
    assert or_workshop(data, column="faults", takes=5) is data
    assert "faults" in or_workshop(ms.load_folder(folder), column="faults").table
    assert "no faults column, so this section runs on the simulated" in capsys.readouterr().out
