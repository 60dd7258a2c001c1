//! The sections that ask for files: `[[table]]` and `[[figure]]`.

use std::path::Path;

use super::section::Section;
use super::{Reader, Result};
use crate::error::InputError;
use crate::model::protocols_of;
use crate::report::figure::{Image, Plot};
use crate::report::table::Caption;
use crate::report::table::pivot::TableSpec;
use crate::study::folder::{FILES_OF_STUDY_FILE, TABLE_ENDINGS};
use crate::study::{FigureRequest, OutputFile, TableRequest};
use crate::sweep::{AT_TIME, Job};

/// Safely below the 255 bytes that file systems allow.
const MAX_NAME_BYTES: usize = 200;

impl Reader<'_> {
    pub(super) fn add_table(&mut self, section: &Section<'_>) -> Result<()> {
        let settings = TableSpec::SETTINGS.map(|setting| setting.name);
        let caption_settings = Caption::SETTINGS.map(|setting| setting.name);
        section.allow(&[&["out", "where"], &settings[..], &caption_settings].concat())?;
        let filter = self.filter(section)?;
        let points = || self.study.points().filter(|point| filter.admits(point));
        let protocols = protocols_of(points());
        let claims = self.study.all_claims(points());

        let mut spec = TableSpec::default();
        for key in section.keys().filter(|key| settings.contains(key)) {
            spec.set(key, &section.value(key)?, &protocols, &claims).map_err(|error| section.locate(error))?;
        }
        spec.comparison.check(self.study.points()).map_err(|error| section.locate(error))?;
        let files = self.output_files(section, &TABLE_ENDINGS)?;
        let mut caption = Caption::default();
        for key in section.keys().filter(|key| caption_settings.contains(key)) {
            let text = section.value(key)?;
            caption.set(key, &text).map_err(|problem| section.locate(InputError::setting(key, &text, problem)))?;
        }
        self.study.tables.push(TableRequest { files, filter, spec, caption });
        Ok(())
    }

    pub(super) fn add_figure(&mut self, section: &Section<'_>) -> Result<()> {
        let settings = Plot::SETTINGS.map(|setting| setting.name);
        section.allow(&[&["out", "where"], &settings[..]].concat())?;
        let mut plot = Plot::default();
        plot.filter = self.filter(section)?;
        let jobs: Vec<&Job> = self.study.first_jobs().filter(|job| plot.filter.admits(&job.point)).collect();
        let points = || jobs.iter().map(|job| &*job.point);
        let protocols = protocols_of(points());
        let claims = self.study.all_claims(points());

        for key in section.keys().filter(|key| settings.contains(key)) {
            plot.set(key, &section.items(key)?, &protocols, &claims).map_err(|error| section.locate(error))?;
        }
        let has_stored_course = self.stored_rows.iter().any(|row| row.course_time().is_some());
        let has = |job: &Job, column: &str| job.has(column) || column == AT_TIME && has_stored_course;
        if !jobs.iter().any(|job| plot.needed_columns().all(|column| has(job, column))) {
            let problem = if plot.needed_columns().any(|column| column == AT_TIME) {
                "a course needs times; add a line such as at = \"1..1000:x2\" to a [[sweep]]"
            } else {
                "no point has the columns that x, y and scale need, so the figure would be empty; change those"
            };
            return Err(section.locate(InputError::new(problem)));
        }
        plot.comparison().check(self.study.points()).map_err(|error| section.locate(error))?;
        let files = self.output_files(section, &Image::ENDINGS)?;
        self.study.figures.push(FigureRequest { files, plot });
        Ok(())
    }

    /// The files that a section's `out` names, each with one of the `endings`.
    fn output_files(&self, section: &Section<'_>, endings: &[&'static str]) -> Result<Vec<OutputFile>> {
        section.required("out", &format!("name.{}", endings[0]))?;
        let mut taken = self.study.table_and_figure_names();
        taken.extend(FILES_OF_STUDY_FILE.map(str::to_owned));
        let mut files = Vec::new();
        for name in section.items("out")? {
            let refuse = |problem: &str| Err(section.locate(InputError::setting("out", &name, problem)));
            if name.contains(|c: char| matches!(c, '/' | '\\' | ':') || c.is_control()) || name.len() > MAX_NAME_BYTES {
                return refuse("it goes into the study's folder; give a short file name without a path");
            }
            if taken.iter().any(|taken| taken.eq_ignore_ascii_case(&name)) {
                return refuse("another table or figure has this name; choose a new one");
            }
            let ending = Image::ending_of(Path::new(&name), endings).map_err(|error| section.locate(error))?;
            files.push(OutputFile { name, ending });
        }
        Ok(files)
    }
}
