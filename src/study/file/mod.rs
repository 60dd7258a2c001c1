//! Reading a study file. docs/studies.md describes the format.
//!
//! `section` reads one TOML table, and `inputs` finds the files that the study names. `sweeps`, `claims` and
//! `outputs` each read their kinds of section, and `copy` makes the copy that a cluster's jobs read.

mod claims;
mod copy;
mod formulas;
mod inputs;
mod outputs;
mod section;
mod sweeps;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Study;
use super::shell::quoted;
use crate::error::InputError;
use crate::input::read_text;
use crate::model::Registry;
use crate::sweep::{Conditions, Filter, Job, Measured, Row, Sampling};
use inputs::Inputs;
use section::{Document, Section};

type Result<T> = std::result::Result<T, InputError>;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// The text of a study file, and the files that it names.
pub(super) struct StudyFile {
    /// Its name, without its folder.
    pub name: String,
    pub text: String,
    pub inputs: Inputs,
    /// Whether it asks for a table before it asks for any figure.
    pub has_tables_first: bool,
    /// Whether it is part of the program, so that its command needs no file.
    pub is_built_in: bool,
}

/// A study that is being read, section by section.
struct Reader<'a> {
    /// The caller's registry, and the protocol files that have been read so far.
    registry: Registry,
    /// The settings at the top of the file, which hold for all sweeps.
    shared: Sampling,
    adjust: &'a dyn Fn(&mut Sampling) -> Result<()>,
    /// The study's sections may be about these too, since options of its command may have added them.
    stored_rows: &'a [Row],
    inputs: Inputs,
    study: Study,
}

impl Study {
    /// Reads and checks a study file.
    pub fn open(registry: &Registry, path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().to_string_lossy();
        Self::parse(registry, &name, &Self::read(&name)?)
    }

    /// Checks the `text` of a study. Errors call it `name`, and relative paths in it may start from that file's folder.
    pub fn parse(registry: &Registry, name: &str, text: &str) -> Result<Self> {
        Self::parse_with(registry, name, text, &|_| Ok(()))
    }

    /// As [`Study::parse`], but `adjust` has the last word on each sweep's settings, as options on the command line do.
    pub fn parse_with(
        registry: &Registry,
        name: &str,
        text: &str,
        adjust: &dyn Fn(&mut Sampling) -> Result<()>,
    ) -> Result<Self> {
        Self::parse_with_rows(registry, name, text, adjust, &[])
    }

    /// As [`Study::parse_with`], for a study that has been run into a folder which has these `stored_rows`.
    pub(super) fn parse_with_rows(
        registry: &Registry,
        name: &str,
        text: &str,
        adjust: &dyn Fn(&mut Sampling) -> Result<()>,
        stored_rows: &[Row],
    ) -> Result<Self> {
        let root = Section::root(Document { name, text })?;
        let mut keys = vec!["title", "sweep", "optimize", "fit", "claim", "table", "figure"];
        keys.extend(Sampling::SETTINGS.map(|setting| setting.name));
        root.allow(&keys)?;
        let mut reader = Reader {
            registry: registry.clone(),
            shared: sweeps::shared_settings(&root)?,
            adjust,
            stored_rows,
            inputs: Inputs::of(Path::new(name)),
            study: Self { title: root.text("title")?.unwrap_or_default(), ..Self::default() },
        };

        // Each kind of section may refer to those that are read before it.
        reader.read_each(&root, "sweep", Reader::add_sweep)?;
        reader.read_each(&root, "optimize", Reader::add_search)?;
        if reader.study.first_jobs().next().is_none() {
            return Err(root.locate(InputError::new("a study needs points; add a [[sweep]] with a protocol and its n")));
        }
        reader.read_each(&root, "fit", Reader::add_fit)?;
        reader.read_each(&root, "claim", Reader::add_claim)?;
        reader.read_each(&root, "table", Reader::add_table)?;
        reader.read_each(&root, "figure", Reader::add_figure)?;

        let Reader { mut inputs, study, .. } = reader;
        inputs.read()?;
        // Without its folder, so that a figure has the same bytes wherever it is made.
        let name = Path::new(name).file_name().unwrap_or_default().to_string_lossy().into_owned();
        // A name that starts with a hyphen would be taken for an option.
        let name = if name.starts_with('-') { format!("./{name}") } else { name };
        let command = format!("selfstab run {}", quoted(&name));
        let has_tables_first = root.keys().find(|&key| key == "table" || key == "figure") == Some("table");
        let file = StudyFile { name, text: text.to_owned(), inputs, has_tables_first, is_built_in: false };
        Ok(Self { command, file: Some(file), ..study })
    }

    /// Makes it a study that is part of the program, and that a `command` runs without any file.
    #[cfg(feature = "cli")]
    pub(crate) fn build_in(&mut self, command: &str) {
        command.clone_into(&mut self.command);
        self.file.iter_mut().for_each(|file| file.is_built_in = true);
    }

    /// The text of a study file.
    pub(crate) fn read(path: &str) -> Result<String> {
        read_text(path, "study file", MAX_FILE_BYTES, "use ranges in place of long lists")
            .map_err(|problem| InputError::new(problem).at(path.to_owned()))
    }

    /// Where the results of the study in a file go by default.
    pub(crate) fn folder_of(path: &str) -> PathBuf {
        Path::new("results").join(Path::new(path).file_stem().unwrap_or_default())
    }
}

impl Reader<'_> {
    /// Reads all the sections of one `kind`, such as each `[[sweep]]`.
    fn read_each(
        &mut self,
        root: &Section<'_>,
        kind: &str,
        read: fn(&mut Self, &Section<'_>) -> Result<()>,
    ) -> Result<()> {
        root.sections(kind)?.iter().try_for_each(|section| read(self, section))
    }

    /// The `where` of a section, which is one table of conditions or several alternative ones.
    fn filter(&mut self, section: &Section<'_>) -> Result<Filter> {
        let mut filter = Filter::default();
        for table in section.sections("where")? {
            filter.alternatives.push(self.conditions(&table)?);
        }
        Ok(filter)
    }

    /// One table of conditions, which must match something that the study measures.
    fn conditions(&mut self, table: &Section<'_>) -> Result<Conditions> {
        let locate = |error| table.locate(error);
        let mut conditions = Conditions::default();
        for key in table.keys() {
            let written = table.value(key)?;
            let values = match key {
                "protocol" => self.inputs.identify_protocols(&written),
                _ => self.inputs.locate(&self.registry, key, &written).map_err(locate)?,
            };
            conditions.require(&self.registry, key, &values).map_err(locate)?;
        }
        conditions.check(&self.measured_under(&conditions)).map_err(locate)?;
        Ok(conditions)
    }

    /// All that is measured at the points which some `conditions` admit.
    fn measured_under(&self, conditions: &Conditions) -> BTreeSet<Measured<'_>> {
        let jobs = self.study.first_jobs().filter(|job| conditions.admits(&job.point));
        let rows = self.stored_rows.iter().filter(|row| conditions.admits(&row.point));
        jobs.flat_map(Job::measures).chain(rows.map(Row::measured)).collect()
    }
}
