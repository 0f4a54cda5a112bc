//! The geometry of the target area.

use nalgebra::{Point2, Vector2};
use serde::{Deserialize, Serialize};
use swarm_sim::Rect;

/// The target area. By default it is a strip along the south wall.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TargetSettings {
    /// How far the target area reaches from the south wall, in meters.
    #[serde(rename = "arena.target_depth")]
    pub depth: f32,
    /// Another target area, instead of that strip. Objects that are placed at random may start in it.
    #[serde(skip)]
    pub area: Option<Rect>,
    /// How far a team must move a resource to earn its value, in meters. None is from the far wall to the middle
    /// of the target area.
    #[serde(rename = "arena.fitness_distance")]
    pub fitness_distance: Option<f32>,
}

impl Default for TargetSettings {
    fn default() -> Self {
        Self { depth: 2.0, area: None, fitness_distance: None }
    }
}

impl TargetSettings {
    /// This target area on a floor that is centered on the origin.
    pub fn on_floor(self, floor: Rect) -> ArenaSettings {
        let size = floor.max - floor.min;
        ArenaSettings { width: size.x, length: size.y, target: self }
    }
}

/// A walled floor and its target area.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ArenaSettings {
    /// Meters from west to east.
    pub width: f32,
    /// Meters from south to north.
    pub length: f32,
    /// The target area.
    pub target: TargetSettings,
}

impl ArenaSettings {
    /// The target area. The origin is the arena's center.
    #[inline]
    pub fn target_area(&self) -> Rect {
        self.target.area.unwrap_or(Rect::new(
            [-self.width / 2.0, -self.length / 2.0],
            [self.width / 2.0, self.target.depth - self.length / 2.0],
        ))
    }

    /// The unit direction from a point to the target area; south from inside it.
    pub(crate) fn direction_to_target(&self, from: Point2<f32>) -> Vector2<f32> {
        // Aim a little inside the target, so that its edge is crossed. A side along a wall is never crossed.
        let Rect { min, max } = self.target_area();
        let half = Vector2::new(self.width, self.length) / 2.0;
        let inset = ((max - min) / 2.0).inf(&Vector2::repeat(0.25));
        let offset = Vector2::from_fn(|axis, _| {
            let low =
                if min[axis] > 1e-3 - half[axis] { min[axis] + inset[axis] } else { f32::MIN };
            let high =
                if max[axis] < half[axis] - 1e-3 { max[axis] - inset[axis] } else { f32::MAX };
            from[axis].max(low).min(high) - from[axis]
        });
        offset.try_normalize(0.0).unwrap_or(-Vector2::y())
    }

    /// Where objects are placed at random: the floor outside the target strip.
    pub fn field(&self) -> Rect {
        let south =
            if self.target.area.is_some() { -self.length / 2.0 } else { self.target_area().max.y };
        Rect::new([-self.width / 2.0, south], [self.width / 2.0, self.length / 2.0])
    }

    /// The distance that earns a resource's value.
    #[inline]
    pub fn full_distance(&self) -> f32 {
        self.target.fitness_distance.unwrap_or(self.length - self.target.depth / 2.0)
    }
}
