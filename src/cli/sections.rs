//! What `run`, `exact` and `reproduce` print.

use super::Call;
use super::output::{self, Format};
use crate::analysis::{Findings, Judgement};
use crate::error::Result;
use crate::report::table::display;
use crate::report::{Markup, beside_headlines, fit_text};

/// The rows, and on a terminal also the optima, the fits and the claims.
pub fn show(call: &Call<'_>, findings: &Findings, is_study_file: bool) -> Result<Vec<u8>> {
    let mut text = call.encode_table(&findings.rows)?;
    if call.format() != Format::Table {
        return Ok(text);
    }
    let mut sections = Vec::new();
    if !findings.optima.is_empty() {
        sections.push(display::summary(&findings.optima));
    }
    if !findings.fits.is_empty() {
        sections.push(display::fits(&findings.fits));
    }
    // The published bounds would crowd the answer to a question about a few points.
    let has_own_claims = findings.judgements.iter().any(Judgement::is_users_own);
    let shows_claims =
        is_study_file || has_own_claims || !findings.fits.is_empty() || findings.violated().next().is_some();
    if shows_claims {
        sections.push(display::claims_that_matter(findings));
    }
    for section in sections.iter().filter(|section| section.table.height() > 0) {
        text.push(b'\n');
        text.extend(section.for_terminal("", output::width()).bytes());
    }
    if shows_claims {
        text.extend(answer(findings).bytes());
    }
    Ok(text)
}

/// The verdicts. A terminal gets those that matter, and then the answer.
pub fn verdicts(call: &Call<'_>, findings: &Findings) -> Result<Vec<u8>> {
    if call.format() != Format::Table {
        return call.encode_table(&findings.judgements);
    }
    Ok((display::claims_that_matter(findings).for_terminal("", output::width()) + &answer(findings)).into_bytes())
}

/// The measured constants beside the headline bounds, after an empty line. They come last, to stay on the screen.
fn answer(findings: &Findings) -> String {
    let line = |sentence: &String| fit_text(&Markup::Terminal.escape(sentence), output::width()) + "\n";
    let lines: String = beside_headlines(findings).iter().map(line).collect();
    if lines.is_empty() { lines } else { format!("\n{lines}") }
}
