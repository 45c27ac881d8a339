//! Where tokens came from.
//!
//! The lines of a unit are numbered from 1 in the order in which they are read, across all files. Segments map these
//! unit lines to files and their lines, so that a token's place is a unit line, a column and a macro expansion.

use crate::Name;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

/// The position of a token in the stream; later tokens have greater ones. `Places` resolves it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loc(pub u32);

impl Loc {
    pub const UNKNOWN: Self = Self(0);
}

/// A file name. Equal names have equal ids, and the main file is the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);
cranelift_entity::entity_impl!(FileId, "file");

impl FileId {
    pub const MAIN: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: FileId,
    /// 0 where there is no line, as on the command line.
    pub line: u32,
    /// In bytes, from 1; 0 if unknown.
    pub column: u32,
}

/// The macro expansion that produced a token, if any, and whether the token was written as an argument of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin(pub(crate) u32);

impl Origin {
    pub const SOURCE: Self = Self(0);
    const ARGUMENT: u32 = 1 << 31;

    pub fn for_argument(self) -> Self {
        Self(self.0 | Self::ARGUMENT)
    }

    pub fn is_argument(self) -> bool {
        self.0 & Self::ARGUMENT != 0
    }

    /// How many expansions there are up to this one.
    pub(crate) fn ordinal(self) -> usize {
        (self.0 & !Self::ARGUMENT) as usize
    }
}

/// Where a token is spelled, and how it got into the stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    pub unit_line: u32,
    /// In bytes, from 1; 0 if unknown or too far.
    pub column: u16,
    pub length: u16,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    pub name: Name,
    /// The macro's name in the call.
    pub call: Spot,
    /// The expansion, called in the source itself, during which this one took place.
    pub outermost: Origin,
}

/// A run of unit lines that are consecutive lines of one file.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub first_unit_line: u32,
    pub file: FileId,
    pub first_line: u32,
    /// False for the predefined macros and the command line, whose line is always 0.
    pub has_lines: bool,
    /// The unit line of the `#include`, or 0.
    pub included_at: u32,
    pub system: bool,
}

impl Segment {
    const NOWHERE: Self =
        Self { first_unit_line: 0, file: FileId::MAIN, first_line: 0, has_lines: false, included_at: 0, system: false };

    /// The line of the file that a unit line of this segment is.
    pub fn line(&self, unit_line: u32) -> u32 {
        if self.has_lines { self.first_line.wrapping_add(unit_line.wrapping_sub(self.first_unit_line)) } else { 0 }
    }
}

/// A `#define` or `#undef`, without that word.
pub struct MacroDirective {
    pub unit_line: u32,
    pub defines: bool,
    pub text: Box<[u8]>,
}

#[derive(Default)]
pub struct Places {
    /// With `-g3`, in their order.
    pub macro_directives: Vec<MacroDirective>,
    spots: Vec<Spot>,
    pub(crate) expansions: Vec<Expansion>,
    pub(crate) segments: Vec<Segment>,
    files: PrimaryMap<FileId, Box<[u8]>>,
    file_ids: FxHashMap<Box<[u8]>, FileId>,
}

impl Places {
    /// Where the token stands, or the outermost macro call that it came from: the place for `-g` and `__builtin_LINE`.
    pub fn expansion_place(&self, loc: Loc) -> Place {
        self.place(self.outermost_spot(self.spot(loc)))
    }

    pub fn file_name(&self, file: FileId) -> &[u8] {
        self.files.get(file).map_or(b"<unknown>", |name| name)
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Whether the token is spelled in a system header. One from a predefined macro counts where the macro is called.
    pub fn in_system_header(&self, loc: Loc) -> bool {
        let mut segments = self.expansion_chain(self.spot(loc)).map(|spot| self.segment(spot.unit_line));
        segments.find(|segment| segment.has_lines).is_some_and(|segment| segment.system)
    }

    /// Whether the token, or the outermost macro call that it came from, stands in a system header.
    pub fn expands_in_system_header(&self, loc: Loc) -> bool {
        self.segment(self.outermost_spot(self.spot(loc)).unit_line).system
    }

    pub fn is_from_macro(&self, loc: Loc) -> bool {
        self.spot(loc).origin != Origin::SOURCE
    }

    pub fn spot(&self, loc: Loc) -> Spot {
        self.spots.get((loc.0 as usize).wrapping_sub(1)).copied().unwrap_or_default()
    }

    pub fn place(&self, spot: Spot) -> Place {
        let segment = self.segment(spot.unit_line);
        Place { file: segment.file, line: segment.line(spot.unit_line), column: spot.column.into() }
    }

    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    pub fn segment(&self, unit_line: u32) -> &Segment {
        let after = self.segments.partition_point(|segment| segment.first_unit_line <= unit_line);
        self.segments.get(after.wrapping_sub(1)).unwrap_or(&Segment::NOWHERE)
    }

    #[inline]
    pub fn expansion(&self, origin: Origin) -> Option<&Expansion> {
        self.expansions.get(origin.ordinal().wrapping_sub(1))
    }

    /// `spot`, the call of the macro whose body spells it, the call of the macro whose body spells that, and so on.
    pub fn expansion_chain(&self, spot: Spot) -> impl Iterator<Item = Spot> {
        std::iter::successors(Some(spot), |spot| {
            self.expansion(spot.origin).filter(|_| !spot.origin.is_argument()).map(|expansion| expansion.call)
        })
    }

    #[inline]
    pub fn outermost_spot(&self, spot: Spot) -> Spot {
        let outermost = self.expansion(spot.origin).and_then(|expansion| self.expansion(expansion.outermost));
        outermost.map_or(spot, |expansion| expansion.call)
    }

    #[inline]
    pub fn add_spot(&mut self, spot: Spot) -> Loc {
        self.spots.push(spot);
        Loc(self.spots.len() as u32)
    }

    pub fn add_file(&mut self, name: &[u8]) -> FileId {
        if let Some(&file) = self.file_ids.get(name) {
            return file;
        }
        let file = self.files.push(name.into());
        self.file_ids.insert(name.into(), file);
        file
    }

    /// Segments are added in the order of their unit lines.
    pub fn add_segment(&mut self, segment: Segment) {
        self.segments.push(segment);
    }

    /// The origin that the next `add_expansion` stands for.
    #[inline]
    pub fn next_origin(&self) -> Origin {
        Origin(self.expansions.len() as u32 + 1)
    }

    #[inline]
    pub fn add_expansion(&mut self, expansion: Expansion) {
        self.expansions.push(expansion);
    }

    /// Forgets the expansions from `first` on, none of which may have been written to a stream.
    pub fn forget_expansions(&mut self, first: Origin) {
        self.expansions.truncate(first.ordinal() - 1);
    }
}
