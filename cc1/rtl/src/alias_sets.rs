//! Type-based aliasing: which accesses C allows to touch the same memory.
//!
//! A set is a path that ends in the type of the access: `p->inner.count` is `Member(inner)`, `Member(count)`,
//! `Scalar(int)`. Two accesses can overlap only if one path is the tail of the other, as `q->count` and `*r` are here.

use crate::id;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

id! {
    /// The type of an access, with the records that it is a member of.
    AliasSet, "set"
}

impl AliasSet {
    /// Conflicts with every set, and stays itself whatever steps follow.
    pub const ANY: Self = Self(0);
    /// The empty path: an object that a pointer leads to, which may lie within any other.
    pub const POINTEE: Self = Self(1);
}

/// The numbers are the front end's; equal ones mean the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AliasStep {
    /// A declared object, which lies within no other.
    Variable,
    Member {
        record: u32,
        field: u32,
    },
    Scalar(u32),
    /// A pointer, through so many levels, to a scalar or record.
    Pointer {
        levels: u32,
        target: u32,
    },
    /// `void *`, which may stand for any pointer.
    AnyPointer,
}

impl AliasStep {
    fn matches(self, other: Self) -> bool {
        use AliasStep::{AnyPointer, Pointer};
        self == other || matches!((self, other), (AnyPointer, Pointer { .. }) | (Pointer { .. }, AnyPointer))
    }
}

pub struct AliasSets {
    /// Each path's last step, after the path before it.
    paths: PrimaryMap<AliasSet, (AliasSet, AliasStep)>,
    interned: FxHashMap<(AliasSet, AliasStep), AliasSet>,
}

impl Default for AliasSets {
    fn default() -> Self {
        let paths = [AliasSet::ANY, AliasSet::POINTEE].into_iter().map(|root| (root, AliasStep::Variable)).collect();
        Self { paths, interned: FxHashMap::default() }
    }
}

impl AliasSets {
    pub fn extend(&mut self, path: AliasSet, step: AliasStep) -> AliasSet {
        if path == AliasSet::ANY {
            return path;
        }
        *self.interned.entry((path, step)).or_insert_with(|| self.paths.push((path, step)))
    }

    /// Whether accesses of the two sets may overlap.
    #[inline]
    pub fn conflict(&self, mut first: AliasSet, mut second: AliasSet) -> bool {
        while first != second && first.min(second) > AliasSet::POINTEE {
            let (Some(one), Some(other)) = (self.paths.get(first), self.paths.get(second)) else { break };
            if !one.1.matches(other.1) {
                return false;
            }
            (first, second) = (one.0, other.0);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::{AliasStep::*, *};

    fn conflict(first: &[AliasStep], second: &[AliasStep]) -> bool {
        let mut sets = AliasSets::default();
        let [first, second] =
            [first, second].map(|steps| steps.iter().fold(AliasSet::POINTEE, |path, &step| sets.extend(path, step)));
        assert!(sets.conflict(first, AliasSet::ANY));
        assert_eq!(sets.conflict(first, second), sets.conflict(second, first));
        sets.conflict(first, second)
    }

    #[test]
    fn a_path_conflicts_only_with_its_tails() {
        let [outer, inner, other] = [0, 1, 2].map(|record| Member { record, field: 0 });
        assert!(conflict(&[outer, inner, Scalar(0)], &[inner, Scalar(0)]));
        assert!(conflict(&[Variable, inner, Scalar(0)], &[Scalar(0)]));
        assert!(!conflict(&[outer, inner, Scalar(0)], &[other, inner, Scalar(0)]));
        assert!(!conflict(&[Variable, Scalar(0)], &[inner, Scalar(0)]));
        assert!(!conflict(&[Scalar(0)], &[Scalar(1)]));
    }

    #[test]
    fn a_void_pointer_stands_for_any_pointer() {
        let [first, second] = [0, 1].map(|target| Pointer { levels: 1, target });
        assert!(conflict(&[AnyPointer], &[first]));
        assert!(!conflict(&[first], &[second]));
        assert!(!conflict(&[AnyPointer], &[Scalar(0)]));
    }
}
