//! The shared registers of an election with splitters, and what one access to them does.
//!
//! The types are ordered so that the exact computation can sort processes and look states up.

/// The whole state of an election: the registers, and where each process is in its program.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Memory {
    /// Whether there is just one splitter, and no duel.
    is_single: bool,
    /// The stages that some process has entered.
    stages: Vec<Stage>,
    processes: Vec<Process>,
}

/// The registers of one stage.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Stage {
    /// The splitter's name register, which holds the last process to write to it.
    name: Option<u32>,
    is_door_closed: bool,
    /// The duel's registers, by [`Party`].
    votes: [Vote; 2],
}

/// The two sides of a duel.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Party {
    /// The process that stopped at this stage's splitter.
    #[default]
    Stopped,
    /// The process that won the next stage's duel.
    Returning,
}

/// Whom a party to a duel holds to be its winner.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Vote {
    /// This party has not come to the duel.
    #[default]
    Absent,
    Me,
    You,
    Undecided,
}

/// Where a process is in its program.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Process {
    /// The stage of its next access, counted from 0.
    stage: u32,
    next: Instruction,
    /// The side that it takes in that stage's duel.
    party: Party,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Instruction {
    #[default]
    WriteName,
    ReadDoor,
    CloseDoor,
    ReadName,
    WriteVote(Vote),
    ReadVote,
}

/// What came of one access.
pub(super) struct Access {
    pub(super) status: Status,
    /// What the process did, in the words of a trace.
    pub(super) action: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Running,
    Won,
    Lost,
}

impl Memory {
    /// Goes back to the start of an election among `n` processes.
    pub(super) fn reset(&mut self, n: usize, is_single: bool) {
        self.is_single = is_single;
        self.stages.clear();
        self.processes.clear();
        self.processes.resize(n, Process::default());
    }

    /// Makes a process's next access. `flip_coin` is called only if a duel needs it.
    #[inline]
    pub(super) fn access(&mut self, id: u32, flip_coin: impl FnOnce() -> bool) -> Access {
        let process = &mut self.processes[id as usize];
        if process.stage as usize == self.stages.len() {
            self.stages.push(Stage::default());
        }
        let stage = &mut self.stages[process.stage as usize];
        match process.next {
            Instruction::WriteName => {
                stage.name = Some(id);
                process.continue_with(Instruction::ReadDoor, "writes its name")
            }
            Instruction::ReadDoor => process.on_door(stage.is_door_closed),
            Instruction::CloseDoor => {
                stage.is_door_closed = true;
                process.continue_with(Instruction::ReadName, "closes the door")
            }
            Instruction::ReadName if stage.name == Some(id) => process.on_own_name(self.is_single),
            Instruction::ReadName => process.on_other_name(self.is_single),
            Instruction::WriteVote(vote) => {
                stage.votes[process.party as usize] = vote;
                process.continue_with(Instruction::ReadVote, vote.action())
            }
            Instruction::ReadVote => {
                let own_vote = stage.votes[process.party as usize];
                let rival_vote = stage.votes[process.party.rival() as usize];
                process.on_rival_vote(own_vote, rival_vote, flip_coin)
            }
        }
    }

    pub(super) fn process_count(&self) -> usize {
        self.processes.len()
    }

    pub(super) fn stages_entered(&self) -> usize {
        self.stages.len()
    }

    /// The stage of a process's next access, counted from 1.
    pub(super) fn stage_of(&self, id: u32) -> u32 {
        self.processes[id as usize].stage + 1
    }

    /// Removes the `loser`, if there is one, and renumbers the rest, so that states that differ only by names are equal.
    pub(super) fn canonicalize(&mut self, loser: Option<u32>) {
        let mut remaining = Vec::with_capacity(self.processes.len());
        for (id, &process) in (0..).zip(&self.processes) {
            if Some(id) != loser {
                // A name in a register matters only if its owner has yet to read it.
                let owns_name = process.will_read_name() && self.stages[process.stage as usize].name == Some(id);
                remaining.push((process, owns_name));
            }
        }
        remaining.sort_unstable();

        for stage in &mut self.stages {
            stage.name = None;
        }
        self.processes.clear();
        for (id, (process, owns_name)) in (0..).zip(remaining) {
            if owns_name {
                self.stages[process.stage as usize].name = Some(id);
            }
            self.processes.push(process);
        }
    }
}

/// What a process does with the value that it has read.
impl Process {
    #[inline]
    fn on_door(&mut self, is_closed: bool) -> Access {
        if is_closed {
            return Access { status: Status::Lost, action: "finds the door closed" };
        }
        self.continue_with(Instruction::CloseDoor, "finds the door open")
    }

    /// It stops at this splitter, and begins this stage's duel if there is one.
    #[inline]
    fn on_own_name(&mut self, is_single: bool) -> Access {
        let action = "reads its own name";
        if is_single {
            return Access { status: Status::Won, action };
        }
        self.continue_with(Instruction::WriteVote(Vote::Me), action)
    }

    /// It goes on to the next splitter if there is one.
    #[inline]
    fn on_other_name(&mut self, is_single: bool) -> Access {
        let action = "reads another name";
        if is_single {
            return Access { status: Status::Lost, action };
        }
        self.stage += 1;
        self.continue_with(Instruction::WriteName, action)
    }

    #[inline]
    fn on_rival_vote(&mut self, own_vote: Vote, rival_vote: Vote, flip_coin: impl FnOnce() -> bool) -> Access {
        if own_vote == Vote::Undecided {
            let new_vote = match rival_vote {
                Vote::You => Vote::Me,
                Vote::Undecided if flip_coin() => Vote::Me,
                _ => Vote::You,
            };
            self.continue_with(Instruction::WriteVote(new_vote), "reads its rival's vote")
        } else if own_vote == rival_vote {
            self.continue_with(Instruction::WriteVote(Vote::Undecided), "finds that the votes clash")
        } else if own_vote == Vote::Me {
            self.on_duel_won()
        } else {
            Access { status: Status::Lost, action: "loses the duel" }
        }
    }

    /// It walks back to the previous stage's duel if there is one.
    #[inline]
    fn on_duel_won(&mut self) -> Access {
        let action = "wins the duel";
        if self.stage == 0 {
            return Access { status: Status::Won, action };
        }
        self.stage -= 1;
        self.party = Party::Returning;
        self.continue_with(Instruction::WriteVote(Vote::Me), action)
    }

    #[inline]
    fn continue_with(&mut self, next: Instruction, action: &'static str) -> Access {
        self.next = next;
        Access { status: Status::Running, action }
    }

    /// Whether it has written its name at this stage, and has not read the name back yet.
    fn will_read_name(&self) -> bool {
        matches!(self.next, Instruction::ReadDoor | Instruction::CloseDoor | Instruction::ReadName)
    }
}

impl Party {
    #[inline]
    fn rival(self) -> Self {
        match self {
            Self::Stopped => Self::Returning,
            Self::Returning => Self::Stopped,
        }
    }
}

impl Vote {
    /// How a trace describes the writing of this vote.
    #[inline]
    fn action(self) -> &'static str {
        match self {
            Self::Me => "votes for itself",
            Self::You => "votes for its rival",
            Self::Undecided | Self::Absent => "takes back its vote",
        }
    }
}
