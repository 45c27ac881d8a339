//! Random operations on generic vectors of every size, under each instruction set that changes their code.

use crate::Program;
use fastrand::Rng;

const DEFAULT_CASES: usize = 500;
const INSTRUCTION_SETS: [&str; 5] = ["sse2", "ssse3", "sse4.2", "avx", "avx2"];
/// C's name and the size. The floating ones come last.
const LANES: [(&str, usize); 10] = [
    ("signed char", 1),
    ("unsigned char", 1),
    ("short", 2),
    ("unsigned short", 2),
    ("int", 4),
    ("unsigned", 4),
    ("long", 8),
    ("unsigned long", 8),
    ("float", 4),
    ("double", 8),
];

#[derive(Clone, Copy)]
struct Vector {
    lane: &'static str,
    lane_size: usize,
    count: usize,
}

impl Vector {
    fn is_float(self) -> bool {
        matches!(self.lane, "float" | "double")
    }

    fn typedef(self, name: &str) -> String {
        let size = self.lane_size * self.count;
        format!("typedef {} {name} __attribute__((vector_size({size}), aligned(1), may_alias));\n", self.lane)
    }
}

#[test]
fn agree_with_the_system_compiler() {
    let cases = std::env::var("VECTOR_CASES").map_or(DEFAULT_CASES, |count| count.parse().unwrap());
    let (mut program, mut random) = (Program::default(), Rng::with_seed(1));
    for number in 0..cases {
        let (isa, (lane, lane_size)) = (random.choice(INSTRUCTION_SETS).unwrap(), random.choice(LANES).unwrap());
        let size = random.choice([4, 8, 16, 16, 16, 32, 32, 32, 64]).unwrap().max(lane_size);
        let vector = Vector { lane, lane_size, count: size / lane_size };
        let case = random.choice([shuffle, shuffle, shuffle, arithmetic, arithmetic, lanes, conversion]).unwrap();
        let kinds = if vector.is_float() { lane[..1].repeat(2) + "i" } else { "iii".into() };
        let inputs = "V a = *(V *)input[0], b = *(V *)input[1];\ntypedef __typeof__(a < b) Mask;\n";
        let body = vector.typedef("V") + inputs + &case(vector, &mut random);
        program.add(&format!("{number}: {} x {lane} with {isa}", vector.count), isa, &kinds, &body);
    }
    program.compare(&[&["-O0"], &["-O2"]]);
}

fn record(expression: &str) -> String {
    format!("RECORD(__auto_type, ({expression}));\n")
}

fn shuffle(Vector { count, lane_size, .. }: Vector, random: &mut Rng) -> String {
    let length = match random.u8(..8) {
        0 => count.div_ceil(2),
        1 => 2 * count,
        2 => {
            return record(&format!(
                "__builtin_shuffle(a, {}*(Mask *)input[2])",
                if random.bool() { "b, " } else { "" }
            ));
        }
        _ => count,
    };
    // Regular orders of groups of lanes, over the whole vector or in each 16 bytes, reach the special cases.
    let period = if random.bool() { count } else { count.min(16 / lane_size) };
    let group = period.min(1 << random.usize(..5).saturating_sub(2));
    let (groups, start, style) = (period / group, random.usize(..2 * period / group), random.u8(..8));
    let order: Vec<usize> = (0..groups)
        .map(|at| match style {
            0 => at / 2 + at % 2 * groups + start % 2 * groups / 2,
            1 => 2 * at + start % 2,
            2 => start + at,
            3 => at ^ start,
            4 => at + groups * random.usize(..2),
            5 => start,
            _ => random.usize(..2 * groups),
        })
        .collect();
    let index = |at: usize| {
        let within = (order[at % period / group] * group + at % group) % (2 * period);
        ((within / period * count + at / period * period + within % period) % (2 * count)).to_string()
    };
    let inputs = random.choice(["a, b", "a, b", "a, a", "a, (V){0}"]).unwrap();
    record(&format!("__builtin_shufflevector({inputs}, {})", (0..length).map(index).collect::<Vec<_>>().join(", ")))
}

fn arithmetic(vector: Vector, random: &mut Rng) -> String {
    let common = "a + b, a - b, a * b, -a, a == b, a != b, a < b, a <= b, a > b, a >= b, a + b[0], a * 3";
    let integer = "a & ~b, a | b, a ^ b, ~a, a / ((b & 15) + 1), a % ((b & 15) + 1), a / 7, a / DIVISOR, a % DIVISOR, a * 8, a << COUNT, a >> COUNT, \
                   a << (b & MASK), a >> (b & MASK), a << (b[0] & MASK), a >> (b[0] & MASK), a << 1 | a >> MASK";
    let own = if vector.is_float() { "a / b" } else { integer };
    let operations: Vec<&str> = common.split(", ").chain(own.split(", ")).collect();
    let (operation, bits) = (random.choice(operations).unwrap(), 8 * vector.lane_size);
    let divisor = format!("({}){}", vector.lane, random.choice([1, 2, 10, 16, 100, -3, -4, 127]).unwrap());
    record(
        &operation
            .replace("DIVISOR", &divisor)
            .replace("COUNT", &random.usize(..bits).to_string())
            .replace("MASK", &(bits - 1).to_string()),
    )
}

/// Lists lanes in an initializer, or assigns to some.
fn lanes(Vector { count, .. }: Vector, random: &mut Rng) -> String {
    let (style, changes) = (random.u8(..5), random.usize(1..4));
    let lane = |random: &mut Rng| match if style < 4 { random.u8(..=style) } else { 3 } {
        0 => format!("{}[{}]", random.choice(["a", "b"]).unwrap(), random.usize(..count)),
        1 => "0".into(),
        2 => random.u8(..100).to_string(),
        _ => "((__typeof__(a[0]) *)input[1])[1]".into(),
    };
    if random.bool() {
        let listed = if random.bool() { count } else { random.usize(1..=count) };
        return record(&format!("(V){{ {} }}", (0..listed).map(|_| lane(random)).collect::<Vec<_>>().join(", ")));
    }
    (0..changes).map(|_| format!("a[{}] = {};\n", random.usize(..count), lane(random))).collect::<String>()
        + &record("a")
}

fn conversion(from: Vector, random: &mut Rng) -> String {
    let (lane, lane_size) = random.choice(LANES).unwrap();
    let to = Vector { lane, lane_size, ..from };
    let in_range = if from.is_float() && !to.is_float() { "a = (V)((Mask)a & (a >= 0) & (a < 127));\n" } else { "" };
    to.typedef("To") + in_range + &record("__builtin_convertvector(a, To)")
}
