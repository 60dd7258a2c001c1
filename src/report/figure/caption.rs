//! What is said about a figure: a line of small print on it, and a caption for the document that it goes into.

use std::collections::BTreeSet;

use super::chart::Chart;
use super::data::PlotData;
use crate::report::digits::count;
use crate::report::factors::Design;
use crate::report::glossary::define_symbols;

/// The remedy for rows that a figure leaves out.
pub const CHOOSE_ROWS: &str = "Choose the rows with --where.";

/// A chart, and what a reader must be told about it.
pub struct ExplainedChart {
    pub chart: Chart,
    pub explanation: Explanation,
}

/// The sentences that a kind of figure has to say about its chart.
#[derive(Default)]
pub struct Explanation {
    /// What it shows, as in `mean time against ring size N`.
    pub subject: String,
    /// What its bars or bands are, in a few words.
    pub brief: String,
    /// What each mark and line stands for.
    pub details: Vec<String>,
    /// What it leaves out, or a reader could mistake. Both the note and the caption say this.
    pub caveats: Vec<String>,
    /// Hints for whoever makes the figure, which no reader needs.
    pub remarks: Vec<String>,
}

impl Explanation {
    /// The explanation of a chart that has one quantity against another.
    pub fn of(chart: &Chart) -> Self {
        // A label with a clause, such as that of a ratio, needs a comma after it.
        let comma = if chart.y.label.contains(',') { "," } else { "" };
        let quantity = if chart.y.label == "mean" { "mean of each measure" } else { &chart.y.label };
        Self { subject: format!("{quantity}{comma} against {}", chart.x.label), ..Self::default() }
    }

    /// Says that nothing in the figure was sampled.
    pub fn say_exact(&mut self) {
        "Exact values.".clone_into(&mut self.brief);
        self.details.push("The values are exact.".to_owned());
    }

    /// Says that bands are confidence intervals, which hold at each `place` along x but not for a whole curve.
    pub(super) fn say_bands(&mut self, data: &PlotData<'_>, place: &str) {
        self.brief = format!("Bands: {}s.", data.interval_name());
        self.details
            .push(format!("Bands are {}s at each {place}; a line may hide a narrow one.", data.interval_name()));
    }

    /// Says on the figure itself what a reader could otherwise mistake, and gives the author a `remedy`.
    pub fn warn(&mut self, sentence: String, remedy: &str) {
        self.remarks.push(format!("{sentence} {remedy}").trim_end().to_owned());
        self.caveats.push(sentence);
    }

    /// The small print: the values that the rows share, what the bars are, and what is left out.
    pub(super) fn note(&self, data: &PlotData<'_>) -> String {
        let shared = data.shared_values().join(", ");
        let shared = if shared.is_empty() { shared } else { shared + "." };
        join([&shared, &self.brief].into_iter().chain(&self.caveats))
    }

    /// A paragraph that explains the whole figure.
    pub(super) fn caption(&self, data: &PlotData<'_>) -> String {
        let mut opening = capitalised(&self.subject);
        let shared = data.shared_values();
        if !shared.is_empty() {
            opening += &format!(", for {}", shared.join(", "));
        }
        let sentences = [opening + ".", describe_protocols(data), describe_trials(data)];
        let caption = join(sentences.iter().chain(&self.details).chain(&self.caveats));
        let symbols = define_symbols(&caption, &data.design.protocols);
        join([&caption].into_iter().chain(&symbols))
    }
}

fn join<'a>(sentences: impl Iterator<Item = &'a String>) -> String {
    Vec::from_iter(sentences.map(String::as_str).filter(|sentence| !sentence.is_empty())).join(" ")
}

/// A text with a capital at its start, unless it starts with a symbol.
fn capitalised(text: &str) -> String {
    let starts_with_word = text.chars().take_while(char::is_ascii_lowercase).count() > 1;
    if starts_with_word { text[..1].to_uppercase() + &text[1..] } else { text.to_owned() }
}

/// For several protocols, a sentence on what only the rows of each share. It is empty if there is nothing to say.
fn describe_protocols(data: &PlotData<'_>) -> String {
    let shared = data.shared_values();
    let mut descriptions = Vec::new();
    for protocol in data.design.protocols.iter().filter(|_| data.design.protocols.len() > 1) {
        let entries = data.design.entries.iter().filter(|entry| entry.row.point.description().id() == protocol.id());
        let mut labels = Design::new(entries.copied().collect(), &[]).shared;
        let name = labels.remove(0);
        labels.retain(|label| !shared.contains(label));
        if !labels.is_empty() {
            descriptions.push(format!("{name} has {}", labels.join(", ")));
        }
    }
    if descriptions.is_empty() { String::new() } else { format!("Here {}.", descriptions.join("; ")) }
}

/// A sentence on how many trials lie behind the samples. It is empty if there are none.
fn describe_trials(data: &PlotData<'_>) -> String {
    let sampled = || data.source_rows().into_iter().filter(|row| row.is_sampled());
    let trials: BTreeSet<u128> = sampled().map(|row| row.trials.into()).collect();
    let Some((&fewest, &most)) = trials.first().zip(trials.last()) else { return String::new() };
    let trials = if fewest == most { count(most) } else { format!("{} to {}", count(fewest), count(most)) };
    format!("Each sample has {trials} {}.", if most == 1 { "trial" } else { "trials" })
}
