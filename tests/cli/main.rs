//! Tests that run the program as a user would. They are one crate, to keep link times down.
#![cfg(test)]

mod containers;
mod harness;
mod reports;
mod rules;
mod settings;
