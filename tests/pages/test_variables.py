"""The pictures and animations of protocol files."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from test_browser import MISPLACED

PROTOCOLS = Path(__file__).parents[2] / "protocols"

# The colour of the canvas in each process, beside any text at its centre.
FILLS = """() => {
  const stage = document.getElementById("stage");
  // The browser logs a warning about a canvas that is read often without notice, so this reads a copy.
  const copy = new OffscreenCanvas(stage.width, stage.height).getContext("2d", { willReadFrequently: true });
  copy.drawImage(stage, 0, 0);
  const beside = (centre) => (centre + 0.6 * radius) * stage.width;
  const pixel = ([x, y]) => copy.getImageData(beside(x), beside(y), 1, 1);
  return positions.map((position) => `rgb(${pixel(position).data.slice(0, 3).join(", ")})`);
}"""


@pytest.fixture(autouse=True)
def protocol_files(tmp_path):
    shutil.copytree(PROTOCOLS, tmp_path, dirs_exist_ok=True)


def colour_in_key(page, meaning):
    sample = page.locator("#key span").get_by_text(meaning, exact=True).locator("i")
    return sample.evaluate("(sample) => getComputedStyle(sample).backgroundColor")


def test_the_animation_shows_the_steps_of_the_text(selfstab, visit):
    point = "trace herman.rules --n 9 --start full"
    rows = [line.split() for line in selfstab(point).splitlines()[3:-1]]
    selfstab(f"{point} --out a.html")
    page = visit("a.html")

    def marked(meaning):
        colour = colour_in_key(page, meaning)
        return [fill == colour for fill in page.evaluate(FILLS)]

    for time, bits, tokens, _, count, *moves in rows:
        assert page.inner_text("#status") == f"time {time} of {rows[-1][0]}, {count} enabled, tokens = {count}"
        assert page.locator("#log div:not(.ending)").last.inner_text().split() == ["time", f"{time}:", *moves]
        page.select_option("#shown", label="token")
        assert marked("true") == [symbol == "●" for symbol in tokens]
        page.select_option("#shown", label="bit")
        assert marked("1") == [bit == "1" for bit in bits]
        if time != rows[-1][0]:
            page.click("#step")
    expect(page.locator("#step")).to_be_disabled()

    page.fill("#position", "0")
    side = page.locator("#stage").bounding_box()["width"]
    x, y = page.evaluate("positions[2]")
    page.hover("#stage", position={"x": x * side, "y": y * side})
    assert page.inner_text("#detail") == "Process 2: bit = 0, token = true, enabled = true"


@pytest.mark.parametrize(
    ("point", "in_key"),
    [
        ("mis.rules --n 64", "enabled"),
        ("matching.rules --n 20 --topology regular", "→ to its mate"),
        ("majority.rules --n 40", "have just met"),
        ("dijkstra.rules --n 15 --schedule async --start corrupt:5", "corrupted"),
    ],
)
def test_the_animation_plays_to_the_end_on_a_phone(selfstab, visit, title, point, in_key):
    selfstab(f"trace {point} --out a.html --title", title)
    page = visit("a.html", 360)
    assert page.inner_text("h1") == title
    assert in_key in page.inner_text("#key")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    first = page.evaluate("stage.toDataURL()")
    page.select_option("#speed", "16")
    page.click("#play")
    expect(page.locator("#step")).to_be_disabled(timeout=15_000)
    assert page.evaluate("stage.toDataURL()") != first
    page.click("#restart")
    assert page.evaluate("stage.toDataURL()") == first


def test_names_from_a_graph_file_stay_text(selfstab, visit, tmp_path):
    name = "</script><img/src=x>"
    (tmp_path / "graph.txt").write_text(f"a b\nb {name}\n{name} a\nb c\n")
    selfstab("trace mis.rules --topology graph.txt --out a.html")
    page = visit("a.html")
    page.click("summary")
    assert f"is {name} in the graph file" in page.inner_text("details")


@pytest.mark.parametrize(
    "point",
    ["beauquier.rules --n 7", "dijkstra.rules --n 40", "herman.rules --n 201", "colouring.rules --n 25"],
)
def test_no_text_of_a_picture_is_covered_or_cut_off(selfstab, visit, title, point):
    for width in ["column", "page"]:
        selfstab(f"trace {point} --width {width} --out a.svg --title", title)
        page = visit("a.svg")
        page.evaluate("document.fonts.ready")
        assert page.evaluate(MISPLACED) == [], width
        assert page.locator("text").first.text_content().strip() == title
