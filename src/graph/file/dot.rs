//! Graphviz's DOT language. Of all its attributes, only a link's weight is read.

use std::iter::Peekable;
use std::str::Chars;

use super::{Link, Listing, finite_number, weight};

/// Braces nest at most this deep.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Debug, PartialEq)]
enum Token {
    /// A name or a number, and whether it was in quotes, which keeps it from being a keyword.
    Word {
        text: String,
        quoted: bool,
    },
    /// `--` or `->`.
    Arrow,
    Sign(char),
}

/// Cuts a text into tokens.
struct Scanner<'a> {
    characters: Peekable<Chars<'a>>,
    line: usize,
}

impl Scanner<'_> {
    fn take(&mut self) -> Option<char> {
        self.characters.next().inspect(|&c| self.line += usize::from(c == '\n'))
    }

    fn take_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        self.characters.peek().is_some_and(|&c| wanted(c)).then(|| self.take())?
    }

    /// The rest of a text in quotes or angle brackets.
    fn quoted(&mut self, open: char, close: char) -> Token {
        let mut text = String::new();
        let mut depth = 0;
        while let Some(c) = self.take().filter(|&c| c != close || depth > 0) {
            depth = depth + i32::from(c == open) - i32::from(c == close);
            text.push(if c == '\\' { self.take_if(|next| next == '"' || next == '\\').unwrap_or(c) } else { c });
        }
        Token::Word { text, quoted: true }
    }

    fn next_token(&mut self) -> Option<Token> {
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.' || !c.is_ascii() && !c.is_whitespace();
        loop {
            match self.take()? {
                c if c.is_whitespace() => {}
                '/' if self.take_if(|c| c == '*').is_some() => {
                    while self.take()? != '*' || self.take_if(|c| c == '/').is_none() {}
                }
                '/' | '#' => while self.take_if(|c| c != '\n').is_some() {},
                '"' => return Some(self.quoted('"', '"')),
                '<' => return Some(self.quoted('<', '>')),
                '-' if self.take_if(|c| c == '-' || c == '>').is_some() => return Some(Token::Arrow),
                first if first == '-' || is_in_word(first) => {
                    let text = [first].into_iter().chain(std::iter::from_fn(|| self.take_if(is_in_word))).collect();
                    return Some(Token::Word { text, quoted: false });
                }
                sign => return Some(Token::Sign(sign)),
            }
        }
    }
}

/// The attributes of a link that can be its weight. The first that any link has is taken.
#[derive(Clone, Default)]
struct Weights([Option<String>; WEIGHT_ATTRIBUTES.len()]);

const WEIGHT_ATTRIBUTES: [&str; 9] =
    ["weight", "cost", "length", "distance", "delay", "latency", "value", "len", "label"];

struct Parser<'a> {
    scanner: Scanner<'a>,
    next: Option<Token>,
    listing: Listing,
    /// One for each link.
    weights: Vec<Weights>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let mut scanner = Scanner { characters: text.chars().peekable(), line: 1 };
        Self { next: scanner.next_token(), scanner, listing: Listing::default(), weights: Vec::new() }
    }

    fn advance(&mut self) -> Option<Token> {
        std::mem::replace(&mut self.next, self.scanner.next_token())
    }

    fn accept(&mut self, token: &Token) -> bool {
        self.next.as_ref() == Some(token) && self.advance().is_some()
    }

    fn accept_sign(&mut self, sign: char) -> bool {
        self.accept(&Token::Sign(sign))
    }

    fn accept_keyword(&mut self, keyword: &str) -> bool {
        let is_next =
            matches!(&self.next, Some(Token::Word { text, quoted: false }) if text.eq_ignore_ascii_case(keyword));
        is_next && self.advance().is_some()
    }

    fn accept_word(&mut self) -> Option<String> {
        let Some(Token::Word { text, .. }) = self.next.clone() else { return None };
        self.advance().map(|_| text)
    }

    fn expected(&self, what: &str) -> String {
        format!(
            "line {} of this DOT file lacks {what}; write a graph like: graph {{ a -- b; b -- c }}",
            self.scanner.line
        )
    }

    fn word(&mut self) -> Result<String, String> {
        self.accept_word().ok_or_else(|| self.expected("a name, or a closing brace"))
    }

    /// Reads `graph NAME {`, and says whether that was there.
    fn opening(&mut self) -> bool {
        self.accept_keyword("strict");
        let is_graph = self.accept_keyword("graph") || self.accept_keyword("digraph");
        self.accept_word();
        is_graph && self.accept_sign('{')
    }

    /// Reads any lists of attributes into `weights`.
    fn attributes(&mut self, weights: &mut Weights) -> Result<(), String> {
        while self.accept_sign('[') {
            while !self.accept_sign(']') {
                let name = self.word()?;
                let value = if self.accept_sign('=') { Some(self.word()?) } else { None };
                if let Some(place) = WEIGHT_ATTRIBUTES.iter().position(|&known| known == name) {
                    weights.0[place] = value;
                }
                let _ = self.accept_sign(',') || self.accept_sign(';');
            }
        }
        Ok(())
    }

    /// Reads statements up to a closing brace, and returns the processes that they name.
    fn block(&mut self, mut usual: Weights, depth: usize) -> Result<Vec<String>, String> {
        let mut named = Vec::new();
        while !self.accept_sign('}') {
            if self.accept_keyword("edge") {
                self.attributes(&mut usual)?;
            } else if self.accept_keyword("node") || self.accept_keyword("graph") {
                self.attributes(&mut Weights::default())?;
            } else if !self.accept_sign(';') {
                named.extend(self.chain(&usual, depth)?);
            }
        }
        Ok(named)
    }

    /// Reads `a -- b -- {c d} [attributes]`, of which a lone process is the shortest case.
    fn chain(&mut self, usual: &Weights, depth: usize) -> Result<Vec<String>, String> {
        let line = self.scanner.line;
        let mut groups = vec![self.group(usual, depth)?];
        // That was no process, but the name of an attribute of the graph.
        if self.accept_sign('=') {
            return self.word().map(|_| Vec::new());
        }
        while self.accept(&Token::Arrow) {
            groups.push(self.group(usual, depth)?);
        }
        let mut weights = usual.clone();
        self.attributes(&mut weights)?;
        for pair in groups.windows(2) {
            if self.weights.len() + pair[0].len() * pair[1].len() > super::MAX_LISTED_LINKS {
                return Err(format!("this graph has over {} links; use a smaller one", super::MAX_LISTED_LINKS));
            }
            for (from, to) in pair[0].iter().flat_map(|from| pair[1].iter().map(move |to| (from, to))) {
                self.listing.links.push(Link { line, ends: [from.clone(), to.clone()], weight: None });
                self.weights.push(weights.clone());
            }
        }
        Ok(groups.concat())
    }

    /// Reads one end of a link: processes with commas between them, or a subgraph.
    fn group(&mut self, usual: &Weights, depth: usize) -> Result<Vec<String>, String> {
        if self.accept_keyword("subgraph") {
            self.accept_word();
        }
        if depth < MAX_DEPTH && self.accept_sign('{') {
            return self.block(usual.clone(), depth + 1);
        }
        let mut names = Vec::new();
        loop {
            names.push(self.word()?);
            // A port says only where on a process a link is drawn.
            while self.accept_sign(':') {
                self.word()?;
            }
            if !self.accept_sign(',') {
                return Ok(names);
            }
        }
    }
}

pub fn is_dot(text: &str) -> bool {
    Parser::new(text).opening()
}

pub fn parse(text: &str) -> Result<Listing, String> {
    let mut parser = Parser::new(text);
    if !parser.opening() {
        return Err(parser.expected("the opening of a graph"));
    }
    let processes = parser.block(Weights::default(), 0)?;
    if parser.next.is_some() {
        return Err(format!("line {} comes after the end of the graph; keep one graph in a file", parser.scanner.line));
    }
    let Parser { mut listing, weights, .. } = parser;
    listing.processes = processes;
    listing.origin = "DOT".to_owned();
    let is_used = |&place: &usize| {
        let mut values = weights.iter().map(|weights| weights.0[place].as_deref());
        // Labels are weights only if every link has a number for one.
        match WEIGHT_ATTRIBUTES[place] {
            "label" => values.all(|value| value.and_then(finite_number).is_some()),
            _ => values.any(|value| value.is_some()),
        }
    };
    if let Some(place) = (0..WEIGHT_ATTRIBUTES.len()).find(is_used) {
        listing.origin += &format!(", with weights from {}", WEIGHT_ATTRIBUTES[place]);
        for (link, weights) in listing.links.iter_mut().zip(&weights) {
            link.weight = weights.0[place].as_deref().map(|text| weight(link.line, text)).transpose()?;
        }
    }
    Ok(listing)
}
