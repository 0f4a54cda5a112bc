//! A controller that runs any [`Design`].

mod packed_layer;

use std::ops::Range;

use fearless_simd::Level;

use crate::layers::{LayerShape, SwarmLayers};
use crate::network_shape::check_weights;
use crate::observation::DenseInputs;
use crate::{
    Actions, COLORS, Controller, ControllerError, Design, Export, InputLayout, Observation,
    Readings, Wiring,
};
use packed_layer::PackedLayer;

/// The controllers of a swarm, all of one [`Design`]. Results are the same bits on every machine. A robot
/// without a genome stands still, and readings of robots or sensors that do not exist are ignored.
///
/// ```
/// use robogen_model::{Controller, Design, InputLayout, NO_COLOR, Readings, SensorKind, Wired, Wiring};
///
/// /// Drives on, and turns by its one gene while its first sensor reports anything.
/// struct Swerve;
///
/// impl Design for Swerve {
///     fn genes(&self, _: &InputLayout) -> usize {
///         1
///     }
///
///     fn wire(&self, layout: &InputLayout, genes: &[f32]) -> Wiring {
///         let mut wiring = Wiring::zeros(layout, 2);
///         wiring.bias[0] = 3.0;
///         wiring.seen.slice_mut(robogen_model::ndarray::s![0, .., 1]).fill(genes[0]);
///         wiring
///     }
/// }
///
/// let mut swarm = Wired::new(Swerve);
/// swarm.load(&InputLayout::new([SensorKind::Proximity]), &[Some(&[0.5])])?;
/// let mut turn = [0.0];
/// swarm.decide(Readings::new(&[0], &[0], &[0.1], &[NO_COLOR]), &mut [0.0], &mut turn);
/// assert!((turn[0] - 0.5f32.tanh()).abs() < 1e-6);
/// # Ok::<(), robogen_model::ControllerError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Wired<D> {
    design: D,
    level: Level,
    /// Those of the last [`load`](Controller::load).
    shape: LayerShape,
    robot_count: usize,
    /// Runs every shape that `packed_layer` does not support.
    layers: SwarmLayers,
    packed_layer: Option<PackedLayer>,
}

impl<D: Design> Wired<D> {
    /// On the best vector level that this machine has.
    pub fn new(design: D) -> Self {
        Self {
            design,
            level: Level::new(),
            shape: LayerShape::default(),
            robot_count: 0,
            layers: SwarmLayers::default(),
            packed_layer: None,
        }
    }

    /// Runs on another vector level. Results do not change.
    pub fn set_vector_level(&mut self, level: Level) {
        self.level = level;
    }

    fn checked_wiring(
        &self,
        layout: &InputLayout,
        genes: &[f32],
    ) -> Result<Wiring, ControllerError> {
        let expected = self.design.genes(layout);
        if genes.len() != expected {
            return Err(ControllerError::WrongLength { expected, found: genes.len() });
        }
        check_weights(genes)?;
        let wiring = self.design.wire(layout, genes);
        wiring.validate_shapes(wiring.to_layer_shape(layout))?;
        Ok(wiring)
    }

    /// Checks a genome, and stores its weights. If it is invalid, nothing changes.
    fn set_weights(
        &mut self,
        layout: &InputLayout,
        robot: usize,
        genes: &[f32],
    ) -> Result<(), ControllerError> {
        let wiring = self.checked_wiring(layout, genes)?;
        wiring.validate_shapes(self.shape)?;
        let Wiring { bias, graded, seen, feedback, readout } = &wiring;
        let [graded, seen] = [graded, seen].map(|weights| weights.as_standard_layout());
        let [graded, seen] = [&graded, &seen]
            .map(|weights| weights.as_slice().unwrap_or_default().chunks_exact(bias.len().max(1)));
        let reading_weights = graded.zip(seen).map(Into::into);
        if let Some(packed_layer) = &mut self.packed_layer {
            packed_layer.set_robot(robot, bias, reading_weights);
            return Ok(());
        }
        let weights = &mut self.layers.weights;
        weights.set_biases(robot, bias);
        for (index, rows) in reading_weights.enumerate() {
            weights.set_reading(robot, index / (COLORS + 1), index % (COLORS + 1), rows);
        }
        for (unit, row) in feedback.iter().flat_map(|feedback| feedback.rows()).enumerate() {
            weights.set_feedback(robot, unit, row);
        }
        for (output, column) in readout.iter().flat_map(|readout| readout.columns()).enumerate() {
            weights.set_readout(robot, output, column.iter().take(bias.len()), column[bias.len()]);
        }
        Ok(())
    }

    fn restart_robots(&mut self, robots: Range<usize>) {
        if self.packed_layer.is_none() {
            self.layers.restart_robots(self.level, robots);
        }
    }

    fn step(
        &mut self,
        readings: Readings<'_>,
        dense_inputs: DenseInputs<'_>,
        actions: [&mut [f32]; 3],
    ) {
        match &mut self.packed_layer {
            Some(packed_layer) => packed_layer.step(self.level, readings, dense_inputs, actions),
            None => self.layers.step(self.level, readings, dense_inputs, actions),
        }
    }
}

impl<D: Design> Controller for Wired<D> {
    type Genome = [f32];

    fn load(
        &mut self,
        layout: &InputLayout,
        genomes: &[Option<&[f32]>],
    ) -> Result<(), ControllerError> {
        let blank = self.checked_wiring(layout, &vec![0.0; self.design.genes(layout)])?;
        let (shape, robot_count) = (blank.to_layer_shape(layout), genomes.len());
        self.packed_layer = if PackedLayer::supports_shape(shape) {
            Some(PackedLayer::new(shape, robot_count)?)
        } else {
            self.layers.resize(shape, robot_count)?;
            (0..robot_count).for_each(|robot| self.layers.weights.clear_robot(robot));
            None
        };
        (self.shape, self.robot_count) = (shape, robot_count);
        let result = genomes.iter().enumerate().try_for_each(|(robot, genes)| {
            genes
                .map_or(Ok(()), |genes| self.set_weights(layout, robot, genes))
                .map_err(|cause| ControllerError::OfRobot { robot, cause: cause.into() })
        });
        self.restart_robots(0..robot_count);
        result
    }

    fn reload(
        &mut self,
        layout: &InputLayout,
        robot: usize,
        genes: &[f32],
    ) -> Result<(), ControllerError> {
        if robot >= self.robot_count {
            return Err(ControllerError::NoSuchRobot { robot, robot_count: self.robot_count });
        }
        self.set_weights(layout, robot, genes)?;
        self.restart_robots(robot..robot + 1);
        Ok(())
    }

    fn decide(&mut self, readings: Readings<'_>, forward: &mut [f32], turn: &mut [f32]) {
        self.step(readings, DenseInputs::default(), [forward, turn, &mut []]);
    }

    fn act(
        &mut self,
        observation: Observation<'_>,
        actions: &mut Actions,
    ) -> Result<(), ControllerError> {
        let dense_inputs = DenseInputs::new(
            observation.dense_inputs(),
            self.robot_count,
            self.shape.sensor_count,
        )?;
        self.step(observation.sparse_readings(), dense_inputs, actions.split_mut());
        Ok(())
    }

    fn c_header(
        &self,
        robot: &Export<'_>,
        genes: &[f32],
    ) -> Result<Option<String>, ControllerError> {
        Ok(Some(robot.of_wiring(&self.checked_wiring(robot.layout, genes)?)))
    }
}
