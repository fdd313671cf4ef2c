"""The live monitor in JupyterLab and Chromium: how late its alarms are, and its memory.

python -m benchmarks.monitor [MINUTES] [DETECTOR]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil

import machsound as ms
from benchmarks.calls import write_stereo
from machsound.datasets import add_fault, workshop
from tools import browser
from tools.lessons import empty_caches

CELL = 'import machsound as ms\nms.widgets.LiveMonitor(ms.load_detector("saw.safetensors"))'
# Timed by the sound's own clock, from when the page's audio thread had the window's last sample.
# The wall clock would not do: Chromium's fake microphone need not keep to it.
WATCH = """() => {
  window.delays = [];
  const banner = document.querySelector(".machsound [role=status]");
  let last, began;
  window.AudioWorkletNode = class extends AudioWorkletNode {
    constructor(context, ...rest) {
      super(context, ...rest);
      let seconds = 0;
      this.port.addEventListener("message", ({ data }) => {
        seconds += data.length / context.sampleRate;
        began = performance.now() / 1000 - seconds;
        window.lost = began - microphones[0].opened / 1000;
      });
    }
  };
  new MutationObserver(() => {
    const since = banner.textContent.match(/ALARM, since (\\d+) s/)?.[1];
    if (since && since !== last) requestAnimationFrame(() =>
      delays.push(performance.now() / 1000 - began - (Number(since) + 3)));
    last = since;
  }).observe(banner, { childList: true });
}"""


def megabytes(word):
    """The memory of this program's descendants that have `word` in their command."""
    family = psutil.Process().children(recursive=True)
    return sum(p.memory_info().rss for p in family if word in " ".join(p.cmdline())) / 1e6


if __name__ == "__main__":
    minutes = int(sys.argv[1]) if sys.argv[1:] else 10
    kind = getattr(ms, sys.argv[2] if sys.argv[2:] else "SpectralDetector")
    saw = workshop.faults(takes_per_fault=0)
    with tempfile.TemporaryDirectory() as scratch, empty_caches():
        folder = Path(scratch)
        kind().fit(saw).save(folder / "saw.safetensors")
        # Twenty seconds, so that each alarm has ended before the next squeal.
        squealing = add_fault(ms.join(saw.recordings[:2]), "squeal", [(4, 8)]).resample(48_000)
        microphone = write_stereo(folder / "microphone.wav", squealing, 3 * minutes + 3)
        lab = browser.Lab(folder)
        try:
            with lab.notebook(CELL, microphone=microphone) as page:
                page.evaluate(WATCH)
                page.get_by_role("button", name="Listen").click()
                for minute in range(1, minutes + 1):
                    page.wait_for_timeout(60_000)
                    page.request_gc()
                    kernel, tab = megabytes("ipykernel"), megabytes("type=renderer")
                    heap = page.evaluate("performance.memory.usedJSHeapSize") / 1e6
                    print(
                        f"{minute} min: kernel {kernel:.0f} MB, page {tab:.0f} MB, of which "
                        f"JavaScript {heap:.0f} MB. The sound is {page.evaluate('lost'):.2f} s "
                        "behind the wall clock.",
                        flush=True,
                    )
                delays = page.evaluate("delays")
                print(page.locator(".machsound [role=status]").inner_text())
        finally:
            lab.close()
    print(
        f"{len(delays)} alarms: median {np.median(delays):.2f} s late, at most {max(delays):.2f} s"
    )
