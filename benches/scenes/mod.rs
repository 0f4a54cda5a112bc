//! Random obstacles and layouts for a 20 m arena, north of its target area.

use std::f32::consts::TAU;
use std::path::Path;

use swarm_sim::parry3d::shape::{Ball, Cone, Cylinder};
use swarm_sim::rand::{RngExt, SeedableRng};
use swarm_sim::rand_pcg::Pcg32;

#[derive(Clone, Copy)]
pub enum Kind {
    Disc,
    Wall,
    Capsule,
    Polygon,
    /// A ball, cylinder or cone of a few hundred triangles.
    Mesh,
    LooseBox,
}

pub const MIXED: &[Kind] = &[Kind::Disc, Kind::Wall, Kind::Capsule, Kind::Polygon];

/// A study's setting for so many obstacles, of these kinds in turn. Each is about `size` meters long.
pub fn obstacles(seed: &str, count: usize, kinds: &[Kind], size: f32) -> String {
    let mut random = Pcg32::seed_from_u64(seed.parse().expect("a number"));
    let pieces = kinds.iter().cycle().take(count).map(|&kind| obstacle(kind, size, &mut random));
    format!("[{}]", Vec::from_iter(pieces).join(", "))
}

fn obstacle(kind: Kind, size: f32, random: &mut Pcg32) -> String {
    let at @ [x, y] = [random.random_range(-8.5..8.5), random.random_range(-6.5..8.5)];
    let length = size * random.random_range(0.5..1.5);
    let radius = length / 5.0;
    let angle = random.random_range(0.0..TAU);
    let toward =
        |angle: f32, distance: f32| [x + distance * angle.cos(), y + distance * angle.sin()];
    match kind {
        Kind::Disc => format!("{{ disc = {{ at = {at:?}, radius = {radius} }} }}"),
        Kind::Wall => {
            format!(
                "{{ box = {{ at = {at:?}, size = [{length}, 0.1], degrees = {} }} }}",
                angle.to_degrees()
            )
        }
        Kind::LooseBox => {
            format!("{{ box = {{ at = {at:?}, size = [{radius}, {radius}], mass = 1 }} }}")
        }
        Kind::Capsule => {
            let [from, to] = [-0.5, 0.5].map(|share| toward(angle, share * length));
            format!("{{ capsule = {{ from = {from:?}, to = {to:?}, radius = 0.05 }} }}")
        }
        Kind::Polygon => {
            let count = random.random_range(3..8);
            let corners =
                (0..count).map(|corner| toward(angle + TAU * corner as f32 / count as f32, radius));
            format!("{{ polygon = {{ corners = {:?} }} }}", Vec::from_iter(corners))
        }
        Kind::Mesh => {
            let (vertices, triangles) = match random.random_range(0..3) {
                0 => Ball::new(radius).to_trimesh(24, 12),
                1 => Cylinder::new(radius, radius).to_trimesh(64),
                _ => Cone::new(radius, radius).to_trimesh(96),
            };
            // parry3d's shapes stand along y.
            let vertices =
                Vec::from_iter(vertices.iter().map(|point| [x + point.z, y + point.x, point.y]));
            format!("{{ mesh = {{ vertices = {vertices:?}, triangles = {triangles:?} }} }}")
        }
    }
}

/// Writes a layout like the `simple` environment, with 20 walls, and returns its path.
pub fn write_layout(seed: &str, folder: &Path) -> String {
    let mut random = Pcg32::seed_from_u64(seed.parse().expect("a number"));
    let mut write = |name: &str, count: u32, rest: &dyn Fn(u32) -> String| {
        let line = |index| {
            let [x, y] = [random.random_range(-8.5..8.5), random.random_range(-6.5..8.5)];
            format!("{x:.3} {y:.3} {}\n", rest(index))
        };
        std::fs::write(folder.join(name), String::from_iter((0..count).map(line)))
            .expect("it is written");
    };
    write("robots.txt", 100, &|robot| (robot * 37).to_string());
    write("walls.txt", 20, &|wall| format!("0.25 2 0.1 0.5 0 0 0 1 {}", wall * 37));
    write("resources.txt", 50, &|resource| {
        let kind = (resource / 5).saturating_sub(5);
        let side = [0.08, 0.5, 0.8, 1.0, 1.2][kind as usize];
        format!("0.05 {side} {side} 0.08 5 {}", kind + 1)
    });
    let layout = "terrainType=flat\nterrainLength=20\nterrainWidth=20\nswarmSize=100\n\
        gatheringZonePosition=0,-9,0\ngatheringZoneSize=20,2,0.01\nstartPositionConfigFile=robots.txt\n\
        resourcesConfigFile=resources.txt\nobstaclesConfigFile=walls.txt\n";
    let path = folder.join("layout.txt");
    std::fs::write(&path, layout).expect("it is written");
    path.display().to_string()
}
