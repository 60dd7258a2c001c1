//! Cutting a table of links into lines and fields, without its comments.

use super::table::is_index_heading;
use super::{finite_number, numbered_lines};

/// The signs that can stand between fields, with the surest first. Without any, spaces do.
const DELIMITERS: [u8; 3] = *b"\t;,";

const COMMENT_SIGNS: [&str; 3] = ["#", "%", "//"];

/// One line of a table.
#[derive(Debug)]
pub struct Record {
    /// Its number in the file, counted from 1.
    pub line: usize,
    pub fields: Vec<String>,
}

/// The characters of a line that are not in double quotes, with their places.
fn unquoted(line: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_quoted = false;
    line.char_indices().filter(move |&(_, c)| {
        is_quoted ^= c == '"';
        !is_quoted
    })
}

fn has_sign(line: &str, sign: u8) -> bool {
    unquoted(line.trim()).any(|(_, c)| c == char::from(sign))
}

/// What follows a comment sign at the start of `text`.
fn after_comment_sign(text: &str) -> Option<&str> {
    COMMENT_SIGNS.iter().find_map(|sign| text.strip_prefix(sign))
}

/// Whether a text begins with a byte as URLs write it, such as `%C3`.
fn is_url_encoded(text: &str) -> bool {
    let is_digit = |byte: u8| byte.is_ascii_digit() || (b'A'..=b'F').contains(&byte);
    matches!(text.as_bytes(), &[b'%', high, low, ..] if is_digit(high) && is_digit(low))
}

/// A line without the comment at its end. Where fields can have spaces, `rack #1` is a name and `# spare` is a comment.
fn without_comment(line: &str, delimiter: u8) -> &str {
    let begins_comment = |&(at, _): &(usize, char)| {
        let begins_word = line[..at].ends_with(|c: char| c.is_whitespace() || c == char::from(delimiter));
        let is_comment = |rest: &str| delimiter == b' ' || rest.is_empty() || rest.starts_with(char::is_whitespace);
        begins_word && !is_url_encoded(&line[at..]) && after_comment_sign(&line[at..]).is_some_and(is_comment)
    };
    &line[..unquoted(line).find(begins_comment).map_or(line.len(), |(at, _)| at)]
}

/// The part of a line before any attributes that networkx has put in braces, and the attributes.
fn without_attributes(line: &str) -> (&str, &str) {
    let braces = unquoted(line).find(|&(_, c)| c == '{').filter(|_| line.trim_end().ends_with('}'));
    line.split_at(braces.map_or(line.len(), |(at, _)| at))
}

/// The weight among networkx's `attributes` on a line: the one called weight, or else the only number.
fn weight_among(line: usize, attributes: &str) -> Result<Option<&str>, String> {
    let pairs = attributes.split(['{', ',', '}']).filter_map(|pair| pair.split_once(':'));
    let mut numbers = Vec::new();
    for (name, value) in pairs {
        let name = name.trim().trim_matches(['\'', '"']);
        // NumPy 2 writes np.float64(1.0).
        let value = value.trim().trim_end_matches(')').rsplit('(').next().unwrap_or_default();
        if name == "weight" {
            return Ok(Some(value));
        }
        numbers.extend(finite_number(value).filter(|_| !is_index_heading(name)).map(|_| value));
    }
    match numbers[..] {
        [_, _, ..] => Err(format!("line {line} has several numbers that could be the weight; name one of them weight")),
        _ => Ok(numbers.pop()),
    }
}

/// The fields of each line. A quoted field can hold the delimiter.
fn split(lines: &[&str], delimiter: u8) -> Vec<Vec<String>> {
    let mut text = String::new();
    for line in lines {
        // The reader skips an empty line, and sees a quote only right after the delimiter.
        let line = if delimiter == b' ' {
            line.replace('\t', " ")
        } else {
            line.replace(&format!("{} \"", char::from(delimiter)), &format!("{}\"", char::from(delimiter)))
        };
        text.extend([line.trim_start_matches(' '), " \n"]);
    }
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let fields = |record: csv::StringRecord| {
        let fields = record.iter().map(|field| field.trim().trim_matches('\'').to_owned());
        fields.filter(|field| delimiter != b' ' || !field.is_empty()).collect()
    };
    reader.records().map_while(Result::ok).map(fields).collect()
}

/// The records of a table, and any doubt about the weights. The error gives the rule and the remedy.
pub fn read(text: &str) -> Result<(Vec<Record>, Option<String>), String> {
    let is_comment = |line: &str| after_comment_sign(line.trim_start()).is_some() && !is_url_encoded(line);
    // Excel's `sep=;` only names the delimiter, which the other lines show too.
    let all: Vec<(usize, &str)> = numbered_lines(text).filter(|(_, line)| !line.starts_with("sep=")).collect();
    let data: Vec<(usize, &str)> = all.iter().copied().filter(|(_, line)| !is_comment(line)).collect();
    let lines_with = |sign: u8| {
        data.iter().filter(|(_, line)| has_sign(without_attributes(without_comment(line, b' ')).0, sign)).count()
    };
    let delimiter = DELIMITERS.into_iter().find(|&sign| 2 * lines_with(sign) >= data.len()).unwrap_or(b' ');

    let first_line = data.first().map_or(usize::MAX, |(line, _)| *line);
    let could_be_link = |&&(line, text): &&(usize, &str)| {
        let starts_name = after_comment_sign(text).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        line > first_line && delimiter != b' ' && starts_name && has_sign(text, delimiter)
    };
    if let Some((line, _)) = all.iter().find(could_be_link) {
        return Err(format!(
            "line {line} could be a comment or a link; put a space after a comment's sign, or a name in double quotes"
        ));
    }
    if let Some((line, _)) =
        data.iter().find(|(_, line)| without_comment(line, delimiter).matches('"').count() % 2 == 1)
    {
        return Err(format!("line {line} has a double quote without its partner; add that, or remove this"));
    }

    let (lines, attributes): (Vec<&str>, Vec<&str>) =
        data.iter().map(|(_, line)| without_attributes(without_comment(line, delimiter))).unzip();
    // If the weight is in doubt on one line, no line gets one. Only a protocol that needs weights minds that.
    let weights: Result<Vec<_>, _> =
        data.iter().zip(attributes).map(|(&(line, _), attributes)| weight_among(line, attributes)).collect();
    let mut records = Vec::new();
    for (index, fields) in split(&lines, delimiter).into_iter().enumerate() {
        let lacks_delimiter = delimiter != b' ' && !has_sign(lines[index], delimiter);
        let mut fields = if lacks_delimiter { split(&[lines[index]], b' ').concat() } else { part_numbers(fields) };
        // People draw a link with a dash or an arrow. Between commas or tabs, a dash stands for an empty cell.
        let is_dash = |field: &String| matches!(field.as_str(), "-" | "--" | "->" | "<->" | "–" | "→");
        if delimiter == b' ' || lacks_delimiter {
            fields.retain(|field| !is_dash(field));
        }
        fields.iter_mut().filter(|field| is_dash(field)).for_each(String::clear);
        // Spreadsheets pad their lines.
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        if let Ok(weights) = &weights {
            fields.extend(weights[index].map(str::to_owned));
        }
        if !fields.is_empty() {
            records.push(Record { line: data[index].0, fields });
        }
    }
    Ok((records, weights.err()))
}

/// A name may have spaces, but numbers with a space between them are two fields.
fn part_numbers(fields: Vec<String>) -> Vec<String> {
    let is_several =
        |field: &String| field.contains(' ') && field.split_whitespace().all(|word| finite_number(word).is_some());
    if !fields.iter().any(is_several) {
        return fields;
    }
    let parts = |field: String| {
        if is_several(&field) { field.split_whitespace().map(str::to_owned).collect() } else { vec![field] }
    };
    fields.into_iter().flat_map(parts).collect()
}
