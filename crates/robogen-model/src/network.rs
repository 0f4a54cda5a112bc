//! Feed-forward networks for a whole swarm, on vector instructions.

use fearless_simd::Level;
use ndarray::ArrayView2;

use crate::layers::{LayerShape, SwarmLayers, UnitKind};
use crate::observation::DenseInputs;
use crate::{
    Actions, COLORS, Controller, ControllerError, Export, InputLayout, NetworkShape, Observation,
    Readings,
};

/// One fully connected logistic network for each robot, with no biases.
///
/// The two outputs, mapped to [−1, 1], are the translational and rotational speeds. Time goes with
/// the readings and the robots that get any: one that senses nothing costs a copy. Results are the same
/// bits on every machine, and within about 1e-6 of exact arithmetic for weights in [−1, 1]. A robot
/// without a genome stands still, and readings of robots or sensors that do not exist are ignored.
/// Levels must be finite, or the outputs of their robot mean nothing.
///
/// ```
/// use robogen_model::{Controller, InputLayout, NO_COLOR, Network, NetworkShape, Readings, SensorKind};
///
/// // One input, wired straight to the two outputs.
/// let mut network = Network::new(NetworkShape::new(1, 0)?);
/// network.load(&InputLayout::new([SensorKind::Proximity]), &[Some(&[2.0, -2.0])])?;
/// let mut forward = [0.0];
/// let mut turn = [0.0];
/// network.decide(Readings::new(&[0], &[0], &[1.0], &[NO_COLOR]), &mut forward, &mut turn);
/// assert!((forward[0] - 1f32.tanh()).abs() < 1e-6 && (turn[0] + 1f32.tanh()).abs() < 1e-6);
/// # Ok::<(), robogen_model::ControllerError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Network {
    shape: NetworkShape,
    level: Level,
    layers: SwarmLayers,
}

impl Network {
    /// Networks of this shape, on the best vector level that this machine has.
    pub fn new(shape: NetworkShape) -> Self {
        Self { shape, level: Level::new(), layers: SwarmLayers::default() }
    }

    /// Its shape.
    pub fn shape(&self) -> NetworkShape {
        self.shape
    }

    /// Runs on another vector level. Results do not change.
    pub fn set_vector_level(&mut self, level: Level) {
        self.level = level;
    }

    fn validate_layout(&self, layout: &InputLayout) -> Result<(), ControllerError> {
        let (expected, found) = (self.shape.inputs(), layout.inputs());
        if found == expected {
            Ok(())
        } else {
            Err(ControllerError::WrongInputs { expected, found })
        }
    }

    /// `layers` are those of [`NetworkShape::layers`].
    fn set_weights(
        &mut self,
        layout: &InputLayout,
        robot: usize,
        layers: &[ArrayView2<'_, f32>; 2],
    ) {
        let [from_inputs, from_hidden] = layers;
        let weights = &mut self.layers.weights;
        let unit_count = from_inputs.ncols();
        let from_inputs = from_inputs.as_slice().unwrap_or_default();
        let get_row = |input: usize| &from_inputs[input * unit_count..][..unit_count];
        for (sensor, inputs) in layout.sensors().iter().enumerate() {
            for color in 0..=COLORS {
                let from_color = inputs.clone().nth(1 + color).map_or(&[][..], get_row);
                weights.set_reading(robot, sensor, color, [get_row(inputs.start), from_color]);
            }
        }
        for (output, column) in from_hidden.columns().into_iter().enumerate() {
            if !column.is_empty() {
                weights.set_readout(robot, output, column, 0.0);
            }
        }
    }
}

impl Controller for Network {
    /// The weights, as [`NetworkShape::layers`] lays them out.
    type Genome = [f32];

    fn load(
        &mut self,
        layout: &InputLayout,
        genomes: &[Option<&[f32]>],
    ) -> Result<(), ControllerError> {
        self.validate_layout(layout)?;
        let layers = genomes.iter().enumerate().map(|(robot, genome)| {
            let layers = genome.map(|genome| self.shape.layers(genome)).transpose();
            layers.map_err(|cause| ControllerError::OfRobot { robot, cause: Box::new(cause) })
        });
        let layers = layers.collect::<Result<Vec<_>, _>>()?;
        let shape = LayerShape {
            sensor_count: layout.sensors().len(),
            unit_count: self.shape.first_units(),
            output_count: 2,
            unit_kind: UnitKind::Logistic,
            has_feedback: false,
            has_readout: self.shape.hidden() > 0,
        };
        self.layers.resize(shape, genomes.len())?;
        for (robot, layers) in layers.iter().enumerate() {
            match layers {
                Some(layers) => self.set_weights(layout, robot, layers),
                None => self.layers.weights.clear_robot(robot),
            }
        }
        self.layers.restart_robots(self.level, 0..genomes.len());
        Ok(())
    }

    fn reload(
        &mut self,
        layout: &InputLayout,
        robot: usize,
        genome: &[f32],
    ) -> Result<(), ControllerError> {
        self.validate_layout(layout)?;
        let loaded = &self.layers.weights;
        if robot >= loaded.robot_count {
            return Err(ControllerError::NoSuchRobot { robot, robot_count: loaded.robot_count });
        }
        let [expected, found] = [loaded.shape.sensor_count, layout.sensors().len()];
        if found != expected {
            return Err(ControllerError::WrongSensorCount { expected, found });
        }
        self.set_weights(layout, robot, &self.shape.layers(genome)?);
        self.layers.restart_robots(self.level, robot..robot + 1);
        Ok(())
    }

    fn decide(&mut self, readings: Readings<'_>, forward: &mut [f32], turn: &mut [f32]) {
        self.layers.step(self.level, readings, DenseInputs::default(), [forward, turn, &mut []]);
    }

    fn act(
        &mut self,
        observation: Observation<'_>,
        actions: &mut Actions,
    ) -> Result<(), ControllerError> {
        let [forward, turn] = actions.split_speeds_mut()?;
        let loaded = &self.layers.weights;
        let dense_inputs = DenseInputs::new(
            observation.dense_inputs(),
            loaded.robot_count,
            loaded.shape.sensor_count,
        )?;
        self.layers.step(
            self.level,
            observation.sparse_readings(),
            dense_inputs,
            [forward, turn, &mut []],
        );
        Ok(())
    }

    fn c_header(
        &self,
        robot: &Export<'_>,
        weights: &[f32],
    ) -> Result<Option<String>, ControllerError> {
        robot.of_network(self.shape, weights).map(Some)
    }
}
