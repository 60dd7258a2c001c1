//! Reading a graph from a file. The format goes by the file's first words, or else by its ending.

mod dimacs;
mod dot;
mod graphml;
mod matrix;
mod matrix_market;
mod records;
mod table;

use std::path::Path;

/// The most processes that a file can declare by a count.
const MAX_DECLARED: u64 = 1_000_000;

/// The most links that a few words of a file can stand for.
const MAX_LISTED_LINKS: usize = 4_000_000;

/// A format that is known but not read: its name, its endings, and how its files begin.
struct Foreign {
    name: &'static str,
    endings: &'static [&'static str],
    beginnings: &'static [&'static str],
}

const FOREIGN: [Foreign; 11] = [
    Foreign { name: "GML", endings: &["gml"], beginnings: &["graph [", "graph\n[", "creator \""] },
    Foreign { name: "Cytoscape's SIF", endings: &["sif"], beginnings: &[] },
    Foreign { name: "GEXF", endings: &["gexf"], beginnings: &["<gexf"] },
    Foreign { name: "Pajek", endings: &["net", "paj"], beginnings: &["*vertices", "*network"] },
    Foreign { name: "JSON", endings: &["json", "cyjs"], beginnings: &["{", "["] },
    Foreign { name: "an adjacency list", endings: &["adjlist", "adj", "madj", "multiline_adjlist"], beginnings: &[] },
    Foreign { name: "METIS", endings: &["metis"], beginnings: &[] },
    Foreign { name: "graph6", endings: &["g6", "s6"], beginnings: &[">>graph6", ">>sparse6"] },
    Foreign { name: "TGF", endings: &["tgf"], beginnings: &[] },
    Foreign { name: "LGL", endings: &["lgl"], beginnings: &[] },
    Foreign { name: "LEDA", endings: &["gw", "lgr"], beginnings: &["leda.graph"] },
];

/// What a file says, before loops and doubled links are dropped.
#[derive(Debug, Default)]
pub struct Listing {
    /// The processes that it declares. The ends of the links are processes too.
    pub processes: Vec<String>,
    pub links: Vec<Link>,
    /// Where in the file these were found, as in "columns source and target".
    pub origin: String,
    /// Why the links have no weights although the file may mean them to, with the remedy.
    pub weight_doubt: Option<String>,
}

#[derive(Debug)]
pub struct Link {
    /// Its line in the file, counted from 1.
    pub line: usize,
    pub ends: [String; 2],
    pub weight: Option<f64>,
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Refuses a file that is not text, by its ending. The error gives the remedy.
pub fn check_is_text(path: &Path) -> Result<(), String> {
    match ending(path).as_str() {
        "xlsx" | "xls" | "ods" | "numbers" => Err("this is a spreadsheet; save it as CSV".to_owned()),
        "gz" | "bz2" | "xz" | "zst" | "zip" => Err("this file is compressed; unpack it first".to_owned()),
        "parquet" | "feather" | "pickle" | "gpickle" | "rds" | "mat" | "npz" => {
            Err("this is a binary data file; write its links as CSV".to_owned())
        }
        _ => Ok(()),
    }
}

/// Reads the `text` of the file at `path`. The error gives the rule and the remedy.
pub fn parse(path: &Path, text: &str) -> Result<Listing, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let ending = ending(path);
    let beginning: String = text.trim_start().chars().take(2000).collect::<String>().to_lowercase();
    if beginning.trim_start_matches('%').starts_with("matrixmarket") {
        return matrix_market::parse(&text);
    }
    if beginning.contains("<graphml") {
        return graphml::parse(&text);
    }
    if dot::is_dot(&text) {
        return dot::parse(&text);
    }
    if dimacs::is_dimacs(&text) {
        return dimacs::parse(&text);
    }
    let is_this = |format: &&Foreign| {
        format.endings.contains(&ending.as_str()) || format.beginnings.iter().any(|words| beginning.starts_with(words))
    };
    if let Some(Foreign { name, .. }) = FOREIGN.iter().find(is_this) {
        return Err(format!(
            "this is {name}, which is not read; export the graph as GraphML or as a CSV list of links, as Gephi, Cytoscape and networkx can"
        ));
    }
    match ending.as_str() {
        "mtx" => matrix_market::parse(&text),
        "graphml" | "xml" => graphml::parse(&text),
        "dot" | "gv" => dot::parse(&text),
        "col" | "clq" | "dimacs" => dimacs::parse(&text),
        _ => table::parse(&text),
    }
}

/// The lines that are not blank, each with its number.
fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty())
}

pub fn finite_number(text: &str) -> Option<f64> {
    // Adding 0 makes −0 into 0.
    text.trim().parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number + 0.0)
}

/// A weight on a line.
fn weight(line: usize, text: &str) -> Result<f64, String> {
    finite_number(text).ok_or_else(|| {
        format!("line {line} has the weight {text:?}, which is not a number; write one like 2.5, or leave it out")
    })
}

impl Listing {
    /// A listing with the processes 1 to `count`, and no links yet.
    fn numbered(count: u64, origin: &str) -> Result<Self, String> {
        if count > MAX_DECLARED {
            return Err(format!("this graph has {count} processes; use one with at most {MAX_DECLARED}"));
        }
        let processes = (1..=count).map(|number| number.to_string()).collect();
        Ok(Self { processes, origin: origin.to_owned(), ..Self::default() })
    }

    /// Adds the link that some `words` give: two of the numbered processes, and perhaps a weight.
    fn add_numbered(&mut self, line: usize, words: &[&str]) -> Result<(), String> {
        let count = self.processes.len();
        let is_process = |word: &&str| word.parse().is_ok_and(|number: usize| (1..=count).contains(&number));
        if !(2..=3).contains(&words.len()) || !words[..2].iter().all(is_process) {
            return Err(format!(
                "line {line} is not a link; write two numbers from 1 to {count}, and perhaps a weight"
            ));
        }
        let weight = words.get(2).map(|text| weight(line, text)).transpose()?;
        self.links.push(Link { line, ends: [words[0], words[1]].map(str::to_owned), weight });
        Ok(())
    }
}
