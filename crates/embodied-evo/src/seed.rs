//! Seeds, and the random streams that grow from them.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

/// The random generator that evolution uses. Its output is the same on every machine.
pub type Stream = rand_pcg::Pcg64Dxsm;

/// A seed from which any number of independent ones can be derived, by number or by name.
///
/// ```
/// use embodied_evo::Seed;
///
/// let run = Seed::new(1).numbered(0);
/// assert_ne!(run.named("placement"), run.named("edqd"));
/// assert_eq!(run.named("edqd").stream(), Seed::new(1).numbered(0).named("edqd").stream());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Seed(u64);

impl Seed {
    /// A seed from a user's number.
    pub fn new(number: u64) -> Self {
        Self(mix(number))
    }

    /// The seed for one of many, such as a run or a robot.
    #[must_use]
    pub fn numbered(self, number: u64) -> Self {
        Self(mix(self.0.wrapping_add(mix(!number))))
    }

    /// The seed for a purpose.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        name.bytes()
            .fold(self.numbered(!(name.len() as u64)), |seed, byte| seed.numbered(byte.into()))
    }

    /// Its stream.
    pub fn stream(self) -> Stream {
        Stream::seed_from_u64(self.0)
    }

    /// As a number, for a library that takes one.
    pub fn bits(self) -> u64 {
        self.0
    }
}

/// One step of SplitMix64: a bijection in which each input bit affects every output bit.
fn mix(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// A swarm's random streams.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Streams {
    /// For what happens to the swarm as a whole.
    pub swarm: Stream,
    /// One for each robot's own choices.
    pub robots: Vec<Stream>,
}

impl Streams {
    /// Independent streams for this many robots.
    pub fn new(seed: Seed, robots: usize) -> Self {
        let each = seed.named("robots");
        Self {
            swarm: seed.named("swarm").stream(),
            robots: (0..robots as u64).map(|robot| each.numbered(robot).stream()).collect(),
        }
    }
}
