"""What must hold for any input, tried on inputs drawn from fixed seeds."""

import itertools
from functools import partial

import numpy as np
import pytest

import machsound as ms
from machsound import features
from machsound.detectors import base, holdout

KINDS = {
    "spectral": ms.SpectralDetector,
    "autoencoder": partial(ms.AutoencoderDetector, block=0.01, blocks=200, epochs=1),
    "fcdd": partial(ms.FCDDDetector, blocks=200, epochs=1),
    "gan": partial(ms.GANDetector, epochs=2, steps=3),
    "one cloud": ms.OneCloudDetector,
    "loudness": ms.LoudnessDetector,
    "svm": ms.OneClassSVMDetector,
    "mixture": ms.GaussianMixtureDetector,
}
SAVED = list(KINDS)[:5]


def numbered_dataset(rng):
    """Each sample's value is its own number, so that a shared one shows."""
    rate, rows, used = int(rng.choice([100, 441, 800])), [], 0
    for name in "abc"[: rng.integers(1, 4)]:
        for take in range(rng.integers(3, 9)):
            length = rng.integers(12 * rate, 20 * rate)
            for _microphone in range(rng.integers(1, 3)):
                sound = ms.Recording(np.arange(used, used := used + length, dtype="f4"), rate)
                rows.append((sound, {"class": name, "take": f"{name}{take}", "normal": True}))
    return ms.Dataset.from_rows("numbers", [rows[n] for n in rng.permutation(len(rows))])


@pytest.mark.parametrize("by", ["time", "take"])
@pytest.mark.parametrize("seed", range(20))
def test_no_sample_is_in_two_parts_and_no_block_spans_two_recordings(seed, by):
    rng = np.random.default_rng(seed)
    data, weights = numbered_dataset(rng), rng.uniform(1, 4, rng.integers(2, 4))
    parts = data.split(by, weights / weights.sum())
    cutting = {"hop": rng.choice([None, rng.uniform(0.05, 1)]), "per_class": rng.choice([None, 9])}
    blocks = [part.blocks(rng.uniform(0.05, 1), **cutting) for part in parts]
    for part, (samples, labels, rows) in zip(parts, blocks, strict=True):
        assert (np.diff(samples) == 1).all()
        first, last = np.array([take.samples[[0, -1]] for take in part.recordings])[rows].T
        assert ((first <= samples[:, 0]) & (samples[:, -1] <= last)).all()
        assert np.take(part.classes, labels).tolist() == part.table["class"][rows].tolist()
    for one, other in itertools.combinations(range(len(parts)), 2):
        assert not np.intersect1d(blocks[one].samples, blocks[other].samples).size
        assert by == "time" or not set(parts[one].table["take"]) & set(parts[other].table["take"])


@pytest.mark.parametrize("seed", range(20))
def test_some_windows_are_held_out_and_most_are_learned(seed):
    rng = np.random.default_rng(seed)
    ends = np.cumsum([8, *rng.integers(1, 30, rng.integers(12))])
    held = holdout.hold_out(np.split(np.arange(ends[-1]), ends[:-1]), rng.random(len(ends)) < 0.2)
    assert len(held) == ends[-1]
    assert 2 <= held.sum() <= len(held) / 2


@pytest.mark.parametrize("seed", range(10))
def test_the_mean_power_in_pieces_is_that_of_the_whole(seed):
    rng = np.random.default_rng(seed)
    length = int(rng.integers(16, 5000))
    samples = rng.normal(size=rng.integers(length, 900_000))
    whole = features.stft_power(samples, length).mean(axis=-1)
    np.testing.assert_allclose(features.mean_power(samples, length), whole)


def drawn_case(kind, seed, hum):
    rng = np.random.default_rng(seed)
    rate, window = int(rng.choice([8000, 11_025, 16_000])), rng.uniform(0.4, 1)
    make = partial(KINDS[kind], window=window, sustain=int(rng.integers(1, 4)), seed=seed)
    clips = [hum(rng.uniform(1, 4), rate, n + 9, (0, rng.uniform(-1, 2))) for n in range(5)]
    return make, [hum(6, rate, take) for take in range(rng.integers(2, 7))], clips


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_a_score_does_not_depend_on_its_batch(kind, seed, hum, monkeypatch):
    make, takes, clips = drawn_case(kind, seed, hum)
    detector = make().fit(takes)
    alone = [
        detector.score_windows(w[None])[0] for c in clips for b in detector.windows(c) for w in b
    ]
    for size in 2**20, 20_000:
        monkeypatch.setattr(base, "BATCH_SAMPLES", size)
        together = detector.timelines(clips[::-1])[::-1]
        assert [len(scores) for scores in together] == [len(detector.timeline(c)) for c in clips]
        np.testing.assert_allclose(np.concatenate(together), alone, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("seed", range(2, 4))
@pytest.mark.parametrize("kind", SAVED)
def test_saving_and_loading_changes_nothing(kind, seed, hum, tmp_path):
    make, takes, clips = drawn_case(kind, seed, hum)
    (detector := make().fit(takes)).save(tmp_path / "saved")
    loaded = ms.load_detector(tmp_path / "saved")
    assert (loaded.summary(), loaded.threshold_) == (detector.summary(), detector.threshold_)
    np.testing.assert_array_equal(*(np.concatenate(d.timelines(clips)) for d in (detector, loaded)))


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_gives_the_same_result_twice_with_no_cache(kind, hum, tmp_path, monkeypatch):
    make, takes, clips = drawn_case(kind, 4, hum)
    results = []
    for place, seed in enumerate([4, 4, 5]):
        monkeypatch.setenv("MACHSOUND_DATA", str(tmp_path / str(place)))
        results.append(make(seed=seed).fit(takes).decision_function(clips).tolist())
    assert results[0] == results[1]
    assert kind not in SAVED[1:4] or results[0] != results[2]
