assert np.allclose(levels, features.decibels(features.stft_power(new.samples, N)), atol=0.5)
assert data.normal.table.iloc[-1][["rpm", "feed"]].equals(
    data.anomalous.table.iloc[-1][["rpm", "feed"]]
)

hertz, line_levels = features.spectrum(chosen[0].samples, rate, rate)
for k in range(1, 7):
    nearby = np.abs(hertz - k * tooth_pass) < tooth_pass / 2
    assert abs(hertz[nearby][line_levels[nearby].argmax()] / (k * tooth_pass) - 1) < 0.015
assert (np.abs(speeds["heard"] / speeds["rpm"] - 1) < 0.02).all()

rise = features.spectrum(worn.samples, rate, 480)[1] - features.spectrum(new.samples, rate, 480)[1]
assert rise[50:200].mean() > rise[1:20].mean() > 0

assert aucs.loc[0.25, "RMS"] < 0.65 < 0.9 < aucs.loc[2, "RMS"]
assert (aucs["RMS, within one job"] > aucs["RMS"] + 0.05).all()
assert (aucs[["crest factor", "kurtosis"]] < 0.75).all(axis=None)

assert leak.iloc[0, 0] > 85
assert leak.iloc[1, 0] == 0
assert 0.85 < leak.iloc[0, 1] / leak.iloc[1, 1] < 0.95
