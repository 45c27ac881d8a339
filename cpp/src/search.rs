//! Finds headers and keeps what is known about each file. The file system is asked about each path only once.

mod listing;

use crate::command_line::CommandLine;
use crate::headers;
use crate::source::{self, Text};
use listing::{Key, Listing};
use rucc_tokens::Name;
use rustc_hash::FxHashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

const STANDARD_DIRECTORIES: &[&str] =
    &["/usr/local/include/x86_64-linux-gnu", "/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"];

pub fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

struct Directory {
    /// `None` for the built-in headers.
    path: Option<Vec<u8>>,
    system: bool,
    /// The device and the inode, by which duplicates are told.
    identity: (u64, u64),
    listing: Listing,
}

impl Directory {
    fn at(path: Vec<u8>, system: bool) -> Option<Self> {
        if path == headers::DIRECTORY {
            return Some(Self { path: None, system: true, identity: (0, 0), listing: Listing::default() });
        }
        let metadata = fs::metadata(as_path(&path)).ok().filter(fs::Metadata::is_dir)?;
        Some(Self { path: Some(path), system, identity: (metadata.dev(), metadata.ino()), listing: Listing::default() })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileIndex(usize);

#[derive(Default)]
pub struct File {
    pub path: Vec<u8>,
    text: Option<Text>,
    pub modified: Option<SystemTime>,
    pub is_built_in: bool,
    /// While this macro is defined, including the file does nothing.
    pub guard: Option<Name>,
    pub was_entered: bool,
}

#[derive(Clone, Copy)]
pub struct Found {
    pub file: FileIndex,
    /// Where `#include_next` goes on from, for a file that was searched for.
    pub next_directory: Option<usize>,
    pub system: bool,
}

/// Where a search starts.
#[derive(Clone, Copy)]
pub enum Start {
    /// Beside a file, or in the working directory; then in every directory.
    Quoted(Option<FileIndex>),
    Angled,
    Directory(usize),
}

pub struct Search {
    directories: Vec<Directory>,
    /// The first directory for `<names>`.
    first_angled: usize,
    files: Vec<File>,
    by_path: FxHashMap<Vec<u8>, Option<FileIndex>>,
    /// The files under `#pragma once` or `#import`.
    once_only: Vec<FileIndex>,
    /// The file that was found last, still open for `text`.
    just_opened: Option<(FileIndex, fs::File, u64)>,
    trigraphs: bool,
}

impl std::ops::Index<FileIndex> for Search {
    type Output = File;

    fn index(&self, index: FileIndex) -> &File {
        &self.files[index.0]
    }
}

impl std::ops::IndexMut<FileIndex> for Search {
    fn index_mut(&mut self, index: FileIndex) -> &mut File {
        &mut self.files[index.0]
    }
}

impl Search {
    pub fn new(command_line: &CommandLine, trigraphs: bool) -> Self {
        let (directories, first_angled) = search_list(command_line);
        Self {
            directories,
            first_angled,
            files: Vec::new(),
            by_path: FxHashMap::default(),
            once_only: Vec::new(),
            just_opened: None,
            trigraphs,
        }
    }

    /// In the words that build systems look for. The built-in headers have no directory to name.
    pub fn print_list(&self) {
        let (quoted, angled) = self.directories.split_at(self.first_angled);
        for (brackets, directories) in [("\"...\"", quoted), ("<...>", angled)] {
            eprintln!("#include {brackets} search starts here:");
            for path in directories.iter().filter_map(|directory| directory.path.as_deref()) {
                eprintln!(" {}", as_path(path).display());
            }
        }
        eprintln!("End of search list.");
    }

    /// Reads the main file; `-` is standard input.
    pub fn main_file(&mut self, path: &[u8]) -> io::Result<(FileIndex, Text)> {
        let is_stdin = path == b"-";
        let text = is_stdin.then(|| source::read(io::stdin().lock(), 0, self.trigraphs)).transpose()?;
        let index = self.add(File { path: if is_stdin { b"<stdin>" } else { path }.into(), text, ..File::default() });
        Ok((index, self.text(index)?))
    }

    pub fn find(&mut self, name: &[u8], start: Start) -> io::Result<Option<Found>> {
        let mut path = Vec::with_capacity(128);
        if name.starts_with(b"/") {
            return Ok(self.probe(name)?.map(|file| Found { file, next_directory: None, system: false }));
        }
        let first = match start {
            Start::Quoted(Some(file)) if self[file].is_built_in => self.first_angled,
            Start::Quoted(beside) => {
                let beside = beside.map_or(&[][..], |file| &self[file].path);
                path.extend_from_slice(&beside[..memchr::memrchr(b'/', beside).map_or(0, |slash| slash + 1)]);
                path.extend_from_slice(name);
                if let Some(file) = self.probe(&path)? {
                    return Ok(Some(Found { file, next_directory: Some(0), system: false }));
                }
                0
            }
            Start::Angled => self.first_angled,
            Start::Directory(first) => first,
        };
        let key = Key::of(name);
        for index in first..self.directories.len() {
            let file = match &self.directories[index].path {
                None => self.built_in(name),
                Some(_) if self.directories[index].listing.rules_out(key) => None,
                Some(directory) => {
                    path.clone_from(directory);
                    if !path.ends_with(b"/") {
                        path.push(b'/');
                    }
                    let directory_length = path.len();
                    path.extend_from_slice(name);
                    let file = self.probe(&path)?;
                    if file.is_none() {
                        self.directories[index].listing.note_miss(as_path(&path[..directory_length]));
                    }
                    file
                }
            };
            if let Some(file) = file {
                return Ok(Some(Found {
                    file,
                    next_directory: Some(index + 1),
                    system: self.directories[index].system,
                }));
            }
        }
        Ok(None)
    }

    fn probe(&mut self, path: &[u8]) -> io::Result<Option<FileIndex>> {
        use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
        if let Some(&known) = self.by_path.get(path) {
            return Ok(known);
        }
        let index = match open(path) {
            Ok((handle, metadata)) => {
                let index = self.add(File { path: path.into(), modified: metadata.modified().ok(), ..File::default() });
                self.just_opened = Some((index, handle, metadata.len()));
                Some(index)
            }
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => None,
            Err(error) => return Err(error),
        };
        self.by_path.insert(path.into(), index);
        Ok(index)
    }

    /// Tools that read line markers know that there is no such file: ccache by the outer brackets, and Perl's
    /// `makedepend` by the word.
    fn built_in(&mut self, name: &[u8]) -> Option<FileIndex> {
        let text = headers::built_in(name)?;
        let path = [b"<built-in>/<", name, b">"].concat();
        if let Some(&Some(known)) = self.by_path.get(&path) {
            return Some(known);
        }
        let index = self.add(File { path: path.clone(), text: Some(text), is_built_in: true, ..File::default() });
        self.by_path.insert(path, Some(index));
        Some(index)
    }

    fn add(&mut self, file: File) -> FileIndex {
        self.files.push(file);
        FileIndex(self.files.len() - 1)
    }

    pub fn text(&mut self, index: FileIndex) -> io::Result<Text> {
        if let Some(text) = self[index].text {
            return Ok(text);
        }
        let (handle, size) = match self.just_opened.take() {
            Some((opened, handle, size)) if opened == index => (handle, size),
            _ => {
                let (handle, metadata) = open(&self[index].path)?;
                self[index].modified = metadata.modified().ok();
                (handle, metadata.len())
            }
        };
        let text = source::read(handle, size, self.trigraphs)?;
        self[index].text = Some(text);
        Ok(text)
    }

    pub fn mark_once_only(&mut self, index: FileIndex) {
        self.once_only.push(index);
    }

    /// Whether a file whose text has been read is once-only. As in gcc, files with one time and one text are the same.
    pub fn is_once_only(&self, index: FileIndex) -> bool {
        let essence = |index: FileIndex| (self[index].modified, self[index].text);
        self.once_only.iter().any(|&other| other == index || essence(other) == essence(index))
    }
}

fn open(path: &[u8]) -> io::Result<(fs::File, fs::Metadata)> {
    let handle = fs::File::open(as_path(path))?;
    let metadata = handle.metadata()?;
    if metadata.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { Ok((handle, metadata)) }
}

/// The directories that exist, in gcc's order, and the first one for `<names>`. A directory that is named twice keeps
/// its first place, except that a system directory keeps its place among the system ones.
fn search_list(command_line: &CommandLine) -> (Vec<Directory>, usize) {
    let sysroot = command_line.sysroot.as_deref().map_or(&[][..], OsStr::as_bytes);
    let sysroot = sysroot.strip_suffix(b"/").unwrap_or(sysroot);
    let add = |list: &mut Vec<Directory>, path: &[u8], system: bool| {
        let below_sysroot = path.strip_prefix(b"=").or(path.strip_prefix(b"$SYSROOT"));
        let path = below_sysroot.map_or_else(|| path.to_vec(), |rest| [sysroot, rest].concat());
        if let Some(directory) = Directory::at(path, system)
            && list.iter().all(|other| other.identity != directory.identity)
        {
            list.push(directory);
        }
    };
    let add_all = |list: &mut Vec<Directory>, paths: &[OsString], system: bool| {
        paths.iter().for_each(|path| add(list, path.as_bytes(), system));
    };
    let (mut quoted, mut angled, mut system) = (Vec::new(), Vec::new(), Vec::new());
    add_all(&mut quoted, &command_line.iquote, false);
    add_all(&mut angled, &command_line.directories, false);
    add_all(&mut angled, &directories_in("CPATH"), false);
    add_all(&mut system, &command_line.isystem, true);
    add_all(&mut system, &directories_in("C_INCLUDE_PATH"), true);
    if !command_line.nostdinc {
        add(&mut system, headers::DIRECTORY, true);
        STANDARD_DIRECTORIES.iter().for_each(|path| add(&mut system, &[sysroot, path.as_bytes()].concat(), true));
    }
    add_all(&mut system, &command_line.idirafter, true);
    for list in [&mut quoted, &mut angled] {
        list.retain(|directory| system.iter().all(|other| other.identity != directory.identity));
    }
    let first_angled = quoted.len();
    (quoted.into_iter().chain(angled).chain(system).collect(), first_angled)
}

/// An empty element of the variable stands for the working directory.
fn directories_in(variable: &str) -> Vec<OsString> {
    let Some(value) = std::env::var_os(variable).filter(|value| !value.is_empty()) else { return Vec::new() };
    let paths = std::env::split_paths(&value).map(std::path::PathBuf::into_os_string);
    paths.map(|path| if path.is_empty() { ".".into() } else { path }).collect()
}
