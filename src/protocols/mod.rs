//! The protocols that come with the toolkit.

mod herman;
mod itai_rodeh;

pub use herman::Herman;
pub use itai_rodeh::ItaiRodeh;

use crate::model::Registry;

/// Every protocol in this crate.
pub fn registry() -> Registry {
    Registry::default().with::<Herman>().with::<ItaiRodeh>()
}
