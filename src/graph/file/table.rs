//! A table with a link on each line, as people, spreadsheets, pandas, R and networkx write it.
//!
//! Nothing in such a file says which column is which. Where two readings are both likely, it is refused with both.

use std::collections::BTreeSet;

use super::records::{self, Record};
use super::{Link, Listing, finite_number, matrix, weight};

/// What headers call the one end of a link, the other, its weight, and a column that only numbers the lines.
const FROM: [&str; 11] =
    ["from", "source", "src", "start", "tail", "u", "node1", "fromnode", "fromnodeid", "sourceid", "origin"];
const TO: [&str; 12] =
    ["to", "target", "dst", "dest", "destination", "end", "head", "v", "node2", "tonode", "tonodeid", "targetid"];
const WEIGHT: [&str; 9] = ["weight", "w", "cost", "length", "distance", "value", "delay", "latency", "weights"];
const INDEX: [&str; 6] = ["", "id", "index", "key", "no", "unnamed0"];

/// A header is looked for below this many lines of titles.
const MAX_TITLE_LINES: usize = 5;

fn plain(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn is_weight_heading(heading: &str) -> bool {
    WEIGHT.contains(&plain(heading).as_str())
}

pub fn is_index_heading(heading: &str) -> bool {
    INDEX.contains(&plain(heading).as_str())
}

fn is_number(field: &str) -> bool {
    finite_number(&field.replace(',', ".")).is_some()
}

/// The first of the `headings` that is one of the `names`.
fn find(headings: &[String], names: &[&str]) -> Option<usize> {
    headings.iter().position(|heading| names.contains(&plain(heading).as_str()))
}

/// The fields in one column.
pub fn column(rows: &[Record], place: usize) -> impl Iterator<Item = &str> {
    rows.iter().map(move |row| row.fields.get(place).map_or("", String::as_str))
}

/// Whether a column counts the rows, from 0 or from 1.
fn counts_rows(rows: &[Record], place: usize) -> bool {
    (0..=1)
        .any(|first| column(rows, place).zip(first..).all(|(field, count): (&str, usize)| field.parse() == Ok(count)))
}

/// Whether the first of three columns may only number the rows, since the last may be a process as well as a weight.
fn could_be_index(rows: &[Record], first: usize) -> bool {
    counts_rows(rows, first) && column(rows, first + 2).all(|field| !field.contains(['.', ',']))
}

/// Which columns hold what.
struct Columns {
    ends: [usize; 2],
    weight: Option<usize>,
    /// The header, if there is one.
    headings: Vec<String>,
    weight_doubt: Option<String>,
}

pub fn parse(text: &str) -> Result<Listing, String> {
    let (records, weight_doubt) = records::read(text)?;
    if let Some(listing) = matrix::parse(&records)? {
        return Ok(listing);
    }
    let banner = text.trim_start().lines().next().unwrap_or("").trim_start_matches('%').split_whitespace().next();
    let is_konect = text.trim_start().starts_with('%') && matches!(banner, Some("sym" | "asym" | "bip"));
    if is_konect && banner == Some("bip") {
        return Err(
            "this KONECT file numbers its two sides separately; give every process a name of its own".to_owned()
        );
    }
    let records = without_counts(&records)?;
    let (columns, rows) = match usual_header(records) {
        Some(place) => (Columns::by_name(&records[place], &records[place + 1..]), &records[place + 1..]),
        None if has_other_header(records)? => (Columns::by_order(&records[0], &records[1..])?, &records[1..]),
        None => (Columns::without_header(records, is_konect)?, records),
    };
    let links = rows.iter().map(|row| columns.link(row)).collect::<Result<_, _>>()?;
    Ok(Listing {
        processes: Vec::new(),
        links,
        origin: columns.origin(),
        weight_doubt: weight_doubt.or(columns.weight_doubt),
    })
}

/// The records without a first line that only counts the processes and the links.
fn without_counts(records: &[Record]) -> Result<&[Record], String> {
    let whole_numbers =
        |record: &Record| record.fields.iter().map(|field| field.parse().ok()).collect::<Option<Vec<usize>>>();
    let lone_numbers =
        records.iter().take(2).take_while(|record| whole_numbers(record).is_some_and(|all| all.len() == 1)).count();
    let (counts, rest) = records.split_at(lone_numbers.max(1).min(records.len()));
    let Some(numbers) = counts.iter().map(whole_numbers).collect::<Option<Vec<_>>>() else { return Ok(records) };
    let processes = || column(rest, 0).chain(column(rest, 1)).collect::<BTreeSet<_>>().len();
    match numbers.concat()[..] {
        [count] if count == rest.len() || count == processes() => Ok(rest),
        // Links may be listed in both directions, and processes may have none.
        [process_count, link_count]
            if [link_count, link_count.saturating_mul(2)].contains(&rest.len()) && process_count >= processes() =>
        {
            let could_be_link = lone_numbers == 0 && rest.first().is_none_or(|next| next.fields.len() == 2);
            let remedy = if rest.is_empty() {
                "put a header such as source,target above the link"
            } else {
                "start counts with #, or move the link down"
            };
            let problem = format!(
                "line {} could be a link, or say that there are {process_count} processes and {link_count} links; {remedy}",
                counts[0].line
            );
            if could_be_link { Err(problem) } else { Ok(rest) }
        }
        _ => Ok(records),
    }
}

/// The place of a header that has the usual names for both ends. Any lines above it are titles.
fn usual_header(records: &[Record]) -> Option<usize> {
    (0..records.len().min(MAX_TITLE_LINES + 1)).find(|&place| {
        let header = &records[place].fields;
        let Some((from, to)) = find(header, &FROM).zip(find(header, &TO)) else { return false };
        // Among processes that are called node3 and node4, node1 and node2 are no headings.
        let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
        let others = records[..place].iter().chain(&records[place + 1..]).flat_map(|record| &record.fields);
        let is_link = others.into_iter().any(|field| [from, to].iter().any(|&end| stem(field) == stem(&header[end])));
        let has_link_above = records[..place].iter().any(|title| title.fields.iter().all(|field| is_number(field)));
        !is_link && !has_link_above
    })
}

/// Whether the first record is a header with other names than the usual ones.
fn has_other_header(records: &[Record]) -> Result<bool, String> {
    let [first, rest @ ..] = records else { return Ok(false) };
    let Some(second) = rest.first().filter(|_| first.fields.len() >= 2) else { return Ok(false) };
    let has_row_names = second.fields.len() == first.fields.len() + 1 && counts_rows(rest, 0);
    if first.fields[0].is_empty() || has_row_names && !first.fields.iter().any(|field| is_number(field)) {
        return Ok(true);
    }
    let recurs = |name: &String| rest.iter().any(|row| row.fields.iter().take(2).any(|field| field == name));
    if first.fields.len() != second.fields.len() || first.fields[..2].iter().any(|end| is_number(end) || recurs(end)) {
        return Ok(false);
    }
    let heads_numbers = |place: usize| !is_number(&first.fields[place]) && column(rest, place).all(is_number);
    match first.fields.len() {
        count if (0..count).any(heads_numbers) => Ok(true),
        2 => Err(format!(
            "line {} could be a header or a link, since {} and {} occur nowhere else; start a header with #, or move the link down",
            first.line, first.fields[0], first.fields[1]
        )),
        _ => Ok(false),
    }
}

/// R leaves out the heading of its row names.
fn headings(header: &Record, rows: &[Record]) -> Vec<String> {
    let has_row_names = !rows.is_empty() && rows.iter().all(|row| row.fields.len() == header.fields.len() + 1);
    has_row_names.then(String::new).into_iter().chain(header.fields.iter().cloned()).collect()
}

impl Columns {
    /// With the usual names for the ends. The weight is the column with a usual name, or else the only one of numbers.
    fn by_name(header: &Record, rows: &[Record]) -> Self {
        let headings = headings(header, rows);
        let ends = [find(&headings, &FROM), find(&headings, &TO)].map(Option::unwrap_or_default);
        let could_be_weight = |place: &usize| {
            !ends.contains(place) && !is_index_heading(&headings[*place]) && column(rows, *place).any(is_number)
        };
        let mut weights: Vec<usize> = (0..headings.len()).filter(could_be_weight).collect();
        for names in [&WEIGHT[..1], &WEIGHT[..]] {
            let has_name = |place: &usize| names.contains(&plain(&headings[*place]).as_str());
            if weights.iter().any(has_name) {
                weights.retain(has_name);
            }
        }
        // A column that has text too, and no usual name, is about something else.
        weights.retain(|&place| is_weight_heading(&headings[place]) || column(rows, place).all(is_number));
        let names = Vec::from_iter(weights.iter().map(|&place| headings[place].as_str())).join(", ");
        let has_text = |place: &usize| column(rows, *place).any(|field| !field.is_empty());
        let unreadable = (0..headings.len()).filter(|&place| is_weight_heading(&headings[place])).find(has_text);
        let weight_doubt = match (weights.len(), unreadable) {
            (0, Some(place)) => {
                Some(format!("the column {} has no plain numbers; leave out any unit", headings[place]))
            }
            (0 | 1, _) => None,
            _ => Some(format!("any of {names} could be the weight; name one of them weight")),
        };
        Self { ends, weight: weights.first().copied().filter(|_| weight_doubt.is_none()), headings, weight_doubt }
    }

    /// With other names: after any index come the two ends, and perhaps a weight.
    fn by_order(header: &Record, rows: &[Record]) -> Result<Self, String> {
        let headings = headings(header, rows);
        let is_index = |heading: &&String| heading.is_empty() || plain(heading) == "unnamed0";
        let first = headings.iter().take_while(is_index).count();
        let unclear = |problem: &str| {
            Err(format!(
                "line {} is a header, but {problem}; name the columns source, target and perhaps weight",
                header.line
            ))
        };
        let weight = match headings.len() - first {
            2 => None,
            3 if is_weight_heading(&headings[first + 2]) => Some(first + 2),
            3 if is_index_heading(&headings[first]) || could_be_index(rows, first) => {
                return unclear(&format!("{} could be a process or only number the lines", headings[first]));
            }
            3 => Some(first + 2),
            _ => return unclear("it does not say which columns are the ends of a link"),
        };
        Ok(Self { ends: [first, first + 1], weight, headings, weight_doubt: None })
    }

    /// The two ends and perhaps a weight. KONECT's files may have a time after those.
    fn without_header(rows: &[Record], is_konect: bool) -> Result<Self, String> {
        let most_fields = if is_konect { 4 } else { 3 };
        if let Some(Record { line, .. }) = rows.iter().find(|row| !(2..=most_fields).contains(&row.fields.len())) {
            return Err(format!(
                "line {line} is not a link; write two processes and perhaps a weight with a decimal point, and start any other line with #"
            ));
        }
        if let Some(Record { line, fields }) =
            rows.iter().find(|row| row.fields.get(2).is_some_and(|third| !is_number(third)))
        {
            return Err(format!(
                "line {line} has the weight {:?}, which is not a number; write one like 2.5, and put a name with spaces in double quotes",
                fields[2]
            ));
        }
        let weight = rows.iter().any(|row| row.fields.len() > 2).then_some(2);
        // Along a line or a ring, each link begins where the one before it ends.
        let is_path = column(rows, 0).skip(1).eq(column(rows, 1).take(rows.len().saturating_sub(1)));
        if weight.is_some() && !is_konect && rows.len() > 2 && could_be_index(rows, 0) && !is_path {
            return Err(
                "the first column could be a process or only number the lines; add a header such as source,target,weight or id,source,target"
                    .to_owned(),
            );
        }
        Ok(Self { ends: [0, 1], weight, headings: Vec::new(), weight_doubt: None })
    }

    fn link(&self, Record { line, fields }: &Record) -> Result<Link, String> {
        let field = |place: usize| fields.get(place).filter(|field| !field.is_empty());
        if !self.headings.is_empty() && fields.len() > self.headings.len() {
            return Err(format!(
                "line {line} has more fields than the header; write decimals with a point, and quote names"
            ));
        }
        let ends = field(self.ends[0]).zip(field(self.ends[1]));
        let (from, to) = ends.ok_or_else(|| format!("line {line} lacks a process; give both ends of the link"))?;
        let weight = self.weight.and_then(field).map(|text| decimal_weight(*line, text)).transpose()?;
        Ok(Link { line: *line, ends: [from.clone(), to.clone()], weight })
    }

    fn origin(&self) -> String {
        let name =
            |place: usize| self.headings.get(place).map_or((place + 1).to_string(), |heading| format!("{heading:?}"));
        let weights = self.weight.map_or(String::new(), |place| format!(", with weights from column {}", name(place)));
        let header = if self.headings.is_empty() { "no header, " } else { "" };
        format!("{header}columns {} and {}{weights}", name(self.ends[0]), name(self.ends[1]))
    }
}

/// A weight that may have a decimal comma.
pub fn decimal_weight(line: usize, text: &str) -> Result<f64, String> {
    if text.split_once(',').is_some_and(|(whole, decimals)| decimals.len() == 3 && whole != "0") {
        return Err(format!(
            "line {line} has the weight {text}, whose comma could mark decimals or thousands; write it with a point or without the comma"
        ));
    }
    weight(line, &text.replace(',', "."))
}
