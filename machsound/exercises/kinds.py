"""The two kinds of exercise, and how each judges an answer."""

import copy
import html
import inspect
import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

Function = Callable[..., Any]


class Verdict(NamedTuple):
    state: Literal["right", "not yet right", "not tried yet"]
    remark: str = ""

    def __repr__(self) -> str:
        return f"{self.state.capitalize()}. {self.remark}".strip()

    def _repr_html_(self) -> str:
        colour = {"right": "#009E73", "not yet right": "#E69F00"}.get(self.state, "#999999")
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="border-left: 5px solid {colour}; '
            f'padding: 4px 10px"><b>{self.state.capitalize()}.</b> '
            f"{html.escape(self.remark)}</div>"
        )


NOT_TRIED = Verdict("not tried yet", "Replace the ... with your answer, and run the cell again.")


class Shown(str):
    """Markdown that a notebook renders."""

    def _repr_markdown_(self) -> str:
        return str(self)


def equal(result: Any, expected: Any, *_case: Any) -> bool:
    """The same numbers in the same shape, as arrays, tensors or lists."""
    mine, theirs = numbers(result), numbers(expected)
    if mine.size == theirs.size <= 1:  # Nothing, or one number, however it is wrapped
        mine, theirs = mine.ravel(), theirs.ravel()
    return mine.shape == theirs.shape and np.allclose(mine, theirs, 1e-3, 1e-5, equal_nan=True)


def numbers(value: Any) -> np.ndarray:
    return np.asarray(value.detach() if hasattr(value, "detach") else value, dtype=float)


@dataclass(frozen=True)
class Coding:
    """Write a function. It is called with each of `cases()`, and `agrees` with `answer` or not.

    `agrees(result, expected, *case)` can accept more than one result. `mistakes` maps each hint
    to a function that makes that mistake, which is recognised by giving the same results. Any
    other wrong answer gets the `reminder`.
    """

    answer: Function
    why: str
    cases: Callable[[], Sequence[tuple]]
    mistakes: Mapping[str, Function]
    agrees: Callable[..., bool] = equal
    reminder: str = ""

    def check(self, function: Any) -> Verdict:
        if not callable(function):
            return _wrong("Pass the function itself, with no brackets after its name.")
        cases = self.cases()
        try:
            results = _results(function, cases)
        except Exception as error:
            return _wrong(f"On one of the test inputs it raised {type(error).__name__}: {error}")
        if all(result is ... for result in results):
            return NOT_TRIED
        if all(result is None for result in results):
            return _wrong("It returns nothing. Add a return.")
        passed = self._matches(results, self.answer, cases, self.agrees)
        if all(passed):
            return Verdict("right", self.why)
        for hint, mistake in self.mistakes.items():
            if all(self._matches(results, mistake, cases, equal)):
                return _wrong(hint)
        place = passed.index(False)
        (expected,) = _results(self.answer, [cases[place]])
        return _wrong(
            f"It passes {sum(passed)} of {len(cases)} tests. "
            f"Given {', '.join(map(_brief, cases[place]))}, it returns {_brief(results[place])}. "
            + (self.reminder or f"It should return {_brief(expected)}.")
        )

    def solution(self) -> str:
        return f"```python\n{textwrap.dedent(inspect.getsource(self.answer))}```\n\n{self.why}"

    @staticmethod
    def _matches(
        results: list[Any], other: Function, cases: Sequence[tuple], agrees: Callable[..., bool]
    ) -> list[bool]:
        def match(result: Any, expected: Any, case: tuple) -> bool:
            try:
                return bool(agrees(result, expected, *case))
            except (TypeError, ValueError, IndexError, RuntimeError):  # Not even the right type
                return False

        return list(map(match, results, _results(other, cases), cases))


@dataclass(frozen=True)
class Question:
    """Give a letter or a number. `mistakes` maps each hint to the wrong answer that earns it."""

    answer: str | float
    why: str
    mistakes: Mapping[str, str | float]
    within: float = 0.005  # A share of the answer, to allow for rounding

    def check(self, given: Any) -> Verdict:
        by_letter = isinstance(self.answer, str)
        try:
            given = given.strip(" ().").lower() if by_letter else float(str(given).rstrip(" %"))
        except (AttributeError, TypeError, ValueError):
            return _wrong(
                "Answer with a letter in quotes." if by_letter else "Answer with a number."
            )
        if self._same(given, self.answer):
            return Verdict("right", self.why)
        otherwise = "Choose one of the letters." if by_letter else "Go through the steps again."
        near = [hint for hint, wrong in self.mistakes.items() if self._same(given, wrong)]
        exact = [hint for hint in near if self.mistakes[hint] == given]
        return _wrong([*exact, *near, otherwise][0])

    def solution(self) -> str:
        return f"**{self.answer}.** {self.why}"

    def _same(self, given: Any, other: Any) -> bool:
        return (
            given == other
            if isinstance(other, str)
            else math.isclose(given, other, rel_tol=self.within)
        )


def _wrong(hint: str) -> Verdict:
    return Verdict("not yet right", hint)


def _results(function: Function, cases: Sequence[tuple]) -> list[Any]:
    with np.errstate(all="ignore"):
        return [function(*copy.deepcopy(case)) for case in cases]  # It may change its arguments.


def _brief(value: Any) -> str:
    if callable(value):
        return "a function"
    if hasattr(value, "shape") and math.prod(value.shape) > 8:
        return f"an array of shape {tuple(value.shape)}"
    with np.printoptions(precision=4):
        return textwrap.shorten(str(value), 80, placeholder=" ...")
