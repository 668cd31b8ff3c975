//! What one call of a pack may use.

use wasmtime::ResourceLimiter;

use crate::Fault;

/// Summed over all memories and tables. A Python pack starts at about 50 MB.
pub const MOST_MEMORY_BYTES: usize = 256 << 20;

/// As sent, with binary content in base64. The strictest client drops a larger result.
pub const MOST_REPLY_BYTES: usize = 1 << 20;

/// What the host will copy out of a pack in one go, so that a huge reply is refused before it is read.
pub(crate) const MOST_COPIED_BYTES: usize = 8 << 20;

/// WASI streams and timers open at once.
pub(crate) const MOST_HANDLES: usize = 1024;

pub(crate) const MOST_RANDOM_BYTES: u64 = 1 << 20;

/// A Python pack links about thirty core modules.
pub(crate) const MOST_PARTS: usize = 128;

/// wasmtime's own limiter counts each memory by itself.
#[derive(Default)]
pub(crate) struct Limiter {
    bytes: usize,
}

impl Limiter {
    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MOST_MEMORY_BYTES {
            return Err(Fault::Memory.into());
        }
        Ok(true)
    }
}

impl ResourceLimiter for Limiter {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        MOST_PARTS
    }

    fn tables(&self) -> usize {
        MOST_PARTS
    }

    fn memories(&self) -> usize {
        // Each reserves gigabytes of address space.
        4
    }
}
