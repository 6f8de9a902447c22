"""The covering learner's speed, start-up and safety, beside scikit-learn's tree.

    python tests/benchmarks/covering.py [folds] [start] [runaway] [studies]

Needs the benchmark sets, and Linux.
"""

import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from large_tables import apart, print_table, timed, tree
from memory import process_peak
from sklearn.model_selection import StratifiedKFold

from rulelit import CoveringClassifier, list_datasets, load_dataset

COMPILED = partial(CoveringClassifier, engine="compiled")
PAPER = partial(COMPILED, "precision", conditions="equality")
LEARNERS = {
    "Precision, hill-climbing": partial(PAPER, search="hill_climbing"),
    "Precision, exhaustive": partial(PAPER, search="exhaustive"),
    "own function, hill-climbing": partial(
        CoveringClassifier, lambda p, n, P, N: p - 2 * n, search="hill_climbing"
    ),
    "defaults": COMPILED,
    "Correlation": partial(COMPILED, "correlation"),
    "tree": partial(tree, leaves=None),
}


def warm(learner):
    warnings.simplefilter("ignore")  # about rare classes, and the columns of old data sets
    return LEARNERS[learner]().fit(*load_dataset("penguins"))


def cross_validate(learner):
    model, splits, scores = warm(learner), [], []
    for name in list_datasets("search-study"):
        X, y = load_dataset(name, source="catalog")
        for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(X, y):
            splits.append((X.iloc[train], y.iloc[train], X.iloc[test], y.iloc[test].to_numpy()))

    def run():
        for X, y, X_test, y_test in splits:
            scores.append((model.fit(X, y).predict(X_test) == y_test).mean())

    return {"CPU seconds": timed(run)["seconds"], "accuracy": f"{sum(scores) / len(scores):.1%}"}


def folds():
    "`fit` and `predict` on DataFrames: 22 sets, ten folds each"
    for learner in LEARNERS:
        yield {"learner": learner, **apart(cross_validate, learner)}


def wall_seconds(*arguments, **environment):
    begun = time.perf_counter()
    command = [sys.executable, *arguments]
    subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return f"{time.perf_counter() - begun:.1f}"


def start():
    "Wall seconds for a new process to import, load penguins and fit: medians of five turns"
    script = (
        "from {} import {} as C; import rulelit; X, y = rulelit.load_dataset('penguins'); "
        "C().fit(X.select_dtypes('number') if 'Tree' in C.__name__ else X, y)"
    )
    kinds = "Covering", "Hider", "RuleList", "Scorecard"
    learners = [("rulelit", f"{kind}Classifier") for kind in kinds]
    times = {learner: [] for learner in [*learners, ("sklearn.tree", "DecisionTreeClassifier")]}
    for learner in [*times] * 5:
        with TemporaryDirectory() as cache:
            run = partial(wall_seconds, "-c", script.format(*learner), NUMBA_CACHE_DIR=cache)
            times[learner].append([float(run()), float(run())])
    for (_, name), runs in times.items():
        first, later = np.median(runs, axis=0)
        yield {"learner": name, "first after installing": f"{first:.1f}", "later": f"{later:.1f}"}


def run_away(name, heuristic):
    warm("Precision, exhaustive")
    model = CoveringClassifier(heuristic, search="exhaustive")
    measured = timed(model.fit, *load_dataset(name))
    return measured | {"cut short": not model.search_complete_}


def interrupt(name):
    model = warm("Precision, exhaustive").set_params(conditions="all", max_evaluations=None)
    threads, begun = set(threading.enumerate()), time.perf_counter()
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        model.fit(*load_dataset(name))
    except KeyboardInterrupt:
        for thread in set(threading.enumerate()) - threads:
            thread.join()
        return f"{time.perf_counter() - begun - 1:.3f}"
    return "ended by itself"


def runaway():
    "Exhaustive search with all conditions, under the default budget"
    for name in ("sonar", "splice"):
        stop = apart(interrupt, name)
        for heuristic in ("precision", "m_estimate"):
            measured = apart(run_away, name, heuristic)
            yield {"data": name, "heuristic": heuristic, **measured, "seconds to obey Ctrl-C": stop}


def studies():
    "`rulelit study` with two jobs, once the covering learner is compiled"
    apart(warm, "Precision, exhaustive")
    command = "from rulelit.cli import main; raise SystemExit(main())"
    for study in ("search", "hider"):
        with TemporaryDirectory() as out:
            seconds = wall_seconds("-c", command, "study", study, "--out", out, "--jobs", "2")
        peak = round(process_peak(children=True))
        yield {"study": study, "wall seconds": seconds, "MiB of the largest process so far": peak}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (folds, start, runaway, studies)}
    if set(sys.argv[1:]) - set(parts):
        sys.exit(__doc__)
    for part in map(parts.get, sys.argv[1:] or parts):
        print(f"\n### {part.__doc__}\n")
        print_table(part())
