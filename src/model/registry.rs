//! The protocols that a program knows.

use std::sync::Arc;

use super::protocol::Erased;
use super::{Description, Fallback, MAX_MEASURES, Model, Parameter, Point, Protocol, SIZE, Value};
use crate::error::{InputError, Result, suggestion};

/// A list of protocols, handed to the command line or searched by name.
#[derive(Clone, Default)]
pub struct Registry(Vec<RegisteredProtocol>);

/// One registered protocol.
#[derive(Clone)]
pub struct RegisteredProtocol {
    /// Its declaration.
    pub description: Arc<Description>,
    /// The default value of each parameter, which all its points share.
    pub(crate) defaults: Arc<[Option<Arc<Value>>]>,
    build: fn(&Point) -> Result<Box<dyn Model>, InputError>,
}

impl Registry {
    /// Adds a protocol.
    ///
    /// # Panics
    /// If its name is taken, two of its parameters share one, its first parameter is not the size `n`, or it has more than
    /// [`MAX_MEASURES`] measures.
    #[must_use]
    pub fn with<P: Protocol>(mut self) -> Self {
        let description = P::describe();
        assert!(self.named(description.name).is_none(), "two protocols are named {}", description.name);
        assert_eq!(description.parameters.first().map(|p| p.name), Some(SIZE), "the first parameter is the size");
        let measures = description.measures.len();
        assert!(measures <= MAX_MEASURES, "{} has {measures} measures; keep at most {MAX_MEASURES}", description.name);
        let mut columns = std::collections::BTreeSet::new();
        if let Some(twice) = description.columns().find(|&name| !columns.insert(name)) {
            panic!("{} has two parameters or columns named {twice}; rename its own", description.name);
        }
        let default = |parameter: &Parameter| match &parameter.fallback {
            Fallback::Value(value) => Some(Arc::new(value.clone())),
            _ => None,
        };
        let defaults = description.parameters.iter().map(default).collect();
        self.0.push(RegisteredProtocol {
            description: Arc::new(description),
            defaults,
            build: |point| Ok(Box::new(Erased(P::new(point)?))),
        });
        self
    }

    /// The protocols, in the order of their registration.
    pub fn entries(&self) -> &[RegisteredProtocol] {
        &self.0
    }

    fn named(&self, name: &str) -> Option<&RegisteredProtocol> {
        self.0.iter().find(|entry| entry.description.name.eq_ignore_ascii_case(name.trim()))
    }

    /// The protocol of that name.
    pub fn find(&self, name: &str) -> Result<&RegisteredProtocol, InputError> {
        self.named(name).ok_or_else(|| {
            let remedy = suggestion(name, self.0.iter().map(|entry| entry.description.name));
            InputError::new(format!("there is no protocol named {name:?}; {remedy}"))
        })
    }
}

impl RegisteredProtocol {
    /// The protocol at one of its points, before [`Model::prepare`].
    pub(crate) fn model(&self, point: &Point) -> Result<Box<dyn Model>, InputError> {
        (self.build)(point)
    }
}
