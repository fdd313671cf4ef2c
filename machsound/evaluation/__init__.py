"""Measures of a set of scores, detection tasks, and the comparison of detectors on them."""

from machsound.evaluation.changes import below, without_loudness
from machsound.evaluation.comparison import evaluate
from machsound.evaluation.scores import (
    Outcome,
    auc,
    cheapest_threshold,
    labelled,
    outcome,
    partial_auc,
)
from machsound.evaluation.standard import (
    NEW_SPLITS,
    NOISY_TASKS,
    REAL_TASKS,
    benchmark_results,
    lesson_tasks,
    load_task,
)
from machsound.evaluation.tasks import Task, folder_tasks, own_task

__all__ = [
    "NEW_SPLITS",
    "NOISY_TASKS",
    "REAL_TASKS",
    "Outcome",
    "Task",
    "auc",
    "below",
    "benchmark_results",
    "cheapest_threshold",
    "evaluate",
    "folder_tasks",
    "labelled",
    "lesson_tasks",
    "load_task",
    "outcome",
    "own_task",
    "partial_auc",
    "without_loudness",
]
