//! Builds a controller's observation from ray hits, dense inputs, reading noise and faults.

use std::ops::Range;
use std::slice::ChunksExactMut;

use embodied_evo::{Seed, Stream, perturb};
use robogen_model::{InputLayout, NO_COLOR, Observation, ReadingBuffer, Readings};
use swarm_sim::Hits;

use crate::ArenaPlan;
use crate::faults::RobotFault;
use crate::faulty_readings::FaultyReadings;

/// The observation of one step, while a task and its sensors write it.
#[derive(Clone, Debug)]
pub struct ObservationBuffer {
    layout: InputLayout,
    robot_count: usize,
    has_ray_inputs: bool,
    /// Each hit's color, as its robot senses it; empty without ray inputs.
    colors: Vec<u32>,
    /// By robot and slot, whether that ray senses no color; empty if all do.
    color_blind: Vec<bool>,
    /// A row for each robot: the task's inputs, then its sensors'.
    dense_inputs: Vec<f32>,
    row_length: usize,
    task_input_count: usize,
    merged: ReadingBuffer,
    noise: Option<ReadingNoise>,
    faulty_readings: Option<Box<FaultyReadings>>,
}

/// Multiplicative Gaussian noise on the levels that controllers read.
#[derive(Clone, Debug)]
struct ReadingNoise {
    /// The standard deviation, as a fraction of the level.
    sigma: f32,
    rng: Stream,
    /// Each reading's level, with its noise.
    levels: Vec<f32>,
}

/// An iterator over each robot's inputs from one source, in the order of the robots.
#[derive(Debug)]
pub struct InputRows<'a> {
    rows: ChunksExactMut<'a, f32>,
    columns: Range<usize>,
}

impl InputRows<'_> {
    /// The number of inputs of each robot.
    #[inline]
    pub fn row_length(&self) -> usize {
        self.columns.len()
    }
}

impl<'a> Iterator for InputRows<'a> {
    type Item = &'a mut [f32];

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.rows.next()?.get_mut(self.columns.clone())
    }
}

impl ObservationBuffer {
    pub(crate) fn new(
        plan: &ArenaPlan,
        mut color_blind: Vec<bool>,
        faults: &[RobotFault],
        noise_seed: Seed,
    ) -> Self {
        let layout = plan.input_layout();
        let robot_count = plan.swarm.robots as usize;
        let capacity = robot_count * layout.sensors().len();
        for (robot, sensor) in
            faults.iter().filter_map(|fault| Some((fault.robot.index(), fault.sensor? as usize)))
        {
            if color_blind.is_empty() {
                color_blind.resize(capacity, false);
            }
            let slot_count = color_blind.len() / robot_count;
            if sensor < slot_count {
                color_blind[robot * slot_count + sensor] = true;
            }
        }
        let sigma = plan.swarm.noise.reading;
        let create_noise = || ReadingNoise {
            sigma,
            rng: noise_seed.stream(),
            levels: Vec::with_capacity(capacity),
        };
        Self {
            layout,
            robot_count,
            has_ray_inputs: plan.has_ray_inputs,
            colors: Vec::with_capacity(capacity),
            color_blind,
            dense_inputs: vec![0.0; robot_count * plan.dense_inputs.len()],
            row_length: plan.dense_inputs.len(),
            task_input_count: plan.task_input_count,
            merged: ReadingBuffer::default(),
            noise: (sigma > 0.0).then(create_noise),
            faulty_readings: FaultyReadings::new(faults, noise_seed.named("faults")).map(Box::new),
        }
    }

    /// Removes the color of the hit at this index of `world.hits()`. Its proximity is still read.
    #[inline]
    pub fn hide_color(&mut self, hit_index: usize) {
        if let Some(color) = self.colors.get_mut(hit_index) {
            *color = NO_COLOR;
        }
    }

    /// Whether the hit at this index still has a color.
    #[inline]
    pub fn has_color(&self, hit_index: usize) -> bool {
        self.colors.get(hit_index).is_some_and(|&color| color < NO_COLOR)
    }

    /// Each robot's [task inputs](crate::Rules::inputs); nothing if the task has none. They start each episode at 0,
    /// and keep their values between steps.
    #[inline]
    pub fn task_inputs_mut(&mut self) -> InputRows<'_> {
        self.columns_mut(0..self.task_input_count)
    }

    #[inline]
    pub(crate) fn columns_mut(&mut self, columns: Range<usize>) -> InputRows<'_> {
        let values = if columns.is_empty() { &mut [] } else { &mut self.dense_inputs[..] };
        InputRows { rows: values.chunks_exact_mut(self.row_length.max(1)), columns }
    }

    pub(crate) fn layout(&self) -> &InputLayout {
        &self.layout
    }

    /// Copies the colors of a step's hits, without those that rays cannot sense.
    #[inline]
    pub(crate) fn load_hits(&mut self, hits: Hits<'_>) {
        if !self.has_ray_inputs {
            return;
        }
        hits.colors().clone_into(&mut self.colors);
        if !self.color_blind.is_empty() {
            let slot_count = self.color_blind.len() / self.robot_count;
            for (color, hit) in self.colors.iter_mut().zip(hits.iter()) {
                let slot = hit.sensor as usize;
                if slot < slot_count && self.color_blind[hit.robot.index() * slot_count + slot] {
                    *color = NO_COLOR;
                }
            }
        }
    }

    /// Draws one sample of noise for each reading, dense inputs included.
    #[inline]
    pub(crate) fn apply_noise(&mut self, hits: Hits<'_>) {
        // A bound for `perturb` that no sample reaches.
        const MAX_FACTOR: f32 = 1e3;
        let Some(noise) = &mut self.noise else { return };
        let levels =
            Observation::new(&self.layout, self.robot_count, to_readings(hits, &self.colors))
                .with_dense_inputs(&self.dense_inputs, &mut self.merged)
                .into_readings()
                .levels();
        noise.levels.clear();
        noise.levels.resize(levels.len(), 1.0);
        perturb(&mut noise.levels, noise.sigma, MAX_FACTOR, &mut noise.rng);
        noise.levels.iter_mut().zip(levels).for_each(|(factor, level)| *factor *= level);
    }

    /// Replaces the readings of faulty sensors. Call it once the others are complete.
    #[inline]
    pub(crate) fn apply_faults(&mut self, hits: Hits<'_>) {
        if let Some(mut faulty_readings) = self.faulty_readings.take() {
            faulty_readings.update(self.view(hits).into_readings());
            self.faulty_readings = Some(faulty_readings);
        }
    }

    /// `hits` must be those that were loaded.
    #[inline(always)]
    pub(crate) fn view<'a>(&'a mut self, hits: Hits<'a>) -> Observation<'a> {
        if let Some(faulty_readings) = &self.faulty_readings {
            return Observation::new(&self.layout, self.robot_count, faulty_readings.readings());
        }
        let sparse = to_readings(hits, &self.colors);
        let Some(noise) = &self.noise else {
            return Observation::new(&self.layout, self.robot_count, sparse)
                .with_dense_inputs(&self.dense_inputs, &mut self.merged);
        };
        let exact = if self.dense_inputs.is_empty() { sparse } else { self.merged.readings() };
        let noisy =
            Readings::from_columns(exact.robots(), exact.sensors(), &noise.levels, exact.colors());
        Observation::new(&self.layout, self.robot_count, noisy.unwrap_or_default())
    }
}

/// No readings, unless `colors` has an element for each hit.
#[inline]
fn to_readings<'a>(hits: Hits<'a>, colors: &'a [u32]) -> Readings<'a> {
    Readings::from_columns(hits.robots(), hits.sensors(), hits.proximities(), colors)
        .unwrap_or_default()
}
