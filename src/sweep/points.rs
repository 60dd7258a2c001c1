//! Expanding the values that a sweep gives to one protocol into that protocol's points.

use std::sync::Arc;

use super::MAX_POINTS;
use crate::error::InputError;
use crate::model::{Number, Parameter, Point, RegisteredProtocol, SIZE, Value};

/// The size is the first parameter of every protocol.
const SIZE_INDEX: usize = 0;

/// The values that are given for one parameter of one protocol.
pub(super) struct GivenValues {
    values: Vec<Arc<Value>>,
    /// Whether `n` is among them, for a parameter that follows the size by default.
    follows_size: bool,
    /// For each value, whether some point has it.
    used: Vec<bool>,
}

impl GivenValues {
    pub fn new(values: Vec<Value>, follows_size: bool) -> Self {
        let used = vec![false; values.len()];
        Self { values: values.into_iter().map(Arc::new).collect(), follows_size, used }
    }

    /// Each value, and whether some point has it.
    pub fn into_usage(self) -> impl Iterator<Item = (Value, bool)> {
        self.values.into_iter().map(Arc::unwrap_or_clone).zip(self.used)
    }
}

/// A point without its size, and with values for only the first parameters so far.
#[derive(Clone)]
struct Combination {
    point: Point,
    /// Which of the given values it has.
    picks: Vec<Pick>,
}

/// The index of a parameter, and of one of the values that are given for it.
#[derive(Clone, Copy)]
struct Pick {
    parameter: usize,
    value: usize,
}

impl Combination {
    /// One combination for each value that the parameter at `index` can take here.
    fn extensions(&self, protocol: &RegisteredProtocol, index: usize, given: Option<&GivenValues>) -> Vec<Self> {
        let parameter = &protocol.description.parameters[index];
        if !self.point.meets(parameter.condition.as_ref()) {
            return vec![self.clone()];
        }
        let mut extensions = Vec::new();
        for (value_index, value) in given.iter().flat_map(|given| &given.values).enumerate() {
            let mut extension = self.clone();
            extension.point.set(index, Some(value.clone()));
            extension.picks.push(Pick { parameter: index, value: value_index });
            extensions.push(extension);
        }
        // A parameter that follows the size has no default value. It is filled in when the size is.
        if given.is_none_or(|given| given.follows_size) {
            let mut extension = self.clone();
            extension.point.set(index, protocol.defaults[index].clone());
            extensions.push(extension);
        }
        extensions.retain(|Self { point, .. }| {
            point.meets(point.get(&parameter.name).and_then(|value| parameter.condition_of(value)))
        });
        extensions
    }
}

/// Adds a protocol's points to `points`, and marks the values that they use.
///
/// `given` has an entry for each of the protocol's parameters.
pub(super) fn add_points(
    protocol: &RegisteredProtocol,
    given: &mut [Option<GivenValues>],
    points: &mut Vec<Point>,
) -> Result<(), InputError> {
    for Combination { point, picks } in combinations(protocol, given, points.len())? {
        for pick in picks {
            if let Some(given) = &mut given[pick.parameter] {
                given.used[pick.value] = true;
            }
        }
        if let Some(sizes) = &mut given[SIZE_INDEX] {
            sizes.used.fill(true);
        }
        let sizes = sizes_for(protocol, &point, given[SIZE_INDEX].as_ref())?;
        points.extend(sizes.iter().map(|size| point.with_size(size)));
    }
    Ok(())
}

/// All the combinations of the parameters other than the size. The sweep has `earlier_points` of other protocols.
fn combinations(
    protocol: &RegisteredProtocol,
    given: &[Option<GivenValues>],
    earlier_points: usize,
) -> Result<Vec<Combination>, InputError> {
    let size_count = given[SIZE_INDEX].as_ref().map_or(1, |sizes| sizes.values.len());
    let mut combinations = vec![Combination { point: Point::empty(protocol.description.clone()), picks: Vec::new() }];
    for (index, given) in given.iter().enumerate().skip(SIZE_INDEX + 1) {
        let mut extended = Vec::new();
        for combination in combinations {
            extended.extend(combination.extensions(protocol, index, given.as_ref()));
            if earlier_points + extended.len() * size_count > MAX_POINTS {
                return Err(InputError::new(format!(
                    "the sweep has more than {MAX_POINTS} points, the most for one run; use fewer values"
                )));
            }
        }
        combinations = extended;
    }
    Ok(combinations)
}

/// The sizes at which to take a `point` that has all its other values.
///
/// A value such as a graph file implies a size. If that is among the `given` sizes, it is the only one. If it is
/// not, the given ones stand, so that the protocol refuses the mismatch.
fn sizes_for(
    protocol: &RegisteredProtocol,
    point: &Point,
    given: Option<&GivenValues>,
) -> Result<Vec<Arc<Value>>, InputError> {
    let parameter = &protocol.description.parameters[SIZE_INDEX];
    let admit = |size: u64| match parameter.domain.admit(Number::whole(size)) {
        Ok(value) => Ok(Arc::new(value)),
        Err(problem) => Err(InputError::setting(SIZE, size, problem)),
    };
    let implied = point.settings().find_map(|(_, value)| value.size()).map(admit).transpose()?;
    Ok(match (given, implied) {
        (Some(given), Some(size)) if given.values.contains(&size) => vec![size],
        (Some(given), _) => given.values.clone(),
        (None, Some(size)) => vec![size],
        (None, None) => {
            let default = protocol.defaults[SIZE_INDEX].clone();
            vec![default.ok_or_else(|| missing_parameter(protocol, parameter))?]
        }
    })
}

/// The error for a required parameter that has no value.
pub(super) fn missing_parameter(protocol: &RegisteredProtocol, parameter: &Parameter) -> InputError {
    let Parameter { name, help, domain, .. } = parameter;
    InputError::new(format!("{} needs {name}, the {help}; give {domain}", protocol.description.name))
}
