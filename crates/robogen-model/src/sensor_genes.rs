//! The ranges of a robot's color sensors, as genes.

use serde::{Deserialize, Serialize};

/// How many colors' sensors evolve: the first five of the seven.
pub const SENSOR_GENES: usize = 5;

/// One gene in [−1, 1] for the sensors of each evolving color.
///
/// Above 0 a gene is their range, as a share of the ray's. At or below 0 they are off.
///
/// ```
/// let genes = robogen_model::SensorGenes([1.0, 0.5, 0.0, -0.3, -1.0]);
/// assert_eq!((genes.range(1), genes.range(2)), (Some(0.5), None));
/// assert_eq!((genes.active_share(), genes.mean_range()), (0.4, 0.75));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SensorGenes(pub [f32; SENSOR_GENES]);

impl Default for SensorGenes {
    /// Every sensor on, at full range.
    fn default() -> Self {
        Self([1.0; SENSOR_GENES])
    }
}

impl SensorGenes {
    /// The range of a color's sensors as a share of the ray's, or `None` if they are off. Colors that
    /// do not evolve have full range.
    pub fn range(&self, color: usize) -> Option<f32> {
        let gene = self.0.get(color).copied().unwrap_or(1.0);
        (gene > 0.0).then(|| gene.min(1.0))
    }

    /// The share of the evolving colors whose sensors are on.
    pub fn active_share(&self) -> f64 {
        self.ranges().count() as f64 / SENSOR_GENES as f64
    }

    /// The mean range of those that are on; 0 if none is.
    pub fn mean_range(&self) -> f64 {
        self.ranges().fold(0.0, |sum, range| sum + range) / self.ranges().count().max(1) as f64
    }

    fn ranges(&self) -> impl Iterator<Item = f64> {
        (0..SENSOR_GENES).filter_map(|color| self.range(color)).map(f64::from)
    }
}

impl AsRef<[f32]> for SensorGenes {
    fn as_ref(&self) -> &[f32] {
        &self.0
    }
}

impl AsMut<[f32]> for SensorGenes {
    fn as_mut(&mut self) -> &mut [f32] {
        &mut self.0
    }
}
