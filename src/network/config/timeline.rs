//! The language of `--faults`, which says what befalls the processes and when: `crash:leader@50+restart@80`.
//!
//! A timeline is a list of faults joined by `+`. A fault is `ACTION:TARGET@TIME`, where the target and the time can be
//! left out. Parsing sorts the targets, so that equal timelines print alike.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::error::suggestion;
use crate::model::{CustomValue, Domain, Number, Parameter, Value};

/// The name of the parameter.
pub const FAULTS: &str = "faults";

const EXAMPLE: &str = "write faults like crash:leader, cut:0-1, or partition:0/1@20+repair@60";

/// One step of a timeline.
#[derive(Clone, Debug)]
pub struct Fault {
    pub action: Action,
    pub target: Target,
    /// When it strikes, in the user's unit. Without a time, it waits for the protocol to come to rest.
    pub time: Option<TimeRange<Number>>,
}

/// What a fault does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Crash,
    Restart,
    Pause,
    Resume,
    /// These processes are cut off from the others.
    Partition,
    /// Single links fail.
    Cut,
    /// What these processes send is lost.
    Mute,
    /// What is sent to these processes is lost.
    Deafen,
    /// Every link works again.
    Repair,
}

/// Whom a fault strikes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// All to whom the action can apply.
    All,
    /// These processes. For a cut they come in pairs, which are the ends of its links.
    Named(Vec<Victim>),
}

/// One process that a fault names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Victim {
    Leader,
    /// A random running process that does not lead. Each one in a fault is another process.
    Follower,
    Process(usize),
}

/// The range from which a fault's time is drawn. Its ends are equal for a fixed time.
#[derive(Clone, Copy, Debug)]
pub struct TimeRange<T> {
    pub earliest: T,
    pub latest: T,
}

pub fn parameter() -> Parameter {
    let domain = Domain::Other("none, or a timeline such as crash:leader@50+restart@80", parse_timeline);
    Parameter::new(FAULTS, "what befalls the processes, and when", domain).or("none")
}

/// The value of a timeline, or of `none`. An error gives the rule and the remedy.
fn parse_timeline(text: &str) -> Result<Value, String> {
    if text.trim().eq_ignore_ascii_case("none") {
        return Ok(Value::Choice("none".to_owned(), Vec::new()));
    }
    let faults: Vec<Fault> = text.to_lowercase().split('+').map(Fault::parse).collect::<Result<_, _>>()?;
    if !faults.iter().filter_map(|fault| fault.time).is_sorted_by_key(|time| time.earliest) {
        return Err("the faults happen in the order in which they are written; sort them by time".to_owned());
    }
    let canonical = faults.iter().map(Fault::to_string).collect::<Vec<_>>().join("+");
    Ok(CustomValue { content: Some(Arc::new(faults)), ..CustomValue::new(canonical) }.into())
}

impl Fault {
    fn parse(text: &str) -> Result<Self, String> {
        let (head, time) = match text.split_once('@') {
            Some((head, time)) => (head, Some(time)),
            None => (text, None),
        };
        let (action, target) = head.split_once(':').unwrap_or((head, ""));
        let action = Action::parse(action.trim())?;
        let target = Target::parse(target.trim(), action)?;
        let time = time.map(parse_time).transpose()?;
        Ok(Self { action, target, time })
    }

    /// The processes that it names. There are none if it is for all.
    pub fn victims(&self) -> &[Victim] {
        match &self.target {
            Target::All => &[],
            Target::Named(victims) => victims,
        }
    }

    /// Whether it must wait for a leader, to know whom it strikes.
    pub fn needs_leader(&self) -> bool {
        self.victims().iter().any(|victim| victim.number().is_none())
    }

    pub fn strikes_leader(&self) -> bool {
        self.victims().contains(&Victim::Leader)
    }
}

impl Action {
    const ALL: [Self; 9] = [
        Self::Crash,
        Self::Restart,
        Self::Pause,
        Self::Resume,
        Self::Partition,
        Self::Cut,
        Self::Mute,
        Self::Deafen,
        Self::Repair,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Restart => "restart",
            Self::Pause => "pause",
            Self::Resume => "resume",
            Self::Partition => "partition",
            Self::Cut => "cut",
            Self::Mute => "mute",
            Self::Deafen => "deafen",
            Self::Repair => "repair",
        }
    }

    fn parse(word: &str) -> Result<Self, String> {
        let action = Self::ALL.into_iter().find(|action| action.name() == word);
        action.ok_or_else(|| format!("{word:?} is no fault; {}", suggestion(word, Self::ALL.map(Self::name))))
    }

    /// The action that ends its harm. An action that does no harm has none.
    pub fn remedy(self) -> Option<Self> {
        match self {
            Self::Crash => Some(Self::Restart),
            Self::Pause => Some(Self::Resume),
            Self::Partition | Self::Cut | Self::Mute | Self::Deafen => Some(Self::Repair),
            Self::Restart | Self::Resume | Self::Repair => None,
        }
    }

    pub fn harms(self) -> bool {
        self.remedy().is_some()
    }

    /// Whether it harms links rather than processes.
    pub fn harms_links(self) -> bool {
        self.remedy() == Some(Self::Repair)
    }
}

impl Target {
    /// Reads what follows the colon of an action, which may be nothing.
    fn parse(text: &str, action: Action) -> Result<Self, String> {
        let can_be_for_all = !matches!(action, Action::Partition | Action::Cut);
        if (text.is_empty() && !action.harms()) || (text == "all" && can_be_for_all) {
            return Ok(Self::All);
        }
        let refuse = |expected: &str| format!("{} takes {expected}; {EXAMPLE}", action.name());
        let victims = match action {
            Action::Repair => return Err("a repair mends every link; write repair@T".to_owned()),
            Action::Cut => parse_links(text).ok_or_else(|| refuse("links, each with a dash between its two ends"))?,
            Action::Restart | Action::Resume => parse_processes(text)
                .filter(|victims| victims.iter().all(|victim| victim.number().is_some()))
                .ok_or_else(|| refuse("process numbers, or nothing for all"))?,
            _ => parse_processes(text).ok_or_else(|| refuse("follower, leader or process numbers"))?,
        };
        Ok(Self::Named(victims))
    }
}

impl Victim {
    fn parse(text: &str) -> Option<Self> {
        match text.trim() {
            "leader" => Some(Self::Leader),
            "follower" => Some(Self::Follower),
            number => number.parse().ok().map(Self::Process),
        }
    }

    /// Its number, if that is the same in every trial.
    pub fn number(self) -> Option<usize> {
        match self {
            Self::Process(process) => Some(process),
            Self::Leader | Self::Follower => None,
        }
    }
}

/// The processes of `0/2` or `leader/follower`, sorted. Only `follower` can be there more than once.
fn parse_processes(text: &str) -> Option<Vec<Victim>> {
    let mut victims: Vec<Victim> = text.split('/').map(Victim::parse).collect::<Option<_>>()?;
    victims.sort_unstable();
    victims.dedup_by(|a, b| a == b && *a != Victim::Follower);
    Some(victims)
}

/// The ends of the links of `0-1/leader-follower`, sorted. Only a link to a `follower` can be there more than once.
fn parse_links(text: &str) -> Option<Vec<Victim>> {
    let mut links: Vec<[Victim; 2]> = text.split('/').map(parse_link).collect::<Option<_>>()?;
    links.sort_unstable();
    links.dedup_by(|a, b| a == b && !a.contains(&Victim::Follower));
    Some(links.concat())
}

/// The two different ends of `0-1`, sorted.
fn parse_link(text: &str) -> Option<[Victim; 2]> {
    let (a, b) = text.split_once('-')?;
    let a = Victim::parse(a)?;
    let b = Victim::parse(b)?;
    let are_different = a != b || a == Victim::Follower;
    are_different.then_some([a.min(b), a.max(b)])
}

/// Reads `20` or `20/30`.
fn parse_time(text: &str) -> Result<TimeRange<Number>, &'static str> {
    let (earliest, latest) = text.split_once('/').unwrap_or((text, text));
    match (earliest.parse(), latest.parse()) {
        (Ok(earliest), Ok(latest)) if Number::ZERO <= earliest && earliest <= latest => {
            Ok(TimeRange { earliest, latest })
        }
        _ => Err("a time is a number, or A/B for a random one from A to B; write one like @20 or @20/30"),
    }
}

impl Display for Victim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Leader => f.write_str("leader"),
            Self::Follower => f.write_str("follower"),
            Self::Process(process) => process.fmt(f),
        }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.action.name())?;
        if self.target == Target::All && self.action.harms() {
            f.write_str(":all")?;
        }
        for (index, victim) in self.victims().iter().enumerate() {
            let is_second_end = self.action == Action::Cut && index % 2 == 1;
            let separator = match index {
                0 => ':',
                _ if is_second_end => '-',
                _ => '/',
            };
            write!(f, "{separator}{victim}")?;
        }
        match self.time {
            Some(TimeRange { earliest, latest }) if earliest < latest => write!(f, "@{earliest}/{latest}"),
            Some(TimeRange { earliest, .. }) => write!(f, "@{earliest}"),
            None => Ok(()),
        }
    }
}
