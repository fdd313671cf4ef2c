"""One call that fits and judges several detectors on several tasks."""

import copy
import os
import time
from collections.abc import Iterable, Mapping

import joblib
import numpy as np
import pandas as pd

from machsound.datasets.sounds import is_folder
from machsound.detectors.alarms import Alarm, Verdicts
from machsound.detectors.base import Detector
from machsound.evaluation.intervals import intervals, share_interval
from machsound.evaluation.scores import auc, outcome, partial_auc
from machsound.evaluation.standard import NAMES, load_task
from machsound.evaluation.tasks import Task, folder_tasks
from machsound.paths import PathLike

STRETCH_SECONDS = 15
MEASURES = ("AUC", "pAUC", "false alarms", "recall")


def evaluate(
    detectors: Detector | Iterable[Detector] | Mapping[str, Detector],
    tasks: Task | PathLike | Iterable[Task | PathLike],
    *,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Judge each detector on each task, and give a row for each (task, detector).

    A fitted detector is judged as it is. Of any other, a copy is fitted on each task's training
    sound. A task is a `Task`, the name of a standard one, or a folder for `folder_tasks`. The
    columns say what its alarms did, and then give `MEASURES`, the seconds to fit and to score, and
    the ends of the 95% intervals.
    `n_jobs` is joblib's, and `joblib.parallel_config` chooses where the jobs run.
    """
    named, listed = _name_detectors(detectors), _list_tasks(tasks)
    if not named or not listed:
        raise ValueError("evaluate needs at least one detector and one task.")
    index = pd.MultiIndex.from_product(
        [[t.name for t in listed], named], names=["task", "detector"]
    )
    if index.has_duplicates:
        raise ValueError(f"Two tasks share the name {index[index.duplicated()][0][0]!r}.")
    jobs = (joblib.delayed(_judge)(kind, task) for task in listed for kind in named.values())
    return pd.DataFrame(joblib.Parallel(n_jobs)(jobs), index)


def _name_detectors(
    detectors: Detector | Iterable[Detector] | Mapping[str, Detector],
) -> dict[str, Detector]:
    if isinstance(detectors, Mapping):
        named = dict(detectors)
    else:
        listed = list(detectors) if isinstance(detectors, Iterable) else [detectors]
        named = {getattr(item, "__name__", type(item).__name__): item for item in listed}
        if len(named) < len(listed):
            raise ValueError('Two detectors are of one kind. Name them: {"mine": detector, ...}.')
    for name, detector in named.items():
        if not isinstance(detector, Detector):
            raise TypeError(f"{name} is not a detector. Pass instances: SpectralDetector().")
    return named


def _list_tasks(tasks: Task | PathLike | Iterable[Task | PathLike]) -> list[Task]:
    if isinstance(tasks, Task):
        return [tasks]
    if isinstance(tasks, str | os.PathLike):
        if tasks in NAMES:
            return [load_task(str(tasks))]
        if not is_folder(tasks):
            raise FileNotFoundError(f"{tasks} is no folder, and none of {', '.join(NAMES)}.")
        return folder_tasks(tasks)
    return [task for item in tasks for task in _list_tasks(item)]


def _judge(detector: Detector, task: Task) -> dict[str, float]:
    start = time.perf_counter()
    if not hasattr(detector, "threshold_"):
        detector = copy.deepcopy(detector).fit(task.training_takes())
    fitted = time.perf_counter()
    heard = detector.verdicts(task.normal), detector.verdicts(task.faulty)
    seconds = {"fit, s": fitted - start, "score, s": time.perf_counter() - fitted}

    normal, faulty = (_groups(detector, verdicts, task.per) for verdicts in heard)
    pooled = np.concatenate(normal), np.concatenate(faulty)
    result = outcome(*pooled, detector.threshold_)
    values = auc(*pooled), partial_auc(*pooled), result.false_alarm_rate, result.recall
    row = _alarm_measures(detector, *heard) | dict(zip(MEASURES, values, strict=True)) | seconds
    for domain in sorted(set(task.domains)):  # As DCASE has since 2022: against all the faults
        row[f"AUC {domain}"] = auc(pooled[0][np.equal(task.domains, domain)], pooled[1])
    for measure, (low, high) in zip(
        MEASURES, intervals(normal, faulty, detector.threshold_), strict=True
    ):
        row |= {f"{measure} low": low, f"{measure} high": high}
    for measure, groups in ("healthy time in alarm", normal), ("faulty time in alarm", faulty):
        low, high = share_interval(row[measure], len(groups))
        row |= {f"{measure} low": low, f"{measure} high": high}
    return row


def _alarm_measures(
    detector: Detector, healthy: list[Verdicts], faulty: list[Verdicts]
) -> dict[str, float]:
    """What the owner of the machine would see. A faulty recording is faulty from its start."""
    false, true = ([detector.alarms_in(each) for each in part] for part in (healthy, faulty))
    healthy_seconds, faulty_seconds = (
        detector.window_seconds_ * sum(each.shares.sum() for each in part)
        for part in (healthy, faulty)
    )
    delays = [alarms[0].raised for alarms in true if alarms]
    return {
        "healthy time in alarm": min(1, _seconds_in(false) / healthy_seconds),
        "faulty time in alarm": min(1, _seconds_in(true) / faulty_seconds),
        "false alarms an hour": 3600 * sum(map(len, false)) / healthy_seconds,
        "faults caught": len(delays) / len(faulty),
        "delay, s": float(np.median(delays)) if delays else np.inf,
    }


def _seconds_in(alarms_of_each: list[list[Alarm]]) -> float:
    return sum(alarm.end - alarm.start for alarms in alarms_of_each for alarm in alarms)


def _groups(detector: Detector, recordings: list[Verdicts], per: str) -> list[np.ndarray]:
    """Scores, in groups that are roughly independent: files, or long stretches of long files."""
    if per == "file":
        return list(detector.alarm_rule_.alarm_levels(recordings)[:, None])
    groups = []
    for scores in (verdicts.timeline for verdicts in recordings):
        stretches = len(scores) * detector.window_seconds_ // STRETCH_SECONDS
        groups += np.array_split(scores, min(len(scores), max(1, int(stretches))))
    return groups
