//! The colors that sensors report. Those below [`WALL_COLOR`] are for a task's own things.

/// Of walls and obstacles.
pub const WALL_COLOR: u8 = 5;
/// Of robots.
pub const ROBOT_COLOR: u8 = 6;
/// Of the marked patch of floor. No controller has an input for this color.
pub const PATCH_COLOR: u8 = 7;
