def mean_level(recording, low, high):
    hertz, levels = features.spectrum(
        recording.samples, recording.sample_rate, recording.sample_rate // 20
    )
    return levels[(hertz > low) & (hertz < high)].mean()


assert np.allclose(tone(7000, 8000).samples, -tone(1000, 8000).samples, atol=1e-6)
assert abs(mean_level(careful, 100, 2400) - mean_level(machine, 100, 2400)) < 0.5
assert mean_level(careless, 100, 2400) > mean_level(machine, 100, 2400) + 3
assert mean_level(clipped, 8000, 20_000) > mean_level(machine, 8000, 20_000) + 3

ranges = levels.groupby("class")["level"].agg(["min", "max"]).sort_values("min")
assert (ranges["max"] - ranges["min"] > 3).all()
assert (ranges["max"].to_numpy()[:-1] > ranges["min"].to_numpy()[1:]).all()
assert "clipping" in ms.check_recording(ms.Recording(overdriven, rate)).kinds
