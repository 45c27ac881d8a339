//! Encodes the stream.

use super::{flag, severity, tag};
use crate::{FileId, Message, Name, Names, Origin, Places, Severity, Spot, TokenKind};
use std::io::{self, Write};

/// Small enough for cc1 to start early and for several chunks to fit in a pipe.
const CHUNK_SIZE: usize = 16 * 1024;
const CHUNK_HEADER: usize = 4;
const UNSENT: u32 = u32::MAX;

pub struct Writer {
    output: Box<dyn Write>,
    chunk: Vec<u8>,
    /// The stream's number for each name, or `UNSENT`.
    numbers: Vec<u32>,
    spellings_sent: u32,
    files_sent: usize,
    segments_sent: usize,
    expansions_sent: usize,
    previous: (u32, Origin),
}

impl Writer {
    pub fn new(output: Box<dyn Write>) -> Self {
        let mut chunk = Vec::with_capacity(CHUNK_SIZE + 1024);
        chunk.resize(CHUNK_HEADER, 0);
        Self {
            output,
            chunk,
            numbers: Vec::new(),
            spellings_sent: 0,
            files_sent: 0,
            segments_sent: 0,
            expansions_sent: 0,
            previous: (0, Origin::SOURCE),
        }
    }

    /// The length in `spot` is not sent: the reader takes it from the spelling.
    #[inline(always)]
    pub fn token(
        &mut self,
        (kind, name, spot): (TokenKind, Name, Spot),
        after_fallthrough_comment: bool,
        names: &Names,
        places: &Places,
    ) -> io::Result<()> {
        let mut flags = if after_fallthrough_comment { flag::FALLTHROUGH } else { 0 };
        if (spot.unit_line, spot.origin) != self.previous {
            self.previous = (spot.unit_line, spot.origin);
            flags |= flag::MOVED;
            if spot.origin.ordinal() > self.expansions_sent || places.segments.len() > self.segments_sent {
                self.catch_up(names, places);
            }
        }
        self.named_record([kind as u8, flags], spot.column, name, names);
        if flags & flag::MOVED != 0 {
            self.words([spot.unit_line, spot.origin.0]);
        }
        if self.chunk.len() >= CHUNK_SIZE { self.flush() } else { Ok(()) }
    }

    pub fn message(&mut self, message: &Message, names: &Names, places: &Places) -> io::Result<()> {
        self.catch_up(names, places);
        let (code, warning) = match message.severity {
            Severity::Fatal => (severity::FATAL, None),
            Severity::Error => (severity::ERROR, None),
            Severity::Required(warning) => (severity::REQUIRED, warning),
            Severity::Warning(warning) => (severity::WARNING, warning),
            Severity::Note => (severity::NOTE, None),
        };
        self.chunk.extend([tag::MESSAGE, code, message.after_token.into()]);
        self.words([warning.map_or(u32::MAX, |warning| warning as u32), message.notes.len() as u32]);
        let notes = message.notes.iter().map(|note| (note.loc, &note.text));
        for (loc, text) in [(message.loc, &message.text)].into_iter().chain(notes) {
            let spot = places.spot(loc);
            self.words([spot.unit_line, spot.column.into(), spot.length.into(), spot.origin.0]);
            self.counted_bytes(text.as_bytes());
        }
        if self.chunk.len() >= CHUNK_SIZE { self.flush() } else { Ok(()) }
    }

    pub fn finish(&mut self, names: &Names, places: &Places) -> io::Result<()> {
        self.catch_up(names, places);
        for directive in &places.macro_directives {
            self.chunk.extend([tag::MACRO_DIRECTIVE, directive.defines.into()]);
            self.words([directive.unit_line]);
            self.counted_bytes(&directive.text);
        }
        self.chunk.push(tag::END);
        self.flush()
    }

    /// Whether the expansion `origin` has been written.
    pub fn has_sent(&self, origin: Origin) -> bool {
        origin.ordinal() <= self.expansions_sent
    }

    /// Sends the files, segments and expansions that the reader lacks.
    #[inline(never)]
    fn catch_up(&mut self, names: &Names, places: &Places) {
        for file in self.files_sent..places.file_count() {
            self.chunk.push(tag::FILE);
            self.counted_bytes(places.file_name(FileId::from_u32(file as u32)));
        }
        for segment in &places.segments[self.segments_sent..] {
            self.chunk.extend([tag::SEGMENT, segment.system.into(), segment.has_lines.into()]);
            self.words([segment.first_unit_line, segment.file.as_u32(), segment.first_line, segment.included_at]);
        }
        for expansion in &places.expansions[self.expansions_sent..] {
            self.named_record([tag::EXPANSION, 0], expansion.call.column, expansion.name, names);
            self.words([expansion.call.unit_line, expansion.call.origin.0, expansion.outermost.0]);
        }
        self.files_sent = places.file_count();
        self.segments_sent = places.segments.len();
        self.expansions_sent = places.expansions.len();
    }

    #[inline(always)]
    fn named_record(&mut self, [tag, flags]: [u8; 2], column: u16, name: Name, names: &Names) {
        let head = u32::from(tag) | u32::from(flags) << 8 | u32::from(column) << 16;
        match self.numbers.get(name.as_u32() as usize) {
            Some(&number) if number != UNSENT => self.words([head, number]),
            _ => self.record_with_spelling(head, name, names),
        }
    }

    #[inline(never)]
    fn record_with_spelling(&mut self, head: u32, name: Name, names: &Names) {
        self.numbers.resize(names.count(), UNSENT);
        self.numbers[name.as_u32() as usize] = self.spellings_sent;
        self.spellings_sent += 1;
        self.words([head | u32::from(flag::NEW_SPELLING) << 8]);
        self.counted_bytes(names.bytes(name));
    }

    #[inline]
    fn words<const N: usize>(&mut self, words: [u32; N]) {
        self.chunk.extend_from_slice(words.map(u32::to_le_bytes).as_flattened());
    }

    fn counted_bytes(&mut self, bytes: &[u8]) {
        self.words([bytes.len() as u32]);
        self.chunk.extend_from_slice(bytes);
    }

    #[inline(never)]
    fn flush(&mut self) -> io::Result<()> {
        let length = (self.chunk.len() - CHUNK_HEADER) as u32;
        self.chunk[..CHUNK_HEADER].copy_from_slice(&length.to_le_bytes());
        let result = self.output.write_all(&self.chunk);
        self.chunk.truncate(CHUNK_HEADER);
        result
    }
}
