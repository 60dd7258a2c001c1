//! Words and files in a script for a POSIX shell.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

/// The characters in a line of Base64.
const ENCODED_LINE_LENGTH: usize = 76;

/// A word as a shell takes it. shlex alone would also quote harmless words such as `n=9,99`.
pub fn quoted(word: &str) -> String {
    let is_harmless = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:,=^%".contains(c));
    if is_harmless { word.to_owned() } else { shlex::try_quote(word).unwrap_or_default().into_owned() }
}

/// The lines that write a file. Text is there to be read, and anything that a page could not show is encoded.
pub fn write_file(path: &Path, bytes: &[u8]) -> String {
    let text = std::str::from_utf8(bytes).map(|text| text.replace("\r\n", "\n")).ok();
    let is_plain = |text: &String| !text.contains(|c: char| c.is_control() && c != '\n' && c != '\t');
    let (program, content) = match text.filter(is_plain) {
        Some(text) => ("cat", text),
        None => {
            let encoded = BASE64_STANDARD.encode(bytes);
            let lines = encoded.as_bytes().chunks(ENCODED_LINE_LENGTH).map(String::from_utf8_lossy);
            ("base64 --decode", Vec::from_iter(lines).join("\n"))
        }
    };
    let mut end = "END".to_owned();
    while content.lines().any(|line| line == end) {
        end.push('_');
    }
    let word = |path: &Path| quoted(&path.to_string_lossy());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let make_folder = folder.map(|folder| format!("mkdir -p {}\n", word(folder))).unwrap_or_default();
    format!("{make_folder}{program} > {} <<'{end}'\n{}\n{end}", word(path), content.trim_end_matches('\n'))
}
