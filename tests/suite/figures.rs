//! What a figure draws, and where.

use std::path::Path;

use crate::reports::{results, succeed};
use crate::support::{selfstab_in, selfstab_with, study};

type Position = (f64, f64);

/// A figure of the folder `r`, as its SVG has it.
pub struct Figure {
    pub texts: Vec<String>,
    pub caption: String,
    /// In millimetres.
    width: f64,
    height: f64,
    /// The corners of each panel: top left, bottom left and bottom right.
    frames: Vec<Vec<Position>>,
    lines: Vec<Line>,
    /// The centres of the round markers, those of the legend included.
    discs: Vec<Position>,
}

struct Line {
    path: Vec<Position>,
    colour: String,
    is_broken: bool,
}

const INK: &str = "#222222";
const BLUE: &str = "#0072b2";

impl Figure {
    pub fn of(folder: &Path, options: &str) -> Self {
        let caption = succeed(folder, &format!("plot r {options} --out a.svg"));
        Self { caption, ..Self::read(&folder.join("a.svg")) }
    }

    pub fn read(file: &Path) -> Self {
        let svg = std::fs::read_to_string(file).unwrap();
        let document = roxmltree::Document::parse(&svg).unwrap();
        let all = |tag: &'static str| document.descendants().filter(move |node| node.has_tag_name(tag));
        let number = |node: roxmltree::Node<'_, '_>, name| {
            node.attribute(name).unwrap().trim_end_matches("pt").parse::<f64>().unwrap()
        };
        let position =
            |text: &str| text.split_once(',').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).unwrap();
        let line = |node: roxmltree::Node<'_, '_>| Line {
            path: node.attribute("points").unwrap().split(' ').map(position).collect(),
            colour: node.attribute("stroke").unwrap().to_owned(),
            is_broken: node.has_attribute("stroke-dasharray"),
        };
        let lines: Vec<Line> = all("polyline").map(line).collect();
        let frames = lines.iter().filter(|line| line.colour == INK && !line.is_broken && line.path.len() == 3);
        let millimetres = |name| number(document.root_element(), name) * 25.4 / 72.0;
        Self {
            texts: all("text").map(|node| node.text().unwrap_or_default().to_owned()).collect(),
            caption: String::new(),
            width: millimetres("width"),
            height: millimetres("height"),
            frames: frames.map(|frame| frame.path.clone()).collect(),
            discs: all("circle").map(|node| (number(node, "cx"), number(node, "cy"))).collect(),
            lines,
        }
    }

    /// How many of its texts contain a `part`.
    fn count(&self, part: &str) -> usize {
        self.texts.iter().filter(|text| text.contains(part)).count()
    }

    /// The share of its area that its panels take.
    fn share_of_panels(&self) -> f64 {
        let area = |frame: &Vec<Position>| (frame[2].0 - frame[0].0) * (frame[2].1 - frame[0].1);
        self.frames.iter().map(area).sum::<f64>() * (25.4_f64 / 72.0).powi(2) / (self.width * self.height)
    }

    /// How far across and up the first panel a position lies, each from 0 to 1.
    fn shares(&self, (x, y): Position) -> Position {
        let [(left, top), _, (right, bottom)] = self.frames[0][..] else { unreachable!() };
        ((x - left) / (right - left), (bottom - y) / (bottom - top))
    }
}

#[test]
fn a_figure_is_chosen_by_what_varies_and_names_its_axes_in_words() {
    for (sweep, expected) in [
        ("herman --n 9", &["stabilization time", "probability density"][..]),
        ("herman --n 3..31", &["ring size N", "mean stabilization time / N²", "exact", "bound 0.148 N²"]),
        ("herman --n 9,21 --r 0.1..0.9:0.1", &["passing probability r", "N = 9", "N = 21"]),
        ("herman --n 9 --r 0.1..0.9:0.1 --variant pass,bit", &["coin bias r"]),
        ("herman --n 9 --start full,random", &["start", "full", "random"]),
        ("herman --n 21 --start flip:1..5", &["corrupted processes M"]),
        ("herman --n 3..31 --r 0.05..0.95:0.05", &["ring size N", "0.95", "mean stabilization time / N²"]),
        ("itai-rodeh --n 2..16:x2 --ids 4,n,n^2", &["ids = 4", "ids = N", "ids = N²"]),
        ("mis --n 4,9,16 --topology ring", &["number of processes N"]),
    ] {
        let shown = Figure::of(results(&[&format!("run {sweep} --trials 2000")]).path(), "").texts;
        for text in expected {
            let is_it = |one: &String| one == text || one.starts_with(&format!("{text} (fit"));
            assert!(shown.iter().any(is_it), "{sweep}: {text} in {shown:?}");
        }
    }
}

#[test]
fn the_data_get_the_room_and_the_caption_gets_the_words() {
    let folder = results(&["run herman --n 3..99:6 --start equilateral,full,random --trials 2000"]);
    let figure = Figure::of(folder.path(), "--claims kiefer-2011,worst-case,full-bound");
    assert!(figure.share_of_panels() > 0.7, "{}", figure.share_of_panels());
    for label in ["bound 0.64 N²", "bound 0.148 N²", "bound 0.114 N² (full)"] {
        assert_eq!(figure.count(label), 1, "{label}");
    }
    assert_eq!(figure.count("Kiefer"), 0);
    for words in
        ["2,000 trials", "95% confidence", "mean ≤ 0.114 N²/4D [Kiefer et al. 2011], for full", "D is r(1 − r)"]
    {
        assert!(figure.caption.contains(words), "{words} in {}", figure.caption);
    }
}

#[test]
fn one_parameter_picks_the_colour_and_another_the_marker() {
    let folder = results(&["run herman --n 9..29:10 --r 0.1,0.3,0.5 --start full,random --trials 200"]);
    for (by, colours) in [("", 3), ("--by start,r", 2)] {
        let figure = Figure::of(folder.path(), &format!("--x n {by} --hide claims"));
        let keys = ["r = 0.1", "r = 0.3", "r = 0.5", "full", "random"];
        assert!(keys.iter().all(|key| figure.count(key) == 1), "{:?}", figure.texts);
        let mut used: Vec<_> =
            figure.lines.iter().map(|line| &line.colour).filter(|colour| colour[1..3] != colour[3..5]).collect();
        used.sort();
        used.dedup();
        assert_eq!(used.len(), colours, "{by}");
    }
}

#[test]
fn a_claim_is_labelled_once_and_says_whom_it_is_about() {
    let folder = results(&["run herman --variant bit --n 9..21 --r 0.3,0.5 --start full,random --trials 2000"]);
    let figure = Figure::of(folder.path(), "--facet start --claims worst-case");
    assert_eq!(figure.count("bound 0.148 N² (r = 0.5)"), 1, "{:?}", figure.texts);
    assert!(figure.caption.contains("[Bruna et al. 2015; Csóka et al. 2015], for r = 0.5"));
    assert!(Figure::of(folder.path(), "--scale n^2/d").texts.join(" ").contains("Left out: 14 point(s) with no d."));
}

#[test]
fn a_bound_does_not_flatten_another_panel() {
    let text = "trials = 500\n[[sweep]]\nprotocol = 'herman'\nn = '9..29:10'\nstart = ['full', 'random']\n\
                [[claim]]\nname = 'Far'\nwhere = { start = 'full' }\nlaw = 'n^2'\nat-most = 3\n\
                [[figure]]\nout = 'a.svg'\nfacet = 'start'\nclaims = 'Far'";
    let (folder, _) = study(text);
    let figure = Figure::read(&folder.path().join("results/mine/a.svg"));
    let heights = |panel: &Vec<Position>| {
        let within = figure.discs.iter().filter(|(x, _)| (panel[0].0..panel[2].0).contains(x));
        Vec::from_iter(within.map(|&disc| figure.shares(disc).1))
    };
    assert!(heights(&figure.frames[0]).iter().filter(|&&height| height < 0.15).count() >= 3);
    assert!(heights(&figure.frames[1]).iter().any(|&height| height > 0.4), "{:?}", figure.texts);
}

#[test]
fn a_fit_is_given_in_the_unit_of_the_axis() {
    let folder = results(&["run herman --n 7..567:x3 --schedule async --start full --trials 3e4"]);
    let figure = Figure::of(folder.path(), "--scale n^2/4d --hide exact");
    assert_eq!(figure.count("fit → 0.107 N²/4D"), 1, "{:?}", figure.texts);
    assert!(figure.lines.iter().any(|line| line.colour == BLUE && line.is_broken && line.path.len() > 20));
}

/// The bound N²/27D has its least value at r = 1/2, where nothing was run.
#[test]
fn a_bound_is_drawn_as_the_curve_that_it_is() {
    let folder = results(&["run herman --n 9 --r 0.1,0.9 --start full --trials 1000"]);
    let figure = Figure::of(folder.path(), "--x r --claims worst-case --scale n^2 --y-range 0..0.5");
    let bound = figure.lines.iter().find(|line| line.is_broken).unwrap();
    let least = bound.path.iter().map(|&position| 0.5 * figure.shares(position).1).fold(f64::INFINITY, f64::min);
    assert!((least - 4.0 / 27.0).abs() < 1e-3, "{least}");
}

/// The exact means are 12 at N = 9, 108 at N = 27 and 972 at N = 81.
#[test]
fn data_beyond_a_range_are_cut_off_and_not_moved() {
    let folder = results(&["exact herman --n 9,27,81"]);
    let figure = Figure::of(folder.path(), "--scale 1 --x-range 0..100 --y-range 0..540 --hide claims");
    let in_data = |&position: &Position| {
        let (across, up) = figure.shares(position);
        ((100.0 * across).round(), (540.0 * up).round())
    };
    assert_eq!(Vec::from_iter(figure.discs.iter().map(in_data)), [(9.0, 12.0), (27.0, 108.0)]);
    let line = figure.lines.iter().find(|line| line.colour == BLUE).unwrap();
    assert_eq!(Vec::from_iter(line.path.iter().map(in_data)), [(9.0, 12.0), (27.0, 108.0), (54.0, 540.0)]);
    assert!(figure.caption.contains("cut off"));
}

#[test]
fn an_author_chooses_the_texts_the_parts_and_the_size() {
    let folder = results(&["run herman --n 9..99:10 --start full,flip:9 --trials 3000"]);
    let usual = Figure::of(folder.path(), "--scale n^2 --log-x false");
    let bare = Figure::of(folder.path(), "--scale n^2 --hide exact,fit,claims,note --legend none");
    for part in ["exact", "fit", "bound", "Bars", "full"] {
        assert!(usual.count(part) > 0 && bare.count(part) == 0, "{part}: {:?}", usual.texts);
    }
    assert!(bare.lines.iter().all(|line| !line.is_broken));

    let own = Figure::of(folder.path(), "--x-label size --y-label steps --name full=crowded --width 12cm --height 2in");
    assert_eq!(["size", "steps", "crowded (", "ring size", "full"].map(|text| own.count(text).min(1)), [1, 1, 1, 0, 0]);
    assert!((own.width - 120.0).abs() < 0.05 && (own.height - 50.8).abs() < 0.05, "{} by {}", own.width, own.height);
}

#[test]
fn the_legend_stands_where_it_is_asked_to() {
    let folder = results(&["exact herman --n 9,27 --start full,random"]);
    for (place, across, up) in [
        ("top-left", 0.0..0.2, 0.7..1.0),
        ("bottom-right", 0.7..1.0, 0.0..0.3),
        ("below", 0.2..0.8, -0.4..0.0),
        ("right", 1.0..1.2, 0.7..1.0),
    ] {
        let figure = Figure::of(folder.path(), &format!("--x n --legend {place}"));
        let (x, y) = figure.shares(*figure.discs.last().unwrap());
        assert!(across.contains(&x) && up.contains(&y), "{place}: {x}, {y}");
    }
}

#[test]
fn a_figure_for_a_slide_fits_below_its_title() {
    let folder = results(&["run herman --n 9..49:10 --r 0.1,0.3,0.5 --start full,random --trials 200"]);
    for options in ["", "--title Times", "--facet r,start", "--kind survival --where n=49", "--x n --y r"] {
        let figure = Figure::of(folder.path(), &format!("--width slide {options}"));
        assert!(figure.height < 72.1, "{options}: {}", figure.height);
    }
}

#[test]
fn a_survival_curve_that_is_not_there_has_no_key() {
    let folder = results(&["run herman --n 9 --start tokens:0,full --trials 200"]);
    let figure = Figure::of(folder.path(), "--kind survival");
    assert_eq!([figure.count("tokens:0"), figure.count("full")], [0, 1]);
    assert!(figure.caption.contains("Left out: 1 point(s) with no trial above 0."));
}

#[test]
fn pgfplots_has_the_data_of_the_table() {
    let folder = results(&["run herman --n 9,27 --trials 1000"]);
    succeed(folder.path(), "plot r --scale 1 --hide claims --out a.tex");
    let code = std::fs::read_to_string(folder.path().join("a.tex")).unwrap();
    for row in crate::support::records(&succeed(folder.path(), "table r --format csv")) {
        let line = code.lines().find(|line| line.starts_with(&format!("  {} ", row["n"]))).unwrap();
        let numbers: Vec<f64> = line.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let [_, mean, below, above] = numbers[..] else { panic!("{line}") };
        for (value, column) in [(mean, "mean"), (mean - below, "ci_low"), (mean + above, "ci_high")] {
            assert!((value / crate::support::number(&row, column) - 1.0).abs() < 1e-6, "{column} in {line}");
        }
    }
    assert!(code.contains("(9,12) (27,108)") && code.contains("xlabel={ring size $N$}"), "{code}");
}

#[test]
fn a_study_takes_the_same_settings() {
    let text = "trials = 200\n[[sweep]]\nprotocol = 'herman'\nn = '9..29:10'\nstart = ['full', 'random']\n\
                [[figure]]\nout = ['a.svg', 'a.tex']\ny-range = [0, 0.2]\nx_label = 'size, odd'\nheight = '50 mm'\n\
                hide = ['note', 'claims']\nname = ['full=all, at once', 'random=any']\nlegend = 'top left'";
    let (folder, run) = study(text);
    assert_eq!(run.status, 0, "{}", run.stderr);
    let figure = Figure::read(&folder.path().join("results/mine/a.svg"));
    assert_eq!(["size, odd", "all, at once", "0.20", "Bars", "bound"].map(|text| figure.count(text)), [1, 1, 1, 0, 0]);
    assert!((figure.height - 50.0).abs() < 0.05);
    assert!(folder.path().join("results/mine/a.tex").exists());
}

#[test]
fn bad_settings_name_their_remedy() {
    let folder = results(&["run herman --n 3..7 --start full,random --trials 100"]);
    for (options, remedy) in [
        ("--y-range 5", "a range is LOW..HIGH"),
        ("--y-range 2..1", "write the lower first"),
        ("--y-range 0..1 --log-y", "only values above 0"),
        ("--y-range 50..", "no data lie there; they run from 0.0"),
        ("--x start --x-range 0..1", "this axis has names"),
        ("--height 60", "a number and a unit"),
        ("--height 5m", "a number and a unit"),
        ("--height 1mm", "from 25mm to 500mm"),
        ("--height 26mm --facet n,start", "needs a height of"),
        ("--width 9999mm", "from 50mm to 500mm"),
        ("--legend top-lft", "did you mean top-left?"),
        ("--hide fits", "did you mean fit?"),
        ("--name crowded", "write one like full=Crowded"),
        ("--name ful=crowded", "one of \"exact\", \"full\", \"random\""),
    ] {
        let run = selfstab_in(folder.path(), &format!("plot r {options}"));
        assert!(run.status == 2 && run.stderr.contains(remedy), "{options}: {}", run.stderr);
    }
    assert_eq!(selfstab_with(folder.path(), &["plot", "r", "--x-label", ""], None).status, 0);
}

#[test]
fn a_figure_says_what_its_data_would_hide() {
    for (sweep, options, note) in [
        ("le-lann --n 4..6 --links reordering", "", "trial(s) broke the safety property."),
        ("herman --n 49 --censor-at 300", "--kind histogram", "% of the trials are censored, and not drawn."),
        ("herman --n 9,19 --start tokens:0,full", "--x n --log-y", "Left out: 2 point(s) at 0"),
    ] {
        let figure = Figure::of(results(&[&format!("run {sweep} --trials 500")]).path(), options);
        assert!(figure.texts.join(" ").contains(note) && figure.caption.contains(note), "{sweep}: {:?}", figure.texts);
    }
}

/// With three equidistant tokens the mean is the bound N²/27D itself, and a chord of that convex curve lies above it.
#[test]
fn the_line_through_exact_values_does_not_cross_a_bound_that_they_obey() {
    let folder = results(&["exact herman --n 9 --r 0.1,0.3,0.5"]);
    let figure = Figure::of(folder.path(), "--x r --scale n^2 --x-range 0..1 --y-range 0..1 --claims worst-case");
    let line = figure.lines.iter().find(|line| line.colour == BLUE).unwrap();
    assert!(line.path.len() > 10);
    let from_the_line_on = figure.lines.iter().skip_while(|line| line.colour != BLUE);
    assert!(from_the_line_on.filter(|line| line.path.len() > 10).any(|line| line.is_broken), "the bound is hidden");
    for (r, mean) in line.path.iter().map(|&position| figure.shares(position)) {
        assert!(mean < 1.0 / (27.0 * r * (1.0 - r)) + 1e-3, "{mean} at {r}");
    }
}

#[test]
fn an_author_s_texts_are_latex_only_on_request() {
    let folder = results(&["exact herman --n 9,27"]);
    let code = |option: &str| {
        succeed(folder.path(), &format!(r"plot r --y-label $\tau_1$ {option} --out a.tex"));
        std::fs::read_to_string(folder.path().join("a.tex")).unwrap()
    };
    assert!(code("").contains(r"ylabel={\$\textbackslash{}tau\_1\$}"));
    assert!(code("--latex-texts").contains(r"ylabel={$\tau_1$}"));
}
