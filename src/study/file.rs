//! Reading a study file. docs/studies.md describes the format.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::section::{Section, Source};
use super::{Inputs, Optimization, Output, Study};
use crate::error::InputError;
use crate::input::read_text;
use crate::model::{Assertion, Claim, Domain, Formula, Number, Registry, Relation, TIME, protocols_of, switch};
use crate::report::figure::{Image, Plot};
use crate::report::table::pivot::TableSpec;
use crate::stats::Law;
use crate::sweep::{Conditions, Filter, Job, Method, Sampling, Sweep};

type Result<T> = std::result::Result<T, InputError>;

fn one_count(section: &Section<'_>) -> Result<()> {
    match section.text("precision")?.filter(|_| section.keys().any(|key| key == "trials")) {
        Some(text) => Err(section.locate(InputError::setting(
            "precision",
            text,
            "this chooses the trials itself; give one of the two",
        ))),
        None => Ok(()),
    }
}

/// Whether a text such as "1,5" is given for a parameter that takes fractions.
fn has_decimal_comma(registry: &Registry, key: &str, items: &[String]) -> bool {
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let mut parameters = registry.entries().iter().filter_map(|entry| entry.description.parameter(key));
    parameters.any(|parameter| matches!(parameter.domain, Domain::Positive | Domain::NotNegative))
        && items.iter().any(|item| item.split_once(',').is_some_and(|(before, after)| digits(before) && digits(after)))
}

fn only_means(section: &Section<'_>, filter: &Filter) -> Result<()> {
    let problem = "growth laws are fitted to means, not to probabilities or quantiles; name a measure such as time";
    let other = filter.measures().into_iter().find(|measure| measure.contains(['<', '>', ':']));
    other.map_or(Ok(()), |measure| Err(section.locate(InputError::setting("measure", measure, problem))))
}

/// The protocol, the parameters and the trials of a section, which may have `other` keys too.
fn points(
    registry: &Registry,
    section: &Section<'_>,
    shared: &Sampling,
    other: &[&str],
    inputs: &mut Inputs,
) -> Result<(Sweep, Sampling)> {
    let example = registry.entries().first().map_or("", |entry| &entry.description.name);
    let (mut sweep, mut sampling) = (Sweep::new(&section.required("protocol", example)?), shared.clone());
    one_count(section)?;
    for key in section.keys().filter(|key| *key != "protocol" && !other.contains(key)) {
        let text = section.required(key, "")?;
        match key {
            "trials" | "precision" => sampling.set(key, &text).map_err(|error| section.locate(error))?,
            _ if key == "title" || Sampling::SETTINGS.iter().any(|(name, ..)| *name == key) => {
                return Err(section.locate(InputError::setting(
                    key,
                    text,
                    "this holds for the whole study; move it above the first [[sweep]]",
                )));
            }
            _ if has_decimal_comma(registry, key, &section.items(key)?) => {
                return Err(section.locate(InputError::setting(
                    key,
                    text,
                    "this could be one number or two; write a decimal point, or a list in brackets",
                )));
            }
            _ => sweep = sweep.with(key, &inputs.locate(registry, key, &text).map_err(|error| section.locate(error))?),
        }
    }
    Ok((sweep, sampling))
}

impl Study {
    /// The text of a study file.
    pub fn read(path: &str) -> Result<String> {
        read_text(path, "study file", 16 << 20, "use ranges in place of long lists")
            .map_err(|problem| InputError::new(problem).at(path.to_owned()))
    }

    /// Where the results of the study in a file go by default.
    pub fn folder_of(path: &str) -> PathBuf {
        Path::new("results").join(Path::new(path).file_stem().unwrap_or_default())
    }

    /// Reads and checks the `text` of the study file `name`. `adjust` has the last word on each sweep's settings.
    pub fn parse(
        registry: &Registry,
        name: &str,
        text: &str,
        adjust: &dyn Fn(&mut Sampling) -> Result<()>,
    ) -> Result<Self> {
        let root = Section::root(Source { name, text })?;
        let settings = Sampling::SETTINGS.map(|(name, ..)| name);
        root.allow(&[&["title", "sweep", "optimize", "fit", "claim", "table", "figure"], &settings[..]].concat())?;
        one_count(&root)?;
        let mut shared = Sampling::default();
        for key in root.keys().filter(|key| settings.contains(key)) {
            shared.set(key, &root.required(key, "")?).map_err(|error| root.locate(error))?;
        }

        let mut study = Self {
            title: root.text("title")?.unwrap_or_default(),
            text: text.to_owned(),
            inputs: Inputs::of(Path::new(name)),
            ..Self::default()
        };
        for section in root.sections("sweep")? {
            let (sweep, mut sampling) = points(registry, &section, &shared, &["exact"], &mut study.inputs)?;
            adjust(&mut sampling)?;
            if section.parsed("exact", switch)? == Some(true) {
                sampling.method = Method::Exact;
            }
            study.add(registry, &sweep, sampling).map_err(|error| section.locate(error))?;
        }
        for section in root.sections("optimize")? {
            let (sweep, mut sampling) = points(registry, &section, &shared, &["over", "measure"], &mut study.inputs)?;
            adjust(&mut sampling)?;
            let (over, measure) = (section.required("over", "n")?, section.text("measure")?);
            study
                .add_search(registry, &sweep, &over, measure.as_deref(), &sampling, section.text("trials")?.is_some())
                .map_err(|error| section.locate(error))?;
        }
        if study.jobs.is_empty() && study.searches.is_empty() {
            return Err(root.locate(InputError::new("a study needs points; add a [[sweep]] with a protocol and its n")));
        }
        for section in root.sections("fit")? {
            section.allow(&["where", "law"])?;
            let filter = study.filter(registry, &section)?;
            only_means(&section, &filter)?;
            study.fits.push((filter, section.parsed("law", Law::parse)?));
        }
        for section in root.sections("claim")? {
            let claim = study.claim(registry, &section)?;
            study.claims.push(claim);
        }
        for section in root.sections("table")? {
            let settings = TableSpec::SETTINGS.map(|(name, ..)| name);
            section.allow(&[&["out", "where"], &settings[..]].concat())?;
            let (filter, mut layout) = (study.filter(registry, &section)?, TableSpec::default());
            let points = || study.points().filter(|point| filter.admits(point));
            let protocols = protocols_of(points());
            let claims = study.all_claims(points());
            for key in section.keys().filter(|key| settings.contains(key)) {
                layout
                    .set(key, &section.required(key, "")?, &protocols, &claims)
                    .map_err(|error| section.locate(error))?;
            }
            study
                .tables
                .push(Output { files: study.files(&section, &Self::TABLE_ENDINGS)?, content: (filter, layout) });
        }
        for section in root.sections("figure")? {
            let figure = study.figure(registry, &section)?;
            study.figures.push(figure);
        }
        study.inputs.read()?;
        Ok(study)
    }

    /// The `where` of a section, which must match something that the study measures.
    fn filter(&mut self, registry: &Registry, section: &Section<'_>) -> Result<Filter> {
        let jobs = || self.jobs.iter().chain(self.searches.iter().flat_map(Optimization::grid));
        let conditions = |table: &Section<'_>| {
            let mut conditions = Conditions::default();
            for key in table.keys() {
                let values = self.inputs.locate(registry, key, &table.required(key, "")?);
                values
                    .and_then(|values| conditions.require(registry, key, &values))
                    .map_err(|error| table.locate(error))?;
            }
            let measures: BTreeSet<String> =
                jobs().filter(|job| conditions.admits(&job.point)).flat_map(Job::measures).collect();
            conditions.check(&measures).map(|()| conditions).map_err(|error| table.locate(error))
        };
        section.sections("where")?.iter().map(conditions).collect::<Result<_>>().map(Filter)
    }

    fn claim(&mut self, registry: &Registry, section: &Section<'_>) -> Result<Claim> {
        section.allow(&["name", "source", "where", "law", "at-most", "at-least", "equals", "tends-to"])?;
        let refuse = |problem: &str| Err(section.locate(InputError::new(problem)));
        let (name, filter) = (section.required("name", "My conjecture")?, self.filter(registry, section)?);
        let law = section.parsed("law", Law::parse)?;
        let mut assertions = Vec::new();
        for (key, relation) in [
            ("at-most", Relation::AtMost),
            ("at-least", Relation::AtLeast),
            ("equals", Relation::Equals),
            ("tends-to", Relation::Equals),
        ] {
            if let Some(constant) = section.parsed(key, |text| Ok(text.parse::<Number>()?.to_f64()))? {
                let law = law.unwrap_or(Law::Bounded);
                let formula = Formula::of_law(constant, law);
                assertions.push(if key == "tends-to" {
                    Assertion::Limit(relation, formula, law)
                } else {
                    Assertion::Mean(relation, formula)
                });
            }
        }
        let assertion = match (assertions.pop(), law) {
            (Some(assertion), _) if assertions.is_empty() => assertion,
            (Some(_), _) => {
                return refuse("a claim has one of at-most, at-least, equals and tends-to; write a claim for each");
            }
            (None, Some(law)) => Assertion::Growth(law),
            (None, None) => {
                return refuse("this claim says nothing; add a law, or one of at-most, at-least, equals and tends-to");
            }
        };
        let named = |conditions: &Conditions| {
            if conditions.measures().is_empty() { vec![TIME.to_owned()] } else { conditions.measures().to_vec() }
        };
        let measure = match Vec::from_iter(filter.0.iter().flat_map(named).collect::<BTreeSet<_>>()).as_slice() {
            [] => TIME.to_owned(),
            [measure] if !measure.contains(":q") => measure.clone(),
            _ => return refuse("a claim is about one mean or probability; name the same one throughout where"),
        };
        if !matches!(assertion, Assertion::Mean(..)) {
            only_means(section, &filter)?;
        }
        let source = section.text("source")?.unwrap_or_else(|| "this study".to_owned());
        Ok(Claim::new(&name, &name, &source, assertion).about(&measure).only_if(move |point| filter.admits(point)))
    }

    fn figure(&mut self, registry: &Registry, section: &Section<'_>) -> Result<Output<Plot>> {
        let settings = Plot::SETTINGS.map(|(name, ..)| name);
        section.allow(&[&["out", "where"], &settings[..]].concat())?;
        let mut plot = Plot::default();
        plot.filter = self.filter(registry, section)?;
        let filter = plot.filter.clone();
        let jobs = || self.first_jobs().filter(|job| filter.admits(&job.point));
        let (protocols, claims) =
            (protocols_of(jobs().map(|job| &*job.point)), self.all_claims(jobs().map(|job| &*job.point)));
        for key in section.keys().filter(|key| settings.contains(key)) {
            plot.set(key, &section.items(key)?, &protocols, &claims).map_err(|error| section.locate(error))?;
        }
        if !jobs().any(|job| plot.needed_columns().all(|column| job.has(column))) {
            return Err(section.locate(InputError::new(
                "no point has the columns that x, y and scale need, so the figure would be empty; change those",
            )));
        }
        Ok(Output { files: self.files(section, &Image::ENDINGS)?, content: plot })
    }

    /// The files that a section's `out` names, each with one of the `endings`.
    fn files(&self, section: &Section<'_>, endings: &[&'static str]) -> Result<Vec<(String, &'static str)>> {
        section.required("out", &format!("name.{}", endings[0]))?;
        let taken = self.file_names();
        let file = |name: String| {
            let refuse = |problem: String| Err(section.locate(InputError::setting("out", &name, problem)));
            match Image::ending_of(Path::new(&name), endings) {
                _ if name.contains(|c: char| matches!(c, '/' | '\\' | ':') || c.is_control()) || name.len() > 200 => {
                    refuse("it goes into the study's folder; give a short file name without a path".into())
                }
                _ if taken.iter().any(|taken| taken.eq_ignore_ascii_case(&name)) => {
                    refuse("another table or figure has this name; choose a new one".into())
                }
                ending => Ok((name.clone(), ending.map_err(|error| section.locate(error))?)),
            }
        };
        section.items("out")?.into_iter().map(file).collect()
    }
}
