//! Graphviz's DOT language. Of all its attributes, only a link's weight is read.
//!
//! `scanner.rs` cuts the text into tokens, and `weights.rs` chooses the attribute that is the weight.
//! This file parses the tokens by recursive descent, with a method for each rule of this grammar:
//!
//! ```text
//! file       = opening block
//! opening    = ["strict"] ("graph" | "digraph") [word] "{"
//! block      = { ("edge" | "node" | "graph") attributes | chain | ";" } "}"
//! chain      = group "=" word | group { ("--" | "->") group } attributes
//! group      = ["subgraph" [word]] ("{" block | process { "," process })
//! process    = word { ":" word }
//! attributes = { "[" { word ["=" word] ["," | ";"] } "]" }
//! ```

mod scanner;
mod weights;

use scanner::{Scanner, Token};
use weights::WeightAttributes;

use super::listing::{Link, Listing};

/// Braces nest at most this deep, which keeps the recursion from overflowing the stack.
const MAX_DEPTH: usize = 100;

/// The most links in a graph. The size of the file is no limit, since `{a b c} -- {d e f}` stands for nine.
const MAX_LINKS: usize = 4_000_000;

pub fn recognizes(text: &str) -> bool {
    Parser::new(text).accept_opening()
}

pub fn parse(text: &str) -> Result<Listing, String> {
    let mut parser = Parser::new(text);
    if !parser.accept_opening() {
        return Err(parser.lacks("the opening of a graph"));
    }
    let processes = parser.block(WeightAttributes::default(), 0)?;
    if parser.next.is_some() {
        let line = parser.scanner.line();
        return Err(format!("line {line} comes after the end of the graph; keep one graph in a file"));
    }
    let mut listing = Listing { processes, links: parser.links, origin: "DOT".to_owned(), weight_doubt: None };
    weights::assign(&mut listing, &parser.link_attributes)?;
    Ok(listing)
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    /// The token that is to be parsed next, or `None` at the end of the text.
    next: Option<Token>,
    /// The links so far, still without weights.
    links: Vec<Link>,
    /// The attributes of each of the `links`.
    link_attributes: Vec<WeightAttributes>,
}

/// The rules of the grammar. Where one returns names, they are the processes that it mentions.
impl Parser<'_> {
    /// Reads the opening, and says whether it was there.
    fn accept_opening(&mut self) -> bool {
        self.accept_keyword("strict");
        let is_graph = self.accept_keyword("graph") || self.accept_keyword("digraph");
        self.accept_word();
        is_graph && self.accept_sign('{')
    }

    /// Reads statements up to a closing brace. Links get the `defaults`, which `edge [...]` changes within the block.
    fn block(&mut self, mut defaults: WeightAttributes, depth: usize) -> Result<Vec<String>, String> {
        let mut processes = Vec::new();
        while !self.accept_sign('}') {
            if self.accept_keyword("edge") {
                self.attributes(&mut defaults)?;
            } else if self.accept_keyword("node") || self.accept_keyword("graph") {
                let mut ignored = WeightAttributes::default();
                self.attributes(&mut ignored)?;
            } else if !self.accept_sign(';') {
                processes.extend(self.chain(&defaults, depth)?);
            }
        }
        Ok(processes)
    }

    /// Reads `a -- b -- {c d} [attributes]`, of which a lone process is the shortest case.
    fn chain(&mut self, defaults: &WeightAttributes, depth: usize) -> Result<Vec<String>, String> {
        let line = self.scanner.line();
        let mut groups = vec![self.group(defaults, depth)?];
        if self.accept_sign('=') {
            // That was no process, but the name of an attribute of the graph.
            self.word()?;
            return Ok(Vec::new());
        }
        while self.accept(&Token::Arrow) {
            groups.push(self.group(defaults, depth)?);
        }
        let mut attributes = defaults.clone();
        self.attributes(&mut attributes)?;
        for pair in groups.windows(2) {
            self.link_all(line, &pair[0], &pair[1], &attributes)?;
        }
        Ok(groups.concat())
    }

    /// Reads one end of a link: a subgraph, or processes with commas between them.
    fn group(&mut self, defaults: &WeightAttributes, depth: usize) -> Result<Vec<String>, String> {
        if self.accept_keyword("subgraph") {
            self.accept_word();
        }
        if depth < MAX_DEPTH && self.accept_sign('{') {
            return self.block(defaults.clone(), depth + 1);
        }
        let mut processes = vec![self.process()?];
        while self.accept_sign(',') {
            processes.push(self.process()?);
        }
        Ok(processes)
    }

    /// Reads the name of a process, and skips any port after it. A port says only where a link is drawn to.
    fn process(&mut self) -> Result<String, String> {
        let name = self.word()?;
        while self.accept_sign(':') {
            self.word()?;
        }
        Ok(name)
    }

    /// Reads any lists of attributes into `attributes`.
    fn attributes(&mut self, attributes: &mut WeightAttributes) -> Result<(), String> {
        while self.accept_sign('[') {
            while !self.accept_sign(']') {
                let name = self.word()?;
                let value = if self.accept_sign('=') { Some(self.word()?) } else { None };
                attributes.set(&name, value);
                if !self.accept_sign(',') {
                    self.accept_sign(';');
                }
            }
        }
        Ok(())
    }

    /// Links each of the `sources` to each of the `targets`.
    fn link_all(
        &mut self,
        line: usize,
        sources: &[String],
        targets: &[String],
        attributes: &WeightAttributes,
    ) -> Result<(), String> {
        if self.links.len() + sources.len() * targets.len() > MAX_LINKS {
            return Err(format!("this graph has over {MAX_LINKS} links; use a smaller one"));
        }
        for source in sources {
            for target in targets {
                self.links.push(Link::new(line, source, target, None));
                self.link_attributes.push(attributes.clone());
            }
        }
        Ok(())
    }
}

/// Reading single tokens. Each `accept` method consumes the next token only if it matches.
impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let mut scanner = Scanner::new(text);
        let next = scanner.next_token();
        Self { scanner, next, links: Vec::new(), link_attributes: Vec::new() }
    }

    fn advance(&mut self) {
        self.next = self.scanner.next_token();
    }

    fn accept(&mut self, token: &Token) -> bool {
        let is_next = self.next.as_ref() == Some(token);
        if is_next {
            self.advance();
        }
        is_next
    }

    fn accept_sign(&mut self, sign: char) -> bool {
        self.accept(&Token::Sign(sign))
    }

    fn accept_keyword(&mut self, keyword: &str) -> bool {
        let is_next =
            matches!(&self.next, Some(Token::Word { text, quoted: false }) if text.eq_ignore_ascii_case(keyword));
        if is_next {
            self.advance();
        }
        is_next
    }

    fn accept_word(&mut self) -> Option<String> {
        let Some(Token::Word { text, .. }) = self.next.clone() else { return None };
        self.advance();
        Some(text)
    }

    /// Reads a word that must come next.
    fn word(&mut self) -> Result<String, String> {
        self.accept_word().ok_or_else(|| self.lacks("a name, or a closing brace"))
    }

    /// The message for a file that does not have `what` at this point.
    fn lacks(&self, what: &str) -> String {
        let line = self.scanner.line();
        format!("line {line} of this DOT file lacks {what}; write a graph like: graph {{ a -- b; b -- c }}")
    }
}
