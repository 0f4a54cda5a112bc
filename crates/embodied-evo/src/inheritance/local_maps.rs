//! The maps that robots keep, and their stored form.

use std::collections::HashMap;
use std::sync::Arc;

use qd_archive::{Candidate, Grid, Tessellation};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::sparse_map::{Entry, SparseMap};

/// Every robot's maps. Robots with the same map may share it, and serde stores each map and each
/// genome once.
#[derive(Clone)]
pub struct LocalMaps<G, T = Grid> {
    pub(super) tessellation: T,
    pub(super) empty: Arc<SparseMap<G>>,
    /// What each robot broadcasts.
    pub(super) local: Vec<Arc<SparseMap<G>>>,
    /// What each robot remembers of others' broadcasts, under the rules that remember.
    pub(super) remembered: Vec<Arc<SparseMap<G>>>,
}

impl<G, T: Tessellation> LocalMaps<G, T> {
    pub(super) fn new(tessellation: T, robots: usize) -> Self {
        let empty = Arc::<SparseMap<G>>::default();
        let local = vec![empty.clone(); robots];
        Self { tessellation, remembered: local.clone(), local, empty }
    }

    /// A robot's LocalMap: the one that it broadcasts.
    pub fn local_map(&self, robot: usize) -> Option<&SparseMap<G>> {
        self.local.get(robot).map(Arc::as_ref)
    }
}

impl<G, T> std::fmt::Debug for LocalMaps<G, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the maps of {} robots", self.local.len())
    }
}

#[derive(Serialize, Deserialize)]
struct Stored<G, D, T> {
    tessellation: T,
    elites: Vec<Candidate<G, D>>,
    /// Indices into `elites`.
    maps: Vec<Vec<usize>>,
    /// For each robot, the indices into `maps` of its local and its remembered map.
    robots: Vec<[usize; 2]>,
}

impl<G: Serialize, T: Tessellation + Serialize> Serialize for LocalMaps<G, T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let mut stored = Stored {
            tessellation: &self.tessellation,
            elites: vec![],
            maps: vec![],
            robots: vec![],
        };
        let mut by_stamp = HashMap::new();
        let mut by_address = HashMap::new();
        for (local, remembered) in self.local.iter().zip(&self.remembered) {
            let indices = [local, remembered].map(|map| {
                *by_address.entry(Arc::as_ptr(map)).or_insert_with(|| {
                    let elites = map.elites().map(|elite| {
                        *by_stamp.entry(elite.stamp).or_insert_with(|| {
                            stored.elites.push(elite.with_solution(elite.solution));
                            stored.elites.len() - 1
                        })
                    });
                    stored.maps.push(elites.collect());
                    stored.maps.len() - 1
                })
            });
            stored.robots.push(indices);
        }
        stored.serialize(serializer)
    }
}

impl<'de, G: Deserialize<'de>, T: Tessellation + Deserialize<'de>> Deserialize<'de>
    for LocalMaps<G, T>
{
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        let stored = Stored::<G, Vec<f64>, T>::deserialize(deserializer)?;
        let missing = || R::Error::custom("a map refers to something that is not stored");
        let mut all = Self::new(stored.tessellation, 0);
        let entries = stored.elites.into_iter().map(|elite| Entry::new(&all.tessellation, elite));
        let entries = entries.collect::<Result<Vec<_>, _>>().map_err(R::Error::custom)?;
        let mut maps = Vec::new();
        for indices in stored.maps {
            let mut map = SparseMap::default();
            for index in indices {
                map.insert(entries.get(index).ok_or_else(missing)?);
            }
            maps.push(Arc::new(map));
        }
        for [local, remembered] in stored.robots {
            all.local.push(maps.get(local).ok_or_else(missing)?.clone());
            all.remembered.push(maps.get(remembered).ok_or_else(missing)?.clone());
        }
        Ok(all)
    }
}
