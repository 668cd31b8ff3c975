//! End-to-end tests, on the real binary.
#![cfg(test)]

mod activity;
mod airi;
mod apps;
mod asking;
mod authoring;
mod blocks;
mod calls;
mod command_line;
mod conformance;
mod consent;
mod console;
mod debug;
mod desktop;
mod device;
mod devices;
mod distribution;
mod drawn;
mod faults;
mod flows;
mod gateway;
mod helper;
mod host_tools;
mod http;
mod keeping;
mod layers;
mod learn;
mod learn_again;
mod library;
mod many_phones;
mod ocr;
mod packs;
mod permissions;
mod privacy;
mod protocol;
mod reach;
mod references;
#[cfg(target_os = "linux")]
mod rig;
mod settling;
mod setup;
mod suites;
mod support;
mod testers_job;
mod ui;
mod undo;
