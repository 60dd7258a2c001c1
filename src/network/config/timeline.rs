//! What befalls the processes, and when: `crash:leader@50+restart@80`.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::error::suggestion;
use crate::model::{CustomValue, Number, Value};

const EXAMPLE: &str = "write faults like crash:leader, cut:0-1, or partition:0/1@20+repair@60";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Crash,
    Restart,
    Pause,
    Resume,
    Partition,
    /// Single links fail.
    Cut,
    /// What these processes send is lost.
    Mute,
    /// What is sent to these processes is lost.
    Deafen,
    Repair,
}

const VERBS: [(&str, Verb); 9] = [
    ("crash", Verb::Crash),
    ("restart", Verb::Restart),
    ("pause", Verb::Pause),
    ("resume", Verb::Resume),
    ("partition", Verb::Partition),
    ("cut", Verb::Cut),
    ("mute", Verb::Mute),
    ("deafen", Verb::Deafen),
    ("repair", Verb::Repair),
];

impl Verb {
    /// The verb that ends its harm. A verb that does no harm has none.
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

/// One process that a fault names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Who {
    Leader,
    /// A random live process that does not lead.
    Follower,
    Process(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// All to whom the verb can apply.
    All,
    /// These processes. For a cut they come in pairs, which are the ends of its links.
    Named(Vec<Who>),
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub verb: Verb,
    pub target: Target,
    /// The earliest and the latest time. Without any, it follows a calm spell.
    pub time: Option<[Number; 2]>,
}

/// The value of a timeline, or of `none`. An error gives the rule and the remedy.
pub fn parse(text: &str) -> Result<Value, String> {
    if text.trim().eq_ignore_ascii_case("none") {
        return Ok(Value::Choice("none".to_owned(), Vec::new()));
    }
    let faults = text.to_lowercase().split('+').map(Fault::parse).collect::<Result<Vec<_>, _>>()?;
    if !faults.iter().filter_map(|fault| fault.time).is_sorted_by_key(|time| time[0]) {
        return Err("the faults happen in the order in which they are written; sort them by time".to_owned());
    }
    let canonical = faults.iter().map(Fault::to_string).collect::<Vec<_>>().join("+");
    Ok(CustomValue { content: Some(Arc::new(faults)), ..CustomValue::new(canonical) }.into())
}

impl Who {
    fn parse(text: &str) -> Option<Self> {
        match text.trim() {
            "leader" => Some(Self::Leader),
            "follower" => Some(Self::Follower),
            number => number.parse().ok().map(Self::Process),
        }
    }

    /// Its number, if that is the same in every trial.
    pub fn number(self) -> Option<usize> {
        if let Self::Process(process) = self { Some(process) } else { None }
    }
}

/// The processes of `0/2` or `leader/follower`, in order. Each `follower` is another one.
fn parse_processes(text: &str) -> Option<Vec<Who>> {
    let mut named: Vec<Who> = text.split('/').map(Who::parse).collect::<Option<_>>()?;
    named.sort_unstable();
    named.dedup_by(|a, b| a == b && *a != Who::Follower);
    Some(named)
}

/// The ends of the links of `0-1/leader-follower`, in order.
fn parse_links(text: &str) -> Option<Vec<Who>> {
    let link = |text: &str| {
        let (a, b) = text.split_once('-')?;
        let [a, b] = [Who::parse(a)?, Who::parse(b)?];
        (a != b || a == Who::Follower).then_some([a.min(b), a.max(b)])
    };
    let mut links: Vec<[Who; 2]> = text.split('/').map(link).collect::<Option<_>>()?;
    links.sort_unstable();
    links.dedup_by(|a, b| a == b && !a.contains(&Who::Follower));
    Some(links.concat())
}

fn parse_time(text: &str) -> Result<[Number; 2], &'static str> {
    let (first, last) = text.split_once('/').unwrap_or((text, text));
    let times = first.parse().ok().zip(last.parse().ok());
    let times = times.filter(|&(first, last)| Number::ZERO <= first && first <= last);
    times.map(Into::into).ok_or("a time is a number, or A/B for a random one from A to B; write one like @20 or @20/30")
}

impl Fault {
    fn parse(text: &str) -> Result<Self, String> {
        let (what, time) = text.split_once('@').map_or((text, None), |(what, time)| (what, Some(time)));
        let (word, who) = what.split_once(':').map_or((what.trim(), ""), |(word, who)| (word.trim(), who.trim()));
        let Some(&(_, verb)) = VERBS.iter().find(|(name, _)| *name == word) else {
            return Err(format!("{word:?} is no fault; {}", suggestion(word, VERBS.map(|(name, _)| name))));
        };
        let named = |processes: Option<Vec<Who>>, form: &str| {
            processes.map(Target::Named).ok_or_else(|| format!("{word} takes {form}; {EXAMPLE}"))
        };
        let target = match (verb, who) {
            (_, "") if !verb.harms() => Target::All,
            (_, "all") if !matches!(verb, Verb::Partition | Verb::Cut) => Target::All,
            (Verb::Repair, _) => return Err("a repair mends every link; write repair@T".to_owned()),
            (Verb::Cut, _) => named(parse_links(who), "links, each with a dash between its two ends")?,
            (Verb::Restart | Verb::Resume, _) => {
                let numbers = parse_processes(who).filter(|named| named.iter().all(|who| who.number().is_some()));
                named(numbers, "process numbers, or nothing for all")?
            }
            _ => named(parse_processes(who), "follower, leader or process numbers")?,
        };
        Ok(Self { verb, target, time: time.map(parse_time).transpose()? })
    }

    /// The processes that it names; none if it is for all.
    pub fn named(&self) -> &[Who] {
        if let Target::Named(named) = &self.target { named } else { &[] }
    }

    /// Whether it must wait for a leader, to know whom it strikes.
    pub fn needs_leader(&self) -> bool {
        self.named().iter().any(|who| who.number().is_none())
    }

    pub fn strikes_leader(&self) -> bool {
        self.named().contains(&Who::Leader)
    }
}

impl Display for Who {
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
        f.write_str(VERBS[self.verb as usize].0)?;
        if self.target == Target::All && self.verb.harms() {
            f.write_str(":all")?;
        }
        for (index, who) in self.named().iter().enumerate() {
            let is_second_end = self.verb == Verb::Cut && index % 2 == 1;
            let sign = match index {
                0 => ':',
                _ if is_second_end => '-',
                _ => '/',
            };
            write!(f, "{sign}{who}")?;
        }
        match self.time {
            Some([first, last]) if first < last => write!(f, "@{first}/{last}"),
            Some([time, _]) => write!(f, "@{time}"),
            None => Ok(()),
        }
    }
}
