//! What the benchmarks share: a home, an MCP client, the rig and a little arithmetic.

mod client;
mod home;
pub mod rig;
mod wire;

use std::thread::ScopedJoinHandle;
use std::time::Duration;

pub use client::{Client, Protocol, TimedResult};
pub use home::{Home, Host, program, stdout_of};

pub fn median<T: Copy + Default + Ord>(samples: &[T]) -> T {
    percentile(samples, 50)
}

pub fn percentile<T: Copy + Default + Ord>(samples: &[T], percent: usize) -> T {
    let mut sorted = samples.to_vec();
    sorted.sort();
    sorted.get(sorted.len() * percent / 100).or(sorted.last()).copied().unwrap_or_default()
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub fn joined<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
