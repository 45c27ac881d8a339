use crate::{Description, headers, patterns};
use rucc_description::{Result, Source};

fn read(rows: &str) -> Result<Description> {
    Description::read(&[Source::new("test.def", &format!("section wide.h\nsection narrow.h sse2 wide.h avx2\n{rows}"))])
}

#[test]
fn one_row_covers_widths_and_both_kinds_of_choice() {
    let description = read("I _mm*_[add|sub]s_epi{8|16}(I +a, \\\n I b) : vp[add|sub]s{b|w}").unwrap();
    assert_eq!(description.intrinsics.len(), 8);
    let last = description.intrinsics.last().unwrap();
    assert_eq!((&*last.name, &*last.home.header, last.result.ty.mode()), ("_mm256_subs_epi16", "wide.h", "V4DI"));
}

#[test]
fn expressions_become_inline_functions() {
    let description = read("I _mm*_set_epi64x(i64 falling) = (I){rising}").unwrap();
    let text = headers::text(&description.headers[1], &description);
    assert!(text.contains("__m128i _mm_set_epi64x(long long __e1, long long __e0) { return (__m128i){__e0, __e1}; }"));
}

#[test]
fn only_the_legacy_form_destroys_its_first_operand() {
    let text = patterns::derive(&read("I _mm*_a(I +a, I b, int n<256) : vpalignr").unwrap()).machine_description.text;
    assert!(text.contains(r#"V2DI 1 "reg" "V""#) && text.contains(r#""%vpalignr %3,%2,%d1%0""#), "{text}");
    assert!(text.contains(r#"V4DI 1 "reg" "x""#) && text.contains(r#""vpalignr %3,%2,%d1%0""#), "{text}");
}

#[test]
fn mistakes_name_their_line() {
    for (rows, expected) in [
        ("\nJ f(I a) : x", "test.def:4: error: unknown type `J`"),
        ("I f{a|b|c}(I a) : x{a|b}", "test.def:3: error: `{a|b}` needs 3 choices, like the others"),
        ("I f{|}(I a) : x", "test.def:3: error: `f` is defined twice"),
        ("I f(int n<4, I a) : x", "test.def:3: error: only the last parameter can be a constant"),
        ("I f(int n<300) : x", "test.def:3: error: `300` is not `scale`, `count` or a limit up to 256"),
        ("section a.h sse b.h avx\nI _mm256_f() : x", "test.def:4: error: no section starts the header `b.h`"),
    ] {
        assert_eq!(read(rows).err().unwrap().to_string(), expected);
    }
}
