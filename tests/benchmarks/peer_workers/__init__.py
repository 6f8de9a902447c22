"""Each learner runs in a process of its own, so that it can be stopped at a time cap.

A table is a file of comma-separated numbers, the class last: categories are codes, a missing
value is nan, and a first line gives each column's number of categories (0 if it is numeric).
A request is a line with the file's path, a tab, and a digit for each row: 1 if it is a test row.
The reply is a line with test accuracy, rules, conditions and the CPU seconds of the fit.
"""

import os
import select
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rulelit import load_dataset
from rulelit.study.runner import stratified_folds

from .install import peer_python, weka_jar

OURS = ["hill-climbing", "covering", "rule-list", "hider"]
WEKA = ["JRip", "PART", "J48"]
APART = ["mlrl-seco", "wittgenstein", "CN2"]
LEARNERS = [*OURS, *WEKA, "tree", *APART]
MEASURES = ["accuracy", "rules", "conditions", "seconds"]


@dataclass
class Table:
    name: str
    path: Path
    labels: np.ndarray

    @classmethod
    def write(cls, name, folder):
        X, y = load_dataset(name, source="catalog")
        labels, classes = pd.factorize(y.astype(str), sort=True)
        columns = []
        for _, column in X.items():
            if isinstance(column.dtype, pd.CategoricalDtype):
                codes = column.cat.codes.where(column.notna())
                columns.append(np.append(len(column.cat.categories), codes))
            else:
                columns.append(np.append(0, column))
        rows = np.column_stack([*columns, np.append(len(classes), labels)])
        path = Path(folder, f"{name}.csv")
        np.savetxt(path, rows, fmt="%.17g", delimiter=",")
        return cls(name, path, labels)

    def requests(self, seed):
        "One for each of the ten folds."
        for _, test in stratified_folds(self.labels, 10, seed):
            flags = np.bincount(test, minlength=len(self.labels))
            yield f"{self.path}\t{''.join(map(str, flags))}\n"


def command_for(learner, python_version):
    "How to start a learner's worker. What it needs is installed first."
    here = Path(__file__).parent
    if learner in WEKA:
        java = ["java", "-XX:+UseSerialGC", "-Xss64m", "-cp", weka_jar()]
        return [*java, here / "WekaWorker.java", learner]
    python = peer_python(python_version) if learner in APART else sys.executable
    return [python, here / "python_worker.py", learner]


class Worker:
    "A learner's process: started and warmed up on first use, and again after a time-out."

    def __init__(self, command, warm_up_requests):
        self.command, self.warm_up_requests, self.process = command, warm_up_requests, None

    def start(self):
        threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(self.command, env=os.environ | threads, **pipes)
        for request in self.warm_up_requests:
            self.fit(request, cap=None)

    def fit(self, request, cap):
        "The measures of one fit. Raises TimeoutError after `cap` seconds on the clock."
        if self.process is None:
            self.start()
        self.process.stdin.write(request)
        self.process.stdin.flush()
        if not select.select([self.process.stdout], [], [], cap)[0]:
            self.stop()
            raise TimeoutError
        reply = self.process.stdout.readline()
        if not reply:
            self.stop()
            raise ChildProcessError("its process ended")
        return dict(zip(MEASURES, map(float, reply.split()), strict=True))

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None
