"""Takes one clue out of a task's sound. A detector that then fails was relying on that clue."""

from machsound.audio import Recording
from machsound.evaluation.tasks import Task
from machsound.features import unit_rms


def without_loudness(task: Task) -> Task:
    """Every second brought to the same level."""

    def levelled(recording: Recording) -> Recording:
        return Recording(0.1 * unit_rms(recording.blocks(1.0)).ravel(), recording.sample_rate)

    return task.changed(f"{task.name}, without loudness", levelled)


def below(task: Task, hertz: int) -> Task:
    """Only the sound under `hertz`."""
    return task.changed(f"{task.name}, below {hertz} Hz", lambda sound: sound.resample(2 * hertz))
