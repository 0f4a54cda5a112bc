//! The built-in controllers.

use robogen_model::{
    Design, InputLayout, Layered, Linear, MAX_HIDDEN, Network, NetworkShape, Perceptron, Recurrent,
    Wired,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use swarm_study::{AnyController, NamedController};

pub(crate) const LINEAR: &str = "linear";
pub(crate) const PERCEPTRON: &str = "perceptron";

/// The settings of the controller `network`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NetworkSettings {
    /// Hidden units; with 0, inputs feed the outputs, and without biases a robot that senses nothing stands still.
    #[schemars(range(max = MAX_HIDDEN))]
    pub hidden: u32,
    /// Whether each unit has a bias.
    pub biases: bool,
}

impl Default for NetworkSettings {
    fn default() -> Self {
        Self { hidden: gathering_task::HIDDEN_UNITS as u32, biases: false }
    }
}

/// The settings of the controller `perceptron`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PerceptronSettings {
    /// Inputs that are always 1.
    #[schemars(range(max = 100))]
    pub constant_inputs: u32,
}

impl Default for PerceptronSettings {
    fn default() -> Self {
        Self { constant_inputs: token_task::CONTROLLER.constant_inputs as u32 }
    }
}

/// The settings of the controller `recurrent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RecurrentSettings {
    /// Units, each of which also reads all of them at the step before.
    #[schemars(range(min = 1, max = 256))]
    pub hidden: u32,
}

impl Default for RecurrentSettings {
    fn default() -> Self {
        Self { hidden: 8 }
    }
}

pub(crate) fn built_in_controllers() -> [NamedController; 4] {
    let perceptron = NamedController::new(
        PERCEPTRON,
        1,
        |settings: &PerceptronSettings, layout: &InputLayout| {
            Ok(wired(Perceptron { constant_inputs: settings.constant_inputs as usize }, layout))
        },
    );
    let linear =
        NamedController::new(LINEAR, 1, |(): &(), layout: &InputLayout| Ok(wired(Linear, layout)));
    let recurrent = NamedController::new(
        "recurrent",
        1,
        |settings: &RecurrentSettings, layout: &InputLayout| {
            Ok(wired(Recurrent { hidden: settings.hidden as usize }, layout))
        },
    );
    [network(), linear, recurrent, perceptron]
}

fn wired<D: Design>(design: D, layout: &InputLayout) -> (Wired<D>, usize) {
    let genes = design.genes(layout);
    (Wired::new(design), genes)
}

fn network() -> NamedController {
    NamedController::new("network", 1, |settings: &NetworkSettings, layout: &InputLayout| {
        let shape = NetworkShape::new(layout.inputs(), settings.hidden as usize)?;
        if !settings.biases && layout.outputs() == 2 {
            return Ok((Box::new(Network::new(shape)) as AnyController, shape.weights()));
        }
        let (network, genes) =
            wired(Layered { hidden: shape.hidden(), biases: settings.biases }, layout);
        Ok((Box::new(network), genes))
    })
}
