//! The `.gcda` file: a summary, then for each function its identity and its counters.

use crate::Subject;
use crate::records::{DATA_MAGIC, VERSION, Writer, tag};
use rustc_hash::FxHashMap;

/// The file as it is before any run. The runtime adds to a copy of it.
pub fn blank(subjects: &[Subject], stamp: u32) -> Vec<u8> {
    let mut file = Writer::new(DATA_MAGIC, stamp);
    file.record(tag::SUMMARY, |file| file.words([0, 0]));
    for Subject { ident, graph, .. } in subjects {
        file.record(tag::FUNCTION, |file| file.words([*ident, *ident, graph.checksum()]));
        file.record(tag::COUNTERS, |file| file.words(graph.counted_arcs().flat_map(|_| [0, 0])));
    }
    file.words([0]);
    file.0
}

#[derive(Default)]
pub struct Profile {
    /// The sum, over the runs, of the program's largest counter.
    pub largest_count: u32,
    /// The checksum of each function's graph and its counters, by its ident.
    pub functions: FxHashMap<u32, (u32, Vec<u64>)>,
}

/// `None` if the file is damaged, or of another format.
pub fn read(bytes: &[u8]) -> Option<Profile> {
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let [DATA_MAGIC, VERSION, _, _, ref rest @ ..] = words[..] else { return None };
    let (mut profile, mut rest, mut function) = (Profile::default(), rest, None);
    while rest != [0] {
        let [tag, length, ref after @ ..] = *rest else { return None };
        let contents;
        (contents, rest) = after.split_at_checked(length as usize / 4)?;
        match (tag, contents) {
            (tag::SUMMARY, &[_, largest_count]) => profile.largest_count = largest_count,
            (tag::FUNCTION, &[ident, _, checksum]) => function = Some((ident, checksum)),
            (tag::COUNTERS, _) => {
                let (ident, checksum) = function.take()?;
                let counters = contents.as_chunks().0.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low));
                profile.functions.insert(ident, (checksum, counters.collect()));
            }
            _ => return None,
        }
    }
    Some(profile)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Vec<u8> {
        let mut file = Writer::new(DATA_MAGIC, 1);
        file.record(tag::SUMMARY, |file| file.words([1, 9]));
        file.record(tag::FUNCTION, |file| file.words([7, 7, 8]));
        file.record(tag::COUNTERS, |file| file.words([9, 0, 0, 1]));
        file.words([0]);
        file.0
    }

    #[test]
    fn reads_what_was_written() {
        let profile = read(&sample()).unwrap();
        assert_eq!((profile.largest_count, &profile.functions[&7]), (9, &(8, vec![9, 1 << 32])));
    }

    #[test]
    fn refuses_every_truncation_and_survives_any_change() {
        let (whole, mut random) = (sample(), fastrand::Rng::with_seed(1));
        assert!((0..whole.len()).all(|length| read(&whole[..length]).is_none()));
        for _ in 0..10_000 {
            let mut changed = whole.clone();
            changed[random.usize(..whole.len())] = random.u8(..);
            assert!(read(&changed).is_none_or(|profile| profile.functions.len() <= 1));
        }
    }
}
