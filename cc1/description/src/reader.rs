//! Reads the parenthesised notation of machine descriptions and simplification rules. `;` starts a comment.

use crate::{Line, Result, Source};

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub line: Line,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// A bare word or number, such as `plus:SI`.
    Word(String),
    /// `"..."`, with `\"`, `\\`, `\n` and `\t` read.
    Text(String),
    /// `{ ... }`: Rust code, without the outer braces.
    Rust(String),
    /// `( ... )`
    List(Vec<Node>),
    /// `[ ... ]`
    Vector(Vec<Node>),
}

impl Node {
    /// The word that a list starts with.
    pub fn head(&self) -> Option<&str> {
        self.list().ok()?.first()?.word().ok()
    }

    pub fn word(&self) -> Result<&str> {
        if let Kind::Word(word) = &self.kind { Ok(word) } else { Err(self.line.error("expected a word")) }
    }

    /// The contents of a string or of a Rust block.
    pub fn text(&self) -> Result<&str> {
        if let Kind::Text(text) | Kind::Rust(text) = &self.kind {
            Ok(text)
        } else {
            Err(self.line.error("expected a string"))
        }
    }

    pub fn list(&self) -> Result<&[Node]> {
        if let Kind::List(nodes) = &self.kind { Ok(nodes) } else { Err(self.line.error("expected `(`")) }
    }

    pub fn vector(&self) -> Result<&[Node]> {
        if let Kind::Vector(nodes) = &self.kind { Ok(nodes) } else { Err(self.line.error("expected `[`")) }
    }
}

pub fn read(source: &Source) -> Result<Vec<Node>> {
    let line = Line { file: source.name.clone(), number: 1 };
    Reader { rest: source.text.chars().peekable(), line: line.clone() }.sequence(None, &line)
}

struct Reader<'a> {
    rest: std::iter::Peekable<std::str::Chars<'a>>,
    line: Line,
}

impl Reader<'_> {
    fn advance(&mut self) -> Option<char> {
        self.rest.next().inspect(|&character| self.line.number += usize::from(character == '\n'))
    }

    /// Reads nodes up to `closer`, or to the end of the file if there is none.
    fn sequence(&mut self, closer: Option<char>, opened: &Line) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        loop {
            let line = self.line.clone();
            let kind = match self.advance() {
                found if found == closer => return Ok(nodes),
                None => return Err(opened.error("this bracket is never closed")),
                Some(stray @ (')' | ']' | '}')) => return Err(line.error(format!("unexpected `{stray}`"))),
                Some(';') => {
                    while self.advance().is_some_and(|character| character != '\n') {}
                    continue;
                }
                Some(space) if space.is_whitespace() => continue,
                Some('(') => Kind::List(self.sequence(Some(')'), &line)?),
                Some('[') => Kind::Vector(self.sequence(Some(']'), &line)?),
                Some('"') => Kind::Text(self.text().ok_or(line.error("this string is never closed"))?),
                Some('{') => Kind::Rust(self.rust().ok_or(line.error("this brace is never closed"))?),
                Some(first) => Kind::Word(self.word(first)),
            };
            nodes.push(Node { kind, line });
        }
    }

    fn word(&mut self, first: char) -> String {
        let continues = |character: &char| !character.is_whitespace() && !"()[]{}\";".contains(*character);
        std::iter::successors(Some(first), |_| self.rest.next_if(continues)).collect()
    }

    fn text(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            text.push(match self.advance()? {
                '"' => return Some(text),
                '\\' => match self.advance()? {
                    'n' => '\n',
                    't' => '\t',
                    other => other,
                },
                other => other,
            });
        }
    }

    fn rust(&mut self) -> Option<String> {
        let (mut code, mut depth) = (String::new(), 0);
        loop {
            let character = self.advance()?;
            match character {
                '}' if depth == 0 => return Some(code),
                '}' => depth -= 1,
                '{' => depth += 1,
                _ => {}
            }
            code.push(character);
        }
    }
}
