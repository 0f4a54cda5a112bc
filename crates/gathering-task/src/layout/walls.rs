//! A layout's obstacles. Those that line a whole side of the terrain become the arena's walls.

use swarm_sim::Rect;
use swarm_task::Obstacle;

use super::lines::{LayoutError, Line};

/// The height of the dissertation's robot, in meters. An obstacle must reach into it.
const ROBOT_HEIGHT: f32 = 0.08;
const MAX_OBSTACLES: usize = 10_000;

struct Block<'a> {
    line: &'a Line,
    /// The floor that it covers before it is turned.
    bounds: Rect,
    degrees: f32,
    mass: Option<f32>,
}

fn block(line: &Line) -> Result<Block<'_>, LayoutError> {
    let ([x, y, z], [width, length, height, density], [axis_x, axis_y, axis_z, degrees]) =
        match line.numbers()?[..] {
            [x, y, width, length, height, density] => {
                ([x, y, height / 2.0], [width, length, height, density], [0.0; 4])
            }
            [x, y, z, width, length, height, density] => {
                ([x, y, z], [width, length, height, density], [0.0; 4])
            }
            [x, y, z, width, length, height, density, a, b, c, degrees] => {
                ([x, y, z], [width, length, height, density], [a, b, c, degrees])
            }
            _ => {
                return Err(line.fault(
                    "expected x y [z] size_x size_y size_z density [axis_x axis_y axis_z degrees]",
                ));
            }
        };
    let faults = [
        (
            width.min(length) < 0.001 || density < 0.0,
            "an obstacle needs sides of at least 0.001, and a density that is not negative",
        ),
        (
            degrees != 0.0 && (axis_x != 0.0 || axis_y != 0.0 || axis_z == 0.0),
            "an obstacle that is tilted, or turned about no axis, is not modeled",
        ),
        (
            height <= 0.0 || z + height / 2.0 <= 0.0 || z - height / 2.0 >= ROBOT_HEIGHT,
            "an obstacle that is wholly below the floor or above the robots is not modeled",
        ),
    ];
    if let Some((_, reason)) = faults.into_iter().find(|fault| fault.0) {
        return Err(line.fault(reason));
    }
    let bounds =
        Rect::new([x - width / 2.0, y - length / 2.0], [x + width / 2.0, y + length / 2.0]);
    Ok(Block {
        line,
        bounds,
        degrees: degrees * axis_z.signum(),
        mass: (density > 0.0).then_some(density * width * length * height),
    })
}

/// The part of `rect` that is on the floor, measured from the floor's center, if it has any area.
pub(super) fn within(rect: Rect, floor: Rect) -> Option<Rect> {
    let min = rect.min.sup(&floor.min) - floor.center().coords;
    let max = rect.max.inf(&floor.max) - floor.center().coords;
    ((max - min).min() >= 0.001).then_some(Rect { min, max })
}

/// The floor inside the walls, and the other obstacles, measured from its center.
pub(super) fn read(terrain: Rect, lines: &[Line]) -> Result<(Rect, Vec<Obstacle>), LayoutError> {
    if let Some(line) = lines.get(MAX_OBSTACLES) {
        return Err(line.fault(format!("there may be at most {MAX_OBSTACLES} obstacles")));
    }
    let blocks = lines.iter().map(block).collect::<Result<Vec<_>, _>>()?;
    let mut floor = terrain;
    for Block { line, bounds, .. } in
        blocks.iter().filter(|block| block.degrees == 0.0 && block.mass.is_none())
    {
        for (axis, along) in [(0, 1), (1, 0)] {
            let spans =
                bounds.min[along] <= floor.min[along] && bounds.max[along] >= floor.max[along];
            if spans && bounds.min[axis] <= floor.min[axis] {
                floor.min[axis] = floor.min[axis].max(bounds.max[axis]);
            } else if spans && bounds.max[axis] >= floor.max[axis] {
                floor.max[axis] = floor.max[axis].min(bounds.min[axis]);
            }
        }
        if (floor.max - floor.min).min() <= 0.0 {
            return Err(line.fault("it leaves no floor"));
        }
    }
    let obstacle = |&Block { bounds, degrees, mass, .. }: &Block<'_>| {
        let shifted = Rect {
            min: bounds.min - floor.center().coords,
            max: bounds.max - floor.center().coords,
        };
        let bounds = if degrees == 0.0 { within(bounds, floor)? } else { shifted };
        Some(Obstacle::Box {
            at: bounds.center().into(),
            size: (bounds.max - bounds.min).into(),
            degrees,
            mass,
        })
    };
    Ok((floor, blocks.iter().filter_map(obstacle).collect()))
}
