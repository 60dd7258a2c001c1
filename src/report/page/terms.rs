//! Explaining each symbol, choice, measure and column where it first appears on the page.

use std::collections::BTreeSet;

use maud::{Markup, html};

use crate::analysis::{Estimate, Findings, Verdict};
use crate::model::{Description, Domain, Point, SIZE};
use crate::report::digits::{cell_text, shared_confidence};
use crate::report::glossary::has_symbol;
use crate::report::table::display::{Content, DisplayTable};
use crate::sweep::{Column, ColumnType};

/// The columns of selfstab's own tables whose names do not say it all.
const COLUMNS: [(&str, &str); 21] = [
    ("trials", "independent runs of the protocol"),
    ("exact", "the true value, from a formula or a Markov chain"),
    ("std dev", "the standard deviation of single trials"),
    ("p99", "the value that 99% of the trials stay within"),
    ("censored", "trials that were cut short"),
    ("dead ends", "trials that came to a halt without being stable"),
    ("violations", "trials that broke the safety property"),
    ("optimum", "how a value ranks in its search"),
    ("claimed", "what the claim says of the mean, where → is a limit for large N"),
    ("published", "what a claim says of the mean"),
    ("measured", "the estimate and its interval, in the unit of the claimed constant if there is one"),
    ("tested at", "the points, or the series over N, that the claim covers"),
    ("shown at", "the one of those that the line is about"),
    ("law", "the leading term of the fitted mean"),
    ("constant", "the factor of that term, with its interval"),
    ("N used", "the sizes in the fit"),
    ("χ²/dof", "the misfit over its degrees of freedom, which is near 1 for a good fit"),
    ("tolerance", "the relative error that stands in for noise in a fit to exact values"),
    ("exponent of the sampled range", "the power of N that fits those sizes best"),
    ("best law", "the law that the data single out, if they do"),
    ("lower-order terms", "the other fitted terms"),
];

/// What each verdict means, in the order in which they are explained.
pub const VERDICTS: [(Verdict, &str); 5] = [
    (Verdict::Violated, "an interval lies outside the claim"),
    (Verdict::Holds, "every interval lies inside the claim"),
    (
        Verdict::Consistent,
        "no interval lies outside the claim, but some reach across it, as they must if it is an equality or a tight bound",
    ),
    (Verdict::Undecided, "the claim needs a good fit over more sizes"),
    (Verdict::NotApplicable, "no point meets the conditions of the claim"),
];

/// The terms that a page has explained so far.
pub struct Terms<'a> {
    protocols: &'a [&'a Description],
    /// The choices that some point has, each after its parameter. Another parameter may have a choice of the same name.
    chosen: BTreeSet<[&'a str; 2]>,
    /// What `±` means.
    error: String,
    explained: Vec<Definition>,
}

#[derive(Clone)]
struct Definition {
    term: String,
    meaning: String,
    /// The protocol or the parameter that it belongs to, which is named if the term has another meaning elsewhere.
    owner: String,
}

impl Definition {
    fn new(term: &str, meaning: &str) -> Self {
        Self { term: term.to_owned(), meaning: meaning.to_owned(), owner: String::new() }
    }

    fn of(self, owner: &str) -> Self {
        Self { owner: owner.to_owned(), ..self }
    }
}

impl<'a> Terms<'a> {
    pub fn new(protocols: &'a [&'a Description], findings: &'a Findings) -> Self {
        let settings = findings.points().flat_map(Point::settings);
        let chosen = settings.map(|(parameter, value)| [parameter.name.as_str(), value.name()]).collect();
        let confidence = shared_confidence(findings.rows.iter().filter_map(Estimate::of));
        let error = format!("the longer side of the {} interval", confidence.as_deref().unwrap_or("confidence"));
        Self { protocols, chosen, error, explained: Vec::new() }
    }

    /// Explains the terms in a `text` that are new.
    pub fn in_text(&mut self, text: &str) -> Markup {
        let mut definitions = self.declared_in(text, text, &BTreeSet::new());
        if text.contains('±') {
            definitions.push(Definition::new("±", &self.error));
        }
        let verdicts = VERDICTS.map(|(verdict, meaning)| Definition::new(&verdict.to_string(), meaning));
        definitions.extend(verdicts.into_iter().filter(|verdict| text.contains(&verdict.term)));
        self.explain(definitions)
    }

    /// Explains the columns of a table, and the terms in its heading and its cells, that are new.
    pub fn in_table(&mut self, DisplayTable { heading, table, layout, .. }: &DisplayTable) -> Markup {
        let names: BTreeSet<&str> = table.columns.iter().map(|column| column.name.as_str()).collect();
        let text_of = |columns: &[Column]| {
            let cells =
                columns.iter().filter(|column| column.kind == ColumnType::Text).flat_map(|column| &column.cells);
            let mut texts: BTreeSet<String> = cells.map(cell_text).collect();
            texts.extend(names.iter().copied().chain([heading.as_str()]).map(str::to_owned));
            Vec::from_iter(texts).join(", ")
        };
        // The keys of a claim are its statement and its source, which have no labels.
        let labelled = if layout.content == Content::Numbers { &table.columns[..layout.key_columns] } else { &[] };
        let mut definitions = self.declared_in(&text_of(&table.columns), &text_of(labelled), &names);
        let own = COLUMNS.iter().filter(|(name, _)| names.contains(name));
        definitions.extend(own.map(|(name, meaning)| Definition::new(name, meaning)));
        self.explain(definitions)
    }

    /// What the protocols declare of the terms in a `text`, of the choices among its `labels`, and of the `columns` of a table.
    fn declared_in(&self, text: &str, labels: &str, columns: &BTreeSet<&str>) -> Vec<Definition> {
        let is_separator = |character: char| !character.is_alphanumeric() && !"_-".contains(character);
        let words: BTreeSet<&str> = text.split(is_separator).collect();
        // A choice such as `full` is also an ordinary word, so it counts only where it is a whole label.
        let labels =
            labels.split([',', '(', ')', ';', '.', '=', ':']).map(|label| label.trim().trim_start_matches("for "));
        let labels: BTreeSet<&str> = labels.collect();
        // Where a text names some of the protocols, the others have no part in it.
        let is_named = |protocol: &&&Description| text.contains(&protocol.name);
        let named: Vec<_> = self.protocols.iter().filter(is_named).collect();
        let protocols = if named.is_empty() { Vec::from_iter(self.protocols) } else { named };

        let mut definitions = Vec::new();
        if has_symbol(text, "N") || columns.contains(SIZE) {
            definitions.push(Definition::new("N or n", "the number of processes"));
        }
        for protocol in protocols {
            let define = |term: &str, meaning: &str| Definition::new(term, meaning).of(&protocol.name);
            let symbols = protocol.symbols.iter().filter(|symbol| has_symbol(text, &symbol.name));
            definitions.extend(symbols.map(|symbol| define(&symbol.name, &symbol.meaning)));
            let measures = protocol.measures.iter().filter(|measure| words.contains(measure.name.as_str()));
            definitions.extend(measures.map(|measure| define(&measure.name, &measure.help)));
            for parameter in protocol.parameters.iter().filter(|parameter| parameter.name != SIZE) {
                if columns.contains(parameter.name.as_str()) || text.contains(&format!(" {} = ", parameter.name)) {
                    definitions.push(define(&parameter.name, &parameter.help));
                }
                let Domain::Choices(choices) = &parameter.domain else { continue };
                let is_used =
                    |name: &str| labels.contains(name) && self.chosen.contains(&[parameter.name.as_str(), name]);
                let used = choices.iter().filter(|choice| is_used(&choice.name));
                let owner = match self.protocols {
                    [_] => parameter.name.clone(),
                    _ => format!("{} of {}", parameter.name, protocol.name),
                };
                definitions.extend(used.map(|choice| Definition::new(&choice.to_string(), &choice.help).of(&owner)));
            }
            let derived = protocol.derived.iter().filter(|derived| columns.contains(derived.name.as_str()));
            definitions.extend(derived.map(|derived| define(&derived.name, &derived.help)));
        }
        definitions
    }

    /// A paragraph with those `definitions` that are new, if any are.
    fn explain(&mut self, definitions: Vec<Definition>) -> Markup {
        let known_count = self.explained.len();
        for new in definitions {
            if !self.explained.iter().any(|old| old.term == new.term && old.meaning == new.meaning) {
                self.explained.push(new);
            }
        }
        let is_ambiguous = |term: &str| self.explained.iter().filter(|other| other.term == term).count() > 1;
        html! {
            @if self.explained.len() > known_count {
                p.terms {
                    @for Definition { term, meaning, owner } in &self.explained[known_count..] {
                        b { (term) }
                        @if is_ambiguous(term) && !owner.is_empty() { " (" (owner) ")" }
                        ": " (meaning) ". "
                    }
                }
            }
        }
    }
}
