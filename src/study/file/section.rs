//! One table of a study file, read key by key so that every error knows its line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Result;
use crate::error::{InputError, suggestion};
use crate::input::{is_same_name, plain_name};

/// A study file's name and text.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl Document<'_> {
    /// The file and line of a byte `offset`.
    fn location(&self, offset: usize) -> String {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        format!("{}:{line}", self.name)
    }

    /// The line in which a byte `offset` lies.
    fn line_at(&self, offset: usize) -> &str {
        let start = self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        self.text[start..].lines().next().unwrap_or("")
    }
}

/// The likeliest remedy for a `line` that is not valid TOML.
fn remedy_for(line: &str) -> &'static str {
    if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        return "this line has a no-break or other special space, so retype it";
    }
    match line.split_once('=').map(|(_, value)| value.trim()) {
        Some(value)
            if value.starts_with(|c: char| c.is_ascii_digit()) && value.contains(',') && !value.contains("..") =>
        {
            "write decimals with a point and thousands without a comma, and put a list in brackets"
        }
        Some(value) if !value.starts_with(['"', '\'', '[', '{']) => {
            "put names, ranges and fractions in straight double quotes"
        }
        Some(value) if value.contains('"') && value.contains('\\') => "put a text with backslashes in single quotes",
        _ => "a study file is TOML, with one key = value to a line",
    }
}

/// A table whose keys are in lower case with hyphens, however they were typed.
pub struct Section<'a> {
    document: Document<'a>,
    /// The byte at which it begins.
    offset: usize,
    entries: Vec<(String, Spanned<DeValue<'a>>)>,
}

impl<'a> Section<'a> {
    /// The top level of a file.
    pub fn root(document: Document<'a>) -> Result<Self> {
        let table = DeTable::parse(document.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let problem = error.message().trim().replace('\n', ", ");
            let remedy = remedy_for(document.line_at(offset));
            InputError::new(format!("{problem}; {remedy}")).at(document.location(offset))
        })?;
        Self::new(document, 0, table.into_inner())
    }

    fn new(document: Document<'a>, offset: usize, table: DeTable<'a>) -> Result<Self> {
        let mut section = Self { document, offset, entries: Vec::new() };
        for (key, value) in table {
            let name = plain_name(key.get_ref());
            if section.has(&name) {
                let problem = format!("{name} is given twice, in two spellings; keep one");
                return Err(InputError::new(problem).at(document.location(key.span().start)));
            }
            section.entries.push((name, value));
        }
        Ok(section)
    }

    /// Whether it has a key.
    pub fn has(&self, key: &str) -> bool {
        self.entry(key).is_some()
    }

    fn entry(&self, key: &str) -> Option<&Spanned<DeValue<'a>>> {
        self.entries.iter().find(|(name, _)| is_same_name(name, key)).map(|(_, value)| value)
    }

    /// Its keys, in the order of the file.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(name, _)| name.as_str())
    }

    /// The file and line of a `key`, or else of the table.
    fn location(&self, key: Option<&str>) -> String {
        let value = key.and_then(|key| self.entry(key));
        self.document.location(value.map_or(self.offset, |value| value.span().start))
    }

    /// Gives an error the line of the key that it names, or else that of the table.
    pub fn locate(&self, error: InputError) -> InputError {
        let location = self.location(error.name());
        error.at(location)
    }

    /// Gives an error the line of a `key`.
    pub fn locate_at(&self, key: &str, error: InputError) -> InputError {
        error.at(self.location(Some(key)))
    }

    fn refuse(&self, key: &str, problem: &str) -> InputError {
        InputError::new(format!("{key}: {problem}")).at(self.location(Some(key)))
    }

    /// Refuses any key but the `known`.
    pub fn allow(&self, known: &[&str]) -> Result<()> {
        match self.keys().find(|key| !known.contains(key)) {
            Some(key) => Err(self.refuse(key, &format!("there is no such key here; {}", suggestion(key, known)))),
            None => Ok(()),
        }
    }

    /// The items of a value or an array, each as the command line would take it. A missing key has none.
    pub fn items(&self, key: &str) -> Result<Vec<String>> {
        let Some(value) = self.entry(key) else { return Ok(Vec::new()) };
        match value.get_ref() {
            DeValue::Array(items) if items.is_empty() => {
                Err(self.refuse(key, "the list is empty; give a value, or leave the key out"))
            }
            DeValue::Array(items) => items.iter().map(|item| self.item(key, item)).collect(),
            _ => Ok(vec![self.item(key, value)?]),
        }
    }

    fn item(&self, key: &str, value: &Spanned<DeValue<'_>>) -> Result<String> {
        match value.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            // A number is taken as it was written, since a float would lose its exact value.
            DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_) => {
                Ok(self.document.text[value.span()].to_owned())
            }
            other => {
                let kind = other.type_str();
                Err(self.refuse(
                    key,
                    &format!("this takes numbers or quoted text, not a {kind}; write it as on the command line"),
                ))
            }
        }
    }

    /// The value of one of its keys. An array becomes a list with commas.
    pub fn value(&self, key: &str) -> Result<String> {
        Ok(self.items(key)?.join(","))
    }

    /// The value of a key that may be missing.
    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.has(key).then(|| self.value(key)).transpose()
    }

    /// The value of a key that must be there. The remedy shows it with the value `example`.
    pub fn required(&self, key: &str, example: &str) -> Result<String> {
        self.text(key)?
            .ok_or_else(|| self.refuse(key, &format!("this key is missing; add a line such as {key} = \"{example}\"")))
    }

    /// The value of a key that may be missing, as `parse` reads it. Its error gives the rule and the remedy.
    pub fn parsed<T>(&self, key: &str, parse: impl Fn(&str) -> std::result::Result<T, String>) -> Result<Option<T>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        parse(&text).map(Some).map_err(|problem| self.locate(InputError::setting(key, &text, problem)))
    }

    /// The tables under a key: one, or an array of them.
    pub fn sections(&self, key: &str) -> Result<Vec<Self>> {
        let Some(value) = self.entry(key) else { return Ok(Vec::new()) };
        match value.get_ref() {
            DeValue::Array(items) => items.iter().map(|item| self.section(key, item)).collect(),
            _ => Ok(vec![self.section(key, value)?]),
        }
    }

    fn section(&self, key: &str, value: &Spanned<DeValue<'a>>) -> Result<Self> {
        let DeValue::Table(table) = value.get_ref() else {
            let problem = format!("this takes a table; write {key} = {{ name = value }}, or a [[{key}]] heading");
            return Err(self.refuse(key, &problem));
        };
        Self::new(self.document, value.span().start, table.clone())
    }
}
