//! Which columns of a table hold the ends of each link and its weight.
//!
//! A header with usual names picks them by name. Otherwise they go by their order: the two ends, and perhaps a weight.

use super::record::{Record, column, counts_rows, is_number, parse_weight_field};
use crate::graph::file::headings;
use crate::graph::file::listing::{Link, Listing};

/// The indices of the columns that are read.
pub struct Columns {
    source: usize,
    target: usize,
    weight: Option<usize>,
    /// The heading of each column. There are none without a header.
    headings: Vec<String>,
    /// Why no column is taken for the weight although one may be meant, with the remedy.
    weight_doubt: Option<String>,
}

/// Choosing the columns.
impl Columns {
    /// For a `header` that has usual names for both ends.
    pub fn by_name(header: &Record, rows: &[Record]) -> Self {
        let headings = column_headings(header, rows);
        let source = headings.iter().position(|heading| headings::is_source(heading)).unwrap_or_default();
        let target = headings.iter().position(|heading| headings::is_target(heading)).unwrap_or_default();
        let mut columns = Self { source, target, weight: None, headings, weight_doubt: None };
        match columns.find_weight(rows) {
            Ok(weight) => columns.weight = weight,
            Err(doubt) => columns.weight_doubt = Some(doubt),
        }
        columns
    }

    /// For a `header` with other names. The ends come first, after any index that has no name.
    pub fn by_order(header: &Record, rows: &[Record]) -> Result<Self, String> {
        let unclear = |problem: &str| {
            format!(
                "line {} is a header, but {problem}; name the columns source, target and perhaps weight",
                header.line
            )
        };
        let headings = column_headings(header, rows);
        let source = headings.iter().take_while(|heading| headings::is_unnamed(heading)).count();
        let weight = match &headings[source..] {
            [_, _] => None,
            [first, _, third] => {
                let may_be_index = headings::is_index(first) || could_be_index_and_ends(rows, source);
                if may_be_index && !headings::is_weight(third) {
                    return Err(unclear(&format!("{first} could be a process or only number the lines")));
                }
                Some(source + 2)
            }
            _ => return Err(unclear("it does not say which columns are the ends of a link")),
        };
        Ok(Self { source, target: source + 1, weight, headings, weight_doubt: None })
    }

    /// For a table without a header. One from the KONECT collection may have a time after the weight.
    pub fn without_header(rows: &[Record], is_konect: bool) -> Result<Self, String> {
        let max_width = if is_konect { 4 } else { 3 };
        if let Some(row) = rows.iter().find(|row| !(2..=max_width).contains(&row.width())) {
            return Err(format!(
                "line {} is not a link; write two processes and perhaps a weight with a decimal point, \
                 and start any other line with #",
                row.line
            ));
        }
        if let Some(row) = rows.iter().find(|row| row.width() > 2 && !is_number(row.field(2))) {
            return Err(format!(
                "line {} has the weight {:?}, which is not a number; write one like 2.5, \
                 and put a name with spaces in double quotes",
                row.line,
                row.field(2)
            ));
        }

        let has_weights = rows.iter().any(|row| row.width() > 2);
        let may_be_index = rows.len() > 2 && could_be_index_and_ends(rows, 0) && !is_path(rows);
        if has_weights && may_be_index && !is_konect {
            return Err("the first column could be a process or only number the lines; \
                        add a header such as source,target,weight or id,source,target"
                .to_owned());
        }
        Ok(Self { source: 0, target: 1, weight: has_weights.then_some(2), headings: Vec::new(), weight_doubt: None })
    }

    /// The column of the weights, by its heading. The error says why it is in doubt.
    fn find_weight(&self, rows: &[Record]) -> Result<Option<usize>, String> {
        match self.best_weight_candidates(rows)[..] {
            [only] => Ok(Some(only)),
            [] => {
                for (index, heading) in self.headings.iter().enumerate() {
                    if headings::is_weight(heading) && column(rows, index).any(|field| !field.is_empty()) {
                        return Err(format!("the column {heading} has no plain numbers; leave out any unit"));
                    }
                }
                Ok(None)
            }
            ref several => {
                let names: Vec<&str> = several.iter().map(|&index| self.headings[index].as_str()).collect();
                Err(headings::ambiguous_weight(&names))
            }
        }
    }

    /// Of the further columns that have a number, those called weight, or else those with another usual name for it,
    /// or else those that have nothing but numbers.
    fn best_weight_candidates(&self, rows: &[Record]) -> Vec<usize> {
        let mut candidates: Vec<usize> = (0..self.headings.len())
            .filter(|&index| index != self.source && index != self.target)
            .filter(|&index| !headings::is_index(&self.headings[index]))
            .filter(|&index| column(rows, index).any(is_number))
            .collect();
        let is_called_weight = |&index: &usize| headings::is_literally_weight(&self.headings[index]);
        let has_usual_name = |&index: &usize| headings::is_weight(&self.headings[index]);
        if candidates.iter().any(is_called_weight) {
            candidates.retain(is_called_weight);
        } else if candidates.iter().any(has_usual_name) {
            candidates.retain(has_usual_name);
        } else {
            // A column that has text too, and no usual name, is about something else.
            candidates.retain(|&index| column(rows, index).all(is_number));
        }
        candidates
    }
}

/// Reading the links.
impl Columns {
    /// Reads a link from each of the `rows`.
    pub fn read(self, rows: &[Record]) -> Result<Listing, String> {
        let links = rows.iter().map(|row| self.read_link(row)).collect::<Result<_, _>>()?;
        Ok(Listing { processes: Vec::new(), links, origin: self.describe(), weight_doubt: self.weight_doubt })
    }

    fn read_link(&self, row: &Record) -> Result<Link, String> {
        let line = row.line;
        if self.has_header() && row.width() > self.headings.len() {
            return Err(format!(
                "line {line} has more fields than the header; write decimals with a point, and quote names"
            ));
        }
        let source = row.field(self.source);
        let target = row.field(self.target);
        if source.is_empty() || target.is_empty() {
            return Err(format!("line {line} lacks a process; give both ends of the link"));
        }
        let weight = match self.weight.map(|index| row.field(index)) {
            None | Some("") => None,
            Some(field) => Some(parse_weight_field(line, field)?),
        };
        Ok(Link::new(line, source, target, weight))
    }

    /// Tells the user which columns were read.
    fn describe(&self) -> String {
        let mut text = format!("columns {} and {}", self.label(self.source), self.label(self.target));
        if !self.has_header() {
            text.insert_str(0, "no header, ");
        }
        if let Some(weight) = self.weight {
            text += &format!(", with weights from column {}", self.label(weight));
        }
        text
    }

    /// The heading of a column in quotes, or else its number, counted from 1.
    fn label(&self, index: usize) -> String {
        match self.headings.get(index) {
            Some(heading) => format!("{heading:?}"),
            None => (index + 1).to_string(),
        }
    }

    fn has_header(&self) -> bool {
        !self.headings.is_empty()
    }
}

/// The heading of each column. R leaves out that of its row names, so they get an empty one.
fn column_headings(header: &Record, rows: &[Record]) -> Vec<String> {
    let mut headings = header.fields.clone();
    let has_row_names = !rows.is_empty() && rows.iter().all(|row| row.width() == header.width() + 1);
    if has_row_names {
        headings.insert(0, String::new());
    }
    headings
}

/// Whether the three columns from `first` on could be an index and two ends, as well as two ends and a weight.
/// That is so if the first counts the rows, and the last has no decimals.
fn could_be_index_and_ends(rows: &[Record], first: usize) -> bool {
    counts_rows(rows, first) && column(rows, first + 2).all(|field| !field.contains(['.', ',']))
}

/// Whether each link begins where the one before it ends.
/// Along a line or a ring they do, and then the first column counts the rows without being an index.
fn is_path(rows: &[Record]) -> bool {
    rows.windows(2).all(|pair| pair[0].field(1) == pair[1].field(0))
}
