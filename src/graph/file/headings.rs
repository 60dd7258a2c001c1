//! What the columns of a table and the attributes of a link are usually called.
//!
//! Headings are compared in lower case and without spaces or punctuation, so `From Node` matches `fromnode`.

/// The names that mean a link's weight in every format, the surest first.
pub const WEIGHT_NAMES: &[&str] = &["weight", "cost", "length", "distance", "delay", "latency", "value"];

/// Further names for the weight, which count in a table and in GraphML.
const OTHER_WEIGHT_HEADINGS: &[&str] = &["w", "weights"];

const SOURCE_HEADINGS: &[&str] =
    &["from", "source", "src", "start", "tail", "u", "node1", "fromnode", "fromnodeid", "sourceid", "origin"];

const TARGET_HEADINGS: &[&str] =
    &["to", "target", "dst", "dest", "destination", "end", "head", "v", "node2", "tonode", "tonodeid", "targetid"];

/// pandas calls an index column `Unnamed: 0` when it reads back a file in which that had no heading.
const PANDAS_INDEX_HEADING: &str = "unnamed0";

const INDEX_HEADINGS: &[&str] = &["", "id", "index", "key", "no", PANDAS_INDEX_HEADING];

/// Whether `heading` is a usual name for the first end of a link.
pub fn is_source(heading: &str) -> bool {
    is_one_of(SOURCE_HEADINGS, heading)
}

/// Whether `heading` is a usual name for the second end of a link.
pub fn is_target(heading: &str) -> bool {
    is_one_of(TARGET_HEADINGS, heading)
}

/// Whether `heading` is a usual name for the weight of a link.
pub fn is_weight(heading: &str) -> bool {
    is_one_of(WEIGHT_NAMES, heading) || is_one_of(OTHER_WEIGHT_HEADINGS, heading)
}

/// Whether `heading` is the word "weight" itself, which wins over the other usual names.
pub fn is_literally_weight(heading: &str) -> bool {
    normalize(heading) == "weight"
}

/// Whether `heading` is a usual name for a column that only numbers the links.
pub fn is_index(heading: &str) -> bool {
    is_one_of(INDEX_HEADINGS, heading)
}

/// Whether `heading` is what pandas or R put above an index that has no name.
pub fn is_unnamed(heading: &str) -> bool {
    heading.is_empty() || normalize(heading) == PANDAS_INDEX_HEADING
}

/// The message for a file in which each of several `names` could be the weight.
pub fn ambiguous_weight(names: &[&str]) -> String {
    format!("any of {} could be the weight; name one of them weight", names.join(", "))
}

fn is_one_of(names: &[&str], heading: &str) -> bool {
    names.contains(&normalize(heading).as_str())
}

fn normalize(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
