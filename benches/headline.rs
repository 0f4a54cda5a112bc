//! The headline: EDQD, `simple`, restocked, 100 robots, 20 generations of 10,000 steps, one thread,
//! beside the rapier2d baseline. The two take turns, so that a noisy machine slows both.

mod timing;

use timing::{baseline, median, ours};

fn main() {
    println!("round  swarm-qd  rapier2d  ratio   (million robot-steps a second)");
    let round = |round: u32| {
        let theirs = baseline(100, 10_000);
        let ours = ours(&[("seed", &round.to_string())]);
        println!("{round:>5}  {:>8.1}  {:>8.3}  {:>5.1}", ours / 1e6, theirs / 1e6, ours / theirs);
        ours / theirs
    };
    println!("median: {:.1}x rapier2d", median((1..=7).map(round).collect()));
}
