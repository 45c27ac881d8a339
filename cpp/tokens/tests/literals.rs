//! The values of literals, and the complaints about them.

use rucc_options::Options;
use rucc_tokens::Severity;
use rucc_tokens::literal::{self, Encoding, FloatSuffix, IntegerLength, NumberKind};

fn number(spelling: &str) -> Result<NumberKind, String> {
    let mut complaints = Vec::new();
    let number = literal::number(spelling.as_bytes(), &Options::default(), &mut complaints);
    number.map(|number| number.kind).ok_or_else(|| complaints.remove(0).text)
}

#[test]
fn integers() {
    use IntegerLength::*;
    for (spelling, expected) in [
        ("0", (0, false, Plain)),
        ("017LLu", (15, true, LongLong)),
        ("0xfEwb", (254, false, BitPrecise)),
        ("0b1'0l", (2, false, Long)),
    ] {
        let Ok(NumberKind::Integer { value: Some(value), unsigned, length, .. }) = number(spelling) else {
            panic!("{spelling}")
        };
        assert_eq!((value, unsigned, length), expected);
    }
    assert!(
        matches!(number(&"9".repeat(40)), Ok(NumberKind::Integer { value: None, digits, .. }) if digits.len() == 40)
    );
}

#[test]
fn floats() {
    use FloatSuffix::*;
    for (spelling, expected) in
        [("09.5", ("09.5", None)), ("1e-3fi", ("1e-3", Float)), ("0X.8p+1F64x", ("0x.8p+1", Float64x))]
    {
        let Ok(NumberKind::Float { text, suffix }) = number(spelling) else { panic!("{spelling}") };
        assert_eq!((&*text, suffix), expected);
    }
}

#[test]
fn malformed_numbers() {
    for (spelling, text) in [
        ("09", "octal"),
        ("1lL", "suffix \"lL\""),
        ("0x", "suffix \"x\""),
        ("1e+", "no digits"),
        ("0x1.0", "exponent"),
        ("1.2.3", "too many"),
    ] {
        assert!(number(spelling).is_err_and(|error| error.contains(text)), "{spelling}");
    }
}

#[test]
fn characters() {
    for (spelling, value) in
        [(r"'\377'", -1), ("'ab'", 0x6162), (r"u'\xffff'", 0xffff), (r"L'\xffffffff'", -1), ("U'é'", 0xe9)]
    {
        assert_eq!(literal::character(spelling.as_bytes(), &Options::default(), &mut Vec::new()), value, "{spelling}");
    }
}

#[test]
fn strings() {
    let decode = |spelling: &str, encoding| {
        let (mut units, mut complaints) = (Vec::new(), Vec::new());
        literal::append_string(spelling.as_bytes(), encoding, &Options::default(), &mut units, &mut complaints);
        (units, complaints.first().map(|complaint| complaint.severity))
    };
    assert_eq!(decode(r#""\1018\u00e9\n""#, Encoding::Plain), ("A8é\n".into(), None));
    assert_eq!(decode(r#"R"ab(\n)")ab""#, Encoding::Plain), (br#"\n)""#.into(), None));
    assert_eq!(decode("\"\u{10000}\"", Encoding::Utf16), (vec![0, 0xd8, 0, 0xdc], None));
    assert_eq!(decode(r#""\x100""#, Encoding::Plain), (vec![0], Some(Severity::Required(None))));
    assert_eq!(decode(r#""\ud800""#, Encoding::Plain).1, Some(Severity::Error));
}
