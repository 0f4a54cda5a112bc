//! Exact queries on discs, boxes and walls, eight at a time.

pub(crate) mod gap;
pub(crate) mod ray;
