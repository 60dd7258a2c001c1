//! The settings of a run that are not a protocol's parameters.

use std::fmt::{self, Display};

use super::range;
use crate::error::InputError;
use crate::input::split_command;
use crate::model::{Domain, Measure, MeasureKind, Number, Statistic};

/// How values are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// From trials.
    Sample,
    /// By computation.
    Exact,
}

/// How many trials to take, and what to report of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Sampling {
    /// Whether to take trials at all.
    pub method: Method,
    /// Trials at each point.
    pub trials: u64,
    /// The relative half-width to reach, which then chooses the trials instead.
    pub precision: Option<Number>,
    /// Fixes every sample.
    pub seed: u64,
    /// The coverage of the intervals.
    pub confidence: f64,
    /// Times T for which to add the measure `time<=T`.
    pub within: Vec<Number>,
    /// Times T for which to add the measure `time>T`.
    pub beyond: Vec<Number>,
    /// Levels Q for which to add a row with that quantile of each measure.
    pub quantiles: Vec<Number>,
    /// The time at which an unfinished trial is censored.
    pub censor_at: Option<Number>,
    /// Whether an exact point goes without its standard deviation and usual quantiles, which take far longer than the mean.
    pub means_only: bool,
}

impl Default for Sampling {
    fn default() -> Self {
        let (within, beyond, quantiles) = Default::default();
        Self {
            method: Method::Sample,
            trials: 100_000,
            precision: None,
            seed: 1,
            confidence: 0.95,
            within,
            beyond,
            quantiles,
            censor_at: None,
            means_only: false,
        }
    }
}

/// A number, or a percentage.
fn share(text: &str) -> Option<Number> {
    let (share, whole) = text.trim().strip_suffix('%').map_or((text, 1), |percent| (percent, 100));
    share.parse::<Number>().ok()?.over(Number::whole(whole))
}

impl Sampling {
    /// The most trials at one point.
    pub const MAX_TRIALS: u64 = 1_000_000_000_000_000;

    /// The most values of each of `within`, `beyond` and `quantile`.
    pub const MAX_EXTRA_ROWS: usize = 1000;

    /// The name of the switch for [`Sampling::means_only`].
    pub const MEANS_ONLY: &str = "means-only";

    /// The name, placeholder and meaning of each setting.
    pub const SETTINGS: [(&str, &str, &str); 8] = [
        ("trials", "COUNT", "Trials at each point [default: 1e5]"),
        (
            "precision",
            "SHARE",
            "Choose the trials so that the interval of each mean has this relative half-width, such as 0.1%",
        ),
        ("seed", "SEED", "The number that fixes every sample [default: 1]"),
        ("confidence", "LEVEL", "The coverage of the intervals [default: 0.95]"),
        ("within", "T", "Add the probability that time, and any failover, is at most T"),
        ("beyond", "T", "Add the probability that time, and any failover, exceeds T"),
        (
            "quantile",
            "Q",
            "Add this quantile of each measure, with its interval: 0.9999 gives the timeout that 99.99% meet",
        ),
        ("censor-at", "T", "Stop a trial that is unfinished at time T, and count it as censored"),
    ];

    /// Reads one of the [`Sampling::SETTINGS`] as a user writes it.
    pub fn set(&mut self, name: &str, text: &str) -> Result<(), InputError> {
        let refuse = |problem: String| InputError::setting(name, text, problem);
        let one =
            |domain: Domain| domain.parse(text).map(|value| value.number().unwrap_or(Number::ZERO)).map_err(refuse);
        let whole = |least, most| one(Domain::Whole { least, most, odd: false }).map(|number| number.parts().0);
        let list = |domain: Domain, text: &str| match range::values(name, &domain, text)? {
            values if values.len() > Self::MAX_EXTRA_ROWS => {
                Err(refuse(format!("it takes at most {} values; use fewer", Self::MAX_EXTRA_ROWS)))
            }
            values => Ok(values.iter().filter_map(|value| value.number()).collect()),
        };
        match name {
            "trials" => (self.trials, self.precision) = (whole(1, Self::MAX_TRIALS)?, None),
            "precision" => {
                let share = share(text).filter(|share| (1e-7..1.0).contains(&share.to_f64()));
                self.precision = Some(share.ok_or_else(|| {
                    refuse("it must be a share from 1e-7 to below 1; write one like 0.1% or 0.001".into())
                })?);
            }
            "seed" => self.seed = whole(0, u64::MAX)?,
            "confidence" => {
                let level = share(text).map(Number::to_f64).filter(|level| (0.5..=1.0 - 1e-12).contains(level));
                self.confidence =
                    level.ok_or_else(|| refuse("it must be at least 0.5 and below 1; use one such as 0.95".into()))?;
            }
            "within" => self.within = list(Domain::NotNegative, text)?,
            "beyond" => self.beyond = list(Domain::NotNegative, text)?,
            "quantile" => {
                let plain = |item: &str| {
                    share(item).filter(|_| item.contains('%')).map_or(item.to_owned(), |level| level.to_string())
                };
                self.quantiles = list(Domain::Probability, &text.split(',').map(plain).collect::<Vec<_>>().join(","))?;
            }
            "censor-at" => self.censor_at = Some(one(Domain::Positive)?),
            Self::MEANS_ONLY => self.means_only = true,
            _ => return Err(refuse("there is no such setting".into())),
        }
        Ok(())
    }

    /// The probabilities that are asked for.
    pub(super) fn thresholds(&self) -> impl Iterator<Item = Statistic> {
        self.within.iter().copied().map(Statistic::Within).chain(self.beyond.iter().copied().map(Statistic::Beyond))
    }

    /// The times up to which trials are counted, in increasing order.
    pub fn limits(&self) -> Vec<Number> {
        Vec::from_iter(self.within.iter().chain(&self.beyond).copied().collect::<std::collections::BTreeSet<_>>())
    }

    /// A command that asks for this at the point with `key`, less the trial count.
    pub fn command(&self, key: &str) -> String {
        match self.method {
            Method::Exact if self.means_only => format!("exact {key} --{}{}", Self::MEANS_ONLY, self.extra_options()),
            Method::Exact => format!("exact {key}{}", self.extra_options()),
            Method::Sample => format!("run {key}{}{}", self.trial_options(), self.extra_options()),
        }
    }

    /// The options that decide what happens in a trial.
    pub(super) fn trial_options(&self) -> String {
        format!(" --seed {}{}", self.seed, self.censor_at.map_or(String::new(), |cut| format!(" --censor-at {cut}")))
    }

    /// The command that replays one plain trial at the point with `key`.
    pub fn trace_command(&self, key: &str, trial: u64) -> String {
        format!("selfstab trace {key}{} --trial {trial}", self.trial_options())
    }

    /// [`Sampling::command`] with the confidence and the trial count.
    pub fn full_command(&self, key: &str) -> String {
        let (command, confidence) = (self.command(key), self.confidence);
        match (self.method, self.precision) {
            (Method::Exact, _) => command,
            (Method::Sample, None) => format!("{command} --confidence {confidence} --trials {}", self.trials),
            (Method::Sample, Some(precision)) => format!("{command} --confidence {confidence} --precision {precision}"),
        }
    }

    /// Asks for a row with this statistic too.
    pub fn add(&mut self, statistic: Statistic) {
        match statistic {
            Statistic::Within(time) => self.within.push(time),
            Statistic::Beyond(time) => self.beyond.push(time),
            Statistic::Quantile(level) => self.quantiles.push(level),
            Statistic::Mean | Statistic::StdDev => {}
        }
    }

    /// Reads what [`Display`] writes.
    pub fn parse(text: &str) -> Result<Self, InputError> {
        let (command, mut options) = split_command(text);
        let method = if command.trim() == "exact" { Method::Exact } else { Method::Sample };
        let mut sampling = Self { method, ..Self::default() };
        options.try_for_each(|(name, value)| sampling.set(name, value.trim())).map(|()| sampling)
    }

    /// What gets a row for a measure, in order.
    pub(super) fn statistics(
        &self,
        &Measure { kind: nature, .. }: &Measure,
    ) -> impl Iterator<Item = Statistic> + use<'_> {
        let thresholds = self.thresholds().filter(move |_| nature == MeasureKind::Duration);
        let levels = self.quantiles.iter().filter(move |_| nature != MeasureKind::Rate);
        [Statistic::Mean].into_iter().chain(thresholds).chain(levels.copied().map(Statistic::Quantile))
    }

    /// The options that ask for its extra rows.
    pub(super) fn extra_options(&self) -> String {
        let lists = [("within", &self.within), ("beyond", &self.beyond), ("quantile", &self.quantiles)];
        let option = |(name, list): (&str, &Vec<Number>)| {
            format!(" --{name} {}", list.iter().map(Number::to_string).collect::<Vec<_>>().join(","))
        };
        lists.into_iter().filter(|(_, list)| !list.is_empty()).map(option).collect()
    }

    /// Checks the settings against each other.
    pub(super) fn check(&self) -> Result<(), InputError> {
        for (name, limits) in [("within", &self.within), ("beyond", &self.beyond)] {
            if let (Some(cut), Some(&limit)) = (self.censor_at, limits.iter().max())
                && limit > cut
            {
                return Err(InputError::setting(
                    name,
                    limit,
                    format!("trials are censored at {cut}, before this time; lower it, or raise censor-at"),
                ));
            }
        }
        Ok(())
    }
}

/// All the settings that matter, as a command without a point.
impl Display for Sampling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.full_command("").replace("  ", " ").trim_end())
    }
}
