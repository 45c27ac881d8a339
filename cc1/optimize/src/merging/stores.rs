//! Merges neighbouring stores of constants, or of the bytes of one value, into the last of them.

use super::{Run, bytes_of};
use crate::alias::{Aliases, Location};
use crate::bytes;
use crate::edit::is_word;
use rucc_modes::Mode;
use rucc_options::Isa;
use rucc_rtl::{Access, Block, Builder, Code, Function, Globals, Properties, Value};

const MAX_GROUP: usize = 32;

#[derive(Clone, Copy)]
struct Member {
    store: Value,
    location: Location,
    /// Among the stores of its group.
    rank: usize,
}

pub fn run(function: &mut Function, globals: &Globals) {
    let is_store =
        |function: &Function, insn: Value| function.code(insn) == Code::Store && function[insn].facts.is_plain();
    let order = function.reverse_postorder();
    let has_several =
        |block: &Block| function[*block].insns.iter().filter(|&&insn| is_store(function, insn)).count() > 1;
    let blocks: Vec<Block> = order.iter().copied().filter(has_several).collect();
    if blocks.is_empty() {
        return;
    }
    let aliases = Aliases::new(function, globals, &order);
    // Disjoint stores through one base, none of which has been looked at since.
    let mut group: Vec<Member> = Vec::new();
    for block in blocks {
        for insn in std::mem::take(&mut function[block].insns) {
            let stored = is_store(function, insn).then(|| aliases.accessed(function, insn));
            let is_disturbed = |member: &Member| match &stored {
                Some(location) => {
                    location.base != member.location.base || aliases.may_overlap(location, &member.location)
                }
                None => function.code(insn) != Code::Mem || aliases.may_read(function, insn, &member.location),
            };
            if !function.code(insn).is(Properties::PURE) && (group.len() == MAX_GROUP || group.iter().any(is_disturbed))
            {
                merge_group(function, block, &mut group);
            }
            group.extend(stored.map(|location| Member { store: insn, location, rank: group.len() }));
            function[block].insns.push(insn);
        }
        merge_group(function, block, &mut group);
    }
    function.sweep();
}

fn merge_group(function: &mut Function, block: Block, group: &mut Vec<Member>) {
    group.sort_unstable_by_key(|member| member.location.offset);
    let mut rest = &group[..];
    while rest.len() > 1 {
        let sizes = [16, 8, 4, 2].into_iter().filter(|&size| size < 16 || function.options.isa.contains(Isa::SSE2));
        let mut spans = sizes.collect::<smallvec::SmallVec<[_; 4]>>().into_iter().filter_map(|size| span(rest, size));
        let merged = spans.find(|members| merge(function, block, members).is_some());
        rest = &rest[merged.map_or(1, <[_]>::len)..];
    }
    group.clear();
}

/// The first few members, if they fill exactly `size` bytes.
fn span(members: &[Member], size: u64) -> Option<&[Member]> {
    let mut filled = 0;
    for (index, member) in members.iter().enumerate() {
        if member.location.offset.wrapping_sub(members[0].location.offset) as u64 != filled || filled > size {
            break;
        }
        filled += member.location.size;
        if filled == size && index > 0 {
            return Some(&members[..=index]);
        }
    }
    None
}

fn merge(function: &mut Function, block: Block, members: &[Member]) -> Option<()> {
    let last = members.iter().max_by_key(|member| member.rank)?.store;
    let start = function[block].insns.len();
    let mut out = Builder::new(function, block, function.loc_of(last));
    let value = merged_constant(&mut out, members).or_else(|| merged_bytes(&mut out, members))?;
    out.store(out.arg(members[0].store, 0), value, Access::aligned(1));
    let insns = &mut function[block].insns;
    let (position, added) = (insns[..start].iter().rposition(|&insn| insn == last)?, insns.len() - start);
    insns[position..].rotate_right(added);
    members.iter().for_each(|member| function.delete(member.store));
    Some(())
}

fn merged_constant(function: &mut Function, members: &[Member]) -> Option<Value> {
    let mut bytes = smallvec::SmallVec::<[u8; 16]>::new();
    for member in members {
        bytes.extend_from_slice(
            &function.constant_bytes(function.arg(member.store, 1))?[..member.location.size as usize],
        );
    }
    let mode = match bytes.len() {
        16 => bytes.iter().all(|&byte| byte == 0).then_some(Mode::V2DI)?,
        size => Mode::int_of_size(size as u64)?,
    };
    Some(function.constant_from_bytes(mode, &bytes))
}

fn merged_bytes(out: &mut Builder, members: &[Member]) -> Option<Value> {
    let mut bytes = smallvec::SmallVec::<[_; 16]>::new();
    for member in members {
        let value = Some(out.arg(member.store, 1)).filter(|&value| is_word(out.mode(value)))?;
        bytes.extend_from_slice(&bytes_of(out, value)[..member.location.size as usize]);
    }
    let (source, run) = Run::within_value(&bytes)?;
    let piece = bytes::extract(out, source, run.start as u32, Mode::int_of_size(bytes.len() as u64)?);
    Some(if run.is_swapped { out.unary(Code::Bswap, piece) } else { piece })
}
