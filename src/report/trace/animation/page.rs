//! The page that both players share: the picture, the texts beside it and the controls below it.

use maud::{Markup, PreEscaped, html};

use super::incidents::Timeline;
use crate::report::html::document;

const STYLE: &str = include_str!("style.css");

/// The scripts on which a player builds.
const SHARED_SCRIPTS: [&str; 2] = [include_str!("stage.js"), include_str!("playback.js")];

/// What stands at the top of a page.
pub struct Heading {
    pub title: String,
    /// A sentence that says what is shown.
    pub sentence: String,
}

/// The parts of a page that differ between the two players.
pub struct Player {
    /// What its scripts read.
    pub data: serde_json::Value,
    pub scripts: &'static [&'static str],
    /// What the picture shows, for those who cannot see it.
    pub picture_label: &'static str,
    /// Any choices of what the picture shows.
    pub choices: Markup,
    /// What the picture leaves out.
    pub caveat: Option<&'static str>,
    pub timeline: Timeline,
}

/// The whole page. A trial that never started has no player, and only its `footer` to show.
pub fn render(heading: &Heading, player: Option<&Player>, footer: &Markup) -> String {
    let body = html! {
        @if let Some(player) = player {
            style { (PreEscaped(STYLE)) }
            p #about { (heading.sentence) }
            (panels(player))
        } @else {
            p { (heading.sentence) }
        }
        footer { (footer) }
        @if let Some(player) = player {
            script { @for script in SHARED_SCRIPTS.iter().chain(player.scripts) { (PreEscaped(script)) } }
        }
    };
    document(&heading.title, &body)
}

fn panels(player: &Player) -> Markup {
    html! {
        div #player {
            div #picture { canvas #stage role="img" aria-label=(player.picture_label) data-trace=(player.data) {} }
            (controls(&player.timeline))
            div #texts {
                p #status {}
                (player.timeline.failure_box())
                div #legend {
                    (player.choices)
                    span #key {}
                    (player.timeline.key())
                    @if let Some(caveat) = player.caveat { span #caveat { (caveat) } }
                }
                p #detail {}
                div #log role="log" aria-live="off" aria-label="The latest events" {}
            }
        }
    }
}

fn controls(timeline: &Timeline) -> Markup {
    html! {
        div #controls {
            button #restart title="Home" { "Restart" }
            button #back title="Left arrow" { "Back" }
            button #play title="Space" { "Play" }
            button #step title="Right arrow" { "Step" }
            button #end title="End" { "End" }
            select #speed aria-label="Speed" {}
            div #slider {
                (timeline.marks())
                input #position type="range" step="any" aria-label="Time";
            }
            p #shortcuts { "Keys: space plays and pauses, ← and → step, Home and End jump, − and + change the speed." }
        }
    }
}
