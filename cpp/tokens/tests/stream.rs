//! What is written to the stream is what is read from it.

use rucc_options::Warning;
use rucc_tokens::*;
use std::io::{Read, Write};

const TOKEN_COUNT: u32 = 10_000;

fn spot(unit_line: u32, origin: Origin) -> Spot {
    Spot { unit_line, column: 5, length: 0, origin }
}

/// Many tokens `word`, then a number from a macro of a system header, then a warning about it.
fn write_unit(output: impl Write + 'static) {
    let (mut names, mut places, mut writer) = (Names::default(), Places::default(), Writer::new(Box::new(output)));
    for (first_unit_line, name, system) in [(1, "main.c", false), (TOKEN_COUNT + 1, "system.h", true)] {
        let file = places.add_file(name.as_bytes());
        places.add_segment(Segment { first_unit_line, file, first_line: 1, has_lines: true, included_at: 0, system });
    }
    let (word, number) = (names.intern(b"word"), names.intern(b"42"));
    for line in 1..=TOKEN_COUNT {
        writer.token((TokenKind::Identifier, word, spot(line, Origin::SOURCE)), line == 2, &names, &places).unwrap();
    }
    let origin = places.next_origin();
    places.add_expansion(Expansion { name: word, call: spot(7, Origin::SOURCE), outermost: origin });
    let in_macro = spot(TOKEN_COUNT + 3, origin);
    writer.token((TokenKind::Number, number, in_macro), false, &names, &places).unwrap();
    let loc = places.add_spot(in_macro);
    let message = Message::new(Severity::Required(Some(Warning::Undef)), loc, "text").with_note(loc, "note");
    writer.message(&message, &names, &places).unwrap();
    writer.finish(&names, &places).unwrap();
}

fn unit() -> impl Read + Send {
    let (input, output) = std::io::pipe().unwrap();
    std::thread::spawn(|| write_unit(output));
    input
}

fn next_token(reader: &mut Reader) -> Token {
    match reader.next_item() {
        Item::Token(token) => token,
        Item::Message(message) => panic!("{message:?}"),
    }
}

#[test]
fn tokens_keep_their_spellings_and_places() {
    let mut names = Names::default();
    let [_, keyword] = [names.intern(b"other"), names.intern(b"word")];
    let mut reader = Reader::new(Box::new(unit()), names);
    for line in 1..=TOKEN_COUNT {
        let token = next_token(&mut reader);
        assert_eq!((token.name, token.after_fallthrough_comment), (keyword, line == 2));
        assert_eq!(reader.places.expansion_place(token.loc), Place { file: FileId::MAIN, line, column: 5 });
    }
    let number = next_token(&mut reader);
    assert_eq!((reader.names.bytes(number.name), reader.places.expansion_place(number.loc).line), (&b"42"[..], 7));
    assert!(reader.places.in_system_header(number.loc) && !reader.places.expands_in_system_header(number.loc));
    let Item::Message(message) = reader.next_item() else { panic!("no message") };
    assert_eq!((message.severity, &*message.notes[0].text), (Severity::Required(Some(Warning::Undef)), "note"));
    assert_eq!([next_token(&mut reader).kind, next_token(&mut reader).kind], [TokenKind::Eof; 2]);
}

#[test]
fn a_stream_that_breaks_off_is_a_fatal_error() {
    let mut bytes = Vec::new();
    unit().read_to_end(&mut bytes).unwrap();
    bytes.truncate(100);
    let mut reader = Reader::new(Box::new(std::io::Cursor::new(bytes)), Names::default());
    assert!(matches!(reader.next_item(), Item::Message(message) if message.severity == Severity::Fatal));
    assert_eq!(next_token(&mut reader).kind, TokenKind::Eof);
}
