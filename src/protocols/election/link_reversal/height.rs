//! Heights, and what a process knows of its neighbours'. A link points from its higher end to its lower.

use std::cmp::Reverse;
use std::fmt;

/// A search for the leader. The default, at time 0, stands for none.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level {
    pub began: u64,
    pub origin: u32,
    /// Whether it has met a dead end, and is on its way back.
    pub reflected: bool,
}

/// A leader and when it was elected. The least prevails: the latest, and then that with the least id.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reign {
    pub began: Reverse<u64>,
    pub leader: u32,
}

/// Heights are compared field by field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Height {
    pub level: Level,
    /// It orders the processes on one level.
    pub offset: i64,
    pub reign: Reign,
    pub id: u32,
}

impl Height {
    /// That of a process that elects itself.
    pub fn elected(id: u32, clock: u64) -> Self {
        Self { reign: Reign { began: Reverse(clock), leader: id }, id, ..Self::default() }
    }

    pub fn leads(&self) -> bool {
        self.reign.leader == self.id
    }

    /// Whether a neighbour at the `other` height keeps this from being a sink.
    pub fn drains_to(&self, other: &Self) -> bool {
        other.reign != self.reign || other < self
    }
}

/// The paper's seven numbers.
impl fmt::Debug for Height {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { level: Level { began, origin, reflected }, offset, reign, id } = *self;
        let (reflected, elected) = (u8::from(reflected), -i128::from(reign.began.0));
        write!(f, "Height({began} {origin} {reflected} {offset} {elected} {} {id})", reign.leader)
    }
}

/// A process's height and its links.
#[derive(Default)]
pub struct View {
    own: Height,
    /// In the order of the peers. One is a neighbour only once its height has come.
    links: Vec<(usize, Option<Height>)>,
    /// The neighbours that it drains to, counted so that a message needs no look at them all.
    outlets: usize,
}

impl View {
    pub fn own(&self) -> Height {
        self.own
    }

    pub fn set_own(&mut self, height: Height) {
        self.own = height;
        self.outlets = self.neighbours().filter(|other| height.drains_to(other)).count();
    }

    pub fn peers(&self) -> impl Iterator<Item = usize> {
        self.links.iter().map(|&(peer, _)| peer)
    }

    pub fn neighbours(&self) -> impl Iterator<Item = Height> {
        self.links.iter().filter_map(|&(_, height)| height)
    }

    pub fn is_sink(&self) -> bool {
        self.outlets == 0 && !self.own.leads()
    }

    pub fn link(&mut self, peer: usize) {
        if let Err(port) = self.port(peer) {
            self.links.insert(port, (peer, None));
        }
    }

    pub fn unlink(&mut self, peer: usize) {
        if let Ok(port) = self.port(peer) {
            self.replace(port, None);
            self.links.remove(port);
        }
    }

    pub fn unlink_all(&mut self) {
        self.links.clear();
        self.outlets = 0;
    }

    /// Keeps a peer's height, and returns whether there is a link to it.
    pub fn record(&mut self, peer: usize, height: Height) -> bool {
        self.port(peer).map(|port| self.replace(port, Some(height))).is_ok()
    }

    fn port(&self, peer: usize) -> Result<usize, usize> {
        self.links.binary_search_by_key(&peer, |&(peer, _)| peer)
    }

    fn replace(&mut self, port: usize, height: Option<Height>) {
        let former = std::mem::replace(&mut self.links[port].1, height);
        let outlet = |height: Option<Height>| usize::from(height.is_some_and(|other| self.own.drains_to(&other)));
        self.outlets = self.outlets + outlet(height) - outlet(former);
    }
}
