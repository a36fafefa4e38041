"""Runs the examples of the README and the docs, page by page, in a folder where `medsift demo` has run.

In a console block, a line that starts with `$ ` is run, and each line after it must appear in its output.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def blocks(page):
    return re.findall(r"^```(console|python)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def shell(command, folder):
    return subprocess.run(
        command, shell=True, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    done = shell("medsift demo", folder)
    assert done.returncode == 0, done.stdout
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples(page, demo, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in blocks(page):
        if language == "python":
            exec(block, names)
            continue
        for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, *expected = example.splitlines()
            done = shell(command, tmp_path)
            assert (done.returncode == 0) != any(line.startswith("medsift: ") for line in expected[-1:]), done.stdout
            for line in expected:
                for part in line.split("..."):
                    assert " ".join(part.split()) in " ".join(done.stdout.split()), f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "ARCHITECTURE.md", ROOT / "NOTICE.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#\s]+)", re.sub(r"`[^`]*`", "", page.read_text())):
        assert (page.parent / target).exists(), target
