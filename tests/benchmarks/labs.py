"""How long each lab takes to redraw on its default data, and what 200 moves leave in memory.

    python tests/benchmarks/labs.py [LAB ...] [--moves N]

Each control is moved to the value next to its opening one, in a lab that was just opened. Seconds
are CPU time up to the finished PNG, once the kernels are compiled. The yardstick is Matplotlib
drawing a bare scatter plot of the same size. Needs Linux or macOS.
"""

import argparse
import gc
import io
import resource
import sys
import time
from itertools import cycle, islice
from statistics import median

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import rulelit.labs

LABS = [name for name in rulelit.labs.__all__ if name.endswith("_lab")]
SLIDERS = widgets.IntSlider | widgets.SelectionSlider | widgets.IntRangeSlider


def seconds(action, *arguments, **keywords):
    started = time.process_time()
    action(*arguments, **keywords)
    return time.process_time() - started


def bare_plot():
    figure = Figure(figsize=(8.6, 4), dpi=100, layout="constrained")
    figure.subplots().scatter(*np.random.default_rng(0).random((2, 344)))
    figure.savefig(io.BytesIO(), format="png")


def neighbour(name, control):
    """A value one small move away, or None for a control that is not timed."""
    if name == "table" or control.disabled:
        return None
    if isinstance(control, widgets.Dropdown | widgets.SelectionSlider):
        return control.options[control.index - 1 if control.index else 1][1]
    if isinstance(control, widgets.IntRangeSlider):
        return control.lower + 1, control.upper
    if isinstance(control, widgets.IntSlider | widgets.BoundedIntText):
        return control.value - 1 if control.value else 1
    if isinstance(control, widgets.Checkbox):
        return not control.value
    if name == "rules":
        return control.value.split("\n", 1)[1]
    return f"{control.value} - n / 1000" if name == "formula" else None


def redraw_times(lab):
    times = {}
    for name, control in lab.controls.items():
        opening, value = control.value, neighbour(name, control)
        if value is not None:
            taken = seconds(lab.set, **{name: value})
            if not lab.problem:  # a refusal draws nothing
                times[name] = taken
            lab.set(**{name: opening})
    return times


def alive():
    gc.collect()
    objects = gc.get_objects()
    return [sum(issubclass(type(o), kind) for o in objects) for kind in (Figure, Axes)]


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def growth(lab, moves):
    """More figures, more axes and more peak memory after moving a slider to and fro."""
    movable = [(name, c) for name, c in lab.controls.items() if neighbour(name, c) is not None]
    name, control = next((pair for pair in movable if isinstance(pair[1], SLIDERS)), movable[-1])
    before, peak = alive(), peak_megabytes()
    for value in islice(cycle([neighbour(name, control), control.value]), moves):
        lab.set(**{name: value})
    figures, axes = np.subtract(alive(), before)
    return f"{figures} | {axes} | {peak_megabytes() - peak:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("labs", nargs="*", default=LABS)
    parser.add_argument("--moves", type=int, default=200)
    arguments = parser.parse_args()
    print(f"A bare scatter plot takes {median(seconds(bare_plot) for _ in range(5)):.2f} s.\n")
    print("| lab | median redraw, s | slowest, s | its control | + figures | + axes | + peak MB |")
    print("| --- | ---: | ---: | --- | ---: | ---: | ---: |")
    if "workbench_lab" in arguments.labs:
        rulelit.labs.workbench_lab("weather").set(learner="CoveringClassifier")
    rulelit.labs.heuristic_lab("weather")  # compiles the nine heuristics
    for name in arguments.labs:
        lab = getattr(rulelit.labs, name)()
        times = redraw_times(lab)
        slowest = max(times, key=times.get)
        row = f"{name} | {median(times.values()):.2f} | {times[slowest]:.2f} | {slowest}"
        print(f"| {row} | {growth(lab, arguments.moves)} |", flush=True)


if __name__ == "__main__":
    main()
