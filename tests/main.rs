//! End-to-end tests: the real binary, in a scratch folder.

#![allow(dead_code, reason = "the first commands have yet to use the shared helpers")]

mod conventions;
mod mjcf;
mod sandbox;
