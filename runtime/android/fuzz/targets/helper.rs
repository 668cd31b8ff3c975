#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tapgate_android::fuzz::helper(bytes));
