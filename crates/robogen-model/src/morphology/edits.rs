//! The ways in which a module tree mutates. Each returns `None` if the tree has nothing to apply it to.

use std::ops::RangeInclusive;

use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};

use super::draft::Draft;
use crate::part::{JOINT_LENGTHS, JOINT_TILTS, WHEEL_RADII};
use crate::{ModuleHandle, Part};

/// Lengths are kept to whole millimeters, and angles to whole degrees.
const PER_METER: f64 = 1000.0;
const PER_DEGREE: f64 = 1.0;

/// Picks one of the eight edits, at even odds.
pub(super) fn apply_one(draft: &mut Draft, sigma: f64, random: &mut impl Rng) -> Option<()> {
    // Uniform, with a standard deviation of `sigma`.
    let change = sigma * 3f64.sqrt() * random.random_range(-1.0..1.0);
    match random.random_range(0..8u32) {
        0 => resize_wheels(draft, change),
        1 => resize_joint(draft, change, random),
        2 => turn_sensor(draft, change, random),
        3 => move_part(draft, random),
        4 => add_sensor(draft, random),
        5 => remove_sensor(draft, random),
        6 => add_brick(draft, random),
        _ => remove_brick(draft, random),
    }
}

/// Changes a value by a share of half its range, and rounds it.
fn shift(value: &mut f64, change: f64, range: RangeInclusive<f64>, steps_per_unit: f64) {
    let (low, high) = range.into_inner();
    let shifted = *value + change * (high - low) / 2.0;
    *value = ((shifted * steps_per_unit).round() / steps_per_unit + 0.0).clamp(low, high);
}

fn is_sensor(part: Part) -> bool {
    matches!(part, Part::SensorMorphology | Part::IrSensor)
}

fn is_joint(part: Part) -> bool {
    matches!(part, Part::ParametricJoint { .. })
}

/// One of the modules whose parts are wanted, at random.
fn choose(draft: &Draft, random: &mut impl Rng, is_wanted: impl Fn(Part) -> bool) -> Option<usize> {
    (0..draft.modules.len())
        .filter(|&module| is_wanted(draft.modules[module].part))
        .choose_stable(random)
}

/// All wheels change together, so that the body stays level.
fn resize_wheels(draft: &mut Draft, change: f64) -> Option<()> {
    for module in &mut draft.modules {
        if let Part::ActiveWheel { radius } | Part::PassiveWheel { radius } = &mut module.part {
            shift(radius, change, WHEEL_RADII, PER_METER);
        }
    }
    Some(())
}

fn resize_joint(draft: &mut Draft, change: f64, random: &mut impl Rng) -> Option<()> {
    let joint = choose(draft, random, is_joint)?;
    if let Part::ParametricJoint { length, .. } = &mut draft.modules[joint].part {
        shift(length, change, JOINT_LENGTHS, PER_METER);
    }
    Some(())
}

/// Bends the joint that a sensor is on. A sensor that is on none gets the shortest.
fn turn_sensor(draft: &mut Draft, change: f64, random: &mut impl Rng) -> Option<()> {
    let sensor = choose(draft, random, is_sensor)?;
    let slot @ (ModuleHandle(mut holder), _) = draft.modules[sensor].parent?;
    if !is_joint(draft.modules[holder].part) {
        holder = draft.modules.len();
        let length = *JOINT_LENGTHS.start();
        draft.insert(slot, "joint", Part::ParametricJoint { length, tilt: 0.0, rotation: 0.0 });
    }
    if let Part::ParametricJoint { tilt, .. } = &mut draft.modules[holder].part {
        shift(tilt, change, JOINT_TILTS, PER_DEGREE);
    }
    Some(())
}

/// Turns a sensor, a joint or a brick to another side of its parent, with all that it carries.
fn move_part(draft: &mut Draft, random: &mut impl Rng) -> Option<()> {
    let module = choose(draft, random, |part| {
        is_sensor(part) || is_joint(part) || part == Part::FixedBrick
    })?;
    let (parent, _) = draft.modules[module].parent?;
    let free =
        draft.side_slots().filter(|&slot| slot.0 == parent && draft.occupant(slot).is_none());
    draft.modules[module].parent = Some(free.choose_stable(random)?);
    Some(())
}

fn add_sensor(draft: &mut Draft, random: &mut impl Rng) -> Option<()> {
    let slot =
        draft.side_slots().filter(|&slot| draft.occupant(slot).is_none()).choose_stable(random)?;
    draft.insert(slot, "eye", Part::SensorMorphology);
    Some(())
}

/// A joint that carried the sensor goes too.
fn remove_sensor(draft: &mut Draft, random: &mut impl Rng) -> Option<()> {
    let sensor = choose(draft, random, is_sensor)?;
    let (ModuleHandle(holder), _) = draft.modules[sensor].parent.take()?;
    if is_joint(draft.modules[holder].part) {
        draft.remove(holder);
    }
    Some(())
}

/// In a free slot, or between a module and its child.
fn add_brick(draft: &mut Draft, random: &mut impl Rng) -> Option<()> {
    let slot = draft.side_slots().choose_stable(random)?;
    draft.insert(slot, "brick", Part::FixedBrick);
    Some(())
}

/// Or a joint.
fn remove_brick(draft: &mut Draft, random: &mut impl Rng) -> Option<()> {
    let module = choose(draft, random, |part| part == Part::FixedBrick || is_joint(part))?;
    draft.remove(module);
    Some(())
}
