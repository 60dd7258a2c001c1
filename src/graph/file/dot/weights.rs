//! Finding the weights of the links among their DOT attributes.
//!
//! Several attributes can mean a weight, and one of them is chosen for the whole graph. So the parser keeps them all
//! for each link, and the choice is made when the file has been read.

use crate::graph::file::headings::WEIGHT_NAMES;
use crate::graph::file::listing::Listing;
use crate::graph::file::text::{finite_number, parse_weight};

/// The attributes that can be a weight, in order of preference. After the usual names come two of Graphviz's own.
fn candidates() -> impl Iterator<Item = &'static str> {
    WEIGHT_NAMES.iter().copied().chain(["len", "label"])
}

/// Those attributes of a link that can be its weight.
#[derive(Clone, Default)]
pub struct WeightAttributes {
    attributes: Vec<Attribute>,
}

#[derive(Clone)]
struct Attribute {
    name: &'static str,
    value: String,
}

impl WeightAttributes {
    /// Sets an attribute, or unsets it if there is no `value`. One that cannot be a weight is ignored.
    pub fn set(&mut self, name: &str, value: Option<String>) {
        let Some(name) = candidates().find(|&candidate| candidate == name) else { return };
        self.attributes.retain(|attribute| attribute.name != name);
        if let Some(value) = value {
            self.attributes.push(Attribute { name, value });
        }
    }

    fn get(&self, name: &str) -> Option<&str> {
        let attribute = self.attributes.iter().find(|attribute| attribute.name == name)?;
        Some(&attribute.value)
    }
}

/// Gives the links of `listing` their weights from the first candidate in use. `attributes` has an entry for each link.
pub fn assign(listing: &mut Listing, attributes: &[WeightAttributes]) -> Result<(), String> {
    let Some(name) = candidates().find(|name| is_used_as_weight(name, attributes)) else { return Ok(()) };
    listing.origin += &format!(", with weights from {name}");
    for (link, attributes) in listing.links.iter_mut().zip(attributes) {
        if let Some(text) = attributes.get(name) {
            link.weight = Some(parse_weight(link.line, text)?);
        }
    }
    Ok(())
}

fn is_used_as_weight(name: &str, attributes: &[WeightAttributes]) -> bool {
    let mut values = attributes.iter().map(|of_link| of_link.get(name));
    if name == "label" {
        // A label can be any text, so labels are weights only if every link has a number for one.
        values.all(|value| value.and_then(finite_number).is_some())
    } else {
        values.any(|value| value.is_some())
    }
}
