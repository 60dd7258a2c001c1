"""What a reader can do with a report."""

import csv
import re
import subprocess

import pytest
from conftest import run_selfstab
from playwright.sync_api import expect

PHONE = 360

STUDY = """
title = '''TITLE'''
trials = 2000

[[sweep]]
protocol = "herman"
schedule = ["sync", "async"]
start = ["equilateral", "full", "random"]
n = "3..151"

[[sweep]]
protocol = "itai-rodeh"
n = "4..64:x2"

[[sweep]]
protocol = "herman"
n = [5, 7]
r = "1/9"
exact = true

[[claim]]
name = '''Claim TITLE'''
where = { protocol = "herman", r = 0.5 }
law = "n^2"
at-most = 1

[[table]]
out = "mine.md"
title = '''Table TITLE'''
where = { protocol = "herman", schedule = "sync", r = 0.5, n = [9, 99] }
rows = "n"
cols = "start"

[[figure]]
out = "mine.svg"
where = { protocol = "herman", r = 0.5, n = "3..21" }
x-label = '''Axis TITLE'''
name = ['''full=Series TITLE''']
"""

# A text that would end a script, or be taken for markup.
HOSTILE = "</script><b>50% & $x_1$</b>"


@pytest.fixture(scope="module")
def study_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "mine.toml").write_text(STUDY.replace("TITLE", HOSTILE), encoding="utf-8")
    run_selfstab(folder, "run mine.toml --out results")
    return folder / "results" / "report.html"


def table_under(page, section, heading):
    return page.locator(f"#{section} h3:text-is('{heading}') ~ .scroll").first


def filters_of(table):
    return table.locator("xpath=preceding-sibling::div[1]")


def shown_rows(table):
    """Each row that can be seen, as a dictionary of the columns that can."""
    return table.evaluate("""(frame) => {
      const texts = (line) => [...line.cells].filter((cell) => cell.checkVisibility()).map((cell) => cell.textContent);
      const [names, ...rows] = [...frame.querySelectorAll("tr")].filter((line) => !line.hidden).map(texts);
      return rows.map((row) => Object.fromEntries(row.map((text, index) => [names[index], text])));
    }""")


def save(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value


def test_it_opens_with_the_constants_beside_the_bounds_and_explains_its_terms(visit, study_report):
    page = visit(study_report)
    answer = page.locator("#answer")
    expect(answer).to_be_in_viewport(ratio=1)
    highest, lowest = map(float, re.findall(r"(0\.\d+) ± ", answer.inner_text()))
    assert highest == pytest.approx(4 / 27, rel=0.03) and lowest == pytest.approx(0.107, rel=0.03)
    assert "c ≤ 0.148148" in answer.inner_text() and "c ≤ 0.64" in answer.inner_text()
    expect(page.get_by_text("No claim is violated.")).to_be_in_viewport()

    first_terms = page.locator(".terms").first
    expect(first_terms).to_be_in_viewport()
    assert {"N or n", "D", "equilateral", "±", "holds", "consistent"} <= set(first_terms.locator("b").all_inner_texts())
    assert "χ²/dof" in page.locator("#fits .terms b").all_inner_texts()
    assert "Any start, fair coin" not in page.inner_text("#claims")


def test_unsafe_trials_come_first(selfstab, visit):
    [row] = csv.DictReader(
        selfstab("run le-lann --n 5 --links reordering --trials 1000 --out r --format csv").splitlines()[:2]
    )
    selfstab("report r")
    lead = visit("r/report.html").locator(".lead").first
    expect(lead).to_be_in_viewport(ratio=1)
    assert lead.inner_text().startswith(f"The safety property was broken in {row['violations']} of the 1,000 trials")


def test_it_has_the_study_s_own_table_and_keeps_the_author_s_texts_as_text(visit, study_report):
    page = visit(study_report)
    assert page.title() == page.inner_text("h1") == HOSTILE
    assert page.locator("h2").all_inner_texts() == ["Tables", "Figures", "Claims", "Fits", "Results", "Method", "Rerun"]
    assert page.inner_text("#tables h3") == f"Table {HOSTILE}"
    lines = (study_report.parent / "mine.md").read_text(encoding="utf-8").splitlines()
    in_file = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("|")][2:]
    assert [list(row.values()) for row in shown_rows(page.locator("#tables .scroll"))] == in_file and len(in_file) == 2
    for section, text in [("claims", "Claim"), ("figures", "Series"), ("rerun", "Axis")]:
        assert f"{text} {HOSTILE}" in page.inner_text(f"#{section}")
    assert page.locator("b:text-is('50% & $x_1$')").count() == 0


def test_one_row_among_hundreds_is_found_by_menus_or_by_words(visit, study_report):
    table = table_under(visit(study_report, 1600), "results", "herman, sampled")
    filters = filters_of(table)
    expect(filters.locator("output")).to_have_text("450 of 450 rows")

    for column, value in [("n", "99"), ("schedule", "sync"), ("start", "full")]:
        filters.locator(f"select[name={column}]").select_option(value)
    [row] = shown_rows(table)
    assert float(row["exact"]) == pytest.approx(1049.67, abs=0.01)
    assert "" not in row.values() and "rate" not in row

    for column in ["n", "schedule", "start"]:
        filters.locator(f"select[name={column}]").select_option("")
    filters.get_by_role("searchbox").fill("N = 99 Full r=.50")
    assert shown_rows(table) == [row]
    filters.get_by_role("searchbox").fill("nothing")
    expect(filters.locator("output")).to_have_text("0 of 450 rows")


def test_a_column_sorts_as_numbers_up_down_and_back(visit, study_report):
    table = table_under(visit(study_report, 1600), "results", "herman, sampled")
    before = [float(row["mean"]) for row in shown_rows(table)]
    for expected in [sorted(before), sorted(before, reverse=True), before]:
        table.get_by_role("button", name=re.compile("^mean( .)?$")).click()
        assert [float(row["mean"]) for row in shown_rows(table)] == expected


def test_no_table_has_an_empty_column(visit, study_report):
    tables = visit(study_report, 1600).locator(".scroll").all()
    assert len(tables) == 7
    for rows in map(shown_rows, tables):
        assert all(any(row[name] for row in rows) for name in rows[0])


def test_on_a_phone_the_keys_stay_in_view(visit, study_report):
    page = visit(study_report, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
    assert page.locator("img:visible").evaluate("(image) => image.naturalWidth") == 320
    table = table_under(page, "results", "herman, sampled")
    table.scroll_into_view_if_needed()
    table.evaluate("(frame) => frame.scrollTo(frame.scrollWidth, 0)")
    line = table.locator("tbody tr").first
    expect(line.locator(".keys")).to_be_in_viewport(ratio=0.99)
    expect(line.locator("td").last).to_be_in_viewport(ratio=0.95)
    assert line.locator(".keys").inner_text().replace("\u00a0", " ") == "n = 3, async, rate = 1, equilateral, time"


@pytest.mark.parametrize("width", [PHONE, 768, 1366])
def test_the_fitted_constant_is_in_view_without_scrolling(visit, study_report, width):
    for table in visit(study_report, width).locator("#fits .scroll").all():
        constant = table.locator("td.constant").first.bounding_box()
        frame = table.bounding_box()
        assert constant["x"] + constant["width"] <= frame["x"] + frame["width"] + 0.5


def test_a_figure_and_its_data_can_be_saved(visit, study_report):
    page = visit(study_report)
    links = page.locator("figure .save")
    for name, ending, start in [
        ("SVG", "svg", b"<svg"),
        ("PNG", "png", b"\x89PNG"),
        ("PDF", "pdf", b"%PDF"),
        ("pgfplots", "tex", b"%"),
    ]:
        download = save(page, links.get_by_text(name))
        assert download.suggested_filename == f"mine.{ending}" and download.path().read_bytes().startswith(start)
    assert save(page, links.get_by_text("SVG")).path().read_bytes() == (study_report.parent / "mine.svg").read_bytes()

    def rows(path):
        return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))

    means = {row["point"]: row["mean"] for row in rows(study_report.parent / "summary.csv") if row["measure"] == "time"}
    for link, count in [(links.get_by_text("CSV"), 30), (page.locator("#results .save").get_by_text("CSV").first, 450)]:
        saved = rows(save(page, link).path())
        assert len(saved) == count and all(row["mean"] == means[row["point"]] for row in saved)


def test_the_script_works_as_shown_in_an_empty_folder(visit, study_report, tmp_path):
    script = visit(study_report).inner_text("#rerun pre")
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "results/summary.csv").read_bytes() == (study_report.parent / "summary.csv").read_bytes()


def test_an_interval_s_heading_matches_its_rows(selfstab, visit):
    def table():
        selfstab("report r")
        rows = shown_rows(table_under(visit("r/report.html", 1600), "results", "herman, sampled"))
        stored = csv.DictReader(selfstab("table r --format csv").splitlines())
        return zip(rows, [row for row in stored if row["mean"] and row["seed"]], strict=True)

    def assert_limits(text, stored):
        limits = [float(stored[name]) for name in ["ci_low", "ci_high"]]
        assert [float(limit) for limit in text.split(" to ")] == pytest.approx(limits, rel=1e-3)

    selfstab("exact herman --n 3 --out r")
    selfstab("run herman --n 5..9 --trials 1e4 --confidence 0.999 --out r")
    for row, stored in table():
        assert_limits(row["99.9% interval"], stored)

    selfstab("run herman --n 11,13 --trials 1e4 --confidence 0.9 --out r")
    for row, stored in table():
        assert float(row["confidence"].removesuffix("%")) == pytest.approx(100 * float(stored["confidence"]))
        assert_limits(row["interval"], stored)
