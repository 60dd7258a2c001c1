//! GraphML, as networkx, igraph, Gephi and yEd write it.
//!
//! A `key` element declares an attribute, and a `data` element gives its value for one edge:
//!
//! ```text
//! <graphml>
//!   <key id="d0" for="edge" attr.name="weight" attr.type="double"/>
//!   <graph> <edge source="a" target="b"> <data key="d0">2.5</data> </edge> </graph>
//! </graphml>
//! ```

use roxmltree::{Document, Node, ParsingOptions};

use super::headings;
use super::listing::{Link, Listing};
use super::text::{lowercase_beginning, parse_weight};

pub fn recognizes(text: &str) -> bool {
    lowercase_beginning(text).contains("<graphml")
}

pub fn parse(text: &str) -> Result<Listing, String> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options)
        .map_err(|cause| format!("this is not well-formed GraphML ({cause}); export it again"))?;
    if elements(&document, "hyperedge").next().is_some() || elements(&document, "graph").count() != 1 {
        return Err("a GraphML file must hold one graph, with no groups or hyperedges; export just that".to_owned());
    }

    let mut listing = Listing { origin: "GraphML".to_owned(), ..Listing::default() };
    let mut weight_keys = possible_weight_keys(&document);
    let names: Vec<&str> = weight_keys.iter().copied().map(key_name).collect();
    // Several keys are no doubt if they have one name. networkx declares two if it has both whole and other numbers.
    if names.iter().any(|name| *name != names[0]) {
        listing.weight_doubt = Some(headings::ambiguous_weight(&names));
        weight_keys.clear();
    } else if let Some(name) = names.first() {
        listing.origin += &format!(", with weights from {name}");
    }

    let ids = elements(&document, "node").filter_map(|node| node.attribute("id"));
    listing.processes = ids.map(str::to_owned).collect();
    listing.links = read_links(&document, &weight_keys)?;
    Ok(listing)
}

/// The elements with the given `name`, in any namespace and at any depth.
fn elements<'a>(document: &'a Document<'a>, name: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    document.descendants().filter(move |node| node.tag_name().name() == name)
}

/// The name of the attribute that a `key` element declares.
fn key_name<'a>(key: Node<'a, '_>) -> &'a str {
    key.attribute("attr.name").or(key.attribute("id")).unwrap_or("")
}

/// The keys of edges that are called weight. Failing that, those that are numeric or have another usual name for it.
fn possible_weight_keys<'a>(document: &'a Document<'a>) -> Vec<Node<'a, 'a>> {
    let mut keys: Vec<Node<'a, 'a>> =
        elements(document, "key").filter(|key| matches!(key.attribute("for"), None | Some("edge" | "all"))).collect();
    let is_called_weight = |key: &Node<'_, '_>| key_name(*key).eq_ignore_ascii_case("weight");
    if keys.iter().any(is_called_weight) {
        keys.retain(is_called_weight);
    } else {
        keys.retain(|&key| could_be_weight(key));
    }
    keys
}

fn could_be_weight(key: Node<'_, '_>) -> bool {
    let name = key_name(key);
    let is_numeric = matches!(key.attribute("attr.type"), Some("int" | "long" | "float" | "double"));
    (is_numeric || headings::is_weight(name)) && !headings::is_index(name)
}

/// Reads the edges. The weight of each is its value for one of the `weight_keys`, or else their default.
fn read_links<'a>(document: &'a Document<'a>, weight_keys: &[Node<'a, 'a>]) -> Result<Vec<Link>, String> {
    let default = weight_keys.iter().flat_map(Node::children).find(|child| child.has_tag_name("default"));
    let default_weight = default.and_then(|default| default.text());
    let is_weight = |data: &Node<'_, '_>| weight_keys.iter().any(|key| key.attribute("id") == data.attribute("key"));

    let mut lines = LineCounter { text: document.input_text(), offset: 0, line: 1 };
    let mut links = Vec::new();
    for edge in elements(document, "edge") {
        let line = lines.advance_to(edge.range().start);
        let lacks_end = || format!("the edge on line {line} lacks an end; give its source and target");
        let source = edge.attribute("source").ok_or_else(lacks_end)?;
        let target = edge.attribute("target").ok_or_else(lacks_end)?;
        let own_weight = edge.children().find(is_weight).and_then(|data| data.text());
        let weight = own_weight.or(default_weight).map(|text| parse_weight(line, text)).transpose()?;
        links.push(Link::new(line, source, target, weight));
    }
    Ok(links)
}

/// Counts the lines of a text from one edge to the next. Counting from the top for each would take quadratic time.
struct LineCounter<'a> {
    text: &'a str,
    /// The byte up to which the lines are counted.
    offset: usize,
    /// The number of the line that this byte is on.
    line: usize,
}

impl LineCounter<'_> {
    /// Moves forward to the byte at `offset`, and returns the number of its line.
    ///
    /// It never moves back. An edge that comes from an entity has an earlier offset, where the entity is declared.
    fn advance_to(&mut self, offset: usize) -> usize {
        if let Some(passed) = self.text.get(self.offset..offset) {
            self.line += passed.matches('\n').count();
            self.offset = offset;
        }
        self.line
    }
}
