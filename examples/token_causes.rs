//! The `swarm-qd` command, with the two known ways in which Roborobo's token task differs from ours.
//! `docs/findings/replication.md` uses it to find which of them matters.
//!
//! - The task `like-roborobo` has the setting `stopping`: a robot that would collide stays where it is.
//! - Under the algorithms `near-r` and `near-m3`, of two elites within 1 of each other's fitness, the one
//!   nearer its cell's center wins.

use std::collections::BTreeMap;
use std::process::ExitCode;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use swarm_qd::embodied_evo::rand::seq::{IndexedRandom, IteratorRandom};
use swarm_qd::embodied_evo::*;
use swarm_qd::robogen_model::Blueprint;
use swarm_qd::swarm_sim::nalgebra::{Isometry2, Point2};
use swarm_qd::swarm_sim::{Rect, RobotView, World};
use swarm_qd::swarm_task::{Rules, SwarmSettings, TaskError};
use swarm_qd::token_task::{Field, Record, Tokens};
use swarm_qd::{AlgorithmFor, Column, Error, PhysicalTask, Registry, StudyDefaults};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
struct LikeRoborobo {
    /// Whether a robot that would collide stays where it is, and does not slide.
    stopping: bool,
    #[serde(flatten)]
    tokens: Tokens,
}

impl Rules for LikeRoborobo {
    /// With where each robot was before this step.
    type Scene = (Field, Vec<Point2<f32>>);
    type Record = Record;
    const COLORS: &[u8] = Tokens::COLORS;

    fn place(&self, world: &mut World, stream: &mut Stream) -> Result<Self::Scene, TaskError> {
        Ok((self.tokens.place(world, stream)?, Vec::new()))
    }

    fn update(
        &self,
        (field, before): &mut Self::Scene,
        world: &mut World,
        records: &mut [Record],
    ) -> Result<(), TaskError> {
        if self.stopping {
            stop_colliders(world, before)?;
        }
        self.tokens.update(field, world, records)
    }

    fn fitness(&self, (field, _): &Self::Scene, robot: RobotView<'_>, record: &mut Record) -> f64 {
        self.tokens.fitness(field, robot, record)
    }

    fn fitness_so_far(&self, record: &Record) -> Option<f64> {
        self.tokens.fitness_so_far(record)
    }

    fn start_area(&self, floor: Rect) -> Rect {
        self.tokens.start_area(floor)
    }

    fn robot(&self) -> Option<Blueprint> {
        self.tokens.robot()
    }
}

/// Puts each robot that has come to touch the wall or another robot back where it was, still turned.
fn stop_colliders(world: &mut World, before: &mut Vec<Point2<f32>>) -> Result<(), TaskError> {
    const TOUCHING: f32 = 1e-3;
    let radius = world.settings().chassis.radius + TOUCHING;
    let wall = world.round_wall().unwrap_or(f32::INFINITY);
    let robots = Vec::from_iter(
        world.robots().map(|robot| (robot.handle(), robot.position(), robot.pose().rotation)),
    );
    if before.is_empty() {
        before.extend(world.robots().map(RobotView::origin));
    }
    for (&(handle, at, heading), before) in robots.iter().zip(before) {
        let touching = robots
            .iter()
            .filter(|(_, other, _)| (other - at).norm_squared() < 4.0 * radius * radius);
        if at.coords.norm() + radius > wall || touching.count() > 1 {
            world.set_pose(handle, Isometry2::from_parts(before.coords.into(), heading))?;
        } else {
            *before = at;
        }
    }
    Ok(())
}

impl PhysicalTask for LikeRoborobo {
    const NAME: &str = "like-roborobo";
    const VERSION: u32 = 1;

    fn swarm() -> SwarmSettings {
        Tokens::swarm()
    }

    fn study() -> StudyDefaults {
        Tokens::study()
    }

    fn columns(&self) -> Vec<Column<Record>> {
        self.tokens.columns()
    }

    fn maps(&self, swarm: &SwarmSettings) -> Vec<swarm_qd::Map<Record>> {
        self.tokens.maps(swarm)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Elite {
    fitness: f64,
    /// From its cell's center, in cells.
    offset: f64,
    birth: Birth,
    genome: RealGenome,
}

type Elites = BTreeMap<[u32; 2], Elite>;

fn merge<'a>(map: &mut Elites, others: impl IntoIterator<Item = (&'a [u32; 2], &'a Elite)>) {
    for (cell, rival) in others {
        let wins = |holder: &Elite| {
            if (rival.fitness - holder.fitness).abs() <= 1.0 {
                rival.offset < holder.offset
            } else {
                rival.fitness > holder.fitness
            }
        };
        if map.get(cell).is_none_or(wins) {
            map.insert(*cell, rival.clone());
        }
    }
}

/// EDQD under the rule R or M3, with Roborobo's way of deciding between elites.
struct NearCenter(Sharing, SelfAdaptive);

impl Inheritance<RealGenome, Record> for NearCenter {
    /// Each robot's LocalMap, and what it remembers.
    type Memory = [Vec<Elites>; 2];

    fn begin(&self, genomes: &[&RealGenome]) -> Self::Memory {
        [(); 2].map(|()| vec![Elites::new(); genomes.len()])
    }

    fn inherit(
        &self,
        cohort: &Cohort<'_, RealGenome, Record>,
        [local, remembered]: &mut Self::Memory,
        streams: &mut Streams,
    ) -> Brood<RealGenome> {
        for &Member { birth, genome, fitness, record } in cohort.members() {
            let place = record.behavior().map(|value| 14.5 * value);
            let [x, y] = place.map(|along| along.fract() - 0.5);
            let elite =
                Elite { fitness, offset: (x * x + y * y).sqrt(), birth, genome: genome.clone() };
            merge(&mut local[birth.robot as usize], [(&place.map(|along| along as u32), &elite)]);
        }
        let mut brood = Vec::new();
        for (robot, (memory, stream)) in remembered.iter_mut().zip(&mut streams.robots).enumerate()
        {
            let heard = Vec::from_iter(
                cohort.heard_by(robot).map(|other| &local[other.birth.robot as usize]),
            );
            let mut select_map = heard.choose(stream).copied();
            if self.0 == Sharing::M3 {
                merge(memory, heard.iter().copied().flatten());
                select_map = select_map.and(Some(memory));
            }
            let parent = select_map.and_then(|map| map.values().choose(stream));
            brood.push(
                parent.map(|parent| {
                    Offspring::of(parent.birth, self.1.mutate(&parent.genome, stream))
                }),
            );
        }
        local.iter_mut().zip(&*remembered).for_each(|(local, memory)| merge(local, memory));
        Ok(brood)
    }
}

fn main() -> Result<ExitCode, Error> {
    let mut registry = Registry::default().with_task::<LikeRoborobo>()?;
    for (name, sharing) in [("near-r", Sharing::R), ("near-m3", Sharing::M3)] {
        registry = registry.with(AlgorithmFor::<LikeRoborobo>::new(name, 1, move |settings| {
            Ok(Pair { brain: NearCenter(sharing, settings.brain_mutation), body: Fixed })
        }))?;
    }
    Ok(swarm_qd::main(&registry))
}
