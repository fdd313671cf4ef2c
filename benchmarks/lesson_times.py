"""Each lesson's running time and its kernel's peak memory, from empty caches.

python -m benchmarks.lesson_times [DATA or "default"] [LESSON PREFIXES...]
"""

import sys
import time

import pandas as pd

from tools import lessons

PEAK_BYTES = """
import sys, psutil
if sys.platform == "win32":
    print(psutil.Process().memory_info().peak_wset)
else:
    import resource
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(peak if sys.platform == "darwin" else 1024 * peak)
"""


def measure(lesson, data):
    with lessons.empty_caches():
        start = time.perf_counter()
        notebook = lessons.run(lesson, data=None if data == "default" else data, then=PEAK_BYTES)
        seconds = time.perf_counter() - start
    return {
        "seconds": round(seconds),
        "GB": round(int(notebook.cells[-1].outputs[0].text) / 1e9, 1),
    }


if __name__ == "__main__":
    data, *prefixes = sys.argv[1:] or ["default"]
    table = pd.DataFrame({path.stem: measure(path, data) for path in lessons.chosen(prefixes)}).T
    print(table.to_string(), f"\nThe course: {table['seconds'].sum() / 60:.1f} minutes")
