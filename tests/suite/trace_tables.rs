//! One run as data, from `trace --format csv`.

use crate::support::{Record, number, rows, selfstab};

/// The lines of each time.
fn by_time(lines: &[Record]) -> Vec<&[Record]> {
    lines.chunk_by(|line, next| line["time"] == next["time"]).collect()
}

#[test]
fn a_ring_has_a_line_for_each_token_until_one_is_left() {
    let point = "herman --n 15 --start full --trial 2";
    let lines = rows(&format!("trace {point}"));
    let times = by_time(&lines);
    assert_eq!(times[0].len(), 15);
    assert!(times.iter().all(|lines| number(&lines[0], "tokens") == lines.len() as f64));
    let [last] = times[times.len() - 1] else { panic!("several tokens are left") };
    assert!(selfstab(&format!("trace {point}")).stdout.contains(&format!("ended at time {}.", last["time"])));
}

#[test]
fn a_protocol_file_has_its_variables_and_watches() {
    let lines = rows("trace mis --n 16");
    for step in by_time(&lines) {
        assert_eq!(step.len(), 16);
        assert_eq!(step.iter().map(|line| number(line, "black")).sum::<f64>(), number(&step[0], "blacks"));
    }
    let changes = rows("trace mis --n 16 --changes-only");
    assert!(changes.len() < lines.len() && changes.iter().all(|line| lines.contains(line)));
    let mut needed = lines.iter().filter(|line| line["time"] == "0" || !line["rule"].is_empty());
    assert!(needed.all(|line| changes.contains(line)));
}

#[test]
fn a_message_protocol_has_a_line_for_each_message_that_the_run_counts() {
    let lines = rows("trace chang-roberts --n 7");
    let sent = lines.iter().filter(|line| line["event"] == "sent").count();
    let counted = rows("run chang-roberts --n 7 --trials 1").into_iter().find(|row| row["measure"] == "messages");
    assert_eq!(sent as f64, number(&counted.unwrap(), "mean"));
}

#[test]
fn the_bits_of_a_ring_explain_its_tokens() {
    for step in by_time(&rows("trace herman --n 9 --variant bit")) {
        assert_eq!(step.len(), 9);
        for (process, line) in step.iter().enumerate() {
            let predecessor = &step[(process + 8) % 9];
            assert_eq!(line["token"] == "1", line["state"] == predecessor["state"]);
        }
    }
}

#[test]
fn each_message_that_arrives_before_an_earlier_one_on_its_link_has_a_line() {
    let place = |line: &Record, time: &str| [&line[time], &line["process"], &line["peer"]].map(String::clone);
    let lines = rows("trace chang-roberts --n 30 --links reordering --delay exp:1");
    let end = number(lines.last().unwrap(), "time");
    let sent: Vec<&Record> = lines.iter().filter(|line| line["event"] == "sent").collect();
    let mut expected = Vec::new();
    for (index, message) in sent.iter().enumerate() {
        let arrives = number(message, "arrives");
        let is_overtaken =
            |earlier: &&Record| earlier["process"] == message["process"] && number(earlier, "arrives") > arrives;
        if arrives <= end && sent[..index].iter().any(is_overtaken) {
            expected.push(place(message, "arrives"));
        }
    }
    let overtakings = lines.iter().filter(|line| line["event"] == "overtaking");
    let mut found: Vec<_> = overtakings.map(|line| place(line, "time")).collect();
    expected.sort();
    found.sort();
    assert!(expected.len() > 5);
    assert_eq!(found, expected);
}

#[test]
fn no_message_overtakes_on_links_that_keep_their_order() {
    let lines = rows("trace chang-roberts --n 30 --delay exp:1 --duplication 0.1 --loss 0.01");
    assert!(lines.len() > 100 && lines.iter().all(|line| line["event"] != "overtaking"));
}
