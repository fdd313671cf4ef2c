from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

import machsound as ms
from machsound import homework
from machsound.homework import assignment

SEED = 2**100 + 12345
KEY = "clip,label\n" + "".join(
    f"clip_00{i}.wav,{label}\n" for i, label in enumerate(["healthy", "faulty"] * 2, 1)
)
ROWS = "clip_001.wav,0.5\nclip_002.wav,10.25\nclip_003.wav,2.5\nclip_004.wav,0.75\n"
PLAIN = "clip,score\n" + ROWS  # Three of the four pairs are in order.
SCORES = pd.DataFrame({"clip": [f"clip_00{i}" for i in range(1, 5)], "score": [-1, 9, 2.5, 1e-7]})


def contents(folder):
    files = filter(Path.is_file, sorted(folder.rglob("*")))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def with_scores(*scores):
    return "".join(f"clip_00{i};{score}\n" for i, score in enumerate(scores, 1))


@pytest.fixture
def few_takes(monkeypatch):
    monkeypatch.setattr(assignment, "TRAINING_TAKES", 1)


@pytest.fixture
def mark(tmp_path):
    def hand_in_and_mark(files, **options):
        (tmp_path / "key.csv").write_text(KEY)
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return homework.mark(tmp_path / "in", tmp_path / "key.csv", **options)

    return hand_in_and_mark


def test_a_detector_earns_a_mark_from_a_handout_that_gives_nothing_away(tmp_path):
    out, key = tmp_path / "out", tmp_path / "key.csv"
    homework.write(out, key, seed=SEED, clips=20)
    clips = sorted((out / "test").iterdir())
    assert [clip.name for clip in clips] == list(pd.read_csv(out / "scores.csv")["clip"])
    assert len({clip.stat().st_size for clip in clips}) == 1
    assert clips == sorted(clips, key=lambda clip: clip.stat().st_mtime_ns)
    sounds = np.array([wavfile.read(file)[1] for file in out.glob("*/*.wav")])
    peaks = np.abs(sounds).max(axis=1)
    assert sounds.dtype == np.int16 and len(np.unique(sounds, axis=0)) == 40
    assert peaks.max() == assignment.PEAK and np.count_nonzero(peaks == peaks.max()) == 1
    assert "simulated" in (out / "README.txt").read_text()
    assert not any(str(SEED).encode() in content for content in contents(out).values())
    labels = pd.read_csv(key)["label"]
    assert (labels != labels.shift()).sum() > 4

    scores = ms.SpectralDetector().fit(out / "normal").decision_function(clips)
    (tmp_path / "in").mkdir()
    pd.DataFrame({"clip": clips, "score": scores}).to_csv(tmp_path / "in" / "ana.csv")
    assert homework.mark(tmp_path / "in", key)["AUC"].item() > 0.7


def test_the_seed_decides_everything(tmp_path, few_takes):
    for name, seed in {"a": SEED, "b": SEED, "c": SEED + 2**80}.items():
        homework.write(tmp_path / name / "out", tmp_path / name / "key.csv", seed=seed, clips=6)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")


@pytest.mark.parametrize(
    ("folder", "key", "options", "message"),
    [
        ("out", "other/../out/key.csv", {}, "Students would get"),
        ("out", "used/old.csv", {}, "exists already"),
        ("used", "key.csv", {}, "in use"),
        ("out", "key.csv", {"seed": None}, "seed is"),
        ("out", "key.csv", {"clips": 1}, "clips is"),
    ],
)
def test_write_refuses_and_changes_nothing(tmp_path, folder, key, options, message):
    (tmp_path / "used").mkdir()
    (tmp_path / "used/old.csv").write_text("old")
    with pytest.raises((ValueError, FileExistsError), match=message):
        homework.write(tmp_path / folder, tmp_path / key, **{"seed": 1} | options)
    assert contents(tmp_path) == {"used/old.csv": b"old"}


def test_a_failed_write_leaves_no_files(tmp_path, few_takes, monkeypatch):
    def fill_the_disk(path, content, write=Path.write_bytes):
        if path.name == "scores.csv":
            raise OSError("No space left")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        homework.write(tmp_path / "out", tmp_path / "key.csv", seed=1, clips=6)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        ROWS,
        "\ufeff" + PLAIN.upper().replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", ",,\n,,,\n\n"),
        "Homework 1; Ana, group 2\n\n" + PLAIN,
        "Scores\n" + ROWS,
        PLAIN.replace("clip_", "C:\\test\\clip_"),
        PLAIN.replace("score", "anomaly"),
        SCORES.to_csv(sep=";", decimal=","),
        SCORES.to_csv(sep="\t", header=False),
        SCORES.to_csv(decimal=",", quoting=1),
        SCORES.sort_values("score")[["score", "clip"]].to_csv(),
        SCORES.assign(alarm=[1, 0, 1, 0]).to_csv(),
        with_scores("1,001", "4,001", "3,001", "2,001"),
        with_scores("−4", "−1", "−2", "−3"),
    ],
)
def test_files_are_read_as_people_save_them(mark, text):
    row = mark({"ana.csv": text}).iloc[0]
    assert (row["problem"], row["AUC"]) == ("", 0.75)
    assert row["pAUC"] == pytest.approx(0.5 * (1 + (0.05 - 0.005) / (0.1 - 0.005)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "No cell names a clip"),
        (with_scores(1, 2, 3), "no row for clip_004.wav"),
        (PLAIN + "test/clip_001,3\n", "Line 6: 'test/clip_001' is on line 2 too"),
        (PLAIN + "clip_005.wav,3\n", "Line 6: 'clip_005.wav' is not in this homework"),
        (PLAIN + "mean,3\n", "Line 6: 'mean' is not a clip"),
        (SCORES.assign(score=None).to_csv(), "Line 2: the score is empty"),
        (SCORES[["clip"]].to_csv(), "no scores"),
        *[
            (with_scores(1, bad, 3, 4), f"Line 2: '{bad}' is not a plain")
            for bad in ("NaN", "inf", "1e999", "high", "1_0", "1.234.567", "01.Feb")
        ],
        (with_scores("0,5", "1.5", "2,5", 4), "Line 2: '1.5' and '0,5' on line 1 mix"),
        (with_scores(987, "1,234", 5, 6), "Line 2: '1,234' may hold decimals or thousands"),
        (PLAIN.replace(".5", ",5"), "Line 2: '0,5' may be one number or two"),
        ("clip,score,note\n" + ROWS.replace(".", ",").replace(",wav", ""), "one number or two"),
        (ROWS.replace("\n", ",7\n"), "Columns 2 and 3"),
        (SCORES.assign(old_score=1).to_csv(index=False), "Columns 2 and 3"),
        (PLAIN.encode("utf-16"), "CSV UTF-8"),
        (KEY, "'healthy' is not a plain"),
    ],
)
def test_a_bad_file_is_named_and_the_rest_are_marked(mark, capsys, content, message):
    bad, good = mark({"ana.csv": content, "ben.csv": PLAIN}).itertuples()
    assert message in bad.problem and np.isnan([bad.AUC, bad.pAUC]).all()
    assert capsys.readouterr().out == f"Not marked: ana.csv. {bad.problem}\n"
    assert good.AUC == 0.75


def test_every_visible_file_gets_a_row(mark):
    names = ["ana/scores.csv", "ben/s.xlsx", "ben/~$s.xlsx", ".DS_Store", ".git/config"]
    table = mark(dict.fromkeys(names, PLAIN))
    assert list(table["student"]) == names[:2]
    assert "workbook" in table["problem"][1]


def test_the_saved_table_holds_no_formulas(mark, tmp_path):
    to = tmp_path / "marks.csv"
    mark({"=1+1.csv": PLAIN}, to=to)
    table = mark({"zoë;@x.csv": PLAIN}, to=to)
    assert list(table["student"]) == ["=1+1.csv", "zoë;@x.csv"]
    saved = pd.read_csv(to)
    assert list(saved["student"]) == ["'=1+1.csv", "zoë;'@x.csv"]
    assert list(saved["AUC"]) == [0.75, 0.75]


@pytest.mark.parametrize("to", ["key.csv", "in/ana.csv", "in/marks.csv"])
def test_the_table_replaces_neither_key_nor_submission(mark, tmp_path, to):
    with pytest.raises((ValueError, FileExistsError), match=r"new name|outside"):
        mark({"ana.csv": PLAIN}, to=tmp_path / to)
    assert contents(tmp_path) == {"in/ana.csv": PLAIN.encode(), "key.csv": KEY.encode()}


def test_a_score_file_is_not_a_key(mark, tmp_path):
    mark({"ana.csv": PLAIN})
    with pytest.raises(ValueError, match="as the key"):
        homework.mark(tmp_path / "in", tmp_path / "in/ana.csv")
