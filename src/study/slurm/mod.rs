//! Handing a study to Slurm: arrays of shards, and a job that writes the report when they are done.

mod options;

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, InputError, Result};
use options::SbatchOptions;

/// By default Slurm refuses an index above 1,000, so more shards go into several arrays.
const MAX_ARRAY_SIZE: u64 = 1000;

/// What a job would inherit if it was submitted from within another, and take for its own.
const INHERITED: [&str; 4] = ["SLURM_ARRAY_TASK_ID", "SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "SBATCH_ARRAY_INX"];

/// What a user asks of Slurm.
pub struct SlurmRequest<'a> {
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
    /// The folder from which relative paths in the options start.
    pub working_directory: &'a Path,
}

/// The batch scripts and the arguments of `sbatch`. Slurm does all the scheduling.
///
/// ```
/// use selfstab::study::{SlurmRequest, Submission};
///
/// let submission = Submission::new(&SlurmRequest {
///     command: &["selfstab", "run", "study.toml", "--out", "/scratch/big"].map(String::from),
///     folder: "/scratch/big".as_ref(),
///     shards: 16,
///     throttle: None,
///     options: &["--time=2:00:00".to_owned()],
///     working_directory: ".".as_ref(),
/// })?;
/// assert!(submission.script(0).contains("selfstab run study.toml"));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub struct Submission {
    command: String,
    shards: u64,
    throttle: Option<u64>,
    options: SbatchOptions,
}

/// A job that Slurm has accepted.
pub struct QueuedJob {
    /// Its id.
    pub id: u64,
    /// The cluster that has it, if the user named some.
    pub cluster: Option<String>,
}

impl QueuedJob {
    /// Reads a line that `sbatch --parsable` prints: `ID`, or `ID;CLUSTER`.
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.trim().splitn(2, ';');
        Some(Self { id: fields.next()?.parse().ok()?, cluster: fields.next().map(str::to_owned) })
    }

    /// The option that directs another command to its cluster.
    fn cluster_option(&self) -> Option<String> {
        self.cluster.as_ref().map(|cluster| format!("--clusters={cluster}"))
    }
}

fn join_ids(jobs: &[QueuedJob], separator: &str) -> String {
    Vec::from_iter(jobs.iter().map(|job| job.id.to_string())).join(separator)
}

impl Submission {
    /// Checks a request.
    pub fn new(request: &SlurmRequest<'_>) -> Result<Self, InputError> {
        let command = shlex::try_join(request.command.iter().map(String::as_str))
            .map_err(|_| InputError::new("a path has a NUL in it; rename it"))?;
        let mut options = SbatchOptions::new(request.options, request.working_directory)?;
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
        let throttle = self.throttle.map_or(String::new(), |limit| format!("%{limit}"));
        format!("--array=0-{}{throttle}", shards.end - shards.start - 1)
    }

    /// Submits the arrays and then the report, and shows each to `announce` as soon as it is queued.
    /// If one is refused, the others are cancelled. With `--test-only` none is queued.
    pub fn submit(&self, announce: impl Fn(&QueuedJob)) -> Result<Vec<QueuedJob>> {
        if self.options.is_test {
            let own_options = ["--test-only".to_owned(), self.array_option(&(0..self.shards.min(MAX_ARRAY_SIZE)))];
            return self.sbatch(&own_options, 0).map(|_| Vec::new());
        }
        for folder in &self.options.log_folders {
            std::fs::create_dir_all(folder).map_err(|cause| Error::writing(folder, cause))?;
        }
        let mut queued = Vec::new();
        let accept = |job: QueuedJob, queued: &mut Vec<QueuedJob>| {
            announce(&job);
            queued.push(job);
        };
        for shards in self.arrays() {
            let array = self.queue_array(&shards, &queued).map_err(|error| withdraw(&queued, error))?;
            accept(array, &mut queued);
        }
        let report = self.queue_report(&queued).map_err(|error| withdraw(&queued, error))?;
        accept(report, &mut queued);
        Ok(queued)
    }

    /// Queues the array of some `shards`, after the `earlier` arrays.
    fn queue_array(&self, shards: &Range<u64>, earlier: &[QueuedJob]) -> Result<QueuedJob> {
        let mut options = vec![self.array_option(shards)];
        // A throttle holds for one array, so throttled arrays take turns.
        if self.throttle.is_some()
            && let Some(previous) = earlier.last()
        {
            options.push(format!("--dependency=afterany:{}", previous.id));
        }
        self.queue(options, shards.start, earlier)
    }

    /// Queues the job that writes the report when all the `arrays` are done.
    fn queue_report(&self, arrays: &[QueuedJob]) -> Result<QueuedJob> {
        let dependency = format!("--dependency=afterok:{}", join_ids(arrays, ":"));
        // Without the second option, the report would wait for ever once a shard had failed.
        self.queue(vec![dependency, "--kill-on-invalid-dep=yes".to_owned()], 0, arrays)
    }

    fn queue(&self, mut options: Vec<String>, first_shard: u64, earlier: &[QueuedJob]) -> Result<QueuedJob> {
        // A job can wait only for others on its own cluster.
        if let Some(cluster) = earlier.first().and_then(QueuedJob::cluster_option) {
            options.insert(0, cluster);
        }
        let output = self.sbatch(&options, first_shard)?;
        // A site's own plugins may print lines too.
        let job = output.lines().rev().find_map(QueuedJob::parse);
        job.ok_or_else(|| Error::failed("sbatch gave no id for a job that it accepted, which squeue --me will show"))
    }

    /// Runs `sbatch` on the script that begins at the shard `first`, and returns what it prints.
    fn sbatch(&self, own_options: &[String], first: u64) -> Result<String> {
        let mut command = Command::new("sbatch");
        command.args(&self.options.words).args(own_options).stdin(Stdio::piped()).stdout(Stdio::piped());
        for name in INHERITED {
            command.env_remove(name);
        }
        let mut child = command.spawn().map_err(|cause| {
            let message = format!(
                "cannot run sbatch ({cause}); submit from a machine with Slurm, or run the shards yourself with --shard"
            );
            Error::Failed { message, cause: Some(cause.into()) }
        })?;
        // If sbatch leaves early, its exit status says so.
        if let Some(mut input) = child.stdin.take() {
            let _ = input.write_all(self.script(first).as_bytes());
        }
        let output = child.wait_with_output().map_err(|cause| Error::caused_by("sbatch did not finish", cause))?;
        if !output.status.success() {
            return Err(Error::failed("sbatch did not accept the job"));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

/// Cancels the jobs that were `queued` before an `error`, and says what became of them.
fn withdraw(queued: &[QueuedJob], error: Error) -> Error {
    let Some(first) = queued.first() else { return error };
    let mut scancel = Command::new("scancel");
    scancel.args(first.cluster_option()).args(queued.iter().map(|job| job.id.to_string()));
    let ids = join_ids(queued, " ");
    let message = if scancel.status().is_ok_and(|status| status.success()) {
        format!("{error}, so the shards of job {ids} were cancelled")
    } else {
        let cluster = first.cluster_option().map_or(String::new(), |option| option + " ");
        format!("{error}, and the shards of job {ids} are still queued; stop them with: scancel {cluster}{ids}")
    };
    Error::Failed { message, cause: Some(error.into()) }
}
