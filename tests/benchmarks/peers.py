"""rulelit beside other rule learners: time, accuracy and size, measured in one run.

    python tests/benchmarks/peers.py [large] [folds] [--learners JRip tree ...]

`large` is one warm fit on each of six large sets, and `folds` is ten-fold cross-validation on
the sets of both papers. The peers are installed in the user's cache when first needed.
"""

import argparse
import sys
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from peer_workers import LEARNERS, MEASURES, WEKA, Table, Worker, command_for
from scipy.stats import gmean

from rulelit import list_datasets
from rulelit.study.statistics import compare, per_dataset

LARGE = ["kr-vs-kp", "mushroom", "splice", "nursery", "adult", "letter"]  # quickest first
SMALL = list(dict.fromkeys(list_datasets("search-study") + list_datasets("hider")))
SMALL.remove("lenses")  # the same file as contact-lenses


def can_learn(learner, table):
    return learner != "wittgenstein" or table.labels.max() == 1


def warm_fit(worker, table, cap):
    "The median of up to 9 fits after a first. A fit of over 2 s is its own warm-up."
    request = next(table.requests(seed=0))
    fits = [worker.fit(request, cap)]
    while len(fits) < 10 and sum(fit["seconds"] for fit in fits) < 2:
        fits.append(worker.fit(request, cap))
    return pd.DataFrame(fits[1:] or fits).median().to_dict()


def run_large(worker, tables, options):
    for table in tables:
        try:
            yield {"dataset": table.name, **warm_fit(worker, table, options.large_cap)}
        except TimeoutError:
            return  # the sets that follow are harder still


def cross_validate(worker, table, seed, cap):
    fits = []
    for request in table.requests(seed):
        fits.append(worker.fit(request, cap))
        if 10 * np.mean([fit["seconds"] for fit in fits]) > cap:
            raise TimeoutError
    return {"dataset": table.name, "seed": seed, **pd.DataFrame(fits).mean()}


def run_folds(worker, tables, options):
    for table in tables:
        try:
            seeds = range(options.seeds)
            yield from [cross_validate(worker, table, seed, options.folds_cap) for seed in seeds]
        except TimeoutError:
            continue


def warm_up_requests(learner, tables):
    "Numba loads its code in the first fit; Java needs many fits before its code is compiled."
    if learner in WEKA:
        return [request for table in tables for request in table.requests(seed=0)] * 5
    return [next(table.requests(seed=0)) for table in tables if can_learn(learner, table)][:1]


def measure(run, names, options, folder):
    tables = [Table.write(name, folder) for name in names]
    practice = [Table.write(name, folder) for name in ("hepatitis", "tic-tac-toe")]
    rows = []
    for learner in options.learners:
        print(f"Measuring {learner}", file=sys.stderr)
        worker = None
        try:
            command = command_for(learner, options.python)
            worker = Worker(command, warm_up_requests(learner, practice))
            suitable = [table for table in tables if can_learn(learner, table)]
            rows += [{"learner": learner, **row} for row in run(worker, suitable, options)]
        except OSError as error:
            print(f"**{learner} was not measured:** {error}.\n")
            options.failed = True
        finally:
            if worker:
                worker.stop()
    return pd.DataFrame(rows)


def print_table(title, rows):
    table = pd.DataFrame(rows).fillna("–")
    lines = [list(table), ["---"] * table.shape[1], *table.astype(str).to_numpy().tolist()]
    print(f"{title}\n", *(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)


def three_digits(number):
    return np.format_float_positional(number, precision=3, fractional=False, trim="-")


def report_large(results):
    seconds = per_dataset(results, "seconds")
    times, models = [], []
    for learner, fits in results.groupby("learner", sort=False):
        row = {
            "learner": learner,
            **dict(zip(fits.dataset, fits.seconds.map(three_digits), strict=True)),
        }
        if "hill-climbing" in seconds:
            ratios = (seconds[learner] / seconds["hill-climbing"]).dropna()
            row["time ÷ hill-climbing"] = f"{three_digits(gmean(ratios))} ({len(ratios)} sets)"
        times.append(row)
        cells = {
            f.dataset: f"{100 * f.accuracy:.1f} / {f.rules:.0f} / {f.conditions:.0f}"
            for f in fits.itertuples()
        }
        models.append({"learner": learner, **cells})
    print_table(
        "CPU seconds of a warm fit on nine tenths of the rows; the ratio is a geometric mean:",
        times,
    )
    print_table("Those models: accuracy % on the last tenth / rules / conditions:", models)


def report_folds(results):
    accuracy, rules, conditions, seconds = (per_dataset(results, value) for value in MEASURES)
    rows = []
    for learner in accuracy:
        row = {
            "learner": learner,
            "sets": accuracy[learner].count(),
            "accuracy %": f"{100 * accuracy[learner].mean():.1f}",
            "rules": f"{rules[learner].mean():.1f}",
            "conditions": f"{conditions[learner].mean():.1f}",
            "ms a fit": three_digits(1000 * gmean(seconds[learner].dropna())),
        }
        if "JRip" in accuracy and learner != "JRip":
            both = accuracy[[learner, "JRip"]].dropna()
            versus = compare(100 * both[learner], 100 * both.JRip)
            row["points over JRip"] = f"{versus.difference:+.1f}"
            row["wins / ties / losses"] = f"{versus.wins} / {versus.ties} / {versus.losses}"
            row["p"] = f"{versus.p_value:.3f}"
        rows.append(row)
    print_table("Ten-fold cross-validation. JRip is compared on the sets that both finished:", rows)


def parse_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="large or folds (default: both)")
    add("--learners", nargs="+", choices=LEARNERS, default=LEARNERS)
    add("--datasets", nargs="+", choices=list_datasets(), metavar="NAME", help="other data sets")
    add("--seeds", type=int, default=1, metavar="N", help="fold seeds 0 to N-1 (default 1)")
    add("--large-cap", type=float, default=90, metavar="S", help="for one large fit (default 90)")
    add("--folds-cap", type=float, default=5, metavar="S", help="for ten folds (default 5)")
    add("--python", default="3.12", help="the version or path of the peers' Python (default 3.12)")
    add("--save", metavar="CSV", help="write the cross-validation means, without times")
    options = parser.parse_args(namespace=argparse.Namespace(failed=False))
    if set(options.parts) - {"large", "folds"}:
        parser.error("the parts are large and folds")
    return options


def main():
    options = parse_options()
    parts = {"large": (run_large, LARGE, report_large), "folds": (run_folds, SMALL, report_folds)}
    for part in options.parts or parts:
        run, names, report = parts[part]
        with TemporaryDirectory() as folder:
            results = measure(run, options.datasets or names, options, folder)
        if results.empty:
            sys.exit("No learner finished a data set.")
        report(results)
        if part == "folds" and options.save:
            results.drop(columns="seconds").round(6).to_csv(options.save, index=False)
    sys.exit(options.failed)


if __name__ == "__main__":
    main()
