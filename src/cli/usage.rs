//! What clap has to say: help, or a complaint that is reworded as one line like every other.

use clap::Command;
use clap::error::{ContextKind, Error, ErrorKind};

use super::{Status, output};
use crate::error::{InputError, Result, suggestion};
use crate::report::fit_text;

/// Makes the help of a command and of its subcommands fit the terminal. clap alone would break the examples in two.
pub fn fit_help(command: Command) -> Command {
    let width = output::width();
    let details = command.get_after_help().filter(|_| width.is_some()).map(|text| joined_paragraphs(&text.to_string()));
    // For clap, 0 means no limit.
    let command = command.term_width(width.unwrap_or(0)).mut_subcommands(fit_help);
    match details {
        Some(details) => command.after_help(fit_text(&details, width)),
        None => command,
    }
}

/// A text with each paragraph on one line. Indented lines, such as examples, stay as they are.
fn joined_paragraphs(text: &str) -> String {
    let is_prose = |line: &&str| !line.is_empty() && !line.starts_with(' ');
    let lines: Vec<&str> = text.lines().collect();
    let paragraphs = lines.chunk_by(|line, next| is_prose(line) && is_prose(next));
    Vec::from_iter(paragraphs.map(|lines| lines.join(" "))).join("\n")
}

/// Prints the help or the version if that is what `error` holds, and otherwise returns the complaint.
pub fn answer(error: &Error) -> Result<Status> {
    let status = match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => Status::Done,
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => Status::BadInput,
        _ => return Err(one_line(error).into()),
    };
    // A reader that has gone away, such as `head`, is no error.
    let _ = error.print();
    Ok(status)
}

fn one_line(error: &Error) -> InputError {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    // clap lists its suggestions with the nearest last.
    let nearest = |kind| match context(kind).split(", ").last() {
        Some("") | None => "--help lists those that there are".to_owned(),
        Some(name) => format!("did you mean {name}?"),
    };
    // For an option this has its placeholder too: `--format <FORMAT>`.
    let argument = context(ContextKind::InvalidArg);
    let option = argument.split(' ').next().unwrap_or_default().trim_start_matches('-');
    let value = context(ContextKind::InvalidValue);
    match error.kind() {
        ErrorKind::UnknownArgument if argument.starts_with('-') => {
            InputError::new(format!("{argument}: there is no such option; {}", nearest(ContextKind::SuggestedArg)))
        }
        ErrorKind::UnknownArgument => {
            InputError::new(format!("{argument}: this belongs to no option; join a list with commas and no spaces"))
        }
        ErrorKind::InvalidSubcommand => InputError::new(format!(
            "{}: there is no such command; {}",
            context(ContextKind::InvalidSubcommand),
            nearest(ContextKind::SuggestedSubcommand)
        )),
        ErrorKind::InvalidValue if value.is_empty() => {
            InputError::new(format!("--{option} needs a value; write {argument}"))
        }
        ErrorKind::InvalidValue => InputError::setting(
            option,
            &value,
            format!("there is no such value; {}", suggestion(&value, context(ContextKind::ValidValue).split(", "))),
        ),
        _ => {
            let text = error.render().to_string();
            let complaint = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            InputError::new(format!("{}; see --help", complaint.split_whitespace().collect::<Vec<_>>().join(" ")))
        }
    }
}
