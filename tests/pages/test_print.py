import re
import subprocess

import pytest

PAPER = r"""\documentclass{article}
\usepackage{booktabs,graphicx}
\begin{document}
%s
\includegraphics{a.pdf}
\end{document}
"""

FIGURES = r"""\documentclass{article}
\usepackage[margin=1in]{geometry}
\usepackage{pgfplots}
\pgfplotsset{compat=1.18}
\begin{document}
%s
\end{document}
"""

SLIDE = r"""\documentclass{beamer}
\usepackage{pgfplots}
\pgfplotsset{compat=1.18}
\begin{document}
\begin{frame}{A title}\includegraphics{a.pdf}\end{frame}
\begin{frame}{A title}\input{a.tex}\end{frame}
\end{document}
"""

# Each sweep, with the options of its figures. Together they have every kind of figure and of mark.
KINDS = [
    ("run herman --n 5..41:4 --r 0.3,0.5 --start full,flip:2", ["", "--facet r --legend right", "--kind residuals"]),
    (
        "run herman --n 5..41:4 --censor-at 400 --beyond 400",
        ["", "--where measure=time>400", "--y-range 0.1481..0.1482"],
    ),
    ("run herman --n 21 --start full,random", ["", "--kind histogram", "--kind survival --log-x"]),
    ("run herman --n 3..11 --r 0.1..0.9:0.2 --censor-at 150", ["--x n --y r", "--x n --y r --log-y --x-range 5..9"]),
    ("run herman --n 11,21 --start full --at 0..200:4", ["", "--where n=11 --x-range 0..20"]),
    ("optimize herman --variant bit --n 7,11 --start worst --over r", [""]),
]


def output(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8", timeout=120).stdout


def typeset(folder, source):
    """The text of a LaTeX document, which must compile."""
    (folder / "paper.tex").write_text(source, encoding="utf-8")
    output(folder, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex")
    return output(folder, "pdftotext", "paper.pdf", "-")


def overfull_boxes(folder):
    return re.findall(r"Overfull.*", (folder / "paper.log").read_text(encoding="latin-1"))


def test_tables_and_figures_compile_into_a_paper(selfstab, tmp_path, title):
    claims = selfstab("reproduce --quick --format latex")
    selfstab("run herman --n 5..41:4 --censor-at 900 --beyond 900 --within 9 --trials 5000 --out results")
    selfstab("plot results --width column --out a.pdf --title", "Figure " + title)
    tables = [
        selfstab("table results --rows n --cols measure --format latex --title", "Pivot " + title),
        selfstab("table results --format latex"),
        selfstab("fit results --format latex --title", "Θ(N²) at α = 0.05"),
        claims,
    ]
    caption = r"Times $T_{\max}$ \emph{in full}"
    tables.append(selfstab("table results --rows n --value ci_low --format latex --label tab:a --caption", caption))
    tables.append(r"See Table~\ref{tab:a}.")
    typeset(tmp_path, PAPER % "\n".join(tables))
    text = typeset(tmp_path, PAPER % "\n".join(tables))
    assert "Table 3: Times Tmax in full" in text and "See Table 3." in text
    # LaTeX's default font draws an underscore as a rule.
    assert "Pivot " + title.replace("_", " ") in text
    assert "Figure " + title in text


def test_a_pdf_is_vector_art_with_its_font_and_its_origin(selfstab, tmp_path):
    selfstab("run herman --n 3..21 --seed 7 --out results")
    selfstab("plot results --width column --out a.pdf")
    [font] = output(tmp_path, "pdffonts", "a.pdf").splitlines()[2:]
    assert "DejaVuSans" in font and "yes yes" in font
    assert output(tmp_path, "pdfimages", "-list", "a.pdf").splitlines()[2:] == []
    facts = output(tmp_path, "pdfinfo", "a.pdf")
    assert "240 x " in facts and "selfstab plot results --width column" in facts and "Seed: 7" in facts


@pytest.mark.parametrize(("command", "plots"), KINDS)
def test_pgfplots_compiles_with_its_caption_and_fits_the_text(selfstab, tmp_path, command, plots):
    selfstab(f"{command} --out results" + (" --trials 500" if command.startswith("run") else ""))
    figures = []
    for index, options in enumerate(plots):
        selfstab(f"plot results {options} --out {index}.tex")
        caption = (tmp_path / f"{index}.tex").read_text(encoding="utf-8").splitlines()[1].removeprefix("% ")
        figures.append(rf"\begin{{figure}}\centering\input{{{index}.tex}}{caption}\end{{figure}}")
    text = typeset(tmp_path, FIGURES % "\n".join(figures))
    assert text.count("for herman") == len(plots)
    assert [box for box in overfull_boxes(tmp_path) if "hbox" in box] == []
    assert "DejaVu" not in output(tmp_path, "pdffonts", "paper.pdf")


def test_an_author_s_texts_stay_text_in_pgfplots(selfstab, tmp_path):
    selfstab("run herman --n 3..21 --start full,random --trials 100 --out results")
    texts = [place + r" 50% & #1 {\relax} $x$, [a]=b" for place in ["Title", "Across", "Series"]]
    selfstab("plot results --out a.tex --title", texts[0], "--x-label", texts[1], "--name", f"full={texts[2]}")
    text = typeset(tmp_path, FIGURES % r"\noindent\input{a.tex}")
    assert all(each in text for each in texts), text


@pytest.mark.parametrize("options", ["", "--facet r", "--facet r,start", "--x n --y r --where start=full"])
def test_a_slide_has_room_for_its_figure_below_its_title(selfstab, tmp_path, options):
    selfstab("run herman --n 9..49:10 --r 0.1,0.3,0.5 --start full,random --trials 500 --out results")
    for name in ["a.pdf", "a.tex"]:
        selfstab(f"plot results {options} --width slide --out {name}")
    assert typeset(tmp_path, SLIDE).count("ring size") == 2
    assert overfull_boxes(tmp_path) == []
