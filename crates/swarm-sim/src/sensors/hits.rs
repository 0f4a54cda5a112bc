//! What the sensors reported.

use fearless_simd::{f32x8, prelude::*, u32x8};

use crate::broad_phase::pairs::Pairs;
use crate::handle::ObjectCode;
use crate::simd::{LANES, counting, first_lanes, splat};
use crate::{Object, RobotHandle};

/// The nearest object in a ray's way, or the patch under a floor sensor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hit {
    /// The robot that carries the sensor.
    pub robot: RobotHandle,
    /// The ray's place in [`WorldSettings::rays`](crate::WorldSettings::rays). A floor sensor comes
    /// after the last.
    pub sensor: u32,
    /// Meters from the ray's mount; 0 if the mount touches the object or is inside it.
    pub distance: f32,
    /// 1 − distance / range: from 0 at the end of the ray to 1 at its mount.
    pub proximity: f32,
    code: ObjectCode,
}

impl Hit {
    /// What was hit.
    #[inline]
    pub fn object(&self) -> Object {
        self.code.object()
    }

    /// The color of what was hit.
    #[inline]
    pub fn color(&self) -> u8 {
        self.code.color()
    }
}

/// What a swarm's sensors reported, ordered by robot, then sensor. Iterate over it, or read its columns.
#[derive(Clone, Copy)]
pub struct Hits<'a> {
    store: &'a HitStore,
}

impl<'a> Hits<'a> {
    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        self.store.counts[0] as usize
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// One of them.
    #[inline]
    pub fn get(self, index: usize) -> Option<Hit> {
        (index < self.len()).then(|| self.create_accessor()(index))
    }

    /// All of them.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Hit> + Clone {
        (0..self.len()).map(self.create_accessor())
    }

    /// Those on boxes, each with its index.
    #[inline]
    pub fn on_boxes(self) -> impl Iterator<Item = (usize, Hit)> {
        let get_hit = self.create_accessor();
        let indices = &self.store.box_indices[..self.store.counts[1] as usize];
        indices.iter().map(move |&index| (index as usize, get_hit(index as usize)))
    }

    /// A function from an index to its hit, which needs one bounds check.
    #[inline(always)]
    fn create_accessor(self) -> impl Fn(usize) -> Hit + Clone {
        let (robots, sensors, proximities) = (self.robots(), self.sensors(), self.proximities());
        let (codes, distances) =
            (&self.store.codes[..self.len()], &self.store.distances[..self.len()]);
        move |index| Hit {
            robot: RobotHandle(robots[index]),
            sensor: sensors[index],
            distance: distances[index],
            proximity: proximities[index],
            code: ObjectCode(codes[index]),
        }
    }

    /// The index of each one's [`Hit::robot`].
    #[inline]
    pub fn robots(self) -> &'a [u32] {
        &self.store.robots[..self.len()]
    }

    /// Each one's [`Hit::sensor`].
    #[inline]
    pub fn sensors(self) -> &'a [u32] {
        &self.store.sensors[..self.len()]
    }

    /// Each one's [`Hit::proximity`].
    #[inline]
    pub fn proximities(self) -> &'a [f32] {
        &self.store.proximities[..self.len()]
    }

    /// Each one's [`Hit::color`].
    #[inline]
    pub fn colors(self) -> &'a [u32] {
        &self.store.colors[..self.len()]
    }
}

impl std::fmt::Debug for Hits<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The columns of [`Hits`], all of one length, with spare capacity.
#[derive(Clone, Debug, Default)]
pub(crate) struct HitStore {
    robots: Vec<u32>,
    sensors: Vec<u32>,
    codes: Vec<u32>,
    colors: Vec<u32>,
    /// The indices of the hits on boxes.
    box_indices: Vec<u32>,
    distances: Vec<f32>,
    proximities: Vec<f32>,
    /// How many hits there are, and how many on boxes.
    pub counts: [u32; 2],
}

/// Fills a [`HitStore`].
pub(crate) struct HitWriter<'a> {
    /// The store's columns of each type, in order.
    numbers: [&'a mut [u32]; 5],
    measures: [&'a mut [f32]; 2],
    len: u32,
    /// Sensor `k` of robot `i` has slot `i << shift | k`.
    shift: u32,
}

impl HitStore {
    #[inline(always)]
    pub fn writer(&mut self, blocks: usize, shift: u32) -> HitWriter<'_> {
        let capacity = blocks * LANES;
        let Self { robots, sensors, codes, colors, box_indices, distances, proximities, .. } = self;
        if robots.len() < capacity {
            for column in [&mut *robots, sensors, codes, colors, box_indices] {
                column.resize(2 * capacity, 0);
            }
            distances.resize(2 * capacity, 0.0);
            proximities.resize(2 * capacity, 0.0);
        }
        let numbers = [
            &mut robots[..capacity],
            &mut sensors[..capacity],
            &mut codes[..capacity],
            &mut colors[..capacity],
            &mut box_indices[..capacity],
        ];
        let measures = [&mut distances[..capacity], &mut proximities[..capacity]];
        HitWriter { numbers, measures, len: 0, shift }
    }

    #[inline(always)]
    pub fn hits(&self) -> Hits<'_> {
        Hits { store: self }
    }

    /// Replaces `pairs` with each robot that sees another, and that other. Rays in a row that meet the
    /// same robot count once.
    #[inline(always)]
    pub fn list_robots_seen<S: Simd>(&self, simd: S, pairs: &mut Pairs) {
        let Self { robots, codes, .. } = self;
        let len = self.counts[0] as usize;
        let mut pairs = pairs.rewrite(len);
        let mut last_robots = u32x8::splat(simd, 0);
        let mut last_codes = u32x8::splat(simd, 0);
        let blocks = robots.as_chunks().0.iter().zip(codes.as_chunks().0);
        for (first, (robots, codes)) in (0..len).step_by(LANES).zip(blocks) {
            let robots = u32x8::load_array_ref(simd, robots);
            let codes = u32x8::load_array_ref(simd, codes);
            let is_repeat = robots.simd_eq(last_robots.slide::<{ LANES - 1 }>(robots))
                & codes.simd_eq(last_codes.slide::<{ LANES - 1 }>(codes));
            let is_new =
                ObjectCode::are_robots(codes) & !is_repeat & first_lanes(simd, len - first);
            pairs.push_where(is_new, robots, ObjectCode::indices(codes));
            (last_robots, last_codes) = (robots, codes);
        }
    }

    /// The hits' robots and sensors, and their distances and proximities.
    #[inline]
    pub fn measures_mut(&mut self) -> ([&[u32]; 2], &mut [f32], &mut [f32]) {
        let len = self.counts[0] as usize;
        (
            [&self.robots[..len], &self.sensors[..len]],
            &mut self.distances[..len],
            &mut self.proximities[..len],
        )
    }
}

impl HitWriter<'_> {
    /// Takes each sensor whose `distance` is within its `range`.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        slot: u32x8<S>,
        code: u32x8<S>,
        distance: f32x8<S>,
        range: f32x8<S>,
    ) {
        // Until the end, `sensors` holds the slots and `proximities` the ranges.
        let [_, sensors, codes, ..] = &mut self.numbers;
        let [distances, proximities] = &mut self.measures;
        let keep = distance.simd_le(range);
        let len = self.len;
        let window = || len as usize..len as usize + LANES;
        slot.compress(keep).store_slice(&mut sensors[window()]);
        code.compress(keep).store_slice(&mut codes[window()]);
        distance.compress(keep).store_slice(&mut distances[window()]);
        range.compress(keep).store_slice(&mut proximities[window()]);
        self.len += keep.to_bitmask().count_ones();
    }

    /// Fills in the other columns, and returns the store's `counts`.
    #[inline(always)]
    pub fn finish<S: Simd>(self, simd: S) -> [u32; 2] {
        let [robots, sensors, codes, colors, on_boxes] = self.numbers;
        let [distances, proximities] = self.measures;
        let mut boxes = 0u32;
        for first in (0..self.len as usize).step_by(LANES) {
            let window = || first..first + LANES;
            let slot = u32x8::from_slice(simd, &sensors[window()]);
            let code = u32x8::from_slice(simd, &codes[window()]);
            let distance = f32x8::from_slice(simd, &distances[window()]);
            let range = f32x8::from_slice(simd, &proximities[window()]);
            let proximity = splat(simd, 1.0) - distance / range.max(f32::MIN_POSITIVE);
            (slot >> self.shift).store_slice(&mut robots[window()]);
            (slot & ((1 << self.shift) - 1)).store_slice(&mut sensors[window()]);
            ObjectCode::colors(code).store_slice(&mut colors[window()]);
            proximity.store_slice(&mut proximities[window()]);

            let index = counting(simd, first as u32);
            let is_box = ObjectCode::are_boxes(code) & index.cast_signed().simd_lt(self.len as i32);
            index
                .compress(is_box)
                .store_slice(&mut on_boxes[boxes as usize..boxes as usize + LANES]);
            boxes += is_box.to_bitmask().count_ones();
        }
        [self.len, boxes]
    }
}
