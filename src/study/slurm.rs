//! Handing a study to Slurm: an array of shards, and a job that writes the report when they are done.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, InputError, Result};

/// The batch script and the arguments of `sbatch`. Slurm does all the scheduling.
pub struct Submission {
    /// The script, which serves both for the shards and for the report.
    pub script: String,
    shards: u64,
    arguments: Vec<OsString>,
}

impl Submission {
    /// `command` runs the whole study into `folder`, which is absolute. The user's `options` for `sbatch` go to both jobs.
    pub fn new(command: &[&str], folder: &Path, shards: u64, options: &[String]) -> Result<Self, InputError> {
        if let Some(option) = options.iter().find(|option| option.starts_with("--array") || option.starts_with("-a")) {
            return Err(InputError::new(format!(
                "{option}: selfstab makes the array itself; leave this out, and set its size with --shards"
            )));
        }
        let command = shlex::try_join(command.iter().copied())
            .map_err(|_| InputError::new("a path has a NUL in it; rename it"))?;
        let script = format!(
            "#!/bin/sh\n\
             # In the array this samples one shard. Afterwards it finds all the work done, and writes the report.\n\
             exec {command} --threads \"${{SLURM_CPUS_PER_TASK:-1}}\" ${{SLURM_ARRAY_TASK_ID:+--shard \"$SLURM_ARRAY_TASK_ID/{shards}\"}}\n"
        );
        let ours = ["--parsable".into(), "--job-name=selfstab".into(), "--chdir".into(), folder.into()];
        Ok(Self { script, shards, arguments: ours.into_iter().chain(options.iter().map(OsString::from)).collect() })
    }

    /// The options that both jobs get.
    pub fn options(&self) -> String {
        self.arguments.iter().map(|argument| argument.to_string_lossy()).collect::<Vec<_>>().join(" ")
    }

    /// Submits both jobs, and returns their ids.
    pub fn submit(&self) -> Result<[String; 2]> {
        let array = self.sbatch(&[format!("--array=0-{}", self.shards - 1)])?;
        // Without the last option, the report would wait for ever once a shard had failed.
        let report = self.sbatch(&[format!("--dependency=afterok:{array}"), "--kill-on-invalid-dep=yes".to_owned()])?;
        Ok([array, report])
    }

    fn sbatch(&self, role: &[String]) -> Result<String> {
        let mut command = Command::new("sbatch");
        // Submitted from within an array, the report would inherit that task's number.
        command.args(&self.arguments).args(role).env_remove("SLURM_ARRAY_TASK_ID");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(|cause| {
            Error::Failed(format!(
                "cannot run sbatch ({cause}); submit from a machine with Slurm, or run the shards yourself with --shard"
            ))
        })?;
        // If sbatch leaves early, its exit status says so.
        let _ = child.stdin.take().map(|mut input| input.write_all(self.script.as_bytes()));
        let output =
            child.wait_with_output().map_err(|cause| Error::Failed(format!("sbatch did not finish: {cause}")))?;
        let id = String::from_utf8_lossy(&output.stdout).trim().split(';').next().unwrap_or_default().to_owned();
        if output.status.success() && id.parse::<u64>().is_ok() {
            Ok(id)
        } else {
            Err(Error::Failed("sbatch did not accept the job".into()))
        }
    }
}
