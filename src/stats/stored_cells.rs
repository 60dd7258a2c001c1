//! How the counts of a histogram are stored, for use with `#[serde(with)]`.
//!
//! The counts are listed in order, with −k for a gap of k empty cells. So the counts 0, 0, 0, 5, 2 are `[-3, 5, 2]`.
//!
//! Result folders of format 1 have a pair of index and count for each occupied cell instead, as in
//! `[[3, 5], [4, 2]]`. These are read too.

use std::fmt;

use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserializer, Serializer};

/// No histogram has as many cells as this, so a file that names such a cell is damaged.
const MAX_CELLS: u64 = 1 << 16;

pub fn serialize<S: Serializer>(counts: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
    let mut list = serializer.serialize_seq(None)?;
    let mut gap = 0i64;
    for &count in counts {
        if count == 0 {
            gap += 1;
            continue;
        }
        if gap > 0 {
            list.serialize_element(&-gap)?;
            gap = 0;
        }
        list.serialize_element(&count)?;
    }
    list.end()
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u64>, D::Error> {
    deserializer.deserialize_seq(ListVisitor)
}

/// Reads the whole list.
struct ListVisitor;

impl<'de> Visitor<'de> for ListVisitor {
    type Value = Vec<u64>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the counts of a histogram")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<u64>, A::Error> {
        let mut counts = Vec::new();
        while items.next_element_seed(ItemVisitor { counts: &mut counts })?.is_some() {}
        Ok(counts)
    }
}

/// Reads one item of the list, and appends the cells that it stands for to `counts`.
struct ItemVisitor<'a> {
    counts: &'a mut Vec<u64>,
}

impl ItemVisitor<'_> {
    fn next_index(&self) -> u64 {
        self.counts.len() as u64
    }

    /// Appends empty cells until `index` is the next.
    fn skip_to<E: Error>(&mut self, index: u64) -> Result<(), E> {
        if !(self.next_index()..MAX_CELLS).contains(&index) {
            return Err(E::custom("a cell of a histogram is out of place"));
        }
        self.counts.resize(index as usize, 0);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for ItemVisitor<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ItemVisitor<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a count, a gap, or a pair of index and count")
    }

    fn visit_u64<E: Error>(self, count: u64) -> Result<(), E> {
        self.counts.push(count);
        Ok(())
    }

    fn visit_i64<E: Error>(mut self, negated_gap: i64) -> Result<(), E> {
        self.skip_to(self.next_index() + negated_gap.unsigned_abs())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut pair: A) -> Result<(), A::Error> {
        let incomplete = || A::Error::custom("a pair is incomplete");
        let index = pair.next_element()?.ok_or_else(incomplete)?;
        self.skip_to(index)?;
        let count = pair.next_element()?.ok_or_else(incomplete)?;
        self.visit_u64(count)
    }
}
