//! What the processes of an election have told the simulator: whom each follows, and which term it is in.
//!
//! Many protocols tell neither. So each list stays empty until it is first needed in a trial.

/// The leader and the term of each process.
pub struct Beliefs {
    process_count: usize,
    leaders: Vec<Option<usize>>,
    terms: Vec<u64>,
    highest_term: u64,
}

impl Beliefs {
    pub fn new(process_count: usize) -> Self {
        Self { process_count, leaders: Vec::new(), terms: Vec::new(), highest_term: 0 }
    }

    pub fn reset(&mut self) {
        self.leaders.clear();
        self.terms.clear();
        self.highest_term = 0;
    }

    /// Notes whom a process takes for the leader, and returns whether that has changed.
    pub fn set_leader(&mut self, process: usize, leader: usize) -> bool {
        self.leaders.resize(self.process_count, None);
        self.leaders[process].replace(leader) != Some(leader)
    }

    /// Whether any process has said whom it follows.
    pub fn has_any_leader(&self) -> bool {
        !self.leaders.is_empty()
    }

    /// Whom a process follows, if it has said.
    pub fn leader(&self, process: usize) -> Option<usize> {
        self.leaders.get(process).copied().flatten()
    }

    pub fn set_term(&mut self, process: usize, term: u64) {
        if self.terms.is_empty() {
            self.terms.resize(self.process_count, 0);
        }
        self.terms[process] = term;
        self.highest_term = self.highest_term.max(term);
    }

    /// The term that a process is in, which is 0 until it says otherwise.
    pub fn term(&self, process: usize) -> u64 {
        self.terms.get(process).copied().unwrap_or(0)
    }

    /// The highest term that any process has been in.
    pub fn highest_term(&self) -> u64 {
        self.highest_term
    }
}
