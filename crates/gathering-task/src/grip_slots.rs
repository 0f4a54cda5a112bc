//! Allocates the slots around a resource at which robots hold it.

use nalgebra::{Isometry2, Point2, UnitComplex, Vector2};

use swarm_sim::{BoxView, Footprint, Outline, World};

use crate::{Formation, GatheringRules, ResourceType};

/// A robot has reached its grip pose within this fraction of its radius.
pub(crate) const ARRIVAL_TOLERANCE: f32 = 0.1;

/// A team that is wider than a face by less than this many meters fits it. This allows for rounding.
const FIT_TOLERANCE: f32 = 1e-4;

/// How many meters wider than a face a row of `team` robots is; 0 if it fits, or if there is one robot.
pub(crate) fn compute_overhang(face_width: f32, team: u32, radius: f32) -> f32 {
    if team == 1 {
        0.0
    } else {
        (2.0 * radius * team as f32 - (face_width + FIT_TOLERANCE)).max(0.0)
    }
}

/// A side of a resource, as quarter turns to the left from its own x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Face(u8);

/// A resource that stands still, and who holds it where.
#[derive(Clone, Debug)]
pub(crate) struct GripSlots {
    pub kind: ResourceType,
    /// The current position, which differs from [`start`](Self::start) while it is carried.
    pub position: Point2<f32>,
    /// From `start` toward the target area, once a team has set off.
    pub direction: Vector2<f32>,
    /// The formation that the settings choose.
    preferred_formation: Formation,
    /// The formation of its present holders.
    formation: Formation,
    /// The largest radius among the robots that have held it since it was last free.
    max_holder_radius: f32,
    /// The radius that [`is_confined`](Self::is_confined) was last asked about, and the answer.
    confinement: Option<(f32, bool)>,
    pose: Isometry2<f32>,
    /// Half its sides.
    half: Vector2<f32>,
    /// Fixed by the first holder.
    face: Option<Face>,
    slot_count: u32,
    /// A bit for each slot that nobody holds.
    free: u64,
}

impl GripSlots {
    /// `None` for a box that is not a resource.
    pub fn from_box(view: BoxView<'_>, rules: &GatheringRules) -> Option<Self> {
        let kind = ResourceType::from_color(view.settings().color)?;
        let team = rules.resources.teams[kind.index()];
        Some(Self::new(kind, view.pose(), view.settings().size, team, rules.reflexes.formation))
    }

    fn new(
        kind: ResourceType,
        pose: Isometry2<f32>,
        size: Vector2<f32>,
        slot_count: u32,
        formation: Formation,
    ) -> Self {
        Self {
            kind,
            position: pose.translation.vector.into(),
            direction: Vector2::zeros(),
            preferred_formation: formation,
            formation,
            max_holder_radius: 0.0,
            confinement: None,
            pose,
            half: size / 2.0,
            face: None,
            slot_count,
            free: u64::MAX >> (64 - slot_count),
        }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.free == 0
    }

    /// Whether a robot can still join on this face.
    #[inline]
    pub fn admits(&self, face: Face) -> bool {
        !self.is_full() && self.face.is_none_or(|fixed| fixed == face)
    }

    #[inline]
    pub fn nearest_face(&self, point: Point2<f32>) -> Face {
        let local = self.pose.inverse_transform_point(&point);
        let along_y = local.y.abs() - local.x.abs() > self.half.y - self.half.x;
        Face(u8::from(along_y) + 2 * u8::from(if along_y { local.y < 0.0 } else { local.x < 0.0 }))
    }

    pub fn nearest_free_slot(&self, face: Face, point: Point2<f32>, radius: f32) -> Option<u32> {
        let distance = |&slot: &u32| {
            (self.grip_pose(face, slot, radius).translation.vector - point.coords).norm_squared()
        };
        (0..self.slot_count)
            .filter(|&slot| self.is_free(slot))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    #[inline]
    pub fn is_free(&self, slot: u32) -> bool {
        self.free >> slot & 1 == 1
    }

    /// Where a holder of this radius stands, facing the resource. A row that is too wide is cut off at the
    /// ends of the face, so that its outer robots are blocked and hold on behind the others.
    pub fn grip_pose(&self, Face(face): Face, slot: u32, radius: f32) -> Isometry2<f32> {
        let outward = self.pose.rotation
            * [Vector2::x(), Vector2::y(), -Vector2::x(), -Vector2::y()][usize::from(face)];
        let depth = self.half[usize::from(face % 2)];
        let breadth = 2.0 * self.half[usize::from(1 - face % 2)];
        let aside = (slot as f32 - (self.slot_count - 1) as f32 / 2.0)
            * (breadth / self.slot_count as f32).max(2.0 * radius);
        let aside = aside.clamp(-breadth / 2.0, breadth / 2.0);
        let at = self.pose.translation.vector
            + outward * (depth + radius)
            + Vector2::new(-outward.y, outward.x) * aside;
        Isometry2::from_parts(
            at.into(),
            UnitComplex::from_cos_sin_unchecked(-outward.x, -outward.y),
        )
    }

    /// Where a robot at this point would touch the resource by the shortest way, facing it.
    pub fn nearest_grip_pose(&self, point: Point2<f32>, radius: f32) -> Isometry2<f32> {
        let robot = Footprint { outline: Outline::Disc(radius), pose: point.into() };
        let gap = robot.gap(&Footprint { outline: Outline::Box(2.0 * self.half), pose: self.pose });
        Isometry2::from_parts(
            (point - gap.normal * gap.width).into(),
            UnitComplex::from_cos_sin_unchecked(-gap.normal.x, -gap.normal.y),
        )
    }

    /// Whether some robot holds it.
    pub fn is_held(&self) -> bool {
        self.free.count_ones() < self.slot_count
    }

    /// Whether walls or fixed obstacles leave no face at which a team of this radius can stand.
    pub fn is_confined(&mut self, world: &World, radius: f32) -> bool {
        if let Some((cached_radius, is_confined)) = self.confinement
            && cached_radius == radius
        {
            return is_confined;
        }
        let outline = Outline::Disc((1.0 - ARRIVAL_TOLERANCE / 2.0) * radius);
        let is_blocked = |face: Face| {
            let mut poses = (0..self.slot_count).map(|slot| self.grip_pose(face, slot, radius));
            poses.any(|pose| world.overlaps_static_geometry(&Footprint { outline, pose }))
        };
        let is_confined = (0..4).map(Face).all(is_blocked);
        self.confinement = Some((radius, is_confined));
        is_confined
    }

    /// The team's formation once a robot of this radius has joined it. A confined resource is gripped
    /// wherever it can be reached.
    #[inline]
    pub fn formation_with(&mut self, world: &World, radius: f32) -> Formation {
        if self.is_held() {
            self.formation
        } else if self.is_confined(world, radius) {
            Formation::Around
        } else {
            self.preferred_formation
        }
    }

    /// How far from its grip pose a robot of this radius may hold on behind another, in meters. On one face
    /// it is the team's overhang, which grows from 0, so that no size changes the rule abruptly.
    pub fn max_distance_behind(&self, Face(face): Face, radius: f32) -> f32 {
        if self.formation == Formation::Around {
            return f32::INFINITY;
        }
        let face_width = 2.0 * self.half[usize::from(1 - face % 2)];
        compute_overhang(face_width, self.slot_count, radius.max(self.max_holder_radius))
    }

    /// The fraction of the grip range within which seeing a holder counts as seeing the resource. On one
    /// face it is the fraction of the team that does not fit. It is 0 unless more holders are needed.
    pub fn recruiting_fraction(&self) -> f32 {
        if !self.is_held() || self.is_full() {
            return 0.0;
        }
        let row_width = 2.0 * self.max_holder_radius * self.slot_count as f32;
        self.face.map_or(1.0, |face| self.max_distance_behind(face, 0.0) / row_width)
    }

    pub fn occupy_slot(&mut self, face: Face, slot: u32, radius: f32, formation: Formation) {
        self.max_holder_radius = self.max_holder_radius.max(radius);
        self.formation = formation;
        self.face = (formation == Formation::OneFace).then_some(face);
        self.free &= !(1 << slot);
    }

    pub fn release_slot(&mut self, slot: u32) {
        self.free |= 1 << slot;
        if !self.is_held() {
            self.face = None;
            self.max_holder_radius = 0.0;
        }
    }

    /// Notes that its team has stopped here.
    pub fn set_down(&mut self, pose: Isometry2<f32>) {
        self.pose = pose;
        self.confinement = None;
    }

    /// Where its center was when its team set off.
    #[inline]
    pub fn start(&self) -> Point2<f32> {
        self.pose.translation.vector.into()
    }
}
