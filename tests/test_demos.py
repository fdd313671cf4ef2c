"""Each demo as an instructor shows it: `machsound demo`, in Chromium, on a 1280 × 720 screen."""

import re
import time
import urllib.error
import urllib.request

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from machsound import demos, widgets
from machsound.__main__ import DEMOS
from machsound.demos import material
from machsound.evaluation import auc, labelled
from machsound.widgets.showpiece import RULES
from tools import browser

pytestmark = pytest.mark.course


@pytest.fixture(scope="module")
def cases():
    return material.cases()


def picture(page):
    return page.locator(browser.PICTURE).screenshot()


def changes_the_picture(page, action):
    before = picture(page)
    action()
    deadline = time.monotonic() + 30
    while picture(page) == before:
        assert time.monotonic() < deadline, "the picture did not change"


def assert_it_fits(page):
    size = "document.documentElement.scrollWidth, document.documentElement.scrollHeight"
    assert page.evaluate(f"[{size}]") == [1280, 720]
    box = page.locator(".machsound-demo").bounding_box()
    assert box["y"] + box["height"] <= 720
    assert page.locator(browser.PICTURE).bounding_box()["width"] >= 1150
    assert "import" not in page.inner_text("body")


@browser.needed
@pytest.mark.parametrize("name", [name for name in DEMOS if name not in ("threshold", "monitor")])
def test_a_slider_demo_fits_the_screen_and_follows_the_keyboard(name):
    getattr(demos, name.replace("-", "_"))()  # Prepares it, if nbval has not.
    with browser.demo(name) as page:
        assert_it_fits(page)
        for _ in range(5):
            page.keyboard.press("Tab")
            if page.locator(".noUi-handle:focus").count():
                break
        for key in "End", "Home":
            page.keyboard.press("Home" if key == "End" else "End")
            page.wait_for_timeout(700)
            changes_the_picture(page, lambda key=key: page.keyboard.press(key))


@browser.needed
def test_the_monitor_demo_raises_its_alarm_and_needs_its_token():
    demos.monitor()
    with browser.demo("monitor") as page:
        assert_it_fits(page)
        changes_the_picture(page, lambda: page.get_by_role("button", name="Replay").press("Enter"))
        assert "since 7 s" in page.get_by_text(re.compile("ALARM")).inner_text()
        page.get_by_role("button", name="Stop").press("Enter")
        page.get_by_text("Stopped. 1 alarm").wait_for()
        changes_the_picture(page, lambda: page.get_by_role("button", name="Listen").press("Enter"))
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with pytest.raises(urllib.error.HTTPError, match="403"):
            direct.open(
                re.match(r"http://127\.0\.0\.1:\d+/", page.url)[0] + "api/kernels/" + "0-0-0-0-0"
            )


def assert_the_counts_are_scikit_learns(page, scored):
    line = page.locator(".widget-html-content:has([data-threshold])").inner_html()
    threshold = float(re.search(r'data-threshold="(.*?)"', line)[1])
    truth, scores = labelled(scored.normal, scored.faulty)
    (quiet, false), (missed, caught) = confusion_matrix(truth, scores > threshold)
    assert f": {false} false alarms in {quiet + false} normal" in line
    assert f"and {caught} caught of {caught + missed} faulty" in line
    return threshold


@browser.needed
def test_the_threshold_demo(cases):
    with browser.demo("threshold") as page:
        assert_it_fits(page)
        chosen = {"Data": next(iter(cases)), "Detector": "spectral"}
        for label, options in ("Detector", list(material.DETECTORS)[1:]), ("Data", list(cases)[1:]):
            for chosen[label] in options:
                menu = page.get_by_label(label)
                changes_the_picture(page, lambda menu=menu: menu.press("ArrowDown"))
                page.wait_for_timeout(300)
                scored = cases[chosen["Data"]][chosen["Detector"]]
                assert assert_the_counts_are_scikit_learns(page, scored) == scored.held_out

        handle = page.locator(".noUi-handle")
        for rule in RULES:
            page.get_by_role("button", name=rule).press("Enter")
            page.get_by_text(f"{rule}: ").wait_for()
            assert_the_counts_are_scikit_learns(page, scored)
        for label in "Faults", "A miss costs", "A false alarm":
            handle.press("End" if "miss" in label else "Home")
            page.wait_for_timeout(700)
            menu = page.get_by_label(label)
            changes_the_picture(page, lambda menu=menu: menu.press("ArrowDown"))
        for mistake in "false alarm", "miss":
            page.get_by_role("button", name=f"Worst {mistake}").press("Enter")
            page.get_by_text(re.compile(f"Playing.*{mistake}")).wait_for()
            page.wait_for_function("document.querySelector('audio').currentTime > 0")

        # 300 moves, far faster than they can be drawn
        page.evaluate("""() => {
            window.frames_shown = 0;
            new MutationObserver(() => window.frames_shown++)
                .observe(document.querySelector("img.widget-image"), {attributeFilter: ["src"]});
            const handle = document.querySelector(".noUi-handle");
            for (const key of ["Home", ...Array(299).fill("ArrowRight"), "End"])
                handle.dispatchEvent(new KeyboardEvent("keydown", {key}));
        }""")
        page.get_by_text(re.compile(r": 0 false alarms.*and 0 caught")).wait_for()
        page.wait_for_timeout(1000)
        assert assert_the_counts_are_scikit_learns(page, scored) > scored.faulty.max()
        assert 0 < page.evaluate("frames_shown") < 30


def test_between_two_states_one_cloud_misses_what_nearest_neighbours_catch(cases):
    scored = cases["saw-two-states (simulated)"]
    aucs = {name: auc(case.normal, case.faulty) for name, case in scored.items()}
    assert aucs["one cloud"] < 0.75 and aucs["spectral"] > 0.95


def test_rarity_and_costs_move_the_cheapest_threshold_and_the_precision(cases):
    demo = widgets.ThresholdDemo(cases)
    scored, thresholds = demo.scored, []
    for demo.fault_share.value, demo.miss_cost.value in (0.5, 10), (0.1, 10), (0.001, 1):
        demo.jump("Least cost")
        thresholds.append(demo.threshold)
        share, cost = demo.fault_share.value, demo.miss_cost.value

        def expected_cost(t, share=share, cost=cost):
            return (1 - share) * np.mean(scored.normal > t) + share * cost * np.mean(
                scored.faulty <= t
            )

        least = min(map(expected_cost, [0, *scored.normal, *scored.faulty]))
        assert expected_cost(thresholds[-1]) == pytest.approx(least)
    assert thresholds[0] < thresholds[1] < thresholds[2]
    demo.slider.value = 0
    assert demo._shift[0].get_text() == "28,771"
    assert demo._plot.dots[1].get_ydata()[0] == pytest.approx(0.1)
