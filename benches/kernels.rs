//! Times each tuned path beside its plain one, on one thread.
//!
//! `cargo bench --bench kernels` prints the table in docs/performance.md. Arguments after `--` are
//! sweeps to time instead, such as `'herman --n 9..9999:x3 --start full'`.

use std::time::{Duration, Instant};

use selfstab::model::{Cancel, Kernel};
use selfstab::sampler::Sampler;
use selfstab::sweep::{Job, PreparedJob, Sampling, Sweep};

const SWEEPS: [&str; 5] = [
    "herman --n 21,99,999,9999 --schedule sync,async --r 0.5,0.3 --start equilateral,full",
    "herman --n 99999,999999 --start equilateral,full",
    "herman --n 99 --r 0.01,1e-6 --start equilateral,full",
    "herman --n 21,99 --variant bit --r 0.3 --start equilateral,full",
    "itai-rodeh --n 8,128,10000 --variant max-id,volunteer",
];

const LONG_ENOUGH: Duration = Duration::from_millis(300);
const TOO_LONG: Duration = Duration::from_secs(4);

/// Nanoseconds a trial, or `None` if a few trials already take too long.
fn time(job: &PreparedJob, kernel: &dyn Kernel, mut trials: u64) -> Option<f64> {
    loop {
        let began = Instant::now();
        Cancel::after(TOO_LONG, |cancel| {
            let sampler = Sampler { cancel, ..Sampler::default() };
            sampler.sample(kernel, &job.streams(), job.model.block_size(), trials, &job.empty_tallies()).ok()
        })?;
        let spent = began.elapsed();
        if spent >= LONG_ENOUGH {
            return Some(spent.as_nanos() as f64 / trials as f64);
        }
        trials *= (1.5 * LONG_ENOUGH.div_duration_f64(spent)).clamp(2.0, 30.0) as u64;
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let registry = selfstab::protocols::registry();
    let asked: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    println!("| point | tuned, ns | plain, ns | ratio |\n| --- | ---: | ---: | ---: |");
    for text in if asked.is_empty() { SWEEPS.map(String::from).to_vec() } else { asked } {
        for point in Sweep::from_key(&text).points(&registry)? {
            let job = Job::new(&registry, point, Sampling::default())?.prepare(&Cancel::new())?;
            let tuned = time(&job, &*job.model.tuned(), job.model.block_size() as u64);
            let plain = time(&job, &*job.model.plain(), 8);
            let show = |value: Option<f64>| value.map_or(String::new(), |value| format!("{value:.0}"));
            println!(
                "| `{}` | {} | {} | {} |",
                job.point,
                show(tuned),
                show(plain),
                show(plain.zip(tuned).map(|(a, b)| a / b))
            );
        }
    }
    Ok(())
}
