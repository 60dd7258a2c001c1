//! GraphML, as networkx, igraph, Gephi and yEd write it.

use roxmltree::{Document, Node, ParsingOptions};

use super::table::{is_index_heading, is_weight_heading};
use super::{Link, Listing, weight};

pub fn parse(text: &str) -> Result<Listing, String> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options)
        .map_err(|cause| format!("this is not well-formed GraphML ({cause}); export it again"))?;
    let elements = |name: &'static str| document.descendants().filter(move |node| node.tag_name().name() == name);
    if elements("hyperedge").next().is_some() || elements("graph").count() != 1 {
        return Err("a GraphML file must hold one graph, with no groups or hyperedges; export just that".to_owned());
    }

    let name_of = |key: &Node<'_, '_>| key.attribute("attr.name").or(key.attribute("id")).unwrap_or("").to_owned();
    let of_edges = || elements("key").filter(|key| matches!(key.attribute("for"), None | Some("edge" | "all")));
    let is_numeric =
        |key: &Node<'_, '_>| matches!(key.attribute("attr.type"), Some("int" | "long" | "float" | "double"));
    let mut keys: Vec<_> = of_edges().filter(|key| name_of(key).eq_ignore_ascii_case("weight")).collect();
    if keys.is_empty() {
        keys.extend(of_edges().filter(|key| is_numeric(key) || is_weight_heading(&name_of(key))));
        keys.retain(|key| !is_index_heading(&name_of(key)));
    }
    let mut listing = Listing { origin: "GraphML".to_owned(), ..Listing::default() };
    // networkx declares one name twice if it has both whole and other numbers.
    if keys.iter().any(|key| name_of(key) != name_of(&keys[0])) {
        let names = Vec::from_iter(keys.drain(..).map(|key| name_of(&key))).join(", ");
        listing.weight_doubt = Some(format!("any of {names} could be the weight; name one of them weight"));
    } else if let Some(key) = keys.first() {
        listing.origin += &format!(", with weights from {}", name_of(key));
    }
    let usual_weight = keys.iter().flat_map(Node::children).find(|child| child.has_tag_name("default"));
    let usual_weight = usual_weight.and_then(|default| default.text());

    listing.processes = elements("node").filter_map(|node| node.attribute("id")).map(str::to_owned).collect();
    // Counting lines as it goes keeps this linear in the size of the file.
    let mut line = 1;
    let mut counted_to = 0;
    for edge in elements("edge") {
        // The text of an edge that comes from an entity lies further up, where the entity is declared.
        if let Some(passed) = document.input_text().get(counted_to..edge.range().start) {
            line += passed.matches('\n').count();
            counted_to = edge.range().start;
        }
        let ends = edge.attribute("source").zip(edge.attribute("target"));
        let ends: [&str; 2] =
            ends.ok_or_else(|| format!("the edge on line {line} lacks an end; give its source and target"))?.into();
        let is_weight = |data: &Node<'_, '_>| keys.iter().any(|key| key.attribute("id") == data.attribute("key"));
        let given = edge.children().find(is_weight).and_then(|data| data.text());
        let weight = given.or(usual_weight).map(|text| weight(line, text)).transpose()?;
        listing.links.push(Link { line, ends: ends.map(str::to_owned), weight });
    }
    Ok(listing)
}
