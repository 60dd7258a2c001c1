//! Which process has which id, and which of them start.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::error::InputError;
use crate::model::{Arguments, Choice, CustomValue, Domain, Parameter, Point, SIZE, Value};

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
    Any(usize),
    Lowest(usize),
    Highest(usize),
    WithIds(Vec<u32>),
}

fn parse_ids(text: &str) -> Result<Vec<u32>, String> {
    let ids: Result<Vec<u32>, _> = text.split('/').map(|id| id.trim().parse()).collect();
    let ids =
        ids.map_err(|_| format!("an id is a whole number from 0 to {}; write them like ids:3/17/24", u32::MAX))?;
    let mut seen = BTreeSet::new();
    match ids.iter().find(|&id| !seen.insert(id)) {
        Some(twice) => Err(format!("the id {twice} is there twice; give each once")),
        None => Ok(ids),
    }
}

fn as_value(ids: Vec<u32>, size: Option<u64>) -> Value {
    let canonical = format!("ids:{}", Vec::from_iter(ids.iter().map(u32::to_string)).join("/"));
    CustomValue { size, content: Some(Arc::new(ids)), ..CustomValue::new(canonical) }.into()
}

fn parse_order(text: &str) -> Result<Value, String> {
    parse_ids(text).map(|ids| as_value(ids.clone(), Some(ids.len() as u64)))
}

fn parse_starters(text: &str) -> Result<Value, String> {
    let mut ids = parse_ids(text)?;
    ids.sort_unstable();
    Ok(as_value(ids, None))
}

/// The ids that `--id-order ids:…` gives, from process 0 on.
pub fn listed_ids(point: &Point) -> Option<&[u32]> {
    point.get(ID_ORDER)?.content::<Vec<u32>>().map(Vec::as_slice)
}

/// Whether the ids rise or fall all the way along the processes.
pub fn has_sorted_ids(point: &Point) -> bool {
    point.is(ID_ORDER, "ascending") || point.is(ID_ORDER, "descending")
}

fn named_starters(point: &Point) -> Option<&Vec<u32>> {
    point.get(STARTER_IDS)?.content()
}

/// How many processes are to start by themselves. Some of them may be down.
pub fn starter_count(point: &Point) -> u64 {
    let count = point.get(STARTERS).map_or(point.n(), |_| point.whole(STARTERS));
    named_starters(point).map_or(count, |ids| ids.len() as u64)
}

impl IdOrder {
    pub fn parameter() -> Parameter {
        let choices = vec![
            Choice::new("random", "the ids 0 to N − 1, in a new order in each trial"),
            Choice::new("ascending", "process i has id i"),
            Choice::new("descending", "process i has id N − 1 − i"),
            Choice::new("ids", "these ids, from process 0 on, which also gives n")
                .with(Arguments::Other("A/B/C", parse_order)),
        ];
        Parameter::new(ID_ORDER, "who has which id", Domain::Choices(choices)).or("random")
    }

    /// The order at a point, unless its processes have no ids.
    pub fn new(point: &Point) -> Result<Option<Self>, InputError> {
        let Some(value) = point.get(ID_ORDER) else { return Ok(None) };
        Ok(Some(match (value.name(), listed_ids(point)) {
            (_, Some(ids)) if ids.len() as u64 != point.n() => {
                return Err(InputError::setting(SIZE, point.n(), format!("there are {} ids; leave n out", ids.len())));
            }
            (_, Some(ids)) => Self::Listed(ids.to_vec()),
            ("ascending", _) => Self::Ascending,
            ("descending", _) => Self::Descending,
            _ => Self::Random,
        }))
    }
}

impl Starters {
    pub fn parameter() -> Parameter {
        let choices = vec![
            Choice::new("any", "chosen at random"),
            Choice::new("lowest", "those with the lowest ids"),
            Choice::new("highest", "those with the highest ids"),
            Choice::new("ids", "those with these ids").with(Arguments::Other("A/B", parse_starters)),
        ];
        Parameter::new(STARTER_IDS, "which of the live processes start", Domain::Choices(choices)).or("any")
    }

    /// The starters at a point with `n` processes, of which those with the `crashed` highest ids are down.
    pub fn new(point: &Point, n: usize, crashed: usize) -> Result<Self, InputError> {
        let count = point.get(STARTERS).map_or(n, |_| point.whole(STARTERS) as usize);
        let Some(named) = named_starters(point) else {
            return Ok(match point.get(STARTER_IDS).map(Value::name) {
                Some("lowest") => Self::Lowest(count),
                Some("highest") => Self::Highest(count),
                _ => Self::Any(count),
            });
        };
        let mut live: Vec<u32> = listed_ids(point).map_or_else(|| (0..n as u32).collect(), <[u32]>::to_vec);
        live.sort_unstable();
        live.truncate(n - crashed);
        match named.iter().find(|id| live.binary_search(id).is_err()) {
            Some(id) => {
                let problem = format!("no live process has the id {id}; name ids that id-order gives");
                Err(InputError::setting(STARTER_IDS, point.value(STARTER_IDS), problem))
            }
            None => Ok(Self::WithIds(named.clone())),
        }
    }
}
