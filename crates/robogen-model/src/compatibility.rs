//! What the parsers of RoboGen and of the dissertation's fork, AUTOFAC, refuse in a body that this crate accepts.

use crate::{Body, Part};

/// How many slots both give a `CoreComponentNoIMU`.
const NO_IMU_CORE_SLOT_COUNT: usize = 4;

/// Why RoboGen and its fork would not load a body.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum CompatibilityError {
    #[error("the joint {id:?} has a rotation of {rotation}, and RoboGen allows only 0")]
    JointRotation { id: String, rotation: f64 },
    #[error("{id:?} is on slot {slot} of a CoreComponentNoIMU, which has slots 0 to 3 in RoboGen")]
    CoreSlot { id: String, slot: usize },
    #[error("{id:?} is of type {part}, which RoboGen's default build lacks")]
    OptionalPart { id: String, part: &'static str },
}

impl Body {
    /// Checks that the dissertation's fork of RoboGen would load this body's file.
    ///
    /// # Errors
    /// Names the first module that it would refuse.
    pub fn validate_for_robogen(&self) -> Result<(), CompatibilityError> {
        for module in self.modules() {
            let id = module.id.clone();
            match module.part {
                Part::ParametricJoint { rotation, .. } if rotation != 0.0 => {
                    return Err(CompatibilityError::JointRotation { id, rotation });
                }
                Part::ActiveCardan | Part::PassiveCardan | Part::TouchSensor => {
                    return Err(CompatibilityError::OptionalPart { id, part: module.part.name() });
                }
                _ => {}
            }
            if let Some((parent, slot)) = module.parent
                && self.modules()[parent.index()].part == Part::CoreNoImu
                && slot >= NO_IMU_CORE_SLOT_COUNT
            {
                return Err(CompatibilityError::CoreSlot { id, slot });
            }
        }
        Ok(())
    }
}
