"""The notebooks, and their exercises."""

import ast
import re
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[1]
NBS = ROOT / "nbs"
NOTEBOOKS = sorted(path for path in NBS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
CHAPTERS = sorted(NBS.glob("[0-9]*.ipynb"), key=lambda path: path.stem.split("_")[0])


def read(path):
    return nbformat.read(path, as_version=4)


def stem(path):
    return path.stem


def _final_check(cell):
    """The source of the call to `check` that ends an exercise's cell, if this is one."""
    if cell.cell_type != "code" or not re.search(r"^check\(", cell.source, re.MULTILINE):
        return None
    return ast.get_source_segment(cell.source, ast.parse(cell.source).body[-1])


def exercises(notebook):
    """For each exercise with code: the reader's cell, and that cell with the solution put in."""
    found = []
    for cell, after in zip(notebook.cells, notebook.cells[1:], strict=False):
        if "<summary>Solution</summary>" in after.source and (check := _final_check(cell)):
            (solution,) = re.findall(r"```python\n(.*?)```", after.source, re.DOTALL)
            found.append((cell, f"{cell.source}\n{solution}\n{check}"))
    return found
