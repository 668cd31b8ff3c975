//! What goes wrong around the host: adb, phones, shims, the disk, the program and the database.

mod adb;
#[cfg(unix)]
mod kills;
mod processes;
mod storage;
