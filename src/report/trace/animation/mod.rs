//! A trace as a page that plays it.
//!
//! A page carries its scripts and its style, and has the trial as JSON in an attribute of its canvas. There are two
//! players: one here for a recording of events, and one in `variables/` for a history of variables.
//!
//! | file | job |
//! | --- | --- |
//! | `page.rs`, `style.css` | The page that both players share. |
//! | `incidents.rs` | The failure of a trial and the incidents before it: in a box, and on the slider. |
//! | `stage.js` | What both players draw and write with: the canvas, the key, the log and the pointer. |
//! | `playback.js` | The buttons, the slider and the keys. |
//! | `events.rs` | The page for a recording of events, and the data that its scripts read. |
//! | `state.js` | Reads those data, and works out how things stand at any time. |
//! | `processes.js` | Draws the processes, with their links and tokens. |
//! | `messages.js` | Draws the messages. |
//! | `player.js` | Puts these together, and writes the status. |

pub mod events;
pub mod incidents;
pub mod page;
