import re

import nbformat
import numpy as np
import pytest
import torch

from machsound.exercises import check, every_exercise, solution
from machsound.paths import lessons

EXERCISES = dict(every_exercise())


def exercise_cells(lesson):
    cells = nbformat.read(lesson, 4).cells
    return [cell.source for cell in cells if cell.cell_type == "code" and "check(" in cell.source]


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_and_each_usual_mistake_gets_its_own_hint(name):
    exercise = EXERCISES[name]
    assert check(name, exercise.answer) == ("right", exercise.why)
    assert exercise.why in solution(name)
    assert len(exercise.mistakes) >= 2
    for hint, mistake in exercise.mistakes.items():
        assert check(name, mistake) == ("not yet right", hint)


@pytest.mark.parametrize("name", EXERCISES)
def test_nonsense_is_wrong_and_raises_nothing(name):
    def fails(*_):
        raise KeyError("<b>")

    answers = [fails, lambda *_: "text", lambda *_: 0, lambda *_: np.nan, lambda *_: [[1], []]]
    for answer in *answers, "?", -1, float("nan"), [1, 2], np.ones(3):
        verdict = check(name, answer)
        assert verdict.state == "not yet right"
        assert verdict._repr_html_().count("<b>") == 1


def test_each_lesson_has_three_untouched_exercises_and_each_exercise_a_lesson():
    names = []
    for lesson in lessons()[1:]:
        cells = exercise_cells(lesson)
        assert len(cells) >= 3, lesson.name
        for cell in cells:
            *body, last = cell.splitlines()
            scope = {"check": check}
            exec("\n".join(body), scope)
            assert eval(last, scope).state == "not tried yet"
            name, argument = re.fullmatch(r'check\("(\w+)", (\w+)\)', last).groups()
            names.append(name)
            if callable(stub := scope[argument]):
                assert stub.__code__.co_argcount == len(EXERCISES[name].cases()[0])
    assert sorted(names) == sorted(EXERCISES)


def cheapest_between_scores(normal, anomalous, cost):
    scores = np.sort(np.r_[normal, anomalous])
    middles = np.r_[-np.inf, (scores[1:] + scores[:-1]) / 2, np.inf]
    return min(middles, key=lambda t: (normal > t).sum() + cost * (anomalous <= t).sum())


def loss_as_in_the_lesson(phi, anomalous):
    s = ((phi**2 + 1) ** 0.5 - 1).mean()
    return -torch.log(1 - torch.exp(-s)) if anomalous else s


def any_quarter(takes):
    names = np.random.default_rng().permutation(np.unique(takes))
    return np.isin(takes, names[: len(names) // 4 + 1])


def step_in_place(generator, x, z, rate):
    (x - generator(z)).square().sum().backward()
    with torch.no_grad():
        z -= rate * z.grad
    return z


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("alias", "3000"),
        ("tooth_pass", 182),
        ("real_alarms", 8),
        ("recording_flaw", " C "),
        ("headroom", lambda x: 10 * np.log10(1 / max(x**2))),
        (
            "overlapping_blocks",
            lambda x, n, hop: [x[i : i + n] for i in range(0, len(x) - n + 1, hop)],
        ),
        ("split_by_take", lambda takes: [take in sorted(set(takes))[::5] for take in takes]),
        ("split_by_take", any_quarter),
        (
            "cross_entropy",
            lambda z, y: torch.nn.functional.cross_entropy(torch.tensor(z), torch.tensor(y)),
        ),
        ("vote", lambda answers: max(answers, key=list(answers).count)),
        ("held_out_threshold", lambda s, rate: sorted(s)[int((1 - rate) * len(s))]),
        ("auc", lambda normal, anomalous: np.mean(anomalous[:, None] > normal)),
        ("pseudo_huber", loss_as_in_the_lesson),
        ("crest_factor", lambda x: np.abs(x).max() / np.sqrt(np.mean(x**2))),
        ("search_step", step_in_place),
        ("cheapest_threshold", cheapest_between_scores),
        ("alarm_rule", lambda s, t, n: any(all(s[i : i + n] > t) for i in range(len(s) - n + 1))),
    ],
)
def test_other_right_answers_pass(name, answer):
    assert check(name, answer).state == "right"


def test_an_answer_that_fits_only_the_example_fails():
    verdict = check("overlapping_blocks", lambda x, n, hop: [x[0:3], x[2:5]])
    assert "passes 0 of" in verdict.remark


def test_a_forgotten_return_is_pointed_out():
    def headroom(samples):
        np.abs(samples).max()

    assert "Add a return" in check("headroom", headroom).remark
    with pytest.raises(ValueError, match="only alias"):
        check("alais", 1)
