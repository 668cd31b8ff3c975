//! Fetches, signs and publishes packs.
