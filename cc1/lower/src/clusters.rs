//! Groups the cases of a `switch` into runs that one jump table or one set of bit tests can decide.
//!
//! From each case, the longest run that qualifies is taken, which needs O(n log n) time in all.

use smallvec::SmallVec;
use std::ops::Range;

/// The fewest comparisons that a table replaces.
const MIN_TABLE_COMPARISONS: i128 = 5;
/// The fewest comparisons that bit tests replace, for one, two and three targets.
const MIN_BIT_TEST_COMPARISONS: [i128; 3] = [3, 5, 6];

/// Values from `low` to `high` go to `target`.
#[derive(Clone, Copy, Debug)]
pub struct Arm {
    pub low: i64,
    pub high: i64,
    pub target: usize,
    /// Its share of the probability.
    pub weight: f32,
}

impl Arm {
    fn comparisons(&self) -> i128 {
        if self.low == self.high { 1 } else { 2 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Of a single arm.
    Compare,
    BitTest,
    Table,
}

#[derive(Debug)]
pub struct Cluster {
    pub method: Method,
    pub arms: Range<usize>,
}

/// A table may have `sparseness` entries for each comparison that it replaces; `None` forbids tables.
pub fn find(arms: &[Arm], sparseness: Option<i128>) -> Vec<Cluster> {
    let tables = sparseness.map(|sparseness| Tables::new(arms, sparseness));
    let (mut clusters, mut start) = (Vec::new(), 0);
    while start < arms.len() {
        let table_end = tables.as_ref().and_then(|tables| tables.end(arms, start));
        let (method, end) = match (bit_test_length(&arms[start..]).map(|length| start + length), table_end) {
            (Some(end), _) if Some(end) >= table_end => (Method::BitTest, end),
            (_, Some(end)) => (Method::Table, end),
            _ => (Method::Compare, start + 1),
        };
        clusters.push(Cluster { method, arms: start..end });
        start = end;
    }
    clusters
}

/// The length of the longest prefix that bit tests decide better than comparisons do.
fn bit_test_length(arms: &[Arm]) -> Option<usize> {
    let (mut targets, mut comparisons, mut best) = (SmallVec::<[usize; 4]>::new(), 0, None);
    for (index, arm) in arms.iter().enumerate().take_while(|(_, arm)| arm.high.abs_diff(arms[0].low) < 64) {
        if !targets.contains(&arm.target) {
            targets.push(arm.target);
        }
        comparisons += arm.comparisons();
        match MIN_BIT_TEST_COMPARISONS.get(targets.len() - 1) {
            Some(&needed) if comparisons >= needed => best = Some(index + 1),
            Some(_) => {}
            None => break,
        }
    }
    best
}

/// Arms `i..=j` are dense enough when `high(j) - sparseness * before[j + 1] < low(i) - sparseness * before[i]`.
struct Tables {
    sparseness: i128,
    /// How many comparisons the arms before each index need.
    before: Vec<i128>,
    /// The least left side from each index on, which never decreases.
    least_from: Vec<i128>,
}

impl Tables {
    fn new(arms: &[Arm], sparseness: i128) -> Self {
        let mut before = vec![0];
        for (index, arm) in arms.iter().enumerate() {
            before.push(before[index] + arm.comparisons());
        }
        let mut least_from = vec![i128::MAX; arms.len() + 1];
        for (index, arm) in arms.iter().enumerate().rev() {
            least_from[index] = least_from[index + 1].min(i128::from(arm.high) - sparseness * before[index + 1]);
        }
        Self { sparseness, before, least_from }
    }

    fn end(&self, arms: &[Arm], start: usize) -> Option<usize> {
        let limit = i128::from(arms[start].low) - self.sparseness * self.before[start];
        let end = self.least_from.partition_point(|&least| least < limit);
        (self.before[end] - self.before[start] >= MIN_TABLE_COMPARISONS).then_some(end)
    }
}

#[cfg(test)]
mod tests {
    use super::{Method::*, *};

    fn clusters(cases: &[(i64, usize)], sparseness: Option<i128>) -> Vec<(Method, usize)> {
        let arms: Vec<_> = cases.iter().map(|&(low, target)| Arm { low, high: low, target, weight: 1.0 }).collect();
        find(&arms, sparseness).iter().map(|cluster| (cluster.method, cluster.arms.len())).collect()
    }

    #[test]
    fn outliers_stay_out_of_a_table() {
        let cases = [(i64::MIN, 0), (1, 1), (2, 2), (3, 3), (5, 4), (9, 5), (i64::MAX, 6)];
        assert_eq!(clusters(&cases, Some(8)), [(Compare, 1), (Table, 5), (Compare, 1)]);
        assert_eq!(clusters(&cases, None), [(Compare, 1); 7]);
    }

    #[test]
    fn few_targets_in_a_word_are_tested_by_bits() {
        assert_eq!(clusters(&[(9, 0), (10, 0), (13, 0), (32, 0), (33, 0)], Some(8)), [(BitTest, 5)]);
        assert_eq!(clusters(&[(0, 0), (32, 0), (64, 0)], Some(8)), [(Compare, 1); 3]);
    }
}
