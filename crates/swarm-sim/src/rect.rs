//! Upright rectangles on the floor.

use nalgebra::Point2;
use serde::{Deserialize, Serialize};

/// A rectangle whose sides run along the walls, in meters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// The south-west corner.
    pub min: Point2<f32>,
    /// The north-east corner.
    pub max: Point2<f32>,
}

impl Rect {
    /// The rectangle between a south-west and a north-east corner.
    pub fn new(min: [f32; 2], max: [f32; 2]) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// Whether the point is inside or on the edge.
    #[inline]
    pub fn contains(&self, point: Point2<f32>) -> bool {
        (point.x >= self.min.x)
            & (point.x <= self.max.x)
            & (point.y >= self.min.y)
            & (point.y <= self.max.y)
    }

    /// Its middle.
    pub fn center(&self) -> Point2<f32> {
        nalgebra::center(&self.min, &self.max)
    }

    /// With every side moved outward by `margin` meters.
    #[must_use]
    pub fn grown(&self, margin: f32) -> Self {
        Self { min: self.min.map(|v| v - margin), max: self.max.map(|v| v + margin) }
    }
}
