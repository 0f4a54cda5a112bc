//! A body that can drive, with its blueprint worked out once.

mod draft;
mod edits;

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Assembly, Blueprint, BlueprintError, Body, BodyFile, ModuleHandle, Part, SensorKind};
use draft::Draft;

/// The rays that an evolving body can have. Its brain has inputs for this many.
pub const SENSOR_SLOTS: usize = 8;

/// The most modules of an evolving body.
pub const MAX_EVOLVED_MODULES: usize = 32;

/// The least and the greatest [radius](Blueprint::radius) of an evolving body, in meters. The least is
/// that of a bare core between two wheels.
pub const EVOLVED_RADII: [f32; 2] = [0.06, 0.25];

/// A mutation that finds no valid offspring in this many edits gives up.
const TRIES: usize = 50;

/// A body that can drive, with a name that its offspring inherit.
///
/// ```
/// use robogen_model::{Body, Morphology, rand::SeedableRng};
///
/// let parent = Morphology::new("first", &Body::dissertation())?;
/// let child = parent.mutated(0.67, &mut rand_pcg::Pcg32::seed_from_u64(1)).unwrap();
/// assert_ne!(child.body(), parent.body());
/// assert!(child.body().assemble().intersections().is_empty());
/// # Ok::<(), robogen_model::BlueprintError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Morphology {
    name: String,
    body: Body,
    blueprint: Blueprint,
}

/// Why a body is not one that mutation could give.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Flaw {
    #[error("it has {0} modules, and may have {MAX_EVOLVED_MODULES}")]
    TooManyModules(usize),
    #[error("it has {0} rays, and may have {SENSOR_SLOTS}")]
    TooManyRays(usize),
    #[error("it has no level SensorMorphology part")]
    ColorBlind,
    #[error("its radius is {0} m, and must be from {min} to {max}", min = EVOLVED_RADII[0], max = EVOLVED_RADII[1])]
    Radius(f32),
    #[error("a part reaches below its driven wheels")]
    Grounded,
    #[error("its parts {0:?} and {1:?} intersect")]
    Intersection(String, String),
}

impl Morphology {
    /// Its modules are put in the order of a body file, and each one's children in the order of their slots.
    ///
    /// # Errors
    /// If the body has no [blueprint](Body::blueprint).
    pub fn new(name: &str, body: &Body) -> Result<Self, BlueprintError> {
        let body = Draft::of(body).finish().unwrap_or_else(|_| body.clone());
        Ok(Self { name: name.to_owned(), blueprint: body.blueprint()?, body })
    }

    /// The name of the body that it descends from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its modules.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// What a flat simulator needs to know of it.
    pub fn blueprint(&self) -> &Blueprint {
        &self.blueprint
    }

    /// Checks that it is within all that [mutation](Self::mutated) keeps to.
    ///
    /// # Errors
    /// Names the first flaw.
    pub fn check(&self) -> Result<(), Flaw> {
        self.check_assembled(&self.body.assemble())
    }

    fn check_assembled(&self, assembly: &Assembly) -> Result<(), Flaw> {
        let Blueprint { radius, sensors, drive, .. } = &self.blueprint;
        let modules = self.body.modules();
        let id = |module: ModuleHandle| modules[module.index()].id.clone();
        if modules.len() > MAX_EVOLVED_MODULES {
            Err(Flaw::TooManyModules(modules.len()))
        } else if sensors.len() > SENSOR_SLOTS {
            Err(Flaw::TooManyRays(sensors.len()))
        } else if sensors.iter().all(|ray| ray.kind != SensorKind::ProximityAndColor) {
            Err(Flaw::ColorBlind)
        } else if !(EVOLVED_RADII[0]..=EVOLVED_RADII[1]).contains(radius) {
            Err(Flaw::Radius(*radius))
        } else if self.depth_below_axle(assembly) > f64::from(drive.wheel_radius) + 1e-4 {
            Err(Flaw::Grounded)
        } else if let Some(&(a, b)) = assembly.intersections().first() {
            Err(Flaw::Intersection(id(a), id(b)))
        } else {
            Ok(())
        }
    }

    /// How far its lowest point is below its first driven wheel's hub, in meters.
    fn depth_below_axle(&self, assembly: &Assembly) -> f64 {
        let is_driven = |module: &crate::Module| matches!(module.part, Part::ActiveWheel { .. });
        let wheel = self.body.modules().iter().position(is_driven);
        let hub = wheel.and_then(|wheel| assembly.pose(ModuleHandle(wheel)));
        hub.map_or(0.0, |hub| hub.translation.z) - assembly.lowest()
    }

    /// An offspring that differs by one edit and passes the [check](Self::check); `None` in the rare case
    /// that 50 edits in a row give none.
    ///
    /// An edit resizes the wheels or a joint, turns a sensor, or moves, adds or removes a sensor or a
    /// brick. Every wheel and floor detector is kept. A size or an angle changes with a standard deviation
    /// of `sigma` times half its range.
    pub fn mutated(&self, sigma: f32, random: &mut impl Rng) -> Option<Self> {
        (0..TRIES).find_map(|_| {
            let mut draft = Draft::of(&self.body);
            edits::apply_one(&mut draft, sigma.into(), random)?;
            let body = draft.finish().ok()?;
            if body == self.body || essentials(&body) != essentials(&self.body) {
                return None;
            }
            let assembly = body.assemble();
            let blueprint = body.blueprint_of(&assembly).ok()?;
            let child = Self { name: self.name.clone(), body, blueprint };
            child.check_assembled(&assembly).is_ok().then_some(child)
        })
    }
}

/// How many wheels and floor detectors a body has.
fn essentials(body: &Body) -> usize {
    let is_essential = |part: &Part| {
        matches!(
            part,
            Part::ActiveWheel { .. } | Part::PassiveWheel { .. } | Part::TargetAreaDetector
        )
    };
    body.modules().iter().map(|module| module.part).filter(is_essential).count()
}

/// A morphology is stored as its name and its body file.
#[derive(Serialize, Deserialize)]
struct Stored {
    name: String,
    body: String,
}

impl From<Morphology> for Stored {
    fn from(Morphology { name, body, .. }: Morphology) -> Self {
        Self { name, body: BodyFile::from(body).to_string() }
    }
}

impl TryFrom<Stored> for Morphology {
    type Error = Box<dyn std::error::Error>;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        Ok(Self::new(&stored.name, &stored.body.parse::<BodyFile>()?.body)?)
    }
}
