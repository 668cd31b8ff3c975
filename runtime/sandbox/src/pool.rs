//! Memory that is wiped after a call and used again, which is quicker than mapping it anew.

use wasmtime::{Enabled, Engine, PoolingAllocationConfig};

use crate::MOST_MEMORY_BYTES;
use crate::limits::MOST_PARTS;

/// How many calls at once use the pool. Each reserves gigabytes of address space; any more map their own.
pub(crate) const POOLED_CALLS: usize = 8;

/// A Rust pack has one memory and two tables. A pack with more memories or tables does not load into the pool.
const TABLES: u32 = 4;

/// Enough for the two or three packs of one action, and little enough to keep while idle.
const WARM_SLOTS: u32 = 4;
const WARM_BYTES: usize = 256 << 10;

/// `None` if there is no address space for it, or the system cannot tell which pages a call wrote.
pub(crate) fn engine() -> Option<Engine> {
    // With room to spare, so that a call that was let in always finds a slot.
    let slots = 2 * POOLED_CALLS as u32;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_stacks(slots).total_memories(slots).total_tables(slots * TABLES);
    pool.total_core_instances(slots * MOST_PARTS as u32);
    pool.max_memories_per_component(1).max_tables_per_component(TABLES);
    // So that only the limiter stops a table from growing.
    pool.table_elements(MOST_MEMORY_BYTES / size_of::<usize>());
    pool.max_unused_warm_slots(WARM_SLOTS).pagemap_scan(Enabled::Yes);
    pool.linear_memory_keep_resident(WARM_BYTES).table_keep_resident(WARM_BYTES);
    Engine::new(crate::cache::config().allocation_strategy(pool)).ok()
}
