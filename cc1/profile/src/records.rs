//! What notes and data share: little-endian words, and records of a tag, a length in bytes, and the contents.

pub const NOTES_MAGIC: u32 = u32::from_be_bytes(*b"gcno");
pub const DATA_MAGIC: u32 = u32::from_be_bytes(*b"gcda");
/// gcc 12.2.
pub const VERSION: u32 = u32::from_be_bytes(*b"B22*");

pub mod tag {
    pub const FUNCTION: u32 = 0x0100_0000;
    pub const BLOCKS: u32 = 0x0141_0000;
    pub const ARCS: u32 = 0x0143_0000;
    pub const LINES: u32 = 0x0145_0000;
    pub const COUNTERS: u32 = 0x01a1_0000;
    pub const SUMMARY: u32 = 0xa100_0000;
}

pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn new(magic: u32, stamp: u32) -> Self {
        let mut writer = Self(Vec::new());
        writer.words([magic, VERSION, stamp, stamp]);
        writer
    }

    pub fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        self.0.extend(words.into_iter().flat_map(u32::to_le_bytes));
    }

    pub fn string(&mut self, text: &[u8]) {
        self.words([text.len() as u32 + 1]);
        self.0.extend(text.iter().chain(&[0]));
    }

    pub fn record(&mut self, tag: u32, contents: impl FnOnce(&mut Self)) {
        self.words([tag, 0]);
        let start = self.0.len();
        contents(self);
        let length = (self.0.len() - start) as u32;
        self.0[start - 4..start].copy_from_slice(&length.to_le_bytes());
    }
}
