//! The parser's complaints, as one line like every other.

use clap::error::{ContextKind, Error, ErrorKind};

use crate::error::{InputError, suggestion};

/// The line for a usage error. A request for help or the version is answered here, and ends the process.
pub fn one_line(error: Error) -> InputError {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let nearest = |kind| match context(kind).split(", ").last().filter(|name| !name.is_empty()) {
        Some(name) => format!("did you mean {name}?"),
        None => "--help lists those that there are".to_owned(),
    };
    let (argument, value) = (context(ContextKind::InvalidArg), context(ContextKind::InvalidValue));
    let option = argument.split(' ').next().unwrap_or_default().trim_start_matches('-');
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            error.exit()
        }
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
