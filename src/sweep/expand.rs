//! The points that a sweep stands for.

use std::collections::HashSet;
use std::sync::Arc;

use super::{MAX_POINTS, range};
use crate::error::{InputError, suggestion};
use crate::input::split_command;
use crate::model::{Domain, Fallback, Number, Parameter, Point, RegisteredProtocol, Registry, SIZE, Value};

/// Protocols and parameter values as a user writes them. The points are their product.
#[derive(Clone, Debug)]
pub struct Sweep {
    protocols: String,
    settings: Vec<(String, String)>,
}

/// The values given for one parameter of one protocol, and whether some point has each.
struct Given {
    values: Vec<Arc<Value>>,
    /// Whether `n` is among them, for a parameter that follows the size by default.
    follows_size: bool,
    used: Vec<bool>,
}

impl Sweep {
    /// A sweep over one protocol, or several with commas between them.
    pub fn new(protocols: &str) -> Self {
        Self { protocols: protocols.to_owned(), settings: Vec::new() }
    }

    /// The sweep of a text like `herman --n 3..9 --r 0.3`, of which a point's key is one.
    pub fn from_key(key: &str) -> Self {
        let (protocols, options) = split_command(key);
        options.fold(Self::new(protocols), |sweep, (name, values)| sweep.with(name, values))
    }

    /// Gives a parameter a value, a list or a range.
    #[must_use]
    pub fn with(mut self, parameter: &str, values: &str) -> Self {
        self.settings.retain(|(name, _)| name != parameter);
        self.settings.push((parameter.to_owned(), values.to_owned()));
        self
    }

    /// The protocols, as they were written.
    pub fn protocols(&self) -> &str {
        &self.protocols
    }

    /// Whether it gives a parameter any values.
    pub fn has(&self, parameter: &str) -> bool {
        self.settings.iter().any(|(name, _)| name == parameter)
    }

    /// Its points, each once, with the size varying fastest.
    ///
    /// A parameter that applies to only some points does not multiply the others. A value that applies to none is an error.
    pub fn points(&self, registry: &Registry) -> Result<Vec<Point>, InputError> {
        let entries = self.protocols.split(',').map(|name| registry.find(name)).collect::<Result<Vec<_>, _>>()?;
        let known = || entries.iter().flat_map(|entry| &entry.description.parameters).map(|parameter| &parameter.name);
        if let Some((name, text)) = self.settings.iter().find(|(name, _)| known().all(|known| known != name)) {
            return Err(InputError::setting(
                name,
                text,
                format!("{} has no such parameter; {}", self.protocols, suggestion(name, known())),
            ));
        }
        let mut points = Vec::new();
        // A setting is at fault only if no protocol has a use for it.
        let (mut unused, mut used) = (Vec::new(), HashSet::new());
        for entry in &entries {
            let parameters = &entry.description.parameters;
            let mut given = parameters
                .iter()
                .map(|parameter| self.given(entry, parameter, &entries))
                .collect::<Result<Vec<_>, _>>()?;
            expand(entry, &mut given, &mut points)?;
            for (parameter, given) in
                parameters.iter().zip(given).filter_map(|(parameter, given)| Some((parameter, given?)))
            {
                for (value, is_used) in given.values.into_iter().map(Arc::unwrap_or_clone).zip(given.used) {
                    if is_used {
                        used.insert((parameter.name.as_str(), value));
                    } else {
                        unused.push((parameter, value));
                    }
                }
            }
        }
        unused.retain(|(parameter, value)| !used.contains(&(parameter.name.as_str(), value.clone())));
        // A value that carries a condition is the cause of any other going unused.
        let condition = |(parameter, value): &(&Parameter, Value)| {
            parameter.condition_of(value).or(parameter.condition.as_ref()).cloned()
        };
        if let Some((parameter, value)) = unused.iter().find(|unused| condition(unused).is_some()).or(unused.first()) {
            let problem = match condition(&(parameter, value.clone())) {
                Some(condition) => format!("this applies only with {condition}; choose that, or leave this out"),
                None => "no point combines this with the other values; leave it out, or run it on its own".to_owned(),
            };
            return Err(InputError::setting(&parameter.name, value, problem));
        }
        if points.len() > 1 {
            let mut keys = HashSet::new();
            points.retain(|point| keys.insert(point.key()));
        }
        Ok(points)
    }

    fn given(
        &self,
        entry: &RegisteredProtocol,
        parameter: &Parameter,
        all: &[&RegisteredProtocol],
    ) -> Result<Option<Given>, InputError> {
        let Some((name, text)) = self.settings.iter().find(|(name, _)| *name == parameter.name) else {
            if parameter.fallback == Fallback::Required && parameter.name != SIZE {
                return Err(missing(entry, parameter));
            }
            return Ok(None);
        };
        let is_size = |item: &&str| parameter.fallback == Fallback::Size && item.trim().eq_ignore_ascii_case("n");
        // A name that only another of the protocols knows is meant for that one.
        let knows = |entry: &&RegisteredProtocol, item: &str| {
            entry.description.parameter(name).is_some_and(|other| range::values(name, &other.domain, item).is_ok())
        };
        let ours = |item: &&str| {
            !matches!(parameter.domain, Domain::Choices(_))
                || knows(&entry, item)
                || !all.iter().any(|other| knows(other, item))
        };
        let (sizes, others): (Vec<_>, Vec<_>) = text.split(',').filter(ours).partition(is_size);
        if sizes.is_empty() && others.is_empty() {
            return Ok(None);
        }
        let values =
            if others.is_empty() { Vec::new() } else { range::values(name, &parameter.domain, &others.join(","))? };
        let values: Vec<_> = values.into_iter().map(Arc::new).collect();
        Ok(Some(Given { used: vec![false; values.len()], values, follows_size: !sizes.is_empty() }))
    }
}

fn missing(entry: &RegisteredProtocol, Parameter { name, help, domain, .. }: &Parameter) -> InputError {
    InputError::new(format!("{} needs {name}, the {help}; give {domain}", entry.description.name))
}

/// Adds a protocol's points.
fn expand(entry: &RegisteredProtocol, given: &mut [Option<Given>], points: &mut Vec<Point>) -> Result<(), InputError> {
    let parameters = &entry.description.parameters;
    let sizes = given[0].as_ref().map_or(1, |sizes| sizes.values.len());
    // Each combination is a point without its size, and which of the given values it took.
    let mut combinations = vec![(Point::empty(entry.description.clone()), Vec::new())];
    for (index, parameter) in parameters.iter().enumerate().skip(1) {
        let mut longer = Vec::new();
        for (point, taken) in combinations {
            let chosen = given[index].as_ref().filter(|_| point.meets(parameter.condition.as_ref()));
            let given_values = chosen.iter().flat_map(|given| given.values.iter().cloned().map(Some));
            let default = entry.defaults[index].clone().filter(|_| point.meets(parameter.condition.as_ref()));
            let fallback = chosen.is_none_or(|given| given.follows_size).then_some((None, default));
            for (choice, value) in (0..).map(Some).zip(given_values).chain(fallback) {
                let mut point = point.clone();
                point.set(index, value);
                if !point.meets(point.get(&parameter.name).and_then(|value| parameter.condition_of(value))) {
                    continue;
                }
                longer.push((point, taken.iter().copied().chain(choice.map(|i| (index, i))).collect()));
                if points.len() + longer.len() * sizes > MAX_POINTS {
                    return Err(InputError::new(format!(
                        "the sweep has more than {MAX_POINTS} points, the most for one run; use fewer values"
                    )));
                }
            }
        }
        combinations = longer;
    }
    for (point, taken) in combinations {
        for (index, choice) in taken.into_iter().chain((0..sizes).map(|size| (0, size))) {
            given[index].iter_mut().for_each(|given| given.used[choice] = true);
        }
        let implied = point.settings().find_map(|(_, value)| value.size());
        let implied = implied.map(|size| {
            parameters[0].domain.admit(Number::whole(size)).map_err(|problem| InputError::setting(SIZE, size, problem))
        });
        let sizes = match (&given[0], &implied.transpose()?.map(Arc::new)) {
            (Some(sizes), Some(size)) if sizes.values.contains(size) => vec![point.sized(size)],
            (Some(sizes), _) => sizes.values.iter().map(|size| point.sized(size)).collect(),
            (None, Some(size)) => vec![point.sized(size)],
            (None, None) => {
                let size = point.fallback(&parameters[0]).ok_or_else(|| missing(entry, &parameters[0]))?;
                vec![point.sized(&Arc::new(size.clone()))]
            }
        };
        points.extend(sizes);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocols::registry;

    fn keys(sweep: Sweep) -> Result<Vec<String>, String> {
        Ok(sweep.points(&registry()).map_err(|error| error.to_string())?.iter().map(Point::key).collect())
    }

    #[test]
    fn a_parameter_multiplies_only_the_points_that_it_applies_to() {
        let sweep = Sweep::new("herman")
            .with("n", "3")
            .with("schedule", "sync,async")
            .with("variant", "pass,bit")
            .with("r", "3/10,.5");
        let expected = ["--r 0.3", "", "--r 0.3 --variant bit", "--variant bit", "--schedule async"];
        assert_eq!(keys(sweep).unwrap(), expected.map(|rest| format!("herman --n 3 {rest}").trim().to_owned()));
    }

    #[test]
    fn a_default_that_follows_the_size_is_left_out_of_the_key() {
        let expected = ["itai-rodeh --ids 3 --n 2", "itai-rodeh --n 3", "itai-rodeh --n 2"];
        assert_eq!(keys(Sweep::new("itai-rodeh").with("n", "2,3").with("ids", "3,N")).unwrap(), expected);
    }

    #[test]
    fn each_protocol_takes_the_sizes_that_it_can() {
        let expected = ["herman --n 3 --r 0.1", "itai-rodeh --n 2", "itai-rodeh --n 3"];
        assert_eq!(keys(Sweep::new("herman,itai-rodeh").with("n", "2..3").with("r", "0.1")).unwrap(), expected);
    }

    #[test]
    fn each_protocol_takes_the_names_that_it_knows() {
        let sweep = Sweep::new("herman,itai-rodeh").with("n", "3").with("variant", "bit,volunteer");
        assert_eq!(keys(sweep).unwrap(), ["herman --n 3 --variant bit", "itai-rodeh --n 3 --variant volunteer"]);
    }

    #[test]
    fn a_value_that_applies_nowhere_is_refused() {
        let herman = || Sweep::new("herman").with("n", "3").with("schedule", "async");
        assert!(
            keys(herman().with("r", "0.3")).unwrap_err().starts_with("--r 0.3: this applies only with schedule sync")
        );
        assert!(
            keys(herman().with("variant", "bit"))
                .unwrap_err()
                .starts_with("--variant bit: this applies only with schedule sync")
        );
        assert!(keys(herman().with("ids", "3")).unwrap_err().contains("herman has no such parameter"));
    }
}
