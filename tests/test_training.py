import functools
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

import machsound as ms
from machsound import cache, models
from machsound.training import apply, latent, search, seeded, train, train_gan

BLOCKS = np.random.default_rng(0).normal(size=(40, 8))


def fit(
    blocks=BLOCKS, loss=models.autoencoder_loss, start=0, change=lambda model: None, **settings
):
    with seeded(start):
        model = models.SparseAutoencoder(8, 4)
    change(model)
    history = train(model, loss, [blocks], **{"epochs": 3, "validation": [BLOCKS]} | settings)
    return model, history


def was_cached(capsys):
    return "from the cache" in capsys.readouterr().out


def test_training_learns_and_shows_progress(capsys):
    labels = (BLOCKS[:, 0] > 0).astype(int)
    model = models.ShallowNet(8, classes=2)
    history = train(model, models.classifier_loss, [BLOCKS, labels], epochs=60, learning_rate=0.02)
    assert history["training"].iloc[-1] < history["training"].iloc[0] / 5
    assert (apply(model, BLOCKS).argmax(axis=1) == labels).all()
    assert "60/60" in capsys.readouterr().out


def test_a_second_run_comes_whole_from_the_cache(capsys):
    first, history = fit()
    assert not was_cached(capsys)
    second, loaded = fit()
    assert was_cached(capsys)
    assert not second.training
    torch.testing.assert_close(first.state_dict(), second.state_dict(), rtol=0, atol=0)
    pd.testing.assert_frame_equal(history, loaded)


@pytest.mark.parametrize(
    "change",
    [
        {"blocks": BLOCKS + 1e-6 * np.eye(40, 8)},
        {"epochs": 4},
        {"seed": 1},
        {"start": 1},
        {"loss": partial(models.autoencoder_loss, beta=1)},
        {"change": lambda model: model.encoder.requires_grad_(False)},
    ],
)
def test_other_data_or_settings_train_again(change, capsys):
    fit()
    fit(**change)
    assert not was_cached(capsys)


def test_other_code_trains_again(monkeypatch, capsys):
    fit()
    monkeypatch.setattr(cache, "_code_version", lambda: "edited")
    fit()
    monkeypatch.setattr(cache, "_LOADED_VERSION", "edited")
    fit()
    assert not was_cached(capsys)
    fit()
    assert was_cached(capsys)


def students_loss(model, blocks):
    return model.score(blocks).mean()


@pytest.mark.parametrize(
    "own", [{"loss": students_loss}, {"change": lambda m: setattr(m, "encode", lambda x: x[:, :4])}]
)
def test_a_students_own_code_is_never_cached(own, data_folder):
    fit(**own)
    assert not data_folder.exists()


def test_a_damaged_cache_is_replaced(data_folder, capsys):
    first, _ = fit()
    (file,) = (data_folder / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:-10])
    again, _ = fit()
    assert not was_cached(capsys)
    torch.testing.assert_close(first.state_dict(), again.state_dict())


def test_a_gan_trains_both_networks_and_caches_both(capsys):
    def trained(train=train_gan):
        with seeded(0):
            pair = nn.ModuleList([models.Generator(), models.Discriminator()])
        train(*pair, np.zeros((4, 128, 128)), epochs=2)
        return pair

    untrained, first, second = trained(lambda *_, **__: None), trained(), trained()
    assert was_cached(capsys)
    torch.testing.assert_close(first.state_dict(), second.state_dict(), rtol=0, atol=0)
    for before, after in zip(untrained, first, strict=True):
        assert not torch.equal(next(before.parameters()), next(after.parameters()))


def test_the_search_finds_the_known_minimum_and_leaves_the_generator_alone():
    # It can draw any top row and nothing else, so the least loss is the rest of the image.
    generator = nn.Sequential(nn.Linear(100, 4, bias=False), nn.Unflatten(1, (2, 2)))
    generator[0].weight.data = torch.eye(4, 100) * torch.tensor([[1], [1], [0], [0]])
    weights = generator[0].weight.clone()
    images = np.array([[[2.0, -1], [0, 0]], [[1, 1], [3, 4]]])
    found = search(generator, images, steps=200)
    assert found.losses[:, -1] == pytest.approx([0, 25], abs=1e-3)
    assert (np.diff(found.losses) <= 0).all()
    drawn = apply(generator, found.z[:, 5])
    assert ((images - drawn) ** 2).sum(axis=(1, 2)) == pytest.approx(found.losses[:, 5], abs=1e-4)
    assert torch.equal(generator[0].weight, weights)


def test_a_search_is_cached_but_a_detectors_scoring_stores_nothing(data_folder, monkeypatch, hum):
    detector = ms.GANDetector(epochs=1, steps=2).fit(hum())
    detector.timeline(hum(3))
    assert len(list(data_folder.glob("cache/*"))) == 1  # Its weights

    images = np.zeros((2, 128, 128))
    first = search(detector.generator_, images, steps=2)
    assert (search(detector.generator_, images + 1, steps=2).losses != first.losses).all()
    monkeypatch.setattr(latent, "_descend", None)
    np.testing.assert_equal(search(detector.generator_, images, steps=2), first)


def test_a_network_left_in_training_mode_gives_the_same_answers_and_can_train_on():
    blocks = np.random.default_rng(0).normal(size=(8, 224)).astype("f4")
    fcdd, cnn = models.FCDD(), models.ConvNet1D(classes=2)
    for network, function in (
        (fcdd, fcdd.score),
        (cnn, cnn),
        (cnn, functools.partial(ms.explain.grad_cam, cnn)),
        (cnn, functools.partial(ms.explain.occlusion, cnn)),
    ):
        network.eval()
        expected = apply(function, blocks)
        network.train()
        np.testing.assert_array_equal(apply(function, blocks), expected)
        assert all(layer.training for layer in network.modules())
