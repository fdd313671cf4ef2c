"""Every detector, and PyOD's, on every task. Writes the results that lesson 08 reads.

python -m benchmarks.detectors             measure again, which takes about 20 minutes on 2 cores
python -m benchmarks.detectors FCDD GAN    only these, and keep the other rows
python -m benchmarks.detectors tables      only print the tables of docs/results.md
"""

import sys
from functools import partial

import pandas as pd

import machsound as ms
from machsound.evaluation import NEW_SPLITS, NOISY_TASKS, REAL_TASKS, below, without_loudness
from machsound.evaluation.standard import RESULTS, benchmark_results
from tools.lessons import empty_caches

SEEDS = (0, 3, 4)  # The factory's seeds 1 and 2 served to design SpectralDetector.
NETWORKS = {"autoencoder": ms.AutoencoderDetector, "FCDD": ms.FCDDDetector, "GAN": ms.GANDetector}
PAPERS_CHOICES = {"autoencoder, no emphasis": partial(ms.AutoencoderDetector, emphasis=False)}


def quick_detectors():
    from benchmarks import peers

    return {
        "spectral": ms.SpectralDetector,
        "spectral at 5%": partial(ms.SpectralDetector, 0.05),
        "one cloud": ms.OneCloudDetector,
        "loudness": ms.LoudnessDetector,
        "one-class SVM": ms.OneClassSVMDetector,
        "Gaussian mixture": ms.GaussianMixtureDetector,
        "PyOD embedding": peers.PyODEmbedding,
        "PyOD autoencoder": peers.PyODAutoencoder,
    }


def runs():
    """(detectors, tasks, seed). The networks are slow, so they are left out of most other tasks."""
    real, splits = ([ms.load_task(name) for name in names] for names in (REAL_TASKS, NEW_SPLITS))
    steady = real[0], real[3]
    changed = [*map(without_loudness, steady), *(below(task, 2000) for task in steady)]
    for seed in SEEDS:
        simulated = [ms.load_task(name, seed=seed) for name in (*NOISY_TASKS, "saw-new-takes")]
        yield quick_detectors() | NETWORKS, real, seed
        yield quick_detectors(), simulated, seed
        if seed == SEEDS[0]:
            yield quick_detectors(), splits, seed
            yield NETWORKS, simulated[-1:], seed
            yield quick_detectors() | NETWORKS | PAPERS_CHOICES, changed, seed
            yield PAPERS_CHOICES, steady, seed


def measure(only):
    tables, planned = [], list(runs())  # First, so that the downloads stay in the usual folder
    with empty_caches():
        for kinds, tasks, seed in planned:
            if detectors := {
                name: kinds[name](seed=seed) for name in only or kinds if name in kinds
            }:
                tables.append(ms.evaluate(detectors, tasks, n_jobs=-1).assign(seed=seed))
                print(f"Done: {', '.join(detectors)}, seed {seed}", flush=True)
    # No timings: the jobs share the cores. benchmarks.calls times each detector alone.
    table = pd.concat(tables).drop(columns=["fit, s", "score, s"]).round(4).reset_index()
    if only:
        table = pd.concat([benchmark_results().query("detector not in @only"), table])
    table.to_csv(RESULTS, index=False)


def print_table(results, column, tasks, detectors, *, mean=False, percent=False):
    """Markdown: the mean over the seeds, and their range where it shows."""
    rows = results[results["task"].str.removesuffix(" (simulated)").isin(tasks)]
    table = rows.pivot_table(column, ["detector", "seed"], "task")
    table = table.rename(columns=lambda name: name.removesuffix(" (simulated)"))[list(tasks)]
    if mean:
        table["Mean"] = table.mean(axis=1)
    digits = "{:.0%}".format if percent else "{:.3f}".format

    def cell(seeds):
        low, middle, high = map(digits, (seeds.min(), seeds.mean(), seeds.max()))
        return "" if seeds.isna().all() else middle + f" ({low}–{high})" * (low != high)

    print(f"\n| {column} | {' | '.join(table)} |\n|{' --- |' * (table.shape[1] + 1)}")
    for name in detectors:
        if name in table.index:
            print(f"| {name} | {' | '.join(table.loc[name].apply(cell))} |")


def print_tables():
    results = benchmark_results()
    names = ["spectral", "one cloud", *NETWORKS, "PyOD embedding", "PyOD autoencoder"]
    names += ["one-class SVM", "Gaussian mixture", "loudness"]
    for tasks in REAL_TASKS, NEW_SPLITS, NOISY_TASKS:
        print_table(results, "AUC", tasks, names, mean=True)
    for column in "healthy time in alarm", "faulty time in alarm":
        print_table(results, column, [*REAL_TASKS, "saw-new-takes"], names[:7], percent=True)
        print_table(results, column, NEW_SPLITS, [*names[:2], *names[5:7]], percent=True)
    for column in "false alarms", "recall":
        rates = [names[0], "spectral at 5%"]
        print_table(results, column, [*REAL_TASKS, "saw-new-takes"], rates, percent=True)
    changed = [task for task in results["task"].unique() if ", " in task]
    print_table(results, "AUC", changed, [names[0], *NETWORKS, *PAPERS_CHOICES])


if __name__ == "__main__":
    if sys.argv[1:] != ["tables"]:
        measure(sys.argv[1:])
    print_tables()
