//! The registers, and what one access does.

/// The registers of one stage: a splitter and a duel.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Stage {
    /// The last process to sign.
    name: Option<u32>,
    closed: bool,
    /// The duel's registers: of the process that stopped here, and of the one that came back from the next stage.
    votes: [Vote; 2],
}

/// Whom a party to a duel holds to be its winner.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Vote {
    #[default]
    Absent,
    Me,
    You,
    Undecided,
}

/// The access that a process makes next.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    #[default]
    Sign,
    ReadDoor,
    CloseDoor,
    ReadName,
    Write(Vote),
    ReadVote,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Process {
    stage: u32,
    next: Access,
    /// Whether it came back from the next stage.
    returning: bool,
}

/// What has become of a process after an access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Open,
    Won,
    Lost,
}

/// The registers, and where each process stands.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Memory {
    /// Whether the first splitter is all that there is.
    single: bool,
    stages: Vec<Stage>,
    processes: Vec<Process>,
}

impl Memory {
    pub fn reset(&mut self, n: usize, single: bool) {
        self.single = single;
        self.stages.clear();
        self.processes.clear();
        self.processes.resize(n, Process::default());
    }

    pub fn processes(&self) -> usize {
        self.processes.len()
    }

    /// How many splitters have been entered.
    pub fn splitters(&self) -> usize {
        self.stages.len()
    }

    /// The stage of a process's next access, counted from 1.
    pub fn stage_of(&self, id: u32) -> u32 {
        self.processes[id as usize].stage + 1
    }

    /// Makes a process's next access, and says in words what it did.
    #[inline]
    pub fn access(&mut self, id: u32, coin: impl FnOnce() -> bool) -> (Fate, &'static str) {
        let process = &mut self.processes[id as usize];
        if process.stage as usize == self.stages.len() {
            self.stages.push(Stage::default());
        }
        let (stage, side) = (&mut self.stages[process.stage as usize], usize::from(process.returning));
        let (next, words) = match process.next {
            Access::Sign => {
                stage.name = Some(id);
                (Access::ReadDoor, "writes its name")
            }
            Access::ReadDoor if stage.closed => return (Fate::Lost, "finds the door closed"),
            Access::ReadDoor => (Access::CloseDoor, "finds the door open"),
            Access::CloseDoor => {
                stage.closed = true;
                (Access::ReadName, "closes the door")
            }
            Access::ReadName => match (stage.name == Some(id), self.single) {
                (true, true) => return (Fate::Won, "reads its own name"),
                (true, false) => (Access::Write(Vote::Me), "reads its own name"),
                (false, true) => return (Fate::Lost, "reads another name"),
                (false, false) => {
                    process.stage += 1;
                    (Access::Sign, "reads another name")
                }
            },
            Access::Write(vote) => {
                stage.votes[side] = vote;
                let words = match vote {
                    Vote::Me => "votes for itself",
                    Vote::You => "votes for its rival",
                    _ => "takes back its vote",
                };
                (Access::ReadVote, words)
            }
            Access::ReadVote => match (stage.votes[side], stage.votes[1 - side]) {
                (Vote::Undecided, rival) => {
                    let insists = rival == Vote::You || rival == Vote::Undecided && coin();
                    (Access::Write(if insists { Vote::Me } else { Vote::You }), "reads its rival's vote")
                }
                (own, rival) if own == rival => (Access::Write(Vote::Undecided), "finds that the votes clash"),
                (Vote::Me, _) if process.stage == 0 => return (Fate::Won, "wins the duel"),
                (Vote::Me, _) => {
                    (process.stage, process.returning) = (process.stage - 1, true);
                    (Access::Write(Vote::Me), "wins the duel")
                }
                _ => return (Fate::Lost, "loses the duel"),
            },
        };
        process.next = next;
        (Fate::Open, words)
    }

    /// Forgets a process that has `lost`, and renames the others, so that states that differ only by names are equal.
    pub fn anonymize(&mut self, lost: Option<u32>) {
        let is_named = |id, process: &Process| {
            let will_read = matches!(process.next, Access::ReadDoor | Access::CloseDoor | Access::ReadName);
            will_read && self.stages[process.stage as usize].name == Some(id)
        };
        let remaining = (0..).zip(&self.processes).filter(|&(id, _)| Some(id) != lost);
        let mut remaining: Vec<_> = remaining.map(|(id, process)| (*process, is_named(id, process))).collect();
        remaining.sort_unstable();
        self.stages.iter_mut().for_each(|stage| stage.name = None);
        self.processes.clear();
        for (id, (process, named)) in (0..).zip(remaining) {
            if named {
                self.stages[process.stage as usize].name = Some(id);
            }
            self.processes.push(process);
        }
    }
}
