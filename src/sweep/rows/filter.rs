//! Picking result rows by their columns: `--where`, and the `where` of a study file.

use std::collections::{BTreeSet, HashSet};

use super::row::Row;
use crate::error::{InputError, suggestion};
use crate::model::{Domain, Fallback, Number, Point, Registry, Statistic, Value};
use crate::sweep::range;

/// Alternative sets of conditions on the protocol, the parameters and the measure. Without any, it admits all rows.
#[derive(Clone, Debug, Default)]
pub struct Filter(pub Vec<Conditions>);

/// Conditions that must all hold.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    protocols: Option<Vec<String>>,
    measures: Option<Vec<String>>,
    seeds: Option<Vec<Value>>,
    parameters: Vec<Wanted>,
}

#[derive(Clone, Debug)]
struct Wanted {
    name: String,
    values: HashSet<Value>,
    /// Whether `n` is among them, for a parameter that follows the size by default.
    size: bool,
}

impl Filter {
    /// The rows of one measure.
    pub fn of_measure(measure: &str) -> Self {
        Self(vec![Conditions { measures: Some(vec![measure.to_owned()]), ..Conditions::default() }])
    }

    /// Whether a point meets the conditions on the protocol and the parameters.
    pub fn admits(&self, point: &Point) -> bool {
        self.0.is_empty() || self.0.iter().any(|conditions| conditions.admits(point))
    }

    /// Whether a row meets the conditions. Where they name no measure, `usual` says whether its measure will do.
    pub fn admits_row(&self, row: &Row, usual: bool) -> bool {
        let measure =
            |conditions: &Conditions| conditions.measures.as_ref().map_or(usual, |names| names.contains(&row.measure));
        self.0.is_empty() && usual
            || self.0.iter().any(|conditions| {
                conditions.admits(&row.point) && measure(conditions) && conditions.admits_seed(row.sampling.seed)
            })
    }

    /// The measures that it names.
    pub fn measures(&self) -> BTreeSet<&str> {
        self.0.iter().flat_map(Conditions::measures).map(String::as_str).collect()
    }
}

impl Conditions {
    /// Adds the condition that the column `name` has one of the values in `text`, a list or a range.
    pub fn require(&mut self, registry: &Registry, name: &str, text: &str) -> Result<(), InputError> {
        let items = || text.split(',').map(str::trim);
        let all = || registry.entries().iter().flat_map(|entry| &entry.description.parameters);
        match name {
            "protocol" => {
                self.protocols = Some(
                    items()
                        .map(|item| Ok(registry.find(item)?.description.name.clone()))
                        .collect::<Result<_, InputError>>()?,
                )
            }
            "measure" => {
                let canonical = |item: String| {
                    Statistic::parse(&item).map(|(name, statistic)| statistic.label(name)).unwrap_or(item)
                };
                self.measures = Some(items().map(str::to_lowercase).map(canonical).collect());
            }
            "seed" => {
                self.seeds = Some(range::values(name, &Domain::Whole { least: 0, most: u64::MAX, odd: false }, text)?)
            }
            _ if all().all(|parameter| parameter.name != name) => {
                let mut known: Vec<_> =
                    all().map(|parameter| parameter.name.as_str()).chain(["protocol", "measure", "seed"]).collect();
                known.sort_unstable();
                known.dedup();
                return Err(InputError::setting(
                    name,
                    text,
                    format!(
                        "a condition is on a parameter, the protocol, the measure or the seed; {}",
                        suggestion(name, known)
                    ),
                ));
            }
            _ => {
                let mut wanted = Wanted { name: name.to_owned(), values: HashSet::new(), size: false };
                let parameters = || all().filter(|parameter| parameter.name == name);
                for item in items() {
                    if item.eq_ignore_ascii_case("n")
                        && parameters().any(|parameter| parameter.fallback == Fallback::Size)
                    {
                        wanted.size = true;
                        continue;
                    }
                    // A value need only make sense for one of the protocols with such a parameter.
                    let readings: Vec<_> =
                        parameters().map(|parameter| range::values(name, &parameter.domain, item)).collect();
                    if readings.iter().all(Result::is_err) {
                        readings[0].clone()?;
                    }
                    wanted.values.extend(readings.into_iter().flatten().flatten());
                }
                self.parameters.push(wanted);
            }
        }
        Ok(())
    }

    /// Whether a point meets the conditions on the protocol and the parameters.
    pub fn admits(&self, point: &Point) -> bool {
        let has = |wanted: &Wanted| {
            point.get(&wanted.name).is_some_and(|value| {
                wanted.values.contains(value) || wanted.size && value.number() == Some(point.number("n"))
            })
        };
        self.protocols.as_ref().is_none_or(|names| names.contains(&point.description().name))
            && self.parameters.iter().all(has)
    }

    /// Whether a seed meets the conditions.
    pub fn admits_seed(&self, seed: u64) -> bool {
        self.seeds.as_ref().is_none_or(|seeds| seeds.contains(&Value::Number(Number::whole(seed))))
    }

    /// Refuses conditions that pick nothing, given the `measures` of the points that they admit.
    pub fn check(&self, measures: &BTreeSet<String>) -> Result<(), InputError> {
        match self.measures().iter().find(|&measure| !measures.contains(measure)) {
            _ if measures.is_empty() => {
                Err(InputError::new("no point meets these conditions; change them, or run such points"))
            }
            Some(unknown) => {
                let problem = format!("these points have no such measure; {}", suggestion(unknown, measures));
                Err(InputError::setting("measure", unknown, problem))
            }
            None => Ok(()),
        }
    }

    /// The measures that they name.
    pub fn measures(&self) -> &[String] {
        self.measures.as_deref().unwrap_or_default()
    }
}
