//! A fixed number of places for rays, so that any brain can drive any body.
//!
//! Slot k of n is for a ray that points k / n of a full turn to the left of ahead. So an input keeps its
//! meaning from one body to the next, as far as it can.

use std::f32::consts::TAU;

use nalgebra::UnitComplex;

use crate::{Blueprint, SensorMount};

/// Radians to the left of ahead, from −π to π.
pub(crate) fn bearing(slot: usize, slots: usize) -> f32 {
    let turns = slot as f32 / slots as f32;
    TAU * if turns > 0.5 { turns - 1.0 } else { turns }
}

impl Blueprint {
    /// Its rays in so many slots; `None` if it has more rays than that. Each takes the free slot nearest to
    /// where it points, and the best fits choose first.
    ///
    /// ```
    /// let slots = robogen_model::Body::dissertation().blueprint()?.in_slots(8).unwrap();
    /// let filled = Vec::from_iter((0..8).filter(|&slot| slots[slot].is_some()));
    /// assert_eq!(filled, [0, 1, 4, 7]); // Ahead, 45° to the left, behind and 45° to the right.
    /// # Ok::<(), robogen_model::BlueprintError>(())
    /// ```
    pub fn in_slots(&self, slots: usize) -> Option<Vec<Option<SensorMount>>> {
        let aims = Vec::from_iter((0..slots).map(|slot| UnitComplex::new(bearing(slot, slots))));
        let mut fits = Vec::new();
        for (ray, sensor) in self.sensors.iter().enumerate() {
            let likeness = |slot: usize| (sensor.pose.rotation / aims[slot]).cos_angle();
            fits.extend((0..slots).map(|slot| (likeness(slot), ray, slot)));
        }
        fits.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut unplaced = Vec::from_iter(self.sensors.iter().copied().map(Some));
        let mut filled = vec![None; slots];
        for (_, ray, slot) in fits {
            filled[slot] = filled[slot].or_else(|| unplaced[ray].take());
        }
        (self.sensors.len() <= slots).then_some(filled)
    }
}
