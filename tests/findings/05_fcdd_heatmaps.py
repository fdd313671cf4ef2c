assert "random weights" in model.description
assert np.flatnonzero(difference < 1e-4).tolist() == list(range(7, 21))

assert trained_on[0].max() < 1 < trained_on[1].min()
assert tested[0].max() > tested[1].min()
assert (counts["false_alarms"].iloc[:2] > 6).all()

knocking, spans = example("knock")
heat, line = detector.heatmap(knocking), np.quantile(healthy_heat, 0.999)
assert all(heat[ms.datasets.fault_mask(knocking, [span])].max() > line for span in spans)

assert marks.mean().idxmax() == "FCDD"
assert marks["FCDD"].idxmin() == "bearing"
assert [alarm[:2] for alarm in detector.alarms(mine)] == [(4, 7)]
