//! Decodes the stream.

use super::{flag, severity, tag};
use crate::{
    Expansion, FileId, Loc, MacroDirective, Message, Name, Names, Origin, Places, Segment, Severity, Spot, Token,
    TokenKind,
};
use rucc_options::Warning;
use std::io::Read;

pub enum Item {
    Token(Token),
    Message(Box<Message>),
}

/// Decodes the stream as it arrives.
///
/// Only identifiers enter the hash table of `names`: `Names::intern` does not find the stream's other spellings.
pub struct Reader {
    pub names: Names,
    pub places: Places,
    input: Box<dyn Read + Send>,
    chunk: Chunk,
    /// The name and the length of each spelling, by the stream's number for it.
    spellings: Vec<(Name, u16)>,
    previous: Spot,
    eof: Option<Token>,
}

#[derive(Default)]
struct Chunk {
    bytes: Vec<u8>,
    position: usize,
}

impl Chunk {
    #[inline]
    fn take(&mut self, count: usize) -> Option<&[u8]> {
        let bytes = self.bytes.get(self.position..self.position + count)?;
        self.position += count;
        Some(bytes)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    #[inline]
    fn word(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn counted_bytes(&mut self) -> Option<&[u8]> {
        let count = self.word()?;
        self.take(count as usize)
    }
}

impl Reader {
    /// `names` may already hold spellings, such as keywords, which keep their numbers.
    pub fn new(input: Box<dyn Read + Send>, names: Names) -> Self {
        Self {
            names,
            places: Places::default(),
            input,
            chunk: Chunk::default(),
            spellings: Vec::new(),
            previous: Spot::default(),
            eof: None,
        }
    }

    /// Gives `Eof` for ever at the end. A stream that breaks off gives a fatal message first.
    #[inline]
    pub fn next_item(&mut self) -> Item {
        let kind = self.chunk.bytes.get(self.chunk.position).and_then(|&byte| TokenKind::ALL.get(usize::from(byte)));
        let item = match kind {
            Some(&kind) => self.token(kind).map(Item::Token),
            None => self.item_after_other_records(),
        };
        item.unwrap_or_else(|| self.break_off())
    }

    #[inline]
    fn token(&mut self, kind: TokenKind) -> Option<Token> {
        let (flags, column, (name, length)) = self.named_record(kind == TokenKind::Identifier)?;
        let mut spot = Spot { column, length, ..self.previous };
        if flags & flag::MOVED != 0 {
            spot.unit_line = self.chunk.word()?;
            spot.origin = Origin(self.chunk.word()?);
        }
        self.previous = spot;
        let after_fallthrough_comment = flags & flag::FALLTHROUGH != 0;
        Some(Token { kind, after_fallthrough_comment, name, loc: self.places.add_spot(spot) })
    }

    /// The flags, the column and the spelling.
    #[inline]
    fn named_record(&mut self, is_identifier: bool) -> Option<(u8, u16, (Name, u16))> {
        let record = u64::from_le_bytes(self.chunk.array()?);
        let (flags, column, number) = ((record >> 8) as u8, (record >> 16) as u16, (record >> 32) as usize);
        let spelling = match flags & flag::NEW_SPELLING {
            0 => *self.spellings.get(number)?,
            _ => self.new_spelling(number, is_identifier)?,
        };
        Some((flags, column, spelling))
    }

    fn new_spelling(&mut self, length: usize, is_identifier: bool) -> Option<(Name, u16)> {
        let bytes = self.chunk.take(length)?;
        let name = if is_identifier { self.names.intern(bytes) } else { self.names.add_unique(bytes) };
        let spelling = (name, length.try_into().unwrap_or(u16::MAX));
        self.spellings.push(spelling);
        Some(spelling)
    }

    fn item_after_other_records(&mut self) -> Option<Item> {
        loop {
            if let Some(eof) = self.eof {
                return Some(Item::Token(eof));
            }
            match self.chunk.bytes.get(self.chunk.position).copied() {
                None => self.read_chunk()?,
                Some(tag::FILE) => {
                    self.chunk.take(1);
                    self.places.add_file(self.chunk.counted_bytes()?);
                }
                Some(tag::SEGMENT) => self.segment()?,
                Some(tag::EXPANSION) => self.expansion()?,
                Some(tag::MACRO_DIRECTIVE) => self.macro_directive()?,
                Some(tag::MESSAGE) => return self.message().map(|message| Item::Message(Box::new(message))),
                Some(tag::END) => self.end(),
                Some(kind) => return self.token(*TokenKind::ALL.get(usize::from(kind))?).map(Item::Token),
            }
        }
    }

    fn read_chunk(&mut self) -> Option<()> {
        const LARGEST_CHUNK: u32 = 1 << 31;
        let mut header = [0; 4];
        self.input.read_exact(&mut header).ok()?;
        let length = Some(u32::from_le_bytes(header)).filter(|&length| length < LARGEST_CHUNK)?;
        self.chunk.position = 0;
        self.chunk.bytes.resize(length as usize, 0);
        self.input.read_exact(&mut self.chunk.bytes).ok()
    }

    fn segment(&mut self) -> Option<()> {
        let [_, system, has_lines] = self.chunk.array()?;
        self.places.add_segment(Segment {
            first_unit_line: self.chunk.word()?,
            file: FileId::from_bits(self.chunk.word()?),
            first_line: self.chunk.word()?,
            included_at: self.chunk.word()?,
            system: system != 0,
            has_lines: has_lines != 0,
        });
        Some(())
    }

    fn expansion(&mut self) -> Option<()> {
        let (_, column, (name, length)) = self.named_record(true)?;
        let call = Spot { unit_line: self.chunk.word()?, column, length, origin: Origin(self.chunk.word()?) };
        self.places.add_expansion(Expansion { name, call, outermost: Origin(self.chunk.word()?) });
        Some(())
    }

    fn macro_directive(&mut self) -> Option<()> {
        let ([_, defines], unit_line) = (self.chunk.array()?, self.chunk.word()?);
        let text = self.chunk.counted_bytes()?.into();
        self.places.macro_directives.push(MacroDirective { unit_line, defines: defines != 0, text });
        Some(())
    }

    fn message(&mut self) -> Option<Message> {
        let [_, code, after_token] = self.chunk.array()?;
        let warning = Warning::ALL.get(self.chunk.word()? as usize).copied();
        let severity = match code {
            severity::FATAL => Severity::Fatal,
            severity::ERROR => Severity::Error,
            severity::REQUIRED => Severity::Required(warning),
            severity::WARNING => Severity::Warning(warning),
            severity::NOTE => Severity::Note,
            _ => return None,
        };
        let note_count = self.chunk.word()?;
        let (loc, text) = self.located_text()?;
        let mut message = Message::new(severity, loc, text);
        message.after_token = after_token != 0;
        for _ in 0..note_count {
            let (loc, text) = self.located_text()?;
            message = message.with_note(loc, text);
        }
        Some(message)
    }

    fn located_text(&mut self) -> Option<(Loc, String)> {
        let spot = Spot {
            unit_line: self.chunk.word()?,
            column: self.chunk.word()? as u16,
            length: self.chunk.word()? as u16,
            origin: Origin(self.chunk.word()?),
        };
        Some((self.places.add_spot(spot), String::from_utf8_lossy(self.chunk.counted_bytes()?).into_owned()))
    }

    /// As in gcc, the end of the input is placed at the last token.
    fn end(&mut self) {
        self.chunk = Chunk::default();
        let (name, loc) = (self.names.intern(b""), self.places.add_spot(self.previous));
        self.eof = Some(Token { kind: TokenKind::Eof, after_fallthrough_comment: false, name, loc });
    }

    #[cold]
    fn break_off(&mut self) -> Item {
        self.end();
        let text = "the preprocessor's token stream is cut short or damaged";
        Item::Message(Box::new(Message::new(Severity::Fatal, Loc::UNKNOWN, text)))
    }
}
