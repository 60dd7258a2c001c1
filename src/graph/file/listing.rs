//! What every reader of a graph file returns.

use super::text::parse_weight;

/// The most processes that a file can declare by a count.
const MAX_DECLARED_PROCESSES: u64 = 1_000_000;

/// The processes and links as a file gives them, with any loops and repeated links.
#[derive(Debug, Default)]
pub struct Listing {
    /// The processes that the file declares. The ends of the links are processes too, whether or not they are here.
    pub processes: Vec<String>,
    pub links: Vec<Link>,
    /// Tells the user how the file was read, as in "columns source and target".
    pub origin: String,
    /// Why the links have no weights although the file may mean them to, with the remedy.
    /// This is no error yet, since most protocols need no weights.
    pub weight_doubt: Option<String>,
}

/// A link between two named processes. Its direction will be ignored.
#[derive(Debug)]
pub struct Link {
    /// Its line in the file, counted from 1.
    pub line: usize,
    pub from: String,
    pub to: String,
    pub weight: Option<f64>,
}

impl Link {
    pub fn new(line: usize, from: &str, to: &str, weight: Option<f64>) -> Self {
        Self { line, from: from.to_owned(), to: to.to_owned(), weight }
    }
}

/// For the formats that declare a count of processes, and then refer to them by number.
impl Listing {
    /// A listing with the processes 1 to `count`, and no links yet.
    pub(super) fn with_numbered_processes(count: u64, origin: &str) -> Result<Self, String> {
        if count > MAX_DECLARED_PROCESSES {
            return Err(format!("this graph has {count} processes; use one with at most {MAX_DECLARED_PROCESSES}"));
        }
        let processes = (1..=count).map(|number| number.to_string()).collect();
        Ok(Self { processes, origin: origin.to_owned(), ..Self::default() })
    }

    /// Adds the link that the `words` of a line give: two of the numbered processes, and perhaps a weight.
    pub(super) fn add_numbered_link(&mut self, line: usize, words: &[&str]) -> Result<(), String> {
        let count = self.processes.len();
        let is_process = |word: &str| word.parse().is_ok_and(|number: usize| (1..=count).contains(&number));
        let is_link = matches!(words, [from, to] | [from, to, _] if is_process(from) && is_process(to));
        if !is_link {
            return Err(format!(
                "line {line} is not a link; write two numbers from 1 to {count}, and perhaps a weight"
            ));
        }
        let weight = words.get(2).map(|text| parse_weight(line, text)).transpose()?;
        self.links.push(Link::new(line, words[0], words[1], weight));
        Ok(())
    }
}
