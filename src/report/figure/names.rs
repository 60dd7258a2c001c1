//! The names that an author gives to series, panels and categories.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::error::{InputError, shortened};

/// The most labels that an error lists.
const MAX_LISTED: usize = 12;

/// Replaces labels by the author's names, and notes which of those were of use.
pub struct Renamer<'a> {
    /// Each is `LABEL=NAME`. Both sides may hold further `=` signs, so only a label can tell where they part.
    requests: &'a [String],
    /// The labels that the figure has.
    offered: RefCell<BTreeSet<String>>,
    /// The indices of the requests that have met their label.
    used: RefCell<BTreeSet<usize>>,
}

impl<'a> Renamer<'a> {
    pub fn new(requests: &'a [String]) -> Self {
        Self { requests, offered: RefCell::default(), used: RefCell::default() }
    }

    /// The author's name for a `label`, or else the label.
    pub fn name(&self, label: &str) -> String {
        if !label.is_empty() {
            self.offered.borrow_mut().insert(label.to_owned());
        }
        let mut name = label;
        for (index, request) in self.requests.iter().enumerate() {
            if let Some(requested) = name_in(request, label) {
                self.used.borrow_mut().insert(index);
                name = requested;
            }
        }
        name.to_owned()
    }

    /// The names that have been given so far.
    pub fn given_names(&self) -> Vec<String> {
        let offered = self.offered.borrow();
        let names_of = |request| offered.iter().filter_map(move |label| name_in(request, label));
        self.requests.iter().map(String::as_str).flat_map(names_of).map(str::to_owned).collect()
    }

    /// Refuses a request that met no label.
    pub fn validate(&self) -> Result<(), InputError> {
        let used = self.used.borrow();
        let Some(unused) = (0..self.requests.len()).find(|index| !used.contains(index)) else { return Ok(()) };
        let offered = self.offered.borrow();
        let labels: Vec<String> =
            offered.iter().take(MAX_LISTED).map(|label| format!("\"{}\"", shortened(label.clone()))).collect();
        let problem = if labels.is_empty() {
            "this figure has one series, and no label to replace; leave it out".to_owned()
        } else {
            format!("no series or panel has this label; write LABEL=NAME with one of {}", labels.join(", "))
        };
        Err(InputError::setting("name", &self.requests[unused], problem))
    }
}

/// The name that a `request` gives to a `label`, if it is about that. The value alone stands for a label such as `r = 0.3`.
fn name_in<'r>(request: &'r str, label: &str) -> Option<&'r str> {
    let value = label.split_once(" = ").map(|(_, value)| value).filter(|_| !label.contains(", "));
    let spellings: Vec<String> = [Some(label), value].into_iter().flatten().map(plain).collect();
    let mut signs = request.match_indices('=').map(|(index, _)| index);
    let sign = signs.find(|&index| !label.is_empty() && spellings.contains(&plain(&request[..index])))?;
    Some(request[sign + 1..].trim())
}

/// A label as it can be typed.
fn plain(label: &str) -> String {
    label.to_lowercase().replace(|character: char| character.is_whitespace() || character == '_', "").replace('²', "^2")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_parts_after_its_label() {
        assert_eq!(name_in("full=N = 9 tokens", "full"), Some("N = 9 tokens"));
        assert_eq!(name_in("r=0.3=slow, biased", "r = 0.3"), Some("slow, biased"));
        assert_eq!(name_in("0.3 = slow", "r = 0.3"), Some("slow"));
        assert_eq!(name_in("ids=n^2=many", "ids = N²"), Some("many"));
        assert_eq!(name_in("r=0.35=slow", "r = 0.3"), None);
    }
}
