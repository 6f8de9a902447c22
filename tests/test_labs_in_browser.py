"""The labs in JupyterLab, in Chromium. With RULELIT_SCREENSHOTS=folder each is also photographed.

It is one test with a subtest for each lab, so that parallel runs too start only one server.
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from lab_driving import LABS
from nbformat.v4 import new_code_cell, new_notebook

from rulelit import RuleList

sync_api = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
expect = sync_api.expect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")

# Limits for a hang, in seconds. Opening the labs may have to compile on a busy machine.
OPENING, REDRAW = 900, 120

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none", "autoScrollOutputs": False},
}


def prepare_folder(folder):
    cells = [new_code_cell(f"from rulelit.labs import {name}\n{name}()") for name in LABS]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(
        new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "labs.ipynb"
    )
    for plugin, settings in SETTINGS.items():
        path = folder / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    homes = {"JUPYTERLAB_SETTINGS_DIR": "settings", "JUPYTERLAB_WORKSPACES_DIR": "workspaces"}
    homes |= {"JUPYTER_RUNTIME_DIR": "runtime", "JUPYTER_CONFIG_DIR": "config"}
    return os.environ | {variable: str(folder / name) for variable, name in homes.items()}


@pytest.fixture
def server(tmp_path):
    """The address and the token of a JupyterLab on loopback."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], secrets.token_hex(16)
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += [f"--port={port}", "--ServerApp.port_retries=0", "--expose-app-in-browser"]
    command += ["--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment, log = prepare_folder(tmp_path) | {"JUPYTER_TOKEN": token}, tmp_path / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + OPENING
        while "is running at" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/", token
    finally:
        process.terminate()  # the server then stops its kernel
        try:
            process.wait(60)
        except subprocess.TimeoutExpired:
            process.kill()


@pytest.fixture
def page(server):
    """The notebook after Run All."""
    address, token = server
    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)
        page = browser.new_page(viewport={"width": 1280, "height": 1200})
        page.set_default_timeout(REDRAW * 1000)
        expect.set_options(timeout=REDRAW * 1000)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(f"{address}lab/tree/labs.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for()
        page.evaluate("() => { window.jupyterapp.commands.execute('notebook:run-all-cells') }")
        error = page.locator("[data-mime-type='application/vnd.jupyter.stderr']", has_text="Error")
        page.locator(".rulelit-lab").nth(len(LABS) - 1).or_(error).first.wait_for(
            timeout=OPENING * 1000
        )
        assert not error.all_inner_texts()
        yield page
        browser.close()


def control(lab, label):
    return lab.locator(".rulelit-control", has=lab.page.locator("label", has_text=label)).first


def slide(label, key):
    return lambda lab: control(lab, label).locator(".noUi-handle").first.press(key)


def choose(label, option):
    return lambda lab: control(lab, label).locator("select").select_option(label=option)


def write(label, text):
    def move(lab):
        field = control(lab, label).locator("input, textarea")
        field.fill(text)
        field.blur()

    return move


MOVES = {
    "coverage_space_lab": [slide("m, of", "ArrowRight"), choose("Heuristic", "WRA")],
    "search_lab": [slide("Step", "ArrowLeft"), slide("Beam width", "ArrowRight")],
    "covering_lab": [slide("Rounds played", "ArrowRight"), choose("Table", "iris")],
    "usd_lab": [slide("Label noise", "ArrowRight"), choose("Attribute", "petal_length")],
    "genes_lab": [choose("Gene", "a bit mask"), choose("Father", "4: 00100")],
    "ees_lab": [slide("Cells of", "ArrowLeft"), choose("Table", "tic-tac-toe")],
    "evolution_lab": [
        choose("Coding", "hybrid"),
        lambda lab: lab.locator(".widget-play button").first.click(),
    ],
    "over_searching_lab": [slide("Label noise", "ArrowLeft")],
    "heuristic_lab": [write("Your formula", "p - 2 * n")],
    "workbench_lab": [choose("Learner", "CoveringClassifier")],
}

LAYOUT_FAULTS = """lab => {
    const visible = selector => [...lab.querySelectorAll(selector)].filter(e => e.offsetWidth)
    const box = element => element.getBoundingClientRect(), faults = []
    const texts = visible('.rulelit-grid :is(.widget-label, .widget-readout), .widget-upload')
    for (const text of texts) {
        const range = document.createRange(), style = getComputedStyle(text)
        range.selectNodeContents(text)
        const padding = parseFloat(style.paddingLeft) + parseFloat(style.paddingRight)
        if (box(range).width > box(text).width - padding + 1) faults.push('cut: ' + text.innerText)
    }
    for (const editor of visible('textarea'))
        if (box(editor).width < 0.9 * box(lab).width) faults.push('narrow: ' + editor.value)
    const parts = visible('.rulelit-control, .widget-play, .widget-image')
    parts.forEach((part, at) => {
        const a = box(part)
        if (a.right > box(lab).right + 1) faults.push('outside: ' + part.className)
        for (const b of parts.slice(at + 1).map(box))
            if (Math.min(a.right, b.right) > Math.max(a.left, b.left) + 1 &&
                Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top) + 1)
                faults.push('overlaps: ' + part.className)
    })
    return faults
}"""


def photograph(lab, name):
    if folder := os.environ.get("RULELIT_SCREENSHOTS"):
        lab.screenshot(path=Path(folder, f"{name}.png"))


def check_lab(lab, name):
    picture = lab.locator("img.widget-image")
    expect(picture).to_have_js_property("naturalWidth", 860)
    photograph(lab, name)
    for fold in lab.get_by_text("More settings").all():
        fold.click()
    assert not lab.evaluate(LAYOUT_FAULTS)
    for move in MOVES[name]:
        before = picture.get_attribute("src")  # renewed only when the picture's bytes change
        move(lab)
        expect(picture).not_to_have_attribute("src", before)
        expect(lab.locator(".problem")).to_have_count(0)
    for stop in lab.locator(".widget-play button:has(.fa-pause)").all():
        stop.click()
    photograph(lab, f"{name}_moved")


def upload(lab, name, content):
    with lab.page.expect_file_chooser() as chooser:
        lab.locator(".widget-upload").click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})


def check_upload(lab):
    upload(lab, "scan.csv", b"%PDF-1.7")
    expect(lab.locator(".problem")).to_contain_text("scan.csv could not be read")
    upload(lab, "pets.csv", b"legs,pet\n" + b"4,dog\n2,hen\n" * 8)
    expect(lab).to_contain_text("Of 4 held-out rows these rules get 4 right")
    expect(control(lab, "Class column").locator("select")).to_have_value("pet")
    expect(lab.locator(".problem")).to_have_count(0)
    edited = "if legs > 5 then hen\nelse dog"
    write("Rules", edited)(lab)
    expect(lab).to_contain_text("these rules get 2 right")
    write("legs", "6")(lab)
    expect(lab).to_contain_text("Rule 0 fires and predicts hen")
    with lab.page.expect_download() as download:
        lab.get_by_role("link", name="JSON").click()
    assert RuleList.load(download.value.path()) == RuleList.parse(edited)
    photograph(lab, "workbench_lab_uploaded")


def test_labs_draw_and_follow_their_controls(page, subtests):
    labs = dict(zip(LABS, page.locator(".rulelit-lab").all(), strict=True))
    for name, lab in labs.items():
        with subtests.test(name):
            check_lab(lab, name)
    with subtests.test("the workbench takes an uploaded CSV"):
        check_upload(labs["workbench_lab"])
