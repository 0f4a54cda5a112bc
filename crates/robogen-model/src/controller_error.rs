//! The errors of controllers and their inputs.

/// Why a controller cannot take a genome.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum ControllerError {
    #[error("a network has at most {limit} {what}, not {count}")]
    TooLarge { what: &'static str, count: usize, limit: usize },
    #[error("the network takes {expected} inputs, but the robot has {found}")]
    WrongInputs { expected: usize, found: usize },
    #[error("the controller was loaded with {expected} sensors, but the layout has {found}")]
    WrongSensorCount { expected: usize, found: usize },
    #[error("the network has {expected} weights, but the genome has {found}")]
    WrongLength { expected: usize, found: usize },
    #[error("weight {index} is {value}, outside ±{limit}")]
    BadWeight { index: usize, value: f32, limit: f32 },
    #[error("robot {robot}: {cause}")]
    OfRobot { robot: usize, cause: Box<Self> },
    #[error(
        "the columns of readings must be of one length, below 2³¹, but have lengths {lengths:?}"
    )]
    UnevenColumns { lengths: [usize; 4] },
    #[error(
        "{value_count} dense inputs are not {robot_count} equal rows of at most {sensor_count} sensors"
    )]
    WrongDenseInputs { value_count: usize, robot_count: usize, sensor_count: usize },
    #[error("Design::wire returned `{array}` with shape {actual:?}, expected {expected:?}")]
    WrongShape { array: &'static str, actual: Vec<usize>, expected: Vec<usize> },
    #[error("the task reads {0} outputs, but the controller gives only the two speeds")]
    TooFewOutputs(usize),
    #[error("robot {robot} does not exist: the controller was loaded with {robot_count} robots")]
    NoSuchRobot { robot: usize, robot_count: usize },
    #[error("the controller does not implement `Controller::reload`")]
    ReloadUnsupported,
    /// For custom controllers.
    #[error("{0}")]
    Other(String),
}
