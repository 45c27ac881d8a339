//! The `rucc` command, as users and build systems meet it.

mod build_systems;
mod commands;
mod compiling;
mod failures;
mod linking;
mod profiling;
mod queries;
mod sandbox;
mod wrappers;
