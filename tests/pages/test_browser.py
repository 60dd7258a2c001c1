import pytest

# The texts of an SVG that leave the picture or cover each other.
MISPLACED = """() => {
  const page = document.documentElement.getBoundingClientRect();
  const texts = [...document.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
  // A text's box has some room above and below its letters.
  const cover = (a, b) => Math.min(shared(a, b, "left", "right"), shared(a, b, "top", "bottom")) > 2.5;
  const outside = (a) => a.left < page.left || a.right > page.right || a.top < page.top || a.bottom > page.bottom;
  return texts.filter(([, a]) => outside(a) || texts.some(([, b]) => a !== b && cover(a, b))).map(([text]) => text);
}"""

AWKWARD = [
    ("herman --n 9", ["", "--kind means", "--kind survival"]),
    ("herman --n 11..21 --r 0.04..0.48:0.04", ["--x n --claims all", "--x n --y r", "--facet r"]),
    ("herman --n 3..1001", ["", "--where n=11..21 --scale 1 --log-y", "--kind residuals"]),
    ("herman --n 5..41:4 --censor-at 400 --beyond 400", ["", "--where measure=time>400", "--kind histogram"]),
    ("herman --n 21 --start full,random,flip:1..9,tokens:0/1/2/3/4/5/6/7/8/9/10/11/12", [""]),
    ("itai-rodeh --n 4..256:x2 --ids 2,8,n", ["--facet measure"]),
    ("herman --n 9..99:10 --r 0.1,0.5 --start full,random", ["--legend right", "--facet r", "--x-range 10..100"]),
    ("herman --n 31,101 --start full --at 0..400:5", ["", "--legend below --log-x false"]),
]


@pytest.mark.parametrize(("sweep", "plots"), AWKWARD)
def test_no_text_is_covered_or_cut_off(selfstab, visit, title, sweep, plots):
    selfstab(f"run {sweep} --trials 2000 --out results")
    for options in plots:
        for width in ["column", "slide", "page"]:
            selfstab(f"plot results {options} --width {width} --out a.svg --title", " ".join([title] * 8))
            page = visit("a.svg")
            assert page.evaluate("document.fonts.ready.then((all) => [...all].map((f) => f.status))") == ["loaded"]
            assert page.evaluate(MISPLACED) == [], (options, width)
            assert title in page.locator("text").first.text_content()


def test_an_svg_names_a_generic_font_for_editors_that_ignore_its_own(selfstab, visit):
    selfstab("run herman --n 3..9 --trials 100 --out results")
    selfstab("plot results --out a.svg")
    families = visit("a.svg").evaluate("getComputedStyle(document.querySelector('text')).fontFamily")
    assert families.startswith('"DejaVu Sans"') and families.endswith("sans-serif")


def test_an_author_s_texts_stay_text(selfstab, visit, title):
    selfstab("run herman --n 3..21 --start full,random --trials 100 --out results")
    texts = [f"{place} {title}" for place in ["across", "up", "series"]]
    selfstab("plot results --out a.svg --x-label", texts[0], "--y-label", texts[1], "--name", f"full={texts[2]}")
    shown = " ".join(visit("a.svg").locator("text").all_text_contents())
    assert all(text in shown for text in texts)
