//! The protocols that a program knows.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::protocol::Erased;
use super::{Description, Fallback, MAX_MEASURES, Model, Parameter, Point, Protocol, SIZE, Value};
use crate::error::{InputError, Result, suggestion};

/// A list of protocols, handed to the command line or searched by name.
#[derive(Clone, Default)]
pub struct Registry {
    protocols: Vec<RegisteredProtocol>,
}

/// A protocol's declaration, and the way to set it up at a point.
#[derive(Clone)]
pub struct RegisteredProtocol {
    /// Its declaration.
    pub description: Arc<Description>,
    /// The default value of each parameter, which all its points share.
    pub(crate) defaults: Arc<[Option<Arc<Value>>]>,
    build: Arc<Build>,
}

type Build = dyn Fn(&Point) -> Result<Box<dyn Model>, InputError> + Send + Sync;

impl Registry {
    /// Adds a protocol that declares itself.
    ///
    /// # Panics
    /// Where [`Registry::add`] returns an error.
    #[must_use]
    pub fn with<P: Protocol>(mut self) -> Self {
        if let Err(error) = self.add(P::describe(), P::new) {
            panic!("{error}");
        }
        self
    }

    /// Adds a protocol that is only known at run time. `build` sets it up at a point, as [`Protocol::new`] does.
    ///
    /// ```
    /// use selfstab::prelude::*;
    ///
    /// struct Countdown(u64);
    ///
    /// impl Protocol for Countdown {
    ///     type Scratch = ();
    ///
    ///     fn trial<O: Observer>(&self, _: &mut (), _: &mut Trial<'_, O>) -> Outcome {
    ///         Outcome::settled([self.0])
    ///     }
    /// }
    ///
    /// let mut registry = Registry::default();
    /// for laps in [2, 3] {
    ///     let size = Parameter::new("n", "processes", Domain::Whole { least: 1, most: 100, odd: false });
    ///     let mut description = Description::new(&format!("{laps}-laps"), "a token circles the ring", size);
    ///     description.measures.push(Measure::new("time", "steps until it stops"));
    ///     registry.add(description, move |point| Ok(Countdown(laps * point.n())))?;
    /// }
    ///
    /// let rows = selfstab::sweep::Job::parse(&registry, "3-laps --n 5")?[0].run(&Default::default())?;
    /// assert_eq!(rows[0].mean(), Some(15.0));
    /// # Ok::<(), selfstab::Error>(())
    /// ```
    ///
    /// # Errors
    /// If its name is taken, a name would not survive in a command, two of its columns or measures share a name, its first
    /// parameter is not the size `n`, or it has no measures or more than [`MAX_MEASURES`].
    pub fn add<P: Protocol>(
        &mut self,
        description: Description,
        build: impl Fn(&Point) -> Result<P, InputError> + Send + Sync + 'static,
    ) -> Result<(), InputError> {
        let erased = move |point: &Point| Ok(Box::new(Erased(build(point)?)) as Box<dyn Model>);
        self.add_erased(description, Arc::new(erased))
    }

    /// The part of [`Registry::add`] that need not be compiled again for each protocol.
    fn add_erased(&mut self, description: Description, build: Arc<Build>) -> Result<(), InputError> {
        if self.named(&description.name).is_some() {
            return Err(InputError::new(format!("two protocols are named {}; rename one", description.name)));
        }
        validate(&description).map_err(InputError::new)?;
        let default = |parameter: &Parameter| match &parameter.fallback {
            Fallback::Value(value) => Some(Arc::new(value.clone())),
            _ => None,
        };
        let defaults = description.parameters.iter().map(default).collect();
        self.protocols.push(RegisteredProtocol { description: Arc::new(description), defaults, build });
        Ok(())
    }

    /// The protocols, in the order of their registration.
    pub fn entries(&self) -> &[RegisteredProtocol] {
        &self.protocols
    }

    fn named(&self, name: &str) -> Option<&RegisteredProtocol> {
        self.protocols.iter().find(|protocol| protocol.description.name.eq_ignore_ascii_case(name.trim()))
    }

    /// The protocol of that name.
    pub fn find(&self, name: &str) -> Result<&RegisteredProtocol, InputError> {
        self.named(name).ok_or_else(|| {
            let remedy = suggestion(name, self.protocols.iter().map(|protocol| &protocol.description.name));
            InputError::new(format!("there is no protocol named {name:?}; {remedy}"))
        })
    }
}

/// Checks what the rest of the toolkit takes for granted about a declaration.
fn validate(description: &Description) -> Result<(), String> {
    let protocol = &description.name;
    // A point is stored as the command that asks for it, where these characters separate the parts.
    let is_one_word = |name: &str| !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || c == ',');
    let parameters = description.parameters.iter().map(|parameter| &parameter.name);
    if let Some(name) = parameters.chain([protocol]).find(|name| !is_one_word(name)) {
        return Err(format!("the name {name:?} cannot be typed as one word; leave out spaces and commas"));
    }
    if description.parameters.first().is_none_or(|first| first.name != SIZE) {
        return Err(format!("the first parameter of {protocol} must be the size; name it {SIZE}"));
    }
    let measures = description.measures.len();
    if !(1..=MAX_MEASURES).contains(&measures) {
        return Err(format!("{protocol} has {measures} measures; keep at most {MAX_MEASURES}, and at least one"));
    }
    let mut measure_names = BTreeSet::new();
    if let Some(twice) = description.measures.iter().find(|measure| !measure_names.insert(&measure.name)) {
        return Err(format!("{protocol} has two measures named {}; rename one", twice.name));
    }
    let mut columns = BTreeSet::new();
    match description.columns().find(|&name| !columns.insert(name)) {
        Some(twice) => Err(format!("{protocol} has two parameters or columns named {twice}; rename its own")),
        None => Ok(()),
    }
}

impl RegisteredProtocol {
    /// The protocol at one of its points, before [`Model::prepare`].
    pub(crate) fn model(&self, point: &Point) -> Result<Box<dyn Model>, InputError> {
        (self.build)(point)
    }
}
