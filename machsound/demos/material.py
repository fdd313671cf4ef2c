"""What the demos show. It is worked out once and stored, so that a lecture never waits."""

import functools
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy

import machsound as ms
from machsound import evaluation, features
from machsound.audio import Recording
from machsound.datasets import workshop
from machsound.paths import data_folder, write_atomically
from machsound.reading import Sound
from machsound.widgets.showpiece import Scored

Arrays = dict[str, np.ndarray]

RATE = 44_100
DETECTORS = {
    "spectral": "SpectralDetector",
    "autoencoder": "AutoencoderDetector",
    "FCDD": "FCDDDetector",
    "loudness": "LoudnessDetector",
}
SIMULATED_TASKS = ("factory-bearing", "saw-new-takes")
REAL_TASKS = ("laser-later", "motor-new-speed")


def _file(name: str) -> Path:
    return data_folder() / "demos" / f"{name}.safetensors"


def _store(name: str, arrays: Arrays) -> None:
    whole = {key: np.array(array, order="C") for key, array in arrays.items()}
    write_atomically(_file(name), safetensors.numpy.save(whole))


def _stored(make: Callable[[], Arrays]) -> Callable[[], Arrays]:
    """Read what `make` gave before, or else run it and store that."""

    @functools.wraps(make)
    def read_or_make() -> Arrays:
        try:
            return safetensors.numpy.load(_file(make.__name__).read_bytes())
        except (OSError, safetensors.SafetensorError):
            print(
                "This demo is not prepared, so that is done now: machsound prepare does it ahead."
            )
            _store(make.__name__, arrays := make())
            return arrays

    return read_or_make


def prepare(folders: Sequence[str] = ()) -> None:
    """Work out everything afresh. The threshold demo also gets each of your own `folders`."""
    own = [evaluation.own_task(ms.load_dataset(folder)) for folder in folders]
    _file("saw_detector").unlink(missing_ok=True)
    for part in machines, knock, replay, search:
        _store(part.__name__, part.__wrapped__())  # type: ignore[attr-defined]
    _store("scores", _score_tasks(own))


@_stored
def machines() -> Arrays:
    data = workshop.machines(takes=1, seconds=1)
    return {
        f"{name} (simulated)": data.of_class(name)[0].samples
        for name in ("band_saw", "drill_600", "mill")
    }


def saw_detector() -> "ms.FCDDDetector":
    try:
        return ms.load_detector(_file("saw_detector"))  # type: ignore[return-value]
    except (OSError, ValueError):
        detector = ms.FCDDDetector().fit(workshop.faults(takes_per_fault=0))
        detector.save(_file("saw_detector"))
        return detector


def _new_healthy_take() -> Recording:
    return workshop.faults(healthy_takes=9, takes_per_fault=0)[-1]


@_stored
def knock() -> Arrays:
    takes, detector = workshop.faults().of_class("knock"), saw_detector()
    return {
        "samples": takes[-1].samples,
        "heat": detector.heatmap(takes[-1]),
        "faults": np.array(takes.table["faults"].iloc[-1]),
        "threshold": np.quantile(detector.heatmap(_new_healthy_take()), 0.999),
    }


@_stored
def replay() -> Arrays:
    healthy = _new_healthy_take()
    faulty = ms.datasets.add_fault(healthy, "squeal", [(2, 7)], level=-3)
    return {"samples": np.concatenate([healthy.excerpt(5).samples, faulty.samples])}


@_stored
def search() -> Arrays:
    data = workshop.milling(microphones=1)
    detector = ms.GANDetector().fit(data)
    target, imitations = detector.imitations(data.anomalous[-1].excerpt(0, 1))
    band = np.array(features.full_band(data.sample_rate))
    return {"target": target, "imitations": imitations, "band": band}


@_stored
def scores() -> Arrays:
    return _score_tasks([])


def cases() -> dict[str, dict[str, Scored]]:
    """For each set of data and each detector, what the threshold demo shows."""
    arrays = scores()
    return {
        task: {name: _unpack(arrays, f"{place}/{name}/") for name in DETECTORS}
        for place, task in enumerate(json.loads(arrays["tasks"].tobytes()))
    }


def _unpack(arrays: Arrays, start: str) -> Scored:
    training_max, held_out, rate = arrays[start + "numbers"].tolist()
    sounds = (Recording(samples, int(rate)) for samples in arrays[start + "sounds"])
    return Scored(
        arrays[start + "normal"], arrays[start + "faulty"], training_max, held_out, *sounds
    )


def _score_tasks(own: list[evaluation.Task]) -> Arrays:
    tasks = [*own, *map(ms.load_task, SIMULATED_TASKS)]
    try:
        tasks += [ms.load_task(name) for name in REAL_TASKS]
    except ConnectionError:
        print("The real recordings cannot be fetched, so the demo will have simulated sound only.")
    arrays = {"tasks": np.frombuffer(json.dumps([task.name for task in tasks]).encode(), np.uint8)}
    for place, task in enumerate(tasks):
        for name, kind in DETECTORS.items():
            scored = _score(getattr(ms, kind), task)
            arrays |= {f"{place}/{name}/{key}": value for key, value in scored.items()}
    return arrays


def _score(kind: type[ms.Detector], task: evaluation.Task) -> Arrays:
    detector = kind().fit(task.train)
    by_the_paper = kind(threshold="training_max").fit(task.train)  # The cache has its weights.

    def seconds(sounds: list[Sound]) -> np.ndarray:
        return np.concatenate([batch for sound in sounds for batch in detector.windows(sound)])

    windows = seconds(task.normal), seconds(task.faulty)
    normal, faulty = map(detector.score_windows, windows)
    return {
        "normal": normal,
        "faulty": faulty,
        "numbers": np.array([by_the_paper.threshold_, detector.threshold_, detector.sample_rate_]),
        "sounds": np.stack([windows[0][normal.argmax()], windows[1][faulty.argmin()]]),
    }
