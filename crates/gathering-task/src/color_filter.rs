//! Masks the colors of hits by each robot's sensor genes, and lists the resources in grip range.

use robogen_model::{SENSOR_GENES, SensorKind};
use swarm_sim::{BoxHandle, Hits, Object, RobotHandle, RobotStatus, World};
use swarm_task::{ArenaPlan, ObservationBuffer};

use crate::Record;

#[derive(Clone, Debug, Default)]
pub(crate) struct ColorFilter {
    /// By ray, the maximum distance of a resource that triggers a grip; negative for a ray that senses no color.
    grip_ranges: Vec<f32>,
    /// By robot and type of resource, the minimum proximity at which its color is sensed; above 1 if it never is.
    thresholds: Vec<[f32; SENSOR_GENES]>,
    /// The greatest of `thresholds`. A hit with at least this proximity needs no lookup.
    max_threshold: f32,
    /// Each robot that senses a resource within grip range, and that resource.
    pub grip_candidates: Vec<(RobotHandle, Object)>,
}

impl ColorFilter {
    pub fn new(plan: &ArenaPlan, grip_range: f32, records: &[Record]) -> Self {
        let kinds = plan.sensor_slots.map_or_else(
            || plan.blueprint.sensors.iter().map(|sensor| sensor.kind).collect(),
            |slots| vec![SensorKind::ProximityAndColor; slots],
        );
        let to_grip_range =
            |kind| if kind == SensorKind::ProximityAndColor { grip_range } else { -1.0 };
        let to_thresholds = |record: &Record| {
            std::array::from_fn(|color| {
                record.body.range(color).map_or(2.0, |fraction| 1.0 - fraction)
            })
        };
        let thresholds = Vec::from_iter(records.iter().map(to_thresholds));
        Self {
            max_threshold: thresholds.iter().flatten().copied().fold(f32::NEG_INFINITY, f32::max),
            grip_ranges: kinds.into_iter().map(to_grip_range).collect(),
            thresholds,
            grip_candidates: Vec::with_capacity(records.len() * plan.blueprint.sensors.len()),
        }
    }

    /// Hides the colors that a robot's genes do not let it see, and lists the grip candidates.
    #[inline(always)]
    pub fn filter_hits(&mut self, hits: Hits<'_>, buffer: &mut ObservationBuffer) {
        self.grip_candidates.clear();
        let mut last_candidate = (RobotHandle::default(), Object::Wall);
        for (index, hit) in hits.on_boxes() {
            // Colors that have no sensor gene are those of obstacles, which are always seen.
            let color = usize::from(hit.color());
            if color >= SENSOR_GENES {
                continue;
            }
            if hit.proximity < self.max_threshold
                && hit.proximity < self.thresholds[hit.robot.index()][color]
            {
                buffer.hide_color(index);
            } else if hit.distance <= self.grip_ranges[hit.sensor as usize]
                && last_candidate != (hit.robot, hit.object())
                && buffer.has_color(index)
            {
                last_candidate = (hit.robot, hit.object());
                self.grip_candidates.push(last_candidate);
            }
        }
    }

    /// Holders can hide their resource. So a robot that sees a holder has found the resource, if the holder
    /// is within that resource's `recruiting_fraction` of the grip range.
    pub fn find_behind_holders(
        &mut self,
        world: &World,
        buffer: &ObservationBuffer,
        recruiting_fraction: impl Fn(BoxHandle) -> f32,
    ) {
        for (index, hit) in world.hits().iter().enumerate() {
            if let Object::Robot(other) = hit.object()
                && hit.distance <= self.grip_ranges[hit.sensor as usize]
                && let Ok(RobotStatus::Holding(held)) =
                    world.robot(other).map(|other| other.status())
                && let Ok(resource) = world.get_box(held).map(|resource| resource.settings())
                && hit.distance < recruiting_fraction(held) * self.grip_ranges[hit.sensor as usize]
                && buffer.has_color(index)
                && hit.proximity >= self.thresholds[hit.robot.index()][usize::from(resource.color)]
            {
                self.grip_candidates.push((hit.robot, Object::Box(held)));
            }
        }
    }
}
