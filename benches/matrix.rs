//! Speed away from the headline: every algorithm, environment and world at full length, then other
//! robots, networks and sizes of swarm.
//!
//! `cargo bench --bench matrix -- [runs|huddles|examples|robots|bodies|conditions|obstacles|tasks|sizes] [SEED]`

#[path = "../examples/tests/built.rs"]
mod built;
mod scenes;
mod timing;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use built::program;
use scenes::{Kind, MIXED};
use timing::{baseline, median, ours};

const ALGORITHMS: [&str; 7] =
    ["medea", "medea-m", "edqd", "edqd-m", "double-map", "trait-averaging", "drift"];
const WORLDS: [&str; 2] = ["persistent", "restocked"];
const ONE_RUN: [&str; 7] = ["run", "--runs", "1", "--threads", "1", "--out", "results"];
/// In a run of the default size.
const ROBOT_STEPS: f64 = 1e8;

/// Builds the command, and these examples.
fn build_programs(examples: &[&str]) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--bins"]);
    cargo.args(examples.iter().map(|name| format!("--example={}", name.replace('-', "_"))));
    assert!(cargo.status().expect("cargo runs").success());
}

fn seconds_of(command: &mut Command) -> f64 {
    let start = Instant::now();
    let output = command.output().expect("it runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    start.elapsed().as_secs_f64()
}

/// Times a whole process for each algorithm, world, environment and seed. `command` is given the algorithm.
fn table(
    title: &str,
    worlds: &[&str],
    algorithms: &[&str],
    seeds: &[u64],
    command: impl Fn(&str) -> Command,
) {
    println!("\n{title}, times the baseline: over {} seeds, and in the slowest", seeds.len());
    println!("{:<28}{:>10}{:>10}{:>10}", "", "simple", "medium", "difficult");
    let mut ratios = Vec::new();
    for world in worlds {
        for algorithm in algorithms {
            print!("{world:<12}{algorithm:<16}");
            for environment in ["simple", "medium", "difficult"] {
                let allowed = ROBOT_STEPS / baseline(100, 5000);
                let seconds = Vec::from_iter(seeds.iter().map(|seed| {
                    let folder = tempfile::tempdir().expect("a temporary folder");
                    let mut command = command(algorithm);
                    command.current_dir(&folder).args([
                        "--world",
                        world,
                        "--environment",
                        environment,
                        "--seed",
                        &seed.to_string(),
                    ]);
                    seconds_of(&mut command)
                }));
                let slowest = seconds.iter().copied().fold(0.0, f64::max);
                print!("{:>6.0}{:>4.0}", allowed / swarm_stats::mean(&seconds), allowed / slowest);
                ratios.extend(seconds.iter().map(|seconds| allowed / seconds));
            }
            println!();
        }
    }
    ratios.sort_by(f64::total_cmp);
    println!("The slowest of {} runs: {:.0?}", ratios.len(), &ratios[..5]);
}

fn seeds_from(seed: &str, count: u64) -> Vec<u64> {
    (0..count).map(|step| seed.parse::<u64>().expect("a number").wrapping_add(step)).collect()
}

fn one_run(algorithm: &str) -> Command {
    let mut command = program("swarm-qd");
    command.args(ONE_RUN).args(["--algorithm", algorithm]);
    command
}

fn runs(seed: &str) {
    build_programs(&[]);
    table("The command", &WORLDS, &ALGORITHMS, &seeds_from(seed, 3), one_run);
}

/// The cells whose swarms can evolve to huddle, on enough seeds to find some that do.
fn huddles(seed: &str) {
    build_programs(&[]);
    table("The command", &WORLDS[..1], &ALGORITHMS[..2], &seeds_from(seed, 50), one_run);
}

fn examples(seed: &str) {
    build_programs(&ALGORITHMS[..6]);
    table("The examples", &WORLDS, &ALGORITHMS[..6], &seeds_from(seed, 1), |algorithm| {
        program(&format!("examples/{}", algorithm.replace('-', "_")))
    });
}

/// Prints a rate as a multiple of the baseline's on the headline scene: the median of three rounds, each
/// with a seed of its own.
fn row(name: &str, seed: &str, rate: impl Fn(&str) -> f64) {
    let round = |seed: u64| rate(&seed.to_string()) / baseline(100, 3000);
    println!("{name:<52}{:>5.0}", median(seeds_from(seed, 3).into_iter().map(round).collect()));
}

/// The row of the headline run with these changes.
fn changed(name: &str, seed: &str, changes: &[(&str, &str)]) {
    row(name, seed, |seed| ours(&[&[("seed", seed)], changes].concat()));
}

fn robots(seed: &str) {
    changed("the headline", seed, &[]);
    for sets in ["4", "8", "12"] {
        changed(
            &format!("{sets} sensor sets, evenly spaced"),
            seed,
            &[("robot.sensor_sets", sets)],
        );
    }
    changed("rays of 5 m", seed, &[("robot.sensor_range", "5")]);
    for hidden in ["0", "10", "64"] {
        changed(&format!("{hidden} hidden units"), seed, &[("network.hidden", hidden)]);
    }
    for controller in ["linear", "recurrent", "perceptron"] {
        changed(&format!("the controller {controller}"), seed, &[("controller", controller)]);
    }
    changed("a network with biases", seed, &[("network.biases", "true")]);
    changed("gossip-es", seed, &[("algorithms", "gossip-es")]);
    changed("scripted", seed, &[("algorithms", "scripted")]);
    changed("letting go", seed, &[("cooperation.let_go", "true")]);
    changed("signals of 3 m", seed, &[("cooperation.signal_range", "3")]);
    changed(
        "the same, with gossip-es",
        seed,
        &[("cooperation.signal_range", "3"), ("algorithms", "gossip-es")],
    );
    changed("steering apart from driving", seed, &[("robot.turn_share", "0.3")]);
    changed("acceleration from torque", seed, &[("robot.torque", "0.016")]);
    changed(
        "a swarm of clones, under cma-mae",
        seed,
        &[("algorithms", "cma-mae"), ("search.validation_episodes", "1")],
    );
    for robots in ["10", "20"] {
        changed(&format!("{robots} robots"), seed, &[("robots", robots), ("generations", "100")]);
    }
}

fn bodies(seed: &str) {
    let scout =
        concat!(env!("CARGO_MANIFEST_DIR"), "/crates/swarm-qd/tests/command/samples/scout.txt");
    changed("two bodies, half and half", seed, &[("bodies", &format!("[{scout:?}, 'none']"))]);
    let evolving = [("body_mutation.kind", "modules"), ("generations", "100")];
    for algorithm in ["double-map", "edqd-m", "medea-m"] {
        changed(
            &format!("modules evolving under {algorithm}"),
            seed,
            &[&evolving[..], &[("algorithms", algorithm)]].concat(),
        );
    }
    let priced = [("algorithms", "double-map"), ("robot.module_cost", "0.005")];
    changed("double-map, with a price on modules", seed, &[evolving, priced].concat());
}

fn conditions(seed: &str) {
    for range in ["0.5", "2", "10"] {
        changed(&format!("a radio range of {range} m"), seed, &[("radio.range", range)]);
    }
    for rule in ["r", "m1", "m2", "m3"] {
        let changes = [("radio.range", "2"), ("evolution.map_sharing", rule)];
        changed(&format!("a range of 2 m, and the sharing rule {rule}"), seed, &changes);
    }
    changed("a radio by rays", seed, &[("radio.by", "rays")]);
    changed(
        "steps of 20 ms, in 4 substeps",
        seed,
        &[("time.step", "0.02"), ("time.substeps", "4"), ("time.lifetime", "2500")],
    );
    changed("message loss", seed, &[("radio.loss", "0.2")]);
    changed("breakdowns", seed, &[("breakdown", "0.01")]);
    changed("sensor and motor noise", seed, &[("noise.sensor", "0.05"), ("noise.motor", "0.05")]);
    changed("noise on readings", seed, &[("noise.reading", "0.05")]);
    changed("lifetimes of 500 steps", seed, &[("time.lifetime", "500"), ("generations", "400")]);
    changed("the longest time step", seed, &[("time.step", "0.016")]);
    changed(
        "resources of 2 to 20 cm",
        seed,
        &[("resources.sides", "[0.02, 0.08, 0.12, 0.16, 0.2]")],
    );
    changed("teams around their resources", seed, &[("reflexes.formation", "around")]);
    changed("a slope of 10°", seed, &[("arena.slope", "10")]);
    let mud = "[{ disc = { at = [0, 0], radius = 5, resistance = 0.2 } }]";
    changed("a region of rolling resistance", seed, &[("environment.simple.floor", mud)]);
    changed("a continuous world", seed, &[("world", "continuous")]);
    changed("hit, with a range of 2 m", seed, &[("algorithms", "hit"), ("radio.range", "2")]);
    for kind in ["left-wheel-slow", "sensor-random"] {
        changed(
            &format!("{kind} in 30% of the robots"),
            seed,
            &[("faults", &format!("[{{ fraction = 0.3, kind = '{kind}' }}]"))],
        );
    }
    changed("robots.csv", seed, &[("robots_csv", "true")]);
}

fn obstacles(seed: &str) {
    for (name, count, kinds, size) in [
        ("25 discs", 25, &[Kind::Disc][..], 2.0),
        ("25 walls", 25, &[Kind::Wall], 2.0),
        ("25 capsules", 25, &[Kind::Capsule], 2.0),
        ("25 polygons", 25, &[Kind::Polygon], 2.0),
        ("25 loose boxes", 25, &[Kind::LooseBox], 2.0),
        ("a maze of 30 of the first four kinds", 30, MIXED, 2.0),
        ("300 such pieces, a third the size", 300, MIXED, 0.7),
        ("10 meshes of 200 to 500 triangles", 10, &[Kind::Mesh], 3.0),
    ] {
        row(name, seed, |seed| {
            let pieces = scenes::obstacles(seed, count, kinds, size);
            ours(&[("seed", seed), ("environment.simple.obstacles", &pieces)])
        });
    }
    let round = [("environment.simple.obstacles", "[{ round_wall = { radius = 10 } }]")];
    changed("a round wall", seed, &round);
}

/// Whole processes. A step is one of the controller.
fn tasks(seed: &str) {
    build_programs(&["phototaxis", "rally"]);
    let seconds = |path: &str, options: &[&str], seed: &str, folder: &Path| {
        seconds_of(
            program(path).current_dir(folder).args(ONE_RUN).args(["--seed", seed]).args(options),
        )
    };
    let in_new_folder = |name: &str, rate: &dyn Fn(&str, &Path) -> f64| {
        row(name, seed, |seed| rate(seed, tempfile::tempdir().expect("a temporary folder").path()));
    };
    in_new_folder("a layout of 20 walls and 50 resources", &|seed, folder| {
        let layout = scenes::write_layout(seed, folder);
        let options = ["--algorithm", "edqd", "--layout", &layout, "--world", "restocked"];
        ROBOT_STEPS / seconds("swarm-qd", &options, seed, folder)
    });
    for task in ["phototaxis", "rally"] {
        in_new_folder(&format!("the {task} example"), &|seed, directory| {
            let options = ["--algorithm", "edqd", "--task", task];
            ROBOT_STEPS / seconds(&format!("examples/{task}"), &options, seed, directory)
        });
    }
    for algorithm in ["medea", "hit", "edqd-r", "edqd-m3", "gossip-es"] {
        in_new_folder(&format!("tokens, {algorithm}"), &|seed, folder| {
            let options = ["--task", "tokens", "--algorithm", algorithm, "--generations", "100"];
            200.0 * 800.0 * 100.0 / seconds("swarm-qd", &options, seed, folder)
        });
    }
    for (name, options) in [
        ("missions, cma-es", &[][..]),
        ("missions, cma-es, in pseudo-reality", &["--set", "pseudo_reality=true"]),
        ("missions, edqd", &["--algorithm", "edqd"]),
    ] {
        in_new_folder(name, &|seed, directory| {
            // Three missions, each with 150 more episodes if a search's best is validated.
            let episode_count = 3.0 * if options.contains(&"edqd") { 1200.0 } else { 1350.0 };
            let options = [&["--task", "missions", "--generations", "1200"], options].concat();
            20.0 * 1200.0 * episode_count / seconds("swarm-qd", &options, seed, directory)
        });
    }
    in_new_folder("evaluate", &|seed, folder| {
        let options = [
            "--algorithm",
            "edqd",
            "--environment",
            "simple",
            "--world",
            "restocked",
            "--generations",
            "20",
        ];
        seconds("swarm-qd", &options, seed, folder);
        // Each trial is one lifetime for each of the two maps, and one for the final swarm.
        let evaluate = ["evaluate", "results", "--trials", "50", "--threads", "1"];
        1.5 * ROBOT_STEPS / seconds_of(program("swarm-qd").current_dir(folder).args(evaluate))
    });
}

fn sizes(seed: &str) {
    for (scale, generations) in [(10, "10"), (100, "3")] {
        let robots = (100 * scale).to_string();
        let side = (20.0 * f64::from(scale).sqrt()).to_string();
        let resources = format!("{:?}", [30, 5, 5, 5, 5].map(|count| count * scale));
        let arena = [
            ("arena.width", &side[..]),
            ("arena.length", &side),
            ("environment.simple.resources", &resources),
        ];
        changed(
            &format!("{robots} robots at the same density"),
            seed,
            &[&arena[..], &[("robots", &robots), ("generations", generations)]].concat(),
        );
    }
    let crowded =
        ours(&[("robots", "1000"), ("generations", "5"), ("seed", seed)]) / baseline(1000, 2000);
    println!("\n1,000 robots in the standard arena: {crowded:.0}x rapier2d on that scene");
}

fn main() {
    let arguments =
        Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let (seeds, names): (Vec<_>, Vec<_>) =
        arguments.iter().partition(|argument| argument.parse::<u64>().is_ok());
    for (name, part) in [
        ("runs", runs as fn(&str)),
        ("huddles", huddles),
        ("examples", examples),
        ("robots", robots),
        ("bodies", bodies),
        ("conditions", conditions),
        ("obstacles", obstacles),
        ("tasks", tasks),
        ("sizes", sizes),
    ] {
        if names.is_empty() || names.iter().any(|wanted| *wanted == name) {
            part(seeds.first().map_or("1", |seed| seed));
        }
    }
}
