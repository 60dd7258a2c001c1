//! Handing a study to Slurm: arrays of shards, and a job that writes the report when they are done.

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};

use super::sbatch_options::SbatchOptions;
use crate::error::{Error, InputError, Result};

/// By default Slurm refuses an index above 1,000, so more shards go into several arrays.
const MAX_ARRAY_SIZE: u64 = 1000;

/// What a job would inherit if it was submitted from within another, and take for its own.
const INHERITED: [&str; 4] = ["SLURM_ARRAY_TASK_ID", "SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "SBATCH_ARRAY_INX"];

/// What a user asks of Slurm.
pub struct Request<'a> {
    /// The command that runs the whole study.
    pub command: &'a [String],
    /// The result folder, as an absolute path.
    pub folder: &'a Path,
    /// The number of shards.
    pub shards: u64,
    /// The most of them that may run at once.
    pub throttle: Option<u64>,
    /// The options for `sbatch`, which go to all jobs.
    pub options: &'a [String],
    /// The folder in which those were given.
    pub here: &'a Path,
}

/// The batch scripts and the arguments of `sbatch`. Slurm does all the scheduling.
pub struct Submission {
    command: String,
    shards: u64,
    throttle: Option<u64>,
    options: SbatchOptions,
}

/// A job that Slurm has accepted.
pub struct Queued {
    /// Its id.
    pub id: u64,
    /// The cluster that has it, if the user named some.
    pub cluster: Option<String>,
}

impl Queued {
    /// The option that directs another command to its cluster.
    fn cluster_option(&self) -> Option<String> {
        self.cluster.as_ref().map(|cluster| format!("--clusters={cluster}"))
    }
}

fn ids(jobs: &[Queued], separator: &str) -> String {
    Vec::from_iter(jobs.iter().map(|job| job.id.to_string())).join(separator)
}

impl Submission {
    /// Checks a request.
    pub fn new(request: &Request<'_>) -> Result<Self, InputError> {
        let command = shlex::try_join(request.command.iter().map(String::as_str))
            .map_err(|_| InputError::new("a path has a NUL in it; rename it"))?;
        let mut options = SbatchOptions::new(request.options, request.here)?;
        let folder = request.folder.display();
        // A task that Slurm requeues adds to its log.
        let ours = ["--parsable", "--job-name=selfstab", "--open-mode=append", &format!("--chdir={folder}")];
        options.words.splice(..0, ours.map(str::to_owned));
        Ok(Self { command, shards: request.shards, throttle: request.throttle, options })
    }

    /// The script for the array that begins at the shard `first`. It serves for the report too.
    pub fn script(&self, first: u64) -> String {
        let Self { command, shards, .. } = self;
        // With --exclusive, Slurm says only how many processors the node has.
        let threads = "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}";
        format!(
            "#!/bin/sh\n\
             # In an array this samples one shard. Afterwards it does what is left, and writes the report.\n\
             exec {command} --threads \"{threads}\" ${{SLURM_ARRAY_TASK_ID:+--shard \"$((SLURM_ARRAY_TASK_ID + {first}))/{shards}\"}}\n"
        )
    }

    /// The options that all jobs get.
    pub fn options(&self) -> String {
        self.options.words.join(" ")
    }

    /// The shards of each array.
    fn arrays(&self) -> impl Iterator<Item = Range<u64>> {
        (0..self.shards).step_by(MAX_ARRAY_SIZE as usize).map(|first| first..self.shards.min(first + MAX_ARRAY_SIZE))
    }

    fn array_option(&self, shards: &Range<u64>) -> String {
        let throttle = self.throttle.map_or(String::new(), |most| format!("%{most}"));
        format!("--array=0-{}{throttle}", shards.end - shards.start - 1)
    }

    /// Submits the arrays and then the report, and shows each to `announce` as soon as it is queued.
    /// If one is refused, the others are cancelled. With `--test-only` none is queued.
    pub fn submit(&self, announce: impl Fn(&Queued)) -> Result<Vec<Queued>> {
        if self.options.is_test {
            let role = ["--test-only".to_owned(), self.array_option(&(0..self.shards.min(MAX_ARRAY_SIZE)))];
            return self.sbatch(&role, 0).map(|_| Vec::new());
        }
        for folder in &self.options.log_folders {
            std::fs::create_dir_all(folder).map_err(|cause| Error::writing(folder, cause))?;
        }
        let mut queued = Vec::new();
        for shards in self.arrays().map(Some).chain([None]) {
            match self.queue(shards, &queued) {
                Ok(job) => {
                    announce(&job);
                    queued.push(job);
                }
                Err(error) => return Err(withdraw(&queued, &error)),
            }
        }
        Ok(queued)
    }

    /// Queues the array of some `shards`, or without any the report, after the `earlier` arrays.
    fn queue(&self, shards: Option<Range<u64>>, earlier: &[Queued]) -> Result<Queued> {
        // A job can wait only for others on its own cluster.
        let mut role = Vec::from_iter(earlier.first().and_then(Queued::cluster_option));
        match &shards {
            Some(shards) => {
                role.push(self.array_option(shards));
                // A throttle holds for one array, so throttled arrays take turns.
                let previous = earlier.last().filter(|_| self.throttle.is_some());
                role.extend(previous.map(|previous| format!("--dependency=afterany:{}", previous.id)));
            }
            // Without the last option, the report would wait for ever once a shard had failed.
            None => role.extend([
                format!("--dependency=afterok:{}", ids(earlier, ":")),
                "--kill-on-invalid-dep=yes".to_owned(),
            ]),
        }
        let output = self.sbatch(&role, shards.map_or(0, |shards| shards.start))?;
        // A site's own plugins may print lines too.
        let job = output.lines().rev().find_map(|line| {
            let (id, cluster) =
                line.trim().split_once(';').map_or((line.trim(), None), |(id, cluster)| (id, Some(cluster)));
            Some(Queued { id: id.parse().ok()?, cluster: cluster.map(str::to_owned) })
        });
        job.ok_or_else(|| {
            Error::failed("sbatch gave no id for a job that it accepted, which squeue --me will show".to_owned())
        })
    }

    /// Runs `sbatch` on the script that begins at the shard `first`, and returns what it prints.
    fn sbatch(&self, role: &[String], first: u64) -> Result<String> {
        let mut command = Command::new("sbatch");
        command.args(&self.options.words).args(role).stdin(Stdio::piped()).stdout(Stdio::piped());
        for name in INHERITED {
            command.env_remove(name);
        }
        let mut child = command.spawn().map_err(|cause| {
            Error::failed(format!(
                "cannot run sbatch ({cause}); submit from a machine with Slurm, or run the shards yourself with --shard"
            ))
        })?;
        // If sbatch leaves early, its exit status says so.
        let _ = child.stdin.take().map(|mut input| input.write_all(self.script(first).as_bytes()));
        let output =
            child.wait_with_output().map_err(|cause| Error::failed(format!("sbatch did not finish: {cause}")))?;
        if !output.status.success() {
            return Err(Error::failed("sbatch did not accept the job".to_owned()));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

/// Cancels the jobs that were `queued` before an `error`, and says what became of them.
fn withdraw(queued: &[Queued], error: &Error) -> Error {
    let Some(first) = queued.first() else { return Error::failed(error.to_string()) };
    let mut scancel = Command::new("scancel");
    scancel.args(first.cluster_option()).args(queued.iter().map(|job| job.id.to_string()));
    let ids = ids(queued, " ");
    let cluster = first.cluster_option().map_or(String::new(), |option| option + " ");
    Error::failed(match scancel.status() {
        Ok(status) if status.success() => format!("{error}, so the shards of job {ids} were cancelled"),
        _ => format!("{error}, and the shards of job {ids} are still queued; stop them with: scancel {cluster}{ids}"),
    })
}
