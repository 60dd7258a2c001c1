//! Which process has which id, and which of them start by themselves.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::options::MAX_PROCESSES;
use crate::error::InputError;
use crate::model::{Arguments, Choice, CustomValue, Domain, Fallback, Number, Parameter, Point, SIZE, Value};

const ID_ORDER: &str = "id-order";
const STARTER_IDS: &str = "starter-ids";
const STARTERS: &str = "starters";

/// Who gets which id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IdOrder {
    Random,
    Ascending,
    Descending,
    /// These ids, from process 0 on.
    Listed(Vec<u32>),
}

/// Which of the live processes start by themselves.
#[derive(Clone, Debug)]
pub enum Starters {
    /// The protocol has no parameter for this.
    All,
    /// This number of processes, chosen at random.
    Any(usize),
    /// This number of processes, with the lowest ids.
    Lowest(usize),
    /// This number of processes, with the highest ids.
    Highest(usize),
    /// Those with these ids, which are sorted.
    WithIds(Vec<u32>),
}

/// The ids that `--id-order ids:…` gives, from process 0 on.
pub fn listed_ids(point: &Point) -> Option<&[u32]> {
    point.get(ID_ORDER)?.content::<Vec<u32>>().map(Vec::as_slice)
}

/// Whether the ids rise or fall all the way along the processes.
pub fn has_sorted_ids(point: &Point) -> bool {
    matches!(IdOrder::at(point), Some(IdOrder::Ascending | IdOrder::Descending))
}

/// How many processes are to start by themselves. Some of them may be down.
pub fn starter_count(point: &Point) -> u64 {
    match Starters::at(point) {
        Starters::All => point.n(),
        Starters::Any(count) | Starters::Lowest(count) | Starters::Highest(count) => count as u64,
        Starters::WithIds(ids) => ids.len() as u64,
    }
}

impl IdOrder {
    pub fn parameter() -> Parameter {
        let choices = vec![
            Choice::new("random", "the ids 0 to N − 1, in a new order in each trial"),
            Choice::new("ascending", "process i has id i"),
            Choice::new("descending", "process i has id N − 1 − i"),
            Choice::new("ids", "these ids, from process 0 on, which also gives n")
                .with(Arguments::Other("A/B/C", parse_id_order)),
        ];
        Parameter::new(ID_ORDER, "who has which id", Domain::Choices(choices)).or("random")
    }

    /// The order at a point, unless its processes have no ids.
    pub fn at(point: &Point) -> Option<Self> {
        if let Some(ids) = listed_ids(point) {
            return Some(Self::Listed(ids.to_vec()));
        }
        Some(match point.get(ID_ORDER)?.name() {
            "ascending" => Self::Ascending,
            "descending" => Self::Descending,
            _ => Self::Random,
        })
    }

    /// The order at a point, which must have an id for each process if it lists any.
    pub fn validated(point: &Point) -> Result<Option<Self>, InputError> {
        if let Some(ids) = listed_ids(point)
            && ids.len() as u64 != point.n()
        {
            return Err(InputError::setting(SIZE, point.n(), format!("there are {} ids; leave n out", ids.len())));
        }
        Ok(Self::at(point))
    }
}

impl Starters {
    /// The parameters that choose the starters. Without ids, only their number can be chosen.
    pub fn parameters(has_ids: bool) -> Vec<Parameter> {
        let domain = Domain::Whole { least: 1, most: MAX_PROCESSES, odd: false };
        let count = Parameter::new(STARTERS, "processes that start by themselves", domain).otherwise(Fallback::Size);
        if !has_ids {
            return vec![count];
        }
        let choices = vec![
            Choice::new("any", "chosen at random"),
            Choice::new("lowest", "those with the lowest ids"),
            Choice::new("highest", "those with the highest ids"),
            Choice::new("ids", "those with these ids").with(Arguments::Other("A/B", parse_starter_ids)),
        ];
        vec![
            Parameter::new(STARTER_IDS, "which of the live processes start", Domain::Choices(choices)).or("any"),
            count.only_with(STARTER_IDS, &["any", "lowest", "highest"]),
        ]
    }

    /// The starters at a point.
    pub fn at(point: &Point) -> Self {
        let choice = point.get(STARTER_IDS);
        if let Some(ids) = choice.and_then(Value::content::<Vec<u32>>) {
            return Self::WithIds(ids.clone());
        }
        let Some(count) = point.get(STARTERS).and_then(Value::number).and_then(Number::as_whole) else {
            return Self::All;
        };
        match choice.map(Value::name) {
            Some("lowest") => Self::Lowest(count as usize),
            Some("highest") => Self::Highest(count as usize),
            _ => Self::Any(count as usize),
        }
    }

    /// The starters at a point. Any that it names must be live, and so have one of the `live_count` lowest ids.
    pub fn validated(point: &Point, live_count: usize) -> Result<Self, InputError> {
        let starters = Self::at(point);
        let Self::WithIds(starter_ids) = &starters else { return Ok(starters) };
        let mut live_ids: Vec<u32> = match listed_ids(point) {
            Some(ids) => ids.to_vec(),
            None => (0..live_count as u32).collect(),
        };
        live_ids.sort_unstable();
        live_ids.truncate(live_count);
        if let Some(id) = starter_ids.iter().find(|id| live_ids.binary_search(id).is_err()) {
            let problem = format!("no live process has the id {id}; name ids that id-order gives");
            return Err(InputError::setting(STARTER_IDS, point.value(STARTER_IDS), problem));
        }
        Ok(starters)
    }
}

/// Reads the list of `--id-order ids:…`, which also gives the size.
fn parse_id_order(text: &str) -> Result<Value, String> {
    let ids = parse_ids(text)?;
    let size = Some(ids.len() as u64);
    Ok(CustomValue { size, ..id_list(ids) }.into())
}

/// Reads the list of `--starter-ids ids:…`, whose order does not matter.
fn parse_starter_ids(text: &str) -> Result<Value, String> {
    let mut ids = parse_ids(text)?;
    ids.sort_unstable();
    Ok(id_list(ids).into())
}

/// Reads `3/17/24`.
fn parse_ids(text: &str) -> Result<Vec<u32>, String> {
    let Ok(ids) = text.split('/').map(|id| id.trim().parse()).collect::<Result<Vec<u32>, _>>() else {
        return Err(format!("an id is a whole number from 0 to {}; write them like ids:3/17/24", u32::MAX));
    };
    let mut seen = BTreeSet::new();
    if let Some(repeated) = ids.iter().find(|&id| !seen.insert(id)) {
        return Err(format!("the id {repeated} is there twice; give each once"));
    }
    Ok(ids)
}

fn id_list(ids: Vec<u32>) -> CustomValue {
    let words: Vec<String> = ids.iter().map(u32::to_string).collect();
    let canonical = format!("ids:{}", words.join("/"));
    CustomValue { content: Some(Arc::new(ids)), ..CustomValue::new(canonical) }
}
