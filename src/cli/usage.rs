//! What clap has to say: help, or a complaint that is reworded as one line like every other.

use clap::error::{ContextKind, Error, ErrorKind};

use super::Status;
use crate::error::{InputError, Result, suggestion};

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
