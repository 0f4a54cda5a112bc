//! What is noted of a robot's lifetime, and where that falls on the map.

/// Cells along each axis of the paper's map.
pub const MAP_CELLS: u32 = 15;

/// Each axis of the paper's map runs from 0 to this, so that a value v falls in cell ⌊14.5 v⌋.
pub const MAP_EXTENT: f64 = 15.0 / 14.5;

/// One robot's lifetime.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Record {
    /// How many tokens of each type it collected.
    pub collected: [u32; 2],
    /// The farthest that it got from its start, in meters.
    pub farthest: f32,
    /// That distance, as a share of a little more than the farthest that it could have got.
    pub roaming: f32,
}

impl Record {
    /// Its tokens of both types, which are its fitness.
    pub fn tokens(&self) -> f64 {
        self.collected.map(f64::from).iter().sum()
    }

    /// The share of its tokens that were of the first type, or 0.5 if it has none; and its `roaming`.
    ///
    /// ```
    /// let record = token_task::Record { collected: [3, 1], farthest: 10.0, roaming: 0.5 };
    /// assert_eq!(record.behavior(), [0.75, 0.5]);
    /// ```
    pub fn behavior(&self) -> [f64; 2] {
        let share =
            if self.tokens() > 0.0 { f64::from(self.collected[0]) / self.tokens() } else { 0.5 };
        [share, self.roaming.into()]
    }
}
