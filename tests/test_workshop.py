import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from machsound import features
from machsound.datasets import add_fault, fault_mask, workshop
from machsound.datasets.faults import FAULTS
from machsound.datasets.physics import Acoustics


@pytest.fixture(scope="module")
def machines():
    return workshop.machines()


@pytest.fixture(scope="module")
def milling():
    return workshop.milling()


def test_the_datasets_have_the_papers_shapes_and_never_clip(machines, milling):
    assert (len(machines.classes), machines.sample_rate, machines[0].duration) == (9, 44_100, 10)
    assert set(machines.normal.table["class"]) == {"band_saw"}
    assert milling.sample_rate == 48_000
    assert set(milling.table["rpm"]) == {804, 1215, 1406}
    assert set(milling.table["feed"]) == {176, 264, 308}
    assert set(milling.table.groupby("take").size()) == {4}
    assert max(np.abs(r.samples).max() for r in machines.recordings + milling.recordings) < 1


def test_a_seed_gives_the_same_sound_and_takes_differ():
    first, again, other = (workshop.machines(takes=2, seconds=0.5, seed=s) for s in (0, 0, 1))
    np.testing.assert_array_equal(first[0].samples, again[0].samples)
    for different in (first[1], other[0]):
        assert abs(np.corrcoef(first[0].samples, different.samples)[0, 1]) < 0.5


@pytest.mark.parametrize("name", ["machines", "milling"])
def test_neither_loudness_nor_the_mean_spectrum_separates_new_takes_perfectly(name, request):
    data = request.getfixturevalue(name)
    clips = data.blocks(data[0].duration)
    folds = PredefinedSplit(data.table["take"].factorize()[0] % 5)
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    loudness, spectrum = (
        cross_val_score(model, inputs, clips.labels, cv=folds).mean()
        for inputs in (
            features.level(clips.samples)[:, None],
            [features.mel_statistics(clip, data.sample_rate)[:64] for clip in clips.samples],
        )
    )
    assert loudness < 0.8
    assert 0.8 < spectrum < 0.99


def test_a_struck_mode_rings_at_its_frequency_and_decays_by_its_quality():
    acoustics = Acoustics(1, 48_000, np.random.default_rng(0))
    ringing = acoustics.ring(np.eye(1, 48_000)[0], [(1000, 100)])
    assert np.abs(np.fft.rfft(ringing)).argmax() == 1000
    early, late = features.rms(ringing[480:960]), features.rms(ringing[2880:3360])
    assert late / early == pytest.approx(np.exp(-np.pi * 1000 / 100 * 0.05), rel=0.02)


def test_teeth_strike_at_the_tooth_pass_rate():
    acoustics = Acoustics(2, 48_000, np.random.default_rng(0))
    clicks = acoustics.impacts(acoustics.shaft(1200, drift=0), [1, 1, 1])
    assert np.count_nonzero(clicks) == pytest.approx(2 * 1200 / 60 * 3, abs=1)


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_sounds_during_its_spans_at_its_level_and_nowhere_else(kind, hum):
    healthy, spans = hum(2, 44_100), [(0.5, 0.508), (1, 1.5)]
    added = add_fault(healthy, kind, spans, level=-6).samples - healthy.samples
    inside = fault_mask(healthy, spans)
    assert not added[~inside].any()
    assert features.level(added[inside]) - features.level(healthy.samples) == pytest.approx(
        -6, abs=0.1
    )


def test_a_fault_that_cannot_be_added_is_refused(hum):
    with pytest.raises(ValueError, match="not within"):
        add_fault(hum(1), "leak", [(0.5, 2)])
    with pytest.raises(ValueError, match="too low"):
        add_fault(hum(1, rate=4000), "squeal", [(0, 1)])
