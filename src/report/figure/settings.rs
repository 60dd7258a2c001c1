//! A plot's settings as text, the way that the command line and study files give them.

use super::chart::Width;
use super::kinds::PlotKind;
use super::options::ClaimSelection;
use super::plot::Plot;
use crate::error::InputError;
use crate::model::{Claim, Description, switch};
use crate::report::Scale;
use crate::report::claim_text::find_claim;
use crate::report::factors::names::{find_column, find_columns};

impl Plot {
    /// The name, placeholder and meaning of each setting.
    pub const SETTINGS: [(&str, &str, &str); 10] = [
        ("kind", "KIND", PlotKind::HELP),
        ("x", "COLUMN", "The parameter along the horizontal axis"),
        ("y", "COLUMN", "The second parameter of a heat map"),
        ("by", "COLUMNS", "Give each value of these a colour; so does anything else that varies"),
        ("facet", "COLUMNS", "Give each value of these a panel"),
        ("scale", "LAW", Scale::HELP),
        (
            "claims",
            "IDS",
            "The claims to draw: all, none, or ids from `selfstab list PROTOCOL` [default: the tightest]",
        ),
        ("log-y", "BOOL", "Whether the values are on a logarithmic scale"),
        ("width", "WIDTH", "column or page of a paper, or slide [default: page]"),
        ("title", "TEXT", "A title above the figure"),
    ];

    /// Reads one of the [`Plot::SETTINGS`], which can name the columns of these `protocols` and these `claims`.
    pub fn set(
        &mut self,
        name: &str,
        items: &[String],
        protocols: &[&Description],
        claims: &[Claim],
    ) -> Result<(), InputError> {
        let changed = self.clone().with_setting(name, items, protocols, claims);
        *self = changed.map_err(|problem| InputError::setting(name, items.join(","), problem))?;
        Ok(())
    }

    /// The plot with one setting changed. The error gives the remedy.
    fn with_setting(
        mut self,
        name: &str,
        items: &[String],
        protocols: &[&Description],
        claims: &[Claim],
    ) -> Result<Self, String> {
        let text = items.join(",");
        let plot = match name {
            "kind" => self.kind(PlotKind::parse(&text)?),
            "x" => self.x(&find_column(&text, protocols)?),
            "y" if protocols.iter().any(|protocol| protocol.measure(&text).is_some()) => {
                return Err(format!(
                    "y is the second parameter of a heat map; choose a measure with where measure={text}"
                ));
            }
            "y" => self.y(&find_column(&text, protocols)?),
            "by" => {
                self.options.by.clear();
                find_columns(&text, protocols)?.iter().fold(self, |plot, column| plot.by(column))
            }
            "facet" => {
                self.options.facet.clear();
                find_columns(&text, protocols)?.iter().fold(self, |plot, column| plot.facet(column))
            }
            "scale" => self.scale(Scale::parse(&text, protocols)?),
            "claims" => self.claims(parse_claims(items, claims)?),
            "log-y" => self.log_y(switch(&text)?),
            "width" => self.width(Width::parse(&text)?),
            "title" => self.title(&text),
            _ => return Err("there is no such setting".to_owned()),
        };
        plot.validate()?;
        Ok(plot)
    }
}

/// Reads `all`, `none` or the ids of some of the `claims`. The error gives the remedy.
fn parse_claims(items: &[String], claims: &[Claim]) -> Result<ClaimSelection, String> {
    match items {
        [word] if word.eq_ignore_ascii_case("all") => Ok(ClaimSelection::All),
        [word] if word.eq_ignore_ascii_case("none") => Ok(ClaimSelection::Named(Vec::new())),
        _ => {
            let mut ids = Vec::new();
            for item in items {
                ids.push(find_claim(item, claims, &["all", "none"])?.id.clone());
            }
            Ok(ClaimSelection::Named(ids))
        }
    }
}
