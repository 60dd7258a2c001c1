//! The last section of a report: how to get the same results again.

use maud::{Markup, html};

use super::download::link;

/// The section for a shell `script` that makes the report again.
pub fn section(script: &str) -> Markup {
    html! {
        p {
            "This page was made by selfstab " (env!("CARGO_PKG_VERSION")) ". In an empty folder, these lines of a "
            "POSIX shell take the same samples again, and write the folder " code { "results" } " with this report."
        }
        pre { (script) }
        p.save { "Save:" (link("rerun.sh", "rerun.sh", script.as_bytes())) }
    }
}
