//! Times selfstab's message simulator beside Chang-Roberts on the simcore crate, on one thread.
//!
//! Both have exponential delays, FIFO links, random ids and the same generator. An event is a delivered message.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use selfstab::random::{Stream, Streams, below, exponential};
use selfstab::sampler::Sampler;
use selfstab::sweep::Job;
use simcore::{Event, EventHandler, Id, Simulation, SimulationContext, cast};

/// About how many events each timing has, and how many timings there are. The best counts.
const EVENTS: f64 = 1e7;
const REPEATS: usize = 5;

#[derive(Clone, serde::Serialize)]
struct Bid(u32);

struct Process {
    context: SimulationContext,
    rng: Stream,
    next: Id,
    id: u32,
    latest: f64,
    wins: u64,
}

impl Process {
    fn pass(&mut self, id: u32) {
        let now = self.context.time();
        self.latest = self.latest.max(now + exponential(&mut self.rng));
        self.context.emit(Bid(id), self.next, self.latest - now);
    }
}

impl EventHandler for Process {
    fn on(&mut self, event: Event) {
        cast!(match event.data {
            Bid { 0: id } => {
                if id > self.id {
                    self.pass(id);
                }
                self.wins += u64::from(id == self.id);
            }
        })
    }
}

/// The events of some trials. One simulation serves them all, so that setting it up costs simcore nothing.
fn on_simcore(n: u32, trials: u64) -> f64 {
    let (mut simulation, streams) = (Simulation::new(1), Streams::new(1, "simcore"));
    let add = |index: u32| {
        let (context, rng) = (simulation.create_context(index.to_string()), streams.trial(index.into()));
        let process =
            Rc::new(RefCell::new(Process { context, rng, next: (index + 1) % n, id: 0, latest: 0.0, wins: 0 }));
        simulation.add_handler(index.to_string(), process.clone());
        process
    };
    let (processes, mut ids, mut rng) = ((0..n).map(add).collect::<Vec<_>>(), Vec::from_iter(0..n), streams.block(0));
    for _ in 0..trials {
        (1..ids.len()).for_each(|index| ids.swap(index, below(&mut rng, index as u64 + 1) as usize));
        for (process, &id) in processes.iter().zip(&ids) {
            let mut process = process.borrow_mut();
            process.id = id;
            process.pass(id);
        }
        simulation.step_until_no_events();
    }
    assert_eq!(processes.iter().map(|process| process.borrow().wins).sum::<u64>(), trials);
    simulation.event_count() as f64
}

fn on_selfstab(point: &str, trials: u64) -> f64 {
    let jobs = Job::parse(&selfstab::protocols::registry(), &format!("{point} --delay exp:1 --trials {trials}"));
    let rows = jobs.expect("a valid point")[0].run(&Sampler::default()).expect("no interruption");
    rows.iter().find(|row| row.measure == "messages").and_then(|row| row.mean()).expect("no censoring") * trials as f64
}

/// Besides its messages, each entry has two events: the request and the exit.
fn excluding(protocol: &str, trials: u64) -> f64 {
    on_selfstab(&format!("{protocol} --n 16 --entries 4000"), trials) * 4000.0 + 2.0 * 4000.0 * trials as f64
}

/// Millions of events a second.
fn rate(run: impl Fn(u64) -> f64) -> f64 {
    let trials = (EVENTS / (run(10) / 10.0)).ceil() as u64;
    let once = |_| {
        let began = Instant::now();
        run(trials) / began.elapsed().as_secs_f64() / 1e6
    };
    (0..REPEATS).map(once).fold(0.0, f64::max)
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("a fresh pool");
    println!("| N | simcore | `chang-roberts` | ratio | `itai-rodeh --schedule async` | ratio |");
    println!("| ---: | ---: | ---: | ---: | ---: | ---: |");
    for n in [16, 1024, 100_000] {
        let theirs = rate(|trials| on_simcore(n, trials));
        let ours = ["chang-roberts", "itai-rodeh --schedule async"].map(|point| {
            let ours = rate(|trials| on_selfstab(&format!("{point} --n {n}"), trials));
            format!("{ours:.1} | {:.1}", ours / theirs)
        });
        println!("| {n} | {theirs:.1} | {} |", ours.join(" | "));
    }
    println!("\n| protocol, N = 16 | million events a second |\n| --- | ---: |");
    for election in ["le-lann", "flood-max --topology complete"] {
        println!("| `{election}` | {:.1} |", rate(|trials| on_selfstab(&format!("{election} --n 16"), trials)));
    }
    for protocol in ["central-mutex", "lamport", "ricart-agrawala", "token-ring", "suzuki-kasami", "singhal", "raymond"]
    {
        println!("| `{protocol}` | {:.1} |", rate(|trials| excluding(protocol, trials)));
    }
}
