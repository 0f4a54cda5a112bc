//! What the arena holds.

use swarm_task::Obstacle;

use crate::ResourceType;

/// The resources and obstacles in the arena.
///
/// ```
/// use gathering_task::Environment;
///
/// assert_eq!(Environment::named("difficult").unwrap().resources, [5, 5, 5, 5, 30]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    /// How many of each type are placed at random, from A to E.
    pub resources: [u32; 5],
    /// Things in the way, which sensors take for walls.
    pub obstacles: Vec<Obstacle>,
    /// Set places for the robots and for more resources. `None` places the robots at random.
    pub start: Option<Start>,
}

/// Where things start, in meters from the arena's center. Those that overlap are eased apart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Start {
    /// Each robot's center, and its heading in degrees to the left of east. Spare ones are not used.
    pub robots: Vec<([f32; 2], f32)>,
    /// Resources, with their sides along the walls.
    pub resources: Vec<PlacedResource>,
}

/// A resource with a place and a size of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedResource {
    /// Its type.
    pub kind: ResourceType,
    /// Its center.
    pub at: [f32; 2],
    /// Its sides along x and y.
    pub size: [f32; 2],
}

impl Environment {
    /// The dissertation's environments, from the easiest, with their resources.
    pub const NAMED: [(&'static str, [u32; 5]); 5] = [
        ("super-simple", [40, 3, 3, 2, 2]),
        ("simple", [30, 5, 5, 5, 5]),
        ("medium", [10, 10, 10, 10, 10]),
        ("difficult", [5, 5, 5, 5, 30]),
        ("super-difficult", [2, 2, 3, 3, 40]),
    ];

    /// These resources, with no obstacles.
    pub fn new(resources: [u32; 5]) -> Self {
        Self { resources, ..Self::default() }
    }

    /// How many resources of each type it has in all.
    pub fn stock(&self) -> [u32; 5] {
        let mut stock = self.resources;
        self.start
            .iter()
            .flat_map(|start| &start.resources)
            .for_each(|resource| stock[resource.kind.index()] += 1);
        stock
    }

    /// One of [`NAMED`](Self::NAMED).
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|&(_, resources)| Self::new(resources))
    }
}
