//! Cutting the text of a DOT file into tokens, without its spaces and comments.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// A name or a number. One that was in quotes is never a keyword.
    Word { text: String, quoted: bool },
    /// `--` or `->`.
    Arrow,
    /// Any other character, such as a brace.
    Sign(char),
}

pub struct Scanner<'a> {
    characters: Peekable<Chars<'a>>,
    line: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { characters: text.chars().peekable(), line: 1 }
    }

    /// The line on which the last token ended, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The next token, or `None` at the end of the text.
    pub fn next_token(&mut self) -> Option<Token> {
        loop {
            match self.take()? {
                c if c.is_whitespace() => {}
                '/' if self.accept('*') => self.skip_block_comment(),
                '/' | '#' => self.skip_rest_of_line(),
                '"' => return Some(self.quoted_word('"', '"')),
                '<' => return Some(self.quoted_word('<', '>')),
                '-' if self.accept('-') || self.accept('>') => return Some(Token::Arrow),
                first if first == '-' || is_word_character(first) => return Some(self.plain_word(first)),
                sign => return Some(Token::Sign(sign)),
            }
        }
    }

    /// Reads the rest of a word that is not in quotes.
    fn plain_word(&mut self, first: char) -> Token {
        let mut text = String::from(first);
        while let Some(c) = self.take_if(is_word_character) {
            text.push(c);
        }
        Token::Word { text, quoted: false }
    }

    /// Reads the rest of a word in double quotes or in angle brackets. Angle brackets hold HTML, so they nest.
    fn quoted_word(&mut self, open: char, close: char) -> Token {
        let mut text = String::new();
        let mut depth = 0;
        while let Some(mut c) = self.take() {
            if c == close {
                if depth == 0 {
                    break;
                }
                depth -= 1;
            } else if c == open {
                depth += 1;
            } else if c == '\\'
                && let Some(escaped) = self.take_if(|next| next == '"' || next == '\\')
            {
                c = escaped;
            }
            text.push(c);
        }
        Token::Word { text, quoted: true }
    }

    fn skip_block_comment(&mut self) {
        while let Some(c) = self.take() {
            if c == '*' && self.accept('/') {
                return;
            }
        }
    }

    fn skip_rest_of_line(&mut self) {
        while self.take_if(|c| c != '\n').is_some() {}
    }

    /// Consumes the next character.
    fn take(&mut self) -> Option<char> {
        self.take_if(|_| true)
    }

    /// Consumes the next character if it is `wanted`.
    fn take_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let c = self.characters.next_if(|&c| wanted(c))?;
        if c == '\n' {
            self.line += 1;
        }
        Some(c)
    }

    /// Consumes `expected` if it comes next, and says whether it did.
    fn accept(&mut self, expected: char) -> bool {
        self.take_if(|c| c == expected).is_some()
    }
}

fn is_word_character(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphanumeric() || c == '_' || c == '.' } else { !c.is_whitespace() }
}
