//! The built-in [`Design`](crate::Design)s.

mod layered;
mod linear;
mod perceptron;
mod recurrent;

pub use layered::Layered;
pub use linear::Linear;
pub use perceptron::Perceptron;
pub use recurrent::Recurrent;
