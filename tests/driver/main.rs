//! The `rucc` command, as users and build systems meet it.

mod commands;
mod compiling;
mod failures;
mod linking;
mod make;
mod queries;
mod sandbox;
