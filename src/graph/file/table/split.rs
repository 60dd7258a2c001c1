//! Cutting the text of a table into records, without its comments.

use super::networkx;
use super::record::Record;
use super::syntax::{Delimiter, after_comment_sign, is_comment, strip_comment};
use crate::graph::file::text::{Line, finite_number, nonblank_lines};

/// The delimiters that are looked for, the surest first. Without any of them, spaces separate the fields.
const DELIMITERS: [Delimiter; 3] = [Delimiter::Tab, Delimiter::Semicolon, Delimiter::Comma];

/// What people draw between the ends of a link.
const DASHES: [&str; 6] = ["-", "--", "->", "<->", "–", "→"];

pub struct Table {
    pub records: Vec<Record>,
    /// Why the attributes that networkx wrote gave no weights, with the remedy.
    pub weight_doubt: Option<String>,
}

/// A line that is no comment, in its parts.
struct DataLine<'a> {
    number: usize,
    /// The fields, not yet cut apart.
    fields: &'a str,
    /// Any attributes that networkx wrote after the fields.
    attributes: &'a str,
}

impl<'a> DataLine<'a> {
    fn new(line: Line<'a>, delimiter: Delimiter) -> Self {
        let (fields, attributes) = networkx::split_off_attributes(strip_comment(line.text, delimiter));
        Self { number: line.number, fields, attributes }
    }
}

/// Reads the records of a table. A weight among the attributes that networkx wrote becomes a record's last field.
pub fn into_records(text: &str) -> Result<Table, String> {
    // Excel's `sep=;` only names the delimiter, which the other lines show too.
    let all_lines: Vec<Line<'_>> = nonblank_lines(text).filter(|line| !line.text.starts_with("sep=")).collect();
    let lines: Vec<Line<'_>> = all_lines.iter().copied().filter(|line| !is_comment(line.text)).collect();
    let delimiter = detect_delimiter(&lines);
    validate_comments(&all_lines, delimiter)?;
    validate_quotes(&lines, delimiter)?;
    let lines: Vec<DataLine<'_>> = lines.into_iter().map(|line| DataLine::new(line, delimiter)).collect();

    // If the weight is in doubt on one line, no line gets one.
    let weights: Result<Vec<Option<&str>>, String> =
        lines.iter().map(|line| networkx::weight(line.number, line.attributes)).collect();
    let raw_fields = read_csv(lines.iter().map(|line| line.fields), delimiter);
    let mut records = Vec::new();
    for (index, (line, raw_fields)) in lines.iter().zip(raw_fields).enumerate() {
        let mut fields = clean_fields(line.fields, raw_fields, delimiter);
        if let Ok(weights) = &weights
            && let Some(weight) = weights[index]
        {
            fields.push(weight.to_owned());
        }
        if !fields.is_empty() {
            records.push(Record { line: line.number, fields });
        }
    }
    Ok(Table { records, weight_doubt: weights.err() })
}

/// The first delimiter that at least half of the `lines` have.
fn detect_delimiter(lines: &[Line<'_>]) -> Delimiter {
    for delimiter in DELIMITERS {
        // Cutting a line as if spaces were the delimiter takes off all that could be a comment.
        let has_it = |line: &&Line<'_>| delimiter.occurs_in(DataLine::new(**line, Delimiter::Spaces).fields);
        if 2 * lines.iter().filter(has_it).count() >= lines.len() {
            return delimiter;
        }
    }
    Delimiter::Spaces
}

/// Refuses a line such as `#alpha,beta` among the links, since the name of a process can begin with a comment sign.
fn validate_comments(all_lines: &[Line<'_>], delimiter: Delimiter) -> Result<(), String> {
    if delimiter == Delimiter::Spaces {
        return Ok(());
    }
    let below_first_record = all_lines.iter().skip_while(|line| is_comment(line.text)).skip(1);
    for line in below_first_record {
        let starts_like_name = after_comment_sign(line.text).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        if starts_like_name && delimiter.occurs_in(line.text) {
            return Err(format!(
                "line {} could be a comment or a link; put a space after a comment's sign, or a name in double quotes",
                line.number
            ));
        }
    }
    Ok(())
}

/// Refuses a quote that is left open, which would swallow the lines after it.
fn validate_quotes(lines: &[Line<'_>], delimiter: Delimiter) -> Result<(), String> {
    for line in lines {
        let quotes = strip_comment(line.text, delimiter).matches('"').count();
        if quotes % 2 == 1 {
            return Err(format!(
                "line {} has a double quote without its partner; add that, or remove this",
                line.number
            ));
        }
    }
    Ok(())
}

/// The fields of each of the `lines`, by the rules of CSV: a field in double quotes can hold the delimiter.
fn read_csv<'a>(lines: impl IntoIterator<Item = &'a str>, delimiter: Delimiter) -> Vec<Vec<String>> {
    let sign = delimiter.as_char();
    let mut text = String::new();
    for line in lines {
        let line = if delimiter == Delimiter::Spaces {
            line.replace('\t', " ")
        } else {
            // The CSV reader sees a quote only right after the delimiter.
            line.replace(&format!("{sign} \""), &format!("{sign}\""))
        };
        text.push_str(line.trim_start_matches(' '));
        // The space keeps the CSV reader from skipping a line that is empty.
        text.push_str(" \n");
    }

    let mut reader =
        csv::ReaderBuilder::new().delimiter(sign as u8).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut fields_of_lines = Vec::new();
    for record in reader.records().map_while(Result::ok) {
        let mut fields: Vec<String> = record.iter().map(|field| field.trim().trim_matches('\'').to_owned()).collect();
        if delimiter == Delimiter::Spaces {
            fields.retain(|field| !field.is_empty());
        }
        fields_of_lines.push(fields);
    }
    fields_of_lines
}

/// Mends the `raw_fields` that CSV gives for `line`, for the ways in which people and spreadsheets depart from it.
fn clean_fields(line: &str, raw_fields: Vec<String>, delimiter: Delimiter) -> Vec<String> {
    // In any table, a line without the delimiter is cut at its spaces.
    let lacks_delimiter = delimiter != Delimiter::Spaces && !delimiter.occurs_in(line);
    let mut fields =
        if lacks_delimiter { read_csv([line], Delimiter::Spaces).concat() } else { split_numbers(raw_fields) };

    let is_dash = |field: &str| DASHES.contains(&field);
    if delimiter == Delimiter::Spaces || lacks_delimiter {
        // Between spaces, a dash draws the link.
        fields.retain(|field| !is_dash(field));
    } else {
        // Between other delimiters, it stands for an empty cell.
        for field in fields.iter_mut().filter(|field| is_dash(field)) {
            field.clear();
        }
    }

    // Spreadsheets pad their lines with empty cells.
    while fields.last().is_some_and(String::is_empty) {
        fields.pop();
    }
    fields
}

/// A name may have spaces, but numbers with a space between them are separate fields.
fn split_numbers(fields: Vec<String>) -> Vec<String> {
    let mut split = Vec::with_capacity(fields.len());
    for field in fields {
        if field.contains(' ') && field.split_whitespace().all(|word| finite_number(word).is_some()) {
            split.extend(field.split_whitespace().map(str::to_owned));
        } else {
            split.push(field);
        }
    }
    split
}
