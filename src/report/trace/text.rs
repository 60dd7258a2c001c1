//! A trace with a line for each event.

use std::fmt::Write;

use super::{Entry, Recording, Time};
use crate::report::Markup;

/// Up to this size, the tokens are drawn as a row of characters.
pub(super) const MAX_PICTURED: usize = 120;

impl Recording {
    pub(super) fn text(&self, title: Option<&str>) -> String {
        let title = title.map_or(String::new(), |title| Markup::Terminal.escape(title) + "\n");
        let mut text = format!("{title}{}\n", self.command);
        let width = self.entries.iter().map(|(time, _)| Time(*time).to_string().len()).fold(4, usize::max);
        let _ = writeln!(text, "{:>width$}  event", "time");
        let mut is_earlier = self.entries.first().is_some_and(|(time, _)| *time < self.start);
        for (time, entry) in &self.entries {
            if is_earlier && *time >= self.start {
                is_earlier = false;
                let _ =
                    writeln!(text, "{:>width$}  (the events above are those still in effect now)", Time(self.start));
            }
            if let Some(line) = self.describe(*time, entry) {
                // The states go on the line of the tokens that come just before them.
                if let Entry::States(_) = entry {
                    text.pop();
                    let _ = writeln!(text, ", {line}");
                    continue;
                }
                let _ = writeln!(text, "{:>width$}  {line}", Time(*time));
            }
        }
        text + &self.ending + "\n"
    }

    /// An entry in words, unless it is only for pictures.
    pub(super) fn describe(&self, time: f64, entry: &Entry) -> Option<String> {
        Some(match entry {
            Entry::Tokens(holders) => {
                let count = format!("{} token{}", holders.len(), if holders.len() == 1 { "" } else { "s" });
                if self.n <= MAX_PICTURED {
                    let mark = |process| if holders.binary_search(&process).is_ok() { '●' } else { '·' };
                    format!("{}  {count}", (0..self.n).map(mark).collect::<String>())
                } else {
                    format!("{count} at {}", holders.iter().map(usize::to_string).collect::<Vec<_>>().join(" "))
                }
            }
            Entry::States(states) => format!("states {states}"),
            Entry::Moved(..) | Entry::Place(..) => return None,
            Entry::Link(..) if time == 0.0 => return None,
            Entry::Link([a, b], up) => format!("the link {a}–{b} {}", if *up { "comes up" } else { "fails" }),
            Entry::Dropped(from, to) => format!("a message from {from} does not reach {to}"),
            Entry::Remark(what) => what.clone(),
            Entry::Violation(what) => format!("VIOLATION: {what}"),
            Entry::Sent { from, to, lost: true, message, .. } => format!("{from} → {to}  {message}, lost"),
            Entry::Role(process, role) => format!("{process} is {role}"),
            Entry::Sent { from, to, arrives, message, .. } => {
                format!("{from} → {to}  {message}, arrives at {}", Time(*arrives))
            }
            Entry::Note(process, note) => format!("{process} {note}"),
        })
    }
}
