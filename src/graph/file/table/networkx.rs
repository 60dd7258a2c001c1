//! The attributes that networkx writes in braces after a link, as in `0 1 {'weight': 2.5, 'color': 'red'}`.

use super::syntax::find_unquoted;
use crate::graph::file::headings;
use crate::graph::file::text::finite_number;

/// Cuts `line` into the link and its attributes. The second part is empty if there are none.
pub fn split_off_attributes(line: &str) -> (&str, &str) {
    match find_unquoted(line, '{') {
        Some(offset) if line.trim_end().ends_with('}') => line.split_at(offset),
        _ => (line, ""),
    }
}

/// The text of the weight among the `attributes` on a `line`: the one called weight, or else the only number.
/// The error says that there are several numbers.
pub fn weight(line: usize, attributes: &str) -> Result<Option<&str>, String> {
    let mut numbers = Vec::new();
    for attribute in attributes.split(['{', ',', '}']) {
        let Some((name, value)) = attribute.split_once(':') else { continue };
        let name = name.trim().trim_matches(['\'', '"']);
        let value = strip_numpy_type(value.trim());
        if name == "weight" {
            return Ok(Some(value));
        }
        if finite_number(value).is_some() && !headings::is_index(name) {
            numbers.push(value);
        }
    }
    match numbers[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        _ => Err(format!("line {line} has several numbers that could be the weight; name one of them weight")),
    }
}

/// NumPy 2 writes the number 1.0 as `np.float64(1.0)`.
fn strip_numpy_type(value: &str) -> &str {
    let value = value.trim_end_matches(')');
    value.rsplit_once('(').map_or(value, |(_, number)| number)
}
