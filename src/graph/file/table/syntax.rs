//! The quotes, delimiters and comments in one line of a table.

const COMMENT_SIGNS: [&str; 3] = ["#", "%", "//"];

/// What stands between the fields of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delimiter {
    Tab,
    Semicolon,
    Comma,
    /// Any run of spaces and tabs.
    Spaces,
}

impl Delimiter {
    pub fn as_char(self) -> char {
        match self {
            Self::Tab => '\t',
            Self::Semicolon => ';',
            Self::Comma => ',',
            Self::Spaces => ' ',
        }
    }

    /// Whether the delimiter occurs inside `line`, and not only in quotes.
    pub fn occurs_in(self, line: &str) -> bool {
        find_unquoted(line.trim(), self.as_char()).is_some()
    }
}

/// The byte offset of the first `sign` in `line` that is not in double quotes.
pub fn find_unquoted(line: &str, sign: char) -> Option<usize> {
    unquoted_offsets(line).find(|&offset| line[offset..].starts_with(sign))
}

/// The byte offsets of the characters of `line` that are not in double quotes.
fn unquoted_offsets(line: &str) -> impl Iterator<Item = usize> {
    let mut is_quoted = false;
    line.char_indices().filter_map(move |(offset, c)| {
        if c == '"' {
            is_quoted = !is_quoted;
        }
        if is_quoted { None } else { Some(offset) }
    })
}

/// What follows the comment sign at the start of `text`, if there is one.
pub fn after_comment_sign(text: &str) -> Option<&str> {
    COMMENT_SIGNS.iter().find_map(|sign| text.strip_prefix(sign))
}

/// Whether the whole `line` is a comment.
pub fn is_comment(line: &str) -> bool {
    after_comment_sign(line.trim_start()).is_some() && !starts_with_url_escape(line)
}

/// `line` without any comment at its end.
pub fn strip_comment(line: &str, delimiter: Delimiter) -> &str {
    match unquoted_offsets(line).find(|&offset| comment_starts_at(line, offset, delimiter)) {
        Some(offset) => &line[..offset],
        None => line,
    }
}

fn comment_starts_at(line: &str, offset: usize, delimiter: Delimiter) -> bool {
    let (before, from_here) = line.split_at(offset);
    let starts_word = before.ends_with(|c: char| c.is_whitespace() || c == delimiter.as_char());
    if !starts_word || starts_with_url_escape(from_here) {
        return false;
    }
    let Some(comment) = after_comment_sign(from_here) else { return false };
    // Where a field can have spaces, `rack #1` is a name and `# spare` is a comment.
    delimiter == Delimiter::Spaces || comment.is_empty() || comment.starts_with(char::is_whitespace)
}

/// Whether `text` begins with a byte as URLs write it, such as `%C3`. That is part of a name, and no comment.
fn starts_with_url_escape(text: &str) -> bool {
    let is_hex_digit = |byte: u8| matches!(byte, b'0'..=b'9' | b'A'..=b'F');
    matches!(text.as_bytes(), &[b'%', high, low, ..] if is_hex_digit(high) && is_hex_digit(low))
}
