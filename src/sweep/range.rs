//! Lists and ranges of values: `3,5,9`, `3..99:2`, `9..9999:x3`, `flip:1..9`.

use super::MAX_POINTS;
use crate::error::InputError;
use crate::model::{Domain, Number, Value};

const FORM: &str = "a range is written FIRST..LAST:STEP, such as 3..21:2";

/// The values that `text` stands for, in order and each once, as the setting `name`.
pub fn values(name: &str, domain: &Domain, text: &str) -> Result<Vec<Value>, InputError> {
    let mut values = Vec::new();
    let mut previous = "";
    for item in text.split(',').map(str::trim) {
        if splits_a_number(previous, item) || matches!(domain, Domain::Probability) && text.trim().starts_with("0,") {
            let problem = "a comma separates values; write decimals with a point, and thousands without a comma";
            return Err(InputError::setting(name, text, problem));
        }
        let refuse = |problem: String| InputError::setting(name, if item.is_empty() { text } else { item }, problem);
        values.extend(item_values(domain, item, MAX_POINTS - values.len()).map_err(refuse)?);
        previous = item;
    }
    let mut seen = std::collections::HashSet::new();
    values.retain(|value| seen.insert(value.clone()));
    Ok(values)
}

/// Whether two items look like the halves of `10,000` or `1,05`.
fn splits_a_number(before: &str, after: &str) -> bool {
    let digit_follows_zero = matches!(after.as_bytes(), [b'0', b'0'..=b'9', ..]);
    digit_follows_zero && before.ends_with(|c: char| c.is_ascii_digit())
}

fn item_values(domain: &Domain, item: &str, room: usize) -> Result<Vec<Value>, String> {
    if item.is_empty() {
        return Err("a value is missing; give one, and put one comma between values".into());
    }
    if room == 0 {
        return Err(too_many());
    }
    // Two dots that lead a path are no range.
    let is_range = item.contains("..") && !item.contains("../") && !item.contains("..\\");
    match (domain, item.split_once(':'), is_range) {
        (Domain::Other(..), ..) if !is_range || item.contains(['@', '/']) => Ok(vec![domain.parse(item)?]),
        (Domain::Choices(_), Some((name, range)), true) if !range.contains('/') => {
            let arguments = numbers(range, Some((Number::ZERO, Number::ONE)), room)?;
            arguments.iter().map(|argument| domain.parse(&format!("{name}:{argument}"))).collect()
        }
        (Domain::Choices(_), _, true) => {
            Err("only a single argument can be a range; list the values with commas".into())
        }
        (Domain::Choices(_), ..) | (_, None, false) => Ok(vec![domain.parse(item)?]),
        (_, Some(_), false) => Err(colon_range(item)),
        (Domain::Other(..), None, true)
            if domain.parse(&item.replace("..", "/")).is_ok_and(|value| value.number().is_none()) =>
        {
            Err(format!("the ends of one value have a slash between them; write {}", item.replace("..", "/")))
        }
        (_, _, true) => {
            let every = match *domain {
                Domain::Whole { least, odd, .. } => Some((Number::whole(least), Number::whole(1 + u64::from(odd)))),
                Domain::NotNegative => Some((Number::ZERO, Number::ONE)),
                _ => None,
            };
            let admit =
                |number| domain.admit(number).map_err(|problem| format!("this includes {number}, and {problem}"));
            numbers(item, every, room)?.into_iter().map(admit).collect()
        }
    }
}

/// `3:2:21` has its step in the middle in PRISM and at the end in Python.
fn colon_range(item: &str) -> String {
    match item.split(':').collect::<Vec<_>>()[..] {
        [a, b, c] => format!("tools disagree on which of these is the step; write {a}..{c}:{b} or {a}..{b}:{c}"),
        [a, b] if a.parse::<Number>().is_ok() => format!("a range has two dots; write {a}..{b}"),
        [_, b] => format!("it takes numbers alone; write {b}"),
        _ => FORM.into(),
    }
}

fn too_many() -> String {
    format!("a run takes at most {MAX_POINTS} points; use a larger step, or a geometric one such as :x2")
}

/// The numbers of `A..B`, `A..B:STEP` or `A..B:xFACTOR`. Without a step they are those of `every`, a first value and a step.
fn numbers(range: &str, every: Option<(Number, Number)>, room: usize) -> Result<Vec<Number>, String> {
    let (ends, step) = range.split_once(':').map_or((range, None), |(ends, step)| (ends, Some(step.trim())));
    // `.1...3` ends at .3, but `3...9` is a slip.
    let (first, last) =
        ends.split_once("..").filter(|(first, last)| first.contains('.') || !last.starts_with('.')).ok_or(FORM)?;
    let (mut first, last): (Number, Number) = (first.parse()?, last.parse()?);
    if first > last {
        return Err(format!("a range runs upward; write {last}..{first}"));
    }
    let too_fine = || "the values would have more than 19 digits; use a rounder step".to_owned();
    let mut numbers = Vec::new();
    if let Some(factor) = step.and_then(|step| step.strip_prefix(['x', 'X'])) {
        let factor: Number = factor.parse()?;
        if factor <= Number::ONE || first <= Number::ZERO {
            return Err("a geometric range starts above 0 and has a factor above 1; write one like 9..9999:x3".into());
        }
        numbers.push(first);
        while first.to_f64() * factor.to_f64() <= last.to_f64() * (1.0 + 1e-9) {
            first = first.times(factor).ok_or_else(too_fine)?;
            numbers.extend((first <= last).then_some(first));
        }
    } else {
        let step = match (step, every) {
            (Some(step), _) => step.parse()?,
            (None, Some((least, step))) => {
                let behind = first.minus(least).and_then(|offset| offset.as_whole()).unwrap_or(0) % step.parts().0;
                first = first.max(least).plus(Number::whole(behind)).ok_or_else(too_fine)?;
                step
            }
            (None, None) => {
                return Err(format!("a range of fractions needs a step; write one like {first}..{last}:0.1"));
            }
        };
        if step <= Number::ZERO {
            return Err("a step is above 0; write one like 3..99:2".into());
        }
        if (last.to_f64() - first.to_f64()) / step.to_f64() > room as f64 {
            return Err(too_many());
        }
        let mut next = Some(first);
        while let Some(number) = next.filter(|&number| number <= last) {
            numbers.push(number);
            next = if number == last || numbers.len() > room {
                None
            } else {
                Some(number.plus(step).ok_or_else(too_fine)?)
            };
        }
    }
    match numbers.len() {
        0 => Err("no valid value lies in this range; widen it".into()),
        count if count > room => Err(too_many()),
        _ => Ok(numbers),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tokens::Start;

    const ODD: Domain = Domain::Whole { least: 3, most: 1_000_000_001, odd: true };

    fn spelt(domain: &Domain, text: &str) -> String {
        match values("x", domain, text) {
            Ok(values) => values.iter().map(Value::to_string).collect::<Vec<_>>().join(" "),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn lists_and_ranges_mix() {
        assert_eq!(spelt(&ODD, "9, 3..7,5,9..300:x3"), "9 3 5 7 27 81 243");
        assert_eq!(spelt(&ODD, "0..10"), "3 5 7 9");
        assert_eq!(spelt(&ODD, "4..10"), "5 7 9");
        assert_eq!(spelt(&ODD, "3..20:6"), "3 9 15");
        assert_eq!(spelt(&Domain::Probability, "0.1..0.9:0.1,3/10"), "0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9");
        assert_eq!(spelt(&Domain::Probability, ".1...3:.1"), "0.1 0.2 0.3");
        assert_eq!(spelt(&Domain::Probability, "1e-3..0.1:x10"), "0.001 0.01 0.1");
        let starts = Domain::Choices(Start::choices());
        assert_eq!(
            spelt(&starts, "Flip:1..3,spaced:3..9:x3,tokens:6/0/3"),
            "flip:1 flip:2 flip:3 spaced:3 spaced:9 tokens:0/3/6"
        );
    }

    #[test]
    fn a_bad_range_gets_its_remedy() {
        for (domain, text, remedy) in [
            (&ODD, "3:2:21", "write 3..21:2 or 3..2:21"),
            (&ODD, "9..3", "write 3..9"),
            (&ODD, "3...9", "FIRST..LAST"),
            (&ODD, "3..99:3", "includes 6"),
            (&ODD, "4..4", "widen it"),
            (&ODD, "3..1e12", "at most 1000000 points"),
            (&ODD, "3..9:0", "a step is above 0"),
            (&ODD, "3..9:x1", "factor above 1"),
            (&ODD, "3,,5", "a value is missing"),
            (&ODD, "11,005", "thousands"),
            (&Domain::Probability, "0.1..0.9", "needs a step"),
            (&Domain::Probability, "0.1..0.9:1e-15", "at most 1000000 points"),
            (&Domain::Probability, "0.1..0.9:x1.000001", "rounder step"),
        ] {
            assert!(spelt(domain, text).contains(remedy), "{text}: {}", spelt(domain, text));
        }
    }
}
