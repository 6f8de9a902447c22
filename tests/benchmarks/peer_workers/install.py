"""Installs the other rule learners in the user's cache, apart from the project."""

import shutil
import subprocess
import sys
from pathlib import Path

import pooch

HOME = Path(pooch.os_cache("rulelit")) / "peers"
# Orange needs older numpy and pandas than rulelit runs on, and mlrl-seco needs Python 3.12.
PACKAGES = ["mlrl-seco==0.15.6", "wittgenstein==0.3.5", "Orange3==3.40.0"]


def _run(*command, **options):
    if not shutil.which(command[0]):
        raise OSError(f"{command[0]} is not installed")
    if subprocess.run(command, stdout=sys.stderr, **options).returncode:
        raise OSError(f"`{' '.join(map(str, command))}` failed")


def peer_python(version):
    "The interpreter of an environment with the Python peers."
    folder = HOME / "python"
    python, receipt = folder / "bin" / "python", folder / "installed.txt"
    if not (python.exists() and receipt.exists() and receipt.read_text().split() == PACKAGES):
        _run("uv", "venv", "--quiet", "--no-project", "--clear", "--python", version, folder)
        _run("uv", "pip", "install", "--quiet", "--no-config", "--python", python, *PACKAGES)
        receipt.write_text("\n".join(PACKAGES))
    return python


def weka_jar():
    "Debian's Weka: the system's, or else its package unpacked in the cache, which needs no root."
    if not shutil.which("javac"):
        raise OSError("Weka needs a JDK: apt-get install default-jdk-headless")
    inside = "usr/share/java/weka.jar"
    if Path("/", inside).exists():
        return Path("/", inside)
    folder = HOME / "weka"
    if not (folder / inside).exists():
        folder.mkdir(parents=True, exist_ok=True)
        _run("apt-get", "download", "weka", cwd=folder)
        _run("dpkg", "--extract", max(folder.glob("weka_*.deb")), folder)
    return folder / inside
