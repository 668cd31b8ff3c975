//! End-to-end tests, on the real binary.
#![cfg(test)]

mod protocol;
mod support;
