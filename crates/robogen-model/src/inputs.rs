//! A controller's inputs: which sensor feeds which, and what the sensors read at one step.

use std::ops::Range;

use crate::{Blueprint, ControllerError, SensorKind};

/// The network counts readings in signed 32-bit lanes.
const MAX_READINGS: usize = i32::MAX as usize;

/// How many colors a sensor set tells apart.
pub const COLORS: usize = 7;

/// The color of a reading that has none. Any higher one means the same.
pub const NO_COLOR: u32 = COLORS as u32;

/// Which inputs each sensor feeds: one for its level and then, if it sees color, one for each of the
/// [`COLORS`].
///
/// ```
/// use robogen_model::{Body, Reading};
///
/// let layout = Body::dissertation().blueprint()?.input_layout();
/// assert_eq!(layout.inputs(), 33);
/// let reading = Reading { robot: 0, sensor: 1, level: 0.25, color: 2 };
/// assert_eq!(Vec::from_iter(layout.values(reading)), [(8, 0.25), (11, 1.0)]);
/// # Ok::<(), robogen_model::BlueprintError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputLayout {
    sensors: Vec<Range<usize>>,
    /// For each color, whether anything has it.
    colors: [bool; COLORS],
    outputs: usize,
    /// For each ray of a blueprint, whole degrees to the left of ahead.
    bearings: Vec<i16>,
    /// How many of the first sensors are slots that any ray may fill.
    slots: Option<usize>,
}

impl InputLayout {
    /// For sensors of these kinds, in order.
    pub fn new(sensors: impl IntoIterator<Item = SensorKind>) -> Self {
        let take = |end: &mut usize, kind| {
            let start = *end;
            *end += if kind == SensorKind::ProximityAndColor { 1 + COLORS } else { 1 };
            Some(start..*end)
        };
        Self {
            sensors: sensors.into_iter().scan(0, take).collect(),
            colors: [true; COLORS],
            outputs: 2,
            bearings: Vec::new(),
            slots: None,
        }
    }

    /// For robots whose rays are in so many [slots](Blueprint::in_slots). Each slot has inputs for color.
    pub fn of_slots(slots: usize) -> Self {
        let degrees = |slot| crate::slots::bearing(slot, slots).to_degrees().round() as i16;
        Self {
            bearings: (0..slots).map(degrees).collect(),
            slots: Some(slots),
            ..Self::new(vec![SensorKind::ProximityAndColor; slots])
        }
    }

    /// How many slots it has, if it is [of slots](Self::of_slots).
    pub fn slots(&self) -> Option<usize> {
        self.slots
    }

    /// With so many more sensors after the others, each of which feeds one input.
    #[must_use]
    pub fn with_plain_sensors(mut self, count: usize) -> Self {
        let first = self.inputs();
        self.sensors.extend((first..first + count).map(|input| input..input + 1));
        self
    }

    /// For a task in which only these colors occur. The inputs stay as they are, but a controller may
    /// leave out the weights of the other colors.
    #[must_use]
    pub fn with_colors(mut self, colors: impl IntoIterator<Item = u8>) -> Self {
        self.colors = [false; COLORS];
        colors
            .into_iter()
            .map(usize::from)
            .filter(|&color| color < COLORS)
            .for_each(|color| self.colors[color] = true);
        self
    }

    /// For a task that reads `count` [outputs](crate::Actions) after the two speeds.
    #[must_use]
    pub fn with_extra_outputs(self, count: usize) -> Self {
        Self { outputs: count.saturating_add(2), ..self }
    }

    /// How many outputs the task reads.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// How many inputs there are without those of colors that do not occur.
    pub(crate) fn inputs_in_use(&self) -> usize {
        self.sees_color().map(|sees| 1 + usize::from(sees) * self.colors().count()).sum()
    }

    /// If it is a [`Blueprint`]'s, where each ray points, in whole degrees to the left of ahead. Rays are
    /// the first sensors.
    pub fn bearings(&self) -> &[i16] {
        &self.bearings
    }

    /// For each sensor, whether it sees color.
    pub fn sees_color(&self) -> impl Iterator<Item = bool> {
        self.sensors.iter().map(|inputs| inputs.len() > 1)
    }

    /// The colors that occur, in order.
    pub fn colors(&self) -> impl Iterator<Item = usize> + Clone {
        (0..COLORS).filter(|&color| self.colors[color])
    }

    /// How many inputs there are.
    pub fn inputs(&self) -> usize {
        self.sensors.last().map_or(0, |inputs| inputs.end)
    }

    /// Each sensor's inputs.
    pub fn sensors(&self) -> &[Range<usize>] {
        &self.sensors
    }

    /// The inputs that a reading sets, with their values. An input that no reading sets is 0.
    pub fn values(&self, reading: Reading) -> impl Iterator<Item = (usize, f32)> + use<> {
        let mut inputs = self.sensors.get(reading.sensor as usize).cloned().unwrap_or_default();
        let level = inputs.next().map(|input| (input, reading.level));
        level.into_iter().chain(inputs.nth(reading.color as usize).map(|input| (input, 1.0)))
    }
}

impl Blueprint {
    /// The inputs of its rays, and then of its floor detector.
    pub fn input_layout(&self) -> InputLayout {
        let floor = self.floor_detector.map(|_| SensorKind::Proximity);
        let bearings =
            self.sensors.iter().map(|ray| ray.pose.rotation.angle().to_degrees().round() as i16);
        InputLayout {
            bearings: bearings.collect(),
            ..InputLayout::new(self.sensors.iter().map(|sensor| sensor.kind).chain(floor))
        }
    }
}

/// What one sensor tells one robot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// The robot's index.
    pub robot: u32,
    /// The sensor's place in the [`InputLayout`].
    pub sensor: u32,
    /// A ray's proximity, 1 − distance / range; 1 for a floor detector.
    pub level: f32,
    /// The color seen, or [`NO_COLOR`].
    pub color: u32,
}

/// A swarm's readings at one step, as columns. Sensors that sense nothing are left out, and each
/// robot's readings are next to each other.
#[derive(Clone, Copy, Debug, Default)]
pub struct Readings<'a> {
    robots: &'a [u32],
    sensors: &'a [u32],
    levels: &'a [f32],
    colors: &'a [u32],
}

impl<'a> Readings<'a> {
    /// From an array for each field of a [`Reading`]. Keep each robot's readings together.
    pub fn new<const COUNT: usize>(
        robots: &'a [u32; COUNT],
        sensors: &'a [u32; COUNT],
        levels: &'a [f32; COUNT],
        colors: &'a [u32; COUNT],
    ) -> Self {
        const { assert!(COUNT <= MAX_READINGS) };
        Self { robots, sensors, levels, colors }
    }

    /// As [`new`](Self::new), from slices.
    ///
    /// # Errors
    /// If they differ in length.
    #[inline]
    pub fn from_columns(
        robots: &'a [u32],
        sensors: &'a [u32],
        levels: &'a [f32],
        colors: &'a [u32],
    ) -> Result<Self, ControllerError> {
        let lengths = [robots.len(), sensors.len(), levels.len(), colors.len()];
        if lengths.iter().any(|&length| length != robots.len()) || robots.len() > MAX_READINGS {
            return Err(ControllerError::UnevenColumns { lengths });
        }
        Ok(Self { robots, sensors, levels, colors })
    }

    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        self.robots.len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.robots.is_empty()
    }

    /// One by one.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Reading> + use<'a> {
        let columns = self.robots.iter().zip(self.sensors).zip(self.levels).zip(self.colors);
        columns.map(|(((&robot, &sensor), &level), &color)| Reading { robot, sensor, level, color })
    }

    /// Each one's [`Reading::robot`].
    #[inline]
    pub fn robots(self) -> &'a [u32] {
        self.robots
    }

    /// Each one's [`Reading::sensor`].
    #[inline]
    pub fn sensors(self) -> &'a [u32] {
        &self.sensors[..self.len()]
    }

    /// Each one's [`Reading::level`].
    #[inline]
    pub fn levels(self) -> &'a [f32] {
        self.levels
    }

    /// Each one's [`Reading::color`].
    #[inline]
    pub fn colors(self) -> &'a [u32] {
        &self.colors[..self.len()]
    }
}
