"""Every notebook runs in a real kernel, and so does the solution of every exercise."""

import pytest
from course import NOTEBOOKS, exercises, read, stem
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell


def printed(cell, stream):
    return "".join(output.text for output in cell.outputs if output.get("name") == stream)


def widget_errors(notebook):
    """An exception in a widget's callback does not fail its cell."""
    for state in notebook.metadata.get("widgets", {}).values():
        for widget in state["state"].values():
            for output in widget["state"].get("outputs", []):
                if output["output_type"] == "error":
                    yield output["evalue"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=stem)
def test_notebook_runs(path, monkeypatch, tmp_path):
    monkeypatch.delenv("RULELIT_DATA", raising=False)  # the course needs no benchmark files
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.parent / "cache"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = read(path)
    pairs = [(cell, new_code_cell(solved)) for cell, solved in exercises(notebook)]
    notebook.cells += [solved for _, solved in pairs]
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": path.parent}}).execute()

    assert not list(widget_errors(notebook))
    for cell in notebook.cells:
        assert cell.cell_type != "code" or "Warning" not in printed(cell, "stderr"), cell.source
    for untouched, solved in pairs:
        assert "Not attempted" in printed(untouched, "stdout"), untouched.source
        assert printed(solved, "stdout").endswith("Correct.\n"), solved.source
