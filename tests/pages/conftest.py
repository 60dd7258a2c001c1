"""The tests here open what selfstab writes in the programs that readers use. They need it on the PATH."""

import functools
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright


def run_selfstab(folder, words, *more):
    command = ["selfstab", *words.split(), *more]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


@pytest.fixture
def selfstab(tmp_path):
    return functools.partial(run_selfstab, tmp_path)


@pytest.fixture
def title():
    return "<b>50% & $x_1$</b>"


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a file. The test fails if the page logs anything, or asks for any other file."""
    context, faults = browser.new_context(offline=True), []

    def open_page(name, width=1100):
        page, address = context.new_page(), (tmp_path / name).as_uri()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(("data:", address)) or faults.append(r.url))
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert faults == []
