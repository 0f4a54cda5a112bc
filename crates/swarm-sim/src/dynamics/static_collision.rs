//! Keeps free robots out of fixed obstacles, and inside the round wall.
//!
//! These contacts are hard. A robot that has moved into a primitive is put back on the nearest surface, so
//! it slides. Only the nearest counts, so it makes no difference how a wall is cut into primitives. A robot
//! that is still inside after a few tries, as in a sharp corner, stays where it began the step.

use fearless_simd::{f32x8, prelude::*};

use crate::broad_phase::static_contact_pairs::{PrimitiveLayer, StaticContactPairs};
use crate::geometry::gap::{self, Gap8};
use crate::simd::{Packed4, Vec8, splat};
use crate::state::world_state::WorldState;

const TRIES: usize = 3;

/// `before` has the robots' poses at the start of the step.
#[inline(always)]
pub(super) fn resolve_static_collisions<S: Simd>(
    simd: S,
    world_state: &mut WorldState,
    before: &[Packed4],
    touches: &StaticContactPairs,
) {
    // With two calls, the compiler makes a far shorter loop for a round wall that is the only primitive.
    match world_state.round_wall {
        Some(radius) if world_state.obstacles.is_empty() => {
            slide(simd, world_state, before, touches, Some(radius))
        }
        _ => slide(simd, world_state, before, touches, None),
    }
}

/// `lone_wall` is the radius of the round wall, if there is no other primitive.
#[inline(always)]
fn slide<S: Simd>(
    simd: S,
    WorldState { settings, robot_parameters, robots, .. }: &mut WorldState,
    before: &[Packed4],
    touches: &StaticContactPairs,
    lone_wall: Option<f32>,
) {
    let longest_move = settings.longest_move();
    let clearance = settings.clearance();
    let poses = &mut robots.poses[..];
    for (block, layers) in &touches.blocks {
        let layers = &touches.layers[layers.clone()];
        let radius = robot_parameters.radii(simd, block);
        let least = radius + clearance;
        let requested = least + clearance;
        let center_half_extents = robot_parameters.center_half_extents(radius);
        let start = block.gather(simd, before).at;
        let mut at = block.gather(simd, poses).at;
        for tries_left in (0..=TRIES).rev() {
            let Gap8 { width, normal } = match lone_wall {
                Some(radius) => gap::point_in_circle(at, radius),
                None => find_nearest_gap(layers, at, least),
            };
            let is_inside = width.simd_lt(least);
            if !is_inside.any_true() {
                break;
            }
            let on_surface = at + normal * (requested - width);
            let outside = on_surface.confined(center_half_extents);
            let moved = outside - start;
            // Farther off, it could be in a primitive that is not on its list.
            let is_near = moved.dot(moved).simd_le(longest_move * longest_move);
            let next = if tries_left == 0 { start } else { Vec8::select(is_near, outside, start) };
            at = Vec8::select(is_inside, next, at);
            // A robot that was put on the surface of the only primitive is clear: the clearance is more than rounding takes.
            let is_on_surface = at.x.simd_eq(on_surface.x) & at.y.simd_eq(on_surface.y);
            if lone_wall.is_some() && (is_on_surface | !is_inside).all_true() {
                break;
            }
        }
        block.set_positions(poses, at);
    }
}

/// The gap from each point to the nearest of its primitives; the first of them on a tie. It is exact only where it
/// is below `max_width`, and elsewhere at least that.
#[inline(always)]
fn find_nearest_gap<S: Simd>(
    layers: &[PrimitiveLayer],
    at: Vec8<S>,
    max_width: f32x8<S>,
) -> Gap8<S> {
    let simd = at.x.simd;
    let mut nearest =
        Gap8 { width: splat(simd, f32::INFINITY), normal: Vec8::splat(simd, 0.0, 0.0) };
    for layer in layers {
        let primitive = layer.load(simd);
        if !primitive.may_be_within(at, max_width).any_true() {
            continue;
        }
        let gap = primitive.gap(at);
        let is_nearer = gap.width.simd_lt(nearest.width);
        nearest.width = is_nearer.select(gap.width, nearest.width);
        nearest.normal = Vec8::select(is_nearer, gap.normal, nearest.normal);
    }
    nearest
}
