//! A plot's settings as text, the way that the command line and study files give them.

use super::kinds::PlotKind;
use super::options::{ClaimSelection, Part};
use super::plot::Plot;
use super::presentation::LegendPlace;
use super::range::AxisRange;
use super::size::{Length, Width};
use crate::error::InputError;
use crate::model::{Claim, Description, switch};
use crate::report::Scale;
use crate::report::claim_text::find_claim;
use crate::report::comparison::ComparisonSpec;
use crate::report::factors::names::{find_column, find_columns};
use crate::sweep::SettingHelp;

impl Plot {
    /// The settings that a command line or a study file can give.
    pub(crate) const SETTINGS: [SettingHelp; 22] = [
        SettingHelp { name: "kind", placeholder: "KIND", help: PlotKind::HELP },
        SettingHelp { name: "x", placeholder: "COLUMN", help: "The parameter along the horizontal axis" },
        SettingHelp { name: "y", placeholder: "COLUMN", help: "The second parameter of a heat map" },
        SettingHelp {
            name: "by",
            placeholder: "COLUMNS",
            help: "The column that picks the colours, and then those that pick the markers",
        },
        SettingHelp { name: "facet", placeholder: "COLUMNS", help: "Give each value of these a panel" },
        SettingHelp { name: "scale", placeholder: "LAW", help: Scale::HELP },
        ComparisonSpec::RELATIVE_TO,
        ComparisonSpec::MATCH,
        SettingHelp {
            name: "claims",
            placeholder: "IDS",
            help: "The claims to draw: all, none, or ids from `selfstab list PROTOCOL` [default: the tightest]",
        },
        SettingHelp { name: "log-x", placeholder: "BOOL", help: "Whether x is on a logarithmic scale" },
        SettingHelp { name: "log-y", placeholder: "BOOL", help: "Whether the values are on a logarithmic scale" },
        SettingHelp {
            name: "x-range",
            placeholder: "LOW..HIGH",
            help: "The ends of the horizontal axis; either may be left out",
        },
        SettingHelp { name: "y-range", placeholder: "LOW..HIGH", help: "The ends of the vertical axis" },
        SettingHelp { name: "x-label", placeholder: "TEXT", help: "The label of the horizontal axis" },
        SettingHelp { name: "y-label", placeholder: "TEXT", help: "The label of the vertical axis" },
        SettingHelp { name: "title", placeholder: "TEXT", help: "A title above the figure" },
        SettingHelp {
            name: "name",
            placeholder: "LABEL=NAME",
            help: "Rename a series or a panel, as in full=Crowded; it may be repeated",
        },
        SettingHelp {
            name: "latex-texts",
            placeholder: "BOOL",
            help: "Whether the title, the labels and the names are LaTeX, for a .tex file",
        },
        SettingHelp { name: "legend", placeholder: "PLACE", help: LegendPlace::HELP },
        SettingHelp { name: "hide", placeholder: "PARTS", help: "Leave out any of exact, fit, claims and note" },
        SettingHelp {
            name: "width",
            placeholder: "WIDTH",
            help: "column or page of a paper, slide, or a length such as 120mm [default: page]",
        },
        SettingHelp { name: "height", placeholder: "LENGTH", help: "The height of the whole figure, such as 60mm" },
    ];

    /// Reads one of the [`Plot::SETTINGS`], which can name the columns of these `protocols` and these `claims`.
    pub(crate) fn set(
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
            "relative-to" => {
                self.options.comparison.set_conditions(&text)?;
                self
            }
            "match" => self.matching(&text),
            "claims" => self.claims(parse_claims(items, claims)?),
            "log-x" => self.log_x(switch(&text)?),
            "log-y" => self.log_y(switch(&text)?),
            "width" => self.width(Width::parse(&text)?),
            "height" => self.height(Length::parse(&text)?),
            "x-range" => {
                self.options.x_range = AxisRange::parse(&text)?;
                self
            }
            "y-range" => {
                self.options.y_range = AxisRange::parse(&text)?;
                self
            }
            "x-label" => self.x_label(&text),
            "y-label" => self.y_label(&text),
            "title" => self.title(&text),
            "name" if items.iter().any(|item| !item.contains('=')) => {
                return Err("this takes a label and its new name; write one like full=Crowded".to_owned());
            }
            "name" => {
                self.options.names = items.to_vec();
                self
            }
            "latex-texts" => self.latex_texts(switch(&text)?),
            "legend" => self.legend(LegendPlace::parse(&text)?),
            "hide" => {
                self.options.hidden = text.split(',').map(Part::parse).collect::<Result<_, _>>()?;
                self
            }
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
