//! What a figure is to show, and the choices that are left to it.

use std::collections::BTreeSet;

use super::Image;
use super::chart::{Chart, Width};
use super::claims::Selection;
use crate::error::{InputError, Result, suggestion};
use crate::model::{Claim, Description, SIZE, Statistic, TIME, switch};
use crate::report::Scale;
use crate::report::factors::{self, Factor, Factors};
use crate::sweep::{Distribution, Filter, Row, commands};

/// The most commands that a figure lists as its origin.
const MAX_COMMANDS: usize = 100;

/// What figures are drawn from.
#[derive(Clone, Copy)]
pub struct Material<'a> {
    /// The result rows.
    pub rows: &'a [Row],
    /// Finds the distribution of a row, which is empty if it has none. They are too large to be held for all rows.
    pub distribution: &'a (dyn Fn(&Row) -> Distribution + Sync),
    /// The claims that can be drawn.
    pub claims: &'a [Claim],
    /// The command that draws the figure.
    pub command: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Means,
    Heat,
    Histogram,
    Survival,
    Residuals,
}

/// What a figure is to show. Whatever is not [set](Plot::set) is chosen to suit the rows.
#[derive(Clone, Debug, Default)]
pub struct Plot {
    /// The title, which may be empty.
    pub title: String,
    /// The rows to show. Without a condition on the measure, they are those of `time`.
    pub filter: Filter,
    /// How wide it is.
    pub width: Width,
    pub(super) kind: Option<Kind>,
    pub(super) x: Option<String>,
    pub(super) y: Option<String>,
    pub(super) by: Vec<String>,
    pub(super) facet: Vec<String>,
    pub(super) scale: Option<Scale>,
    pub(super) claims: Selection,
    pub(super) log_y: Option<bool>,
}

/// A plot with its rows picked and its choices made.
pub(super) struct Subject<'a> {
    pub plot: &'a Plot,
    pub material: Material<'a>,
    pub factors: Factors<'a>,
    pub scale: Scale,
}

impl Plot {
    /// The name, placeholder and meaning of each setting.
    pub const SETTINGS: [(&str, &str, &str); 10] = [
        ("kind", "KIND", "means, heat, histogram, survival or residuals"),
        ("x", "COLUMN", "The parameter along the horizontal axis"),
        ("y", "COLUMN", "The second parameter of a heat map"),
        ("by", "COLUMNS", "Give each value of these a colour; so does anything else that varies"),
        ("facet", "COLUMNS", "Give each value of these a panel"),
        ("scale", "LAW", Scale::HELP),
        (
            "claims",
            "IDS",
            "The claims to draw: all, none, or ids from `selfstab list PROTOCOL` [default: the tightest]",
        ),
        ("log-y", "BOOL", "Whether the values are on a logarithmic scale"),
        ("width", "WIDTH", "column or page of a paper, or slide [default: page]"),
        ("title", "TEXT", "A title above the figure"),
    ];

    /// Reads one of the [`Plot::SETTINGS`], which can name the columns of these `protocols` and these `claims`.
    pub fn set(
        &mut self,
        name: &str,
        items: &[String],
        protocols: &[&Description],
        claims: &[Claim],
    ) -> Result<(), InputError> {
        let text = items.join(",");
        let column = |name: &str| factors::column(name, protocols);
        let columns = || text.split(',').map(column).collect::<Result<Vec<_>, _>>();
        let mut set = || {
            match name {
                "kind" => self.kind = Some(Kind::parse(&text)?),
                "x" => self.x = Some(column(&text)?),
                "y" if protocols.iter().any(|protocol| protocol.measure(&text).is_some()) => {
                    return Err(format!(
                        "y is the second parameter of a heat map; choose a measure with where measure={text}"
                    ));
                }
                "y" => self.y = Some(column(&text)?),
                "by" => self.by = columns()?,
                "facet" => self.facet = columns()?,
                "scale" => self.scale = Some(Scale::parse(&text, protocols)?),
                "claims" => self.claims = Selection::parse(items, claims)?,
                "log-y" => self.log_y = Some(switch(&text)?),
                "width" => self.width = Width::parse(&text)?,
                "title" => self.title.clone_from(&text),
                _ => return Err("there is no such setting".to_owned()),
            }
            self.conflict().map_or(Ok(()), Err)
        };
        set().map_err(|problem| InputError::setting(name, &text, problem))
    }

    fn conflict(&self) -> Option<String> {
        let (named, mut seen) = (self.named(), BTreeSet::new());
        match self.kind {
            _ if named.iter().any(|name| !seen.insert(name)) => Some("x, y, by and facet share a column; name it once"),
            Some(Kind::Histogram | Kind::Survival) if self.x.is_some() => {
                Some("this kind has the measure along x; leave x out")
            }
            Some(Kind::Residuals) if self.x.as_deref().is_some_and(|x| x != SIZE) || self.scale.is_some() => {
                Some("residuals are in standard errors, against n; leave x and scale out")
            }
            Some(kind) if kind != Kind::Heat && self.y.is_some() => {
                Some("only a heat map has a y; leave it out, or use kind heat")
            }
            _ => None,
        }
        .map(str::to_owned)
    }

    /// The columns without which a row cannot be shown.
    pub fn needed_columns(&self) -> impl Iterator<Item = &str> {
        self.x.iter().chain(&self.y).map(String::as_str).chain(self.scale.as_ref().and_then(Scale::column))
    }

    fn named(&self) -> Vec<&str> {
        self.x.iter().chain(&self.y).chain(&self.facet).chain(&self.by).map(String::as_str).collect()
    }

    /// Draws it.
    pub fn draw(&self, material: Material<'_>) -> Result<Image> {
        let Drawing { chart, origin, remarks } = self.prepare(material)?;
        let mut image = Image::new(&chart, self.width, &origin)?;
        image.remarks = remarks;
        Ok(image)
    }

    pub(in crate::report) fn prepare(&self, material: Material<'_>) -> Result<Drawing, InputError> {
        let has_time = material.rows.iter().any(|row| row.measure == TIME && self.filter.admits(&row.point));
        let by_measure = self.named().contains(&"measure");
        let usual = |row: &Row| match (row.measure_index, row.statistic) {
            (_, Statistic::Mean) if by_measure => true,
            _ if has_time => row.measure == TIME,
            statistic => statistic == (0, Statistic::Mean),
        };
        let can_be_shown = |(_, row): &(usize, &Row)| {
            self.needed_columns().all(|column| factors::Level::of(row, column).is_given())
                && self.scale.as_ref().is_none_or(|scale| scale.at(row).is_some())
        };
        let picked = material.rows.iter().enumerate().filter(|(_, row)| self.filter.admits_row(row, usual(row)));
        let (rows, lacking): (Vec<_>, Vec<_>) = picked.partition(can_be_shown);
        if rows.is_empty() {
            return Err(InputError::new("no row has the columns that x, y and scale need; change those, or where"));
        }
        let factors = Factors::new(&rows, &self.named());
        let scale = self.scale.clone().unwrap_or_else(|| usual_scale(&factors));
        let subject = Subject { plot: self, material, factors, scale };
        let mut remarks = Vec::new();
        let mut chart = subject.chart(&mut remarks)?;
        let columns = self.needed_columns().collect::<Vec<_>>().join(" or ");
        chart
            .caveats
            .extend((!lacking.is_empty()).then(|| format!("Left out: {} point(s) with no {columns}.", lacking.len())));
        remarks.extend(chart.caveats.iter().map(|caveat| format!("{caveat} Choose the rows with --where.")));

        let missing = super::font::missing(&self.title);
        remarks.extend((!missing.is_empty()).then(|| format!("the font lacks {missing}, which only SVG can show")));
        let seeds: BTreeSet<_> = rows.iter().filter_map(|(_, row)| row.run()).map(|run| run.0.to_string()).collect();
        let seeds = if seeds.is_empty() { "none".to_owned() } else { Vec::from_iter(seeds).join(", ") };
        let mut results = commands(rows.iter().map(|(_, row)| *row));
        if results.len() > MAX_COMMANDS {
            results.splice(MAX_COMMANDS.., [format!("and {} more", results.len() - MAX_COMMANDS)]);
        }
        let origin = format!("Command: {}\nSeed: {seeds}\nResults:\n{}", material.command, results.join("\n"));
        let shared = subject.factors.shared.join(", ");
        let shared = (!shared.is_empty()).then(|| shared + ".");
        let note = shared.iter().chain([&chart.note]).chain(&chart.caveats).cloned().collect::<Vec<_>>().join(" ");
        Ok(Drawing { chart: Chart { title: self.title.clone(), note, ..chart }, origin, remarks })
    }
}

/// A figure that is ready to be drawn at any width.
pub(in crate::report) struct Drawing {
    pub chart: Chart,
    pub origin: String,
    pub remarks: Vec<String>,
}

/// Across sizes, the growth law that the protocols declare for all the rows.
fn usual_scale(factors: &Factors<'_>) -> Scale {
    let law = |row: &Row| row.growth().map(|growth| growth.law).filter(|_| !row.is_probability());
    let first = law(factors.entries[0].1).filter(|_| factors.get(SIZE).is_some_and(|sizes| sizes.distinct().len() > 1));
    first
        .filter(|&first| factors.entries.iter().all(|(_, row)| law(row) == Some(first)))
        .map(Scale::from)
        .unwrap_or_default()
}

impl Kind {
    fn parse(text: &str) -> Result<Self, String> {
        let kinds = [
            ("means", Self::Means),
            ("heat", Self::Heat),
            ("histogram", Self::Histogram),
            ("survival", Self::Survival),
            ("residuals", Self::Residuals),
        ];
        let found = kinds.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        found
            .map(|(_, kind)| kind)
            .ok_or_else(|| format!("there is no such kind; {}", suggestion(text, kinds.map(|k| k.0))))
    }
}

impl Subject<'_> {
    fn chart(&self, remarks: &mut Vec<String>) -> Result<Chart, InputError> {
        let Self { plot, factors, .. } = self;
        // The axes go to the parameters with the most values, numbers before names, and to the size if it has a few.
        let mut free = factors.others(&[&plot.named()[..], &["measure", "seed", "confidence"]].concat());
        free.sort_by_cached_key(|factor| {
            let count = factor.distinct().len();
            let numbers = factor.is_numeric() && count > 2;
            std::cmp::Reverse((factor.is_complete(), numbers, factor.name == SIZE && count > 5, count))
        });
        let mut free = free.into_iter().filter(|factor| factor.is_complete());
        let x = plot.x.as_ref().map_or_else(|| free.next(), |name| factors.get(name));
        let y = plot.y.as_ref().map_or_else(|| free.next(), |name| factors.get(name));

        let is_long = |factor: Option<&Factor>| factor.is_some_and(|f| f.is_numeric() && f.distinct().len() > 12);
        let has_law = factors.entries.iter().all(|&(place, _)| self.distribution(place).is_some());
        let kind = plot.kind.unwrap_or(match x {
            _ if plot.y.is_some() => Kind::Heat,
            _ if plot.x.is_none() && plot.by.is_empty() && is_long(x) && is_long(y) && free.next().is_none() => {
                Kind::Heat
            }
            None if has_law && factors.others(&[]).is_empty() => Kind::Histogram,
            _ => Kind::Means,
        });
        match (kind, x, y) {
            (Kind::Means, Some(x), _) => self.means(x, remarks),
            (Kind::Means, None, _) => {
                let sizes = factors.get(SIZE).is_none().then(|| Factor::of(&factors.entries, SIZE));
                self.means(&sizes.unwrap_or_else(|| Factor::of(&factors.entries, "protocol")), remarks)
            }
            (Kind::Heat, Some(x), Some(y)) => self.heat(x, y),
            (Kind::Heat, ..) => Err(InputError::new(
                "a heat map needs two parameters that vary; name them as x and y, or use another kind",
            )),
            (Kind::Histogram | Kind::Survival, ..) => self.laws(kind),
            (Kind::Residuals, ..) => self.residuals(),
        }
    }

    /// The row of an entry.
    pub fn row(&self, entry: usize) -> &Row {
        self.factors.entries[entry].1
    }

    /// What an entry's values are divided by.
    pub fn divisor(&self, entry: usize) -> f64 {
        self.scale.at(self.row(entry)).unwrap_or(1.0)
    }

    /// The distribution of the row at a place in the folder, if there is one to draw.
    pub fn distribution(&self, place: usize) -> Option<Distribution> {
        Some((self.material.distribution)(&self.material.rows[place])).filter(|law| !law.known_cells().is_empty())
    }

    /// What the values are, as an axis says it.
    pub fn quantity(&self) -> String {
        let first = self.row(0);
        let name = &first.base_measure().name;
        let name = if name == TIME { "T" } else { name };
        self.scale.label(&match first.statistic {
            _ if self.factors.entries.iter().all(|(_, row)| row.is_probability() && self.has_measures()) => {
                "probability".to_owned()
            }
            _ if self.has_measures()
                && self.factors.entries.iter().all(|(_, row)| row.statistic == Statistic::Mean) =>
            {
                "mean".to_owned()
            }
            _ if self.has_measures() => "value".to_owned(),
            Statistic::Within(time) => format!("P({name} ≤ {time})"),
            Statistic::Beyond(time) => format!("P({name} > {time})"),
            Statistic::Quantile(level) => format!("{level} quantile of {name}"),
            Statistic::Mean if first.is_probability() => format!("P({name})"),
            Statistic::Mean if first.is_rate() => name.to_owned(),
            Statistic::Mean | Statistic::StdDev => format!("E[{name}]"),
        })
    }

    /// Whether the rows are of several measures.
    pub fn has_measures(&self) -> bool {
        self.factors.get("measure").is_some_and(|measures| measures.distinct().len() > 1)
    }

    /// The coverage of the intervals, followed by a space; nothing if it varies.
    pub fn confidence(&self) -> String {
        let sampled = self.factors.entries.iter().map(|entry| entry.1).find(|row| row.is_sampled());
        let shared = sampled.filter(|_| self.factors.get("confidence").is_none());
        shared.map_or(String::new(), |row| crate::report::table::display::percent(row.sampling.confidence) + " ")
    }
}
