import librosa
import numpy as np
import pytest
from scipy import stats

from machsound import features
from machsound.evaluation import auc, cheapest_threshold, outcome

SINE = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(16_000) / 16_000, dtype="f4")


def test_level_crest_factor_and_kurtosis_of_a_sine():
    assert features.level(SINE) == pytest.approx(-9.031, abs=1e-3)
    assert features.crest_factor(SINE) == pytest.approx(2**0.5, abs=1e-4)
    assert features.kurtosis(SINE) == pytest.approx(1.5, abs=1e-4)
    skewed = np.random.default_rng(0).exponential(size=(3, 500))
    np.testing.assert_allclose(features.kurtosis(skewed), stats.kurtosis(skewed, 1, fisher=False))


def test_the_stft_is_librosas_and_reads_a_sines_level(hum):
    samples = hum(1).samples
    theirs = np.abs(librosa.stft(samples, n_fft=256, hop_length=100, center=False)) ** 2
    ours = features.stft_power(samples, 256, 100)
    np.testing.assert_allclose(ours, theirs * 2 / 128**2, rtol=1e-2, atol=1e-11)
    hertz, levels = features.spectrum(SINE, 16_000, 1024)
    assert hertz[levels.argmax()] == 1000
    assert levels.max() == pytest.approx(-9.031, abs=0.01)


@pytest.mark.parametrize(("band", "row"), [(None, 17), ((0, 2000), 64), ((900, 1300), 32)])
def test_a_tone_lands_on_its_row_of_the_image(band, row):
    (image,) = features.spectrogram_images(SINE[None], 16_000, band)
    assert image.shape == (128, 128)
    assert (np.abs(image.argmax(axis=0) - row) <= 1).all()


def test_a_band_above_the_nyquist_frequency_is_refused():
    with pytest.raises(ValueError, match="0 to 8000 Hz"):
        features.spectrogram_images(SINE[None], 16_000, (0, 9000))


def test_silence_gives_finite_features():
    silence = np.zeros((1, 8000), "f4")
    assert np.isfinite(features.mel_statistics(silence, 8000)).all()
    assert np.isfinite(features.spectrogram_images(silence, 8000)).all()
    assert not features.unit_rms(silence).any()


def test_counts_and_rates_worked_out_by_hand():
    normal, anomalous = np.array([1, 2, 3, 6]), np.array([3, 5, 7, 8, 9])
    result = outcome(normal, anomalous, threshold=3)
    assert result == (3, 1, 1, 4)
    assert (result.false_alarm_rate, result.recall, result.precision) == (0.25, 0.8, 0.8)
    assert auc(normal, anomalous) == pytest.approx(17.5 / 20)
    assert outcome(normal, anomalous, cheapest_threshold(normal, anomalous)).accuracy == 7 / 9
