//! Each design against its formula in double precision, on every vector level, and against its C header.

use std::process::Command;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use robogen_model::*;

const ROBOTS: usize = 5;
const STEPS: usize = 30;

/// The dissertation's robot with one input and one output more, in a task with four colors.
fn layout() -> InputLayout {
    let of_body = Body::dissertation().blueprint().unwrap().input_layout();
    of_body
        .with_plain_sensors(1)
        .with_colors(PALETTE.map(|color| color as u8))
        .with_extra_outputs(1)
}

const PALETTE: [usize; 4] = [0, 1, 5, 6];

/// One robot's 34 inputs. The first four sensors have eight each.
type Inputs = [f64; 34];

/// Takes genes off the front, as weights from each of `values` to each of `units`, and returns the sums.
fn weigh(genes: &mut &[f32], values: &[f64], units: usize) -> Vec<f64> {
    let weights = genes.split_off(..values.len() * units).unwrap();
    let sum = |unit| {
        values
            .iter()
            .zip(weights.chunks(units))
            .map(|(value, set)| value * f64::from(set[unit]))
            .sum()
    };
    (0..units).map(sum).collect()
}

fn add(a: Vec<f64>, b: Vec<f64>) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn apply(values: Vec<f64>, function: fn(f64) -> f64) -> Vec<f64> {
    values.into_iter().map(function).collect()
}

/// Each ray's level, changed by `level`, and its colors of the palette; then the two plain inputs.
fn in_use(inputs: &Inputs, level: fn(f64) -> f64) -> Vec<f64> {
    let ray = |ray: &[f64]| [&[level(ray[0])][..], &PALETTE.map(|color| ray[1 + color])].concat();
    inputs[..32].chunks(8).flat_map(ray).chain(inputs[32..].iter().copied()).collect()
}

/// `formula` is given a robot's genes, inputs and memory.
fn check<D: Design + Copy>(
    design: D,
    formula: impl Fn(&[f32], &Inputs, &mut Vec<f64>) -> Vec<f64>,
) {
    let layout = layout();
    let mut random = Pcg32::seed_from_u64(1);
    let genome =
        |_| Vec::from_iter((0..design.genes(&layout)).map(|_| random.random_range(-1.0..1.0)));
    let genomes = Vec::from_iter((0..ROBOTS).map(genome));
    let loaded = Vec::from_iter(genomes.iter().map(|genes| Some(&genes[..])).chain([None]));
    let mut swarms = [VectorLevel::new(), VectorLevel::fallback()].map(|level| {
        let mut swarm = Wired::new(design);
        swarm.set_vector_level(level);
        swarm.load(&layout, &loaded).unwrap();
        swarm
    });
    let mut memories = vec![Vec::new(); ROBOTS];
    let mut calls = String::new();
    let mut of_first_robot = Vec::new();
    for _ in 0..STEPS {
        let mut readings = Vec::new();
        for (robot, sensor) in
            (0..=ROBOTS as u32).flat_map(|robot| (0..6).map(move |sensor| (robot, sensor)))
        {
            let color = if sensor < 4 {
                [0, 1, 5, 6, NO_COLOR][random.random_range(0..5)]
            } else {
                NO_COLOR
            };
            readings.extend(random.random::<bool>().then(|| Reading {
                robot,
                sensor,
                level: random.random(),
                color,
            }));
        }
        let column = |field: fn(&Reading) -> u32| Vec::from_iter(readings.iter().map(field));
        let [robots, sensors, colors] =
            [column(|r| r.robot), column(|r| r.sensor), column(|r| r.color)];
        let levels = Vec::from_iter(readings.iter().map(|reading| reading.level));
        // The second swarm takes its last two sensors apart from the rays.
        let rays = Vec::from_iter((0..readings.len()).filter(|&index| sensors[index] < 4));
        let of_rays = |column: &[u32]| Vec::from_iter(rays.iter().map(|&index| column[index]));
        let ray_levels = Vec::from_iter(rays.iter().map(|&index| levels[index]));
        let [ray_robots, ray_sensors, ray_colors] =
            [&robots, &sensors, &colors].map(|column| of_rays(column));
        let mut apart = [0.0; 2 * (ROBOTS + 1)];
        for reading in readings.iter().filter(|reading| reading.sensor >= 4) {
            apart[(2 * reading.robot + reading.sensor - 4) as usize] = reading.level;
        }
        let mut inputs = [
            (Readings::from_columns(&robots, &sensors, &levels, &colors).unwrap(), &[][..]),
            (
                Readings::from_columns(&ray_robots, &ray_sensors, &ray_levels, &ray_colors)
                    .unwrap(),
                &apart[..],
            ),
        ]
        .into_iter();
        let [best, plain] = swarms.each_mut().map(|swarm| {
            let mut actions = Actions::zeros(ROBOTS + 1, layout.outputs());
            actions.view_mut().fill(9.0);
            let (readings, dense_inputs) = inputs.next().unwrap();
            let mut buffer = ReadingBuffer::default();
            let observation = Observation::new(&layout, ROBOTS + 1, readings)
                .with_dense_inputs(dense_inputs, &mut buffer);
            swarm.act(observation, &mut actions).unwrap();
            Vec::from_iter(actions.view().rows().into_iter().map(|row| row.to_vec()))
        });
        assert_eq!(best, plain);
        assert_eq!(best[ROBOTS], vec![0.0; layout.outputs()]);
        for robot in 0..ROBOTS {
            let mut inputs = [0.0; 34];
            let own = readings.iter().filter(|reading| reading.robot as usize == robot);
            own.flat_map(|&reading| layout.values(reading))
                .for_each(|(input, value)| inputs[input] = value.into());
            let exact = formula(&genomes[robot], &inputs, &mut memories[robot]);
            assert!(
                best[robot]
                    .iter()
                    .zip(&exact)
                    .all(|(&ours, exact)| (f64::from(ours) - exact).abs() < 1e-5),
                "{best:?} {exact:?}"
            );
            if robot == 0 {
                calls += &format!(
                    "{{ float in[] = {{{}}}; decide(in); }}\n",
                    inputs.map(|input| format!("{input:e}")).join(",")
                );
                of_first_robot.extend(exact);
            }
        }
    }

    let blueprint = Body::dissertation().blueprint().unwrap();
    let robot = Export {
        blueprint: &blueprint,
        layout: &layout,
        sensors: SensorGenes::default(),
        origin: "a test",
        notes: "*/ @RAYS@",
        floor_patch: "the target area",
        turn_share: None,
    };
    let header = swarms[0].c_header(&robot, &genomes[0]).unwrap().unwrap();
    let decide = "static void decide(float *in) { float out[3]; swarm_qd_decide(in, out); printf(\"%.9f %.9f %.9f \", out[0], out[1], out[2]); }";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("robot.h"), header).unwrap();
    std::fs::write(
        folder.path().join("main.c"),
        format!("#include \"robot.h\"\n#include <stdio.h>\n{decide}\nint main(void) {{ {calls} return 0; }}\n"),
    )
    .unwrap();
    let flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "main.c", "-o", "main"];
    assert!(Command::new("cc").args(flags).current_dir(&folder).status().unwrap().success());
    let printed =
        String::from_utf8(Command::new(folder.path().join("main")).output().unwrap().stdout)
            .unwrap();
    let outputs =
        Vec::from_iter(printed.split_whitespace().map(|number| number.parse::<f64>().unwrap()));
    assert!(
        outputs.len() == 3 * STEPS
            && outputs.iter().zip(of_first_robot).all(|(c, exact)| (c - exact).abs() < 1e-5)
    );
}

#[test]
fn a_perceptron_reads_distances_colors_and_constants() {
    check(Perceptron { constant_inputs: 3 }, |mut genes, inputs, _| {
        let values = [in_use(inputs, |level| 1.0 - level), vec![1.0; 3]].concat();
        apply(weigh(&mut genes, &values, 3), f64::tanh)
    });
}

#[test]
fn a_linear_controller_weighs_seeing_and_proximity_for_each_color() {
    check(Linear, |mut genes, inputs, _| {
        let mut sums = weigh(&mut genes, &[1.0], 3);
        sums[0] += 1.0;
        sums[1] *= 0.2;
        for ray in inputs[..32].chunks(8) {
            let no_color = f64::from(ray[0] > 0.0 && ray[1..].iter().all(|&color| color == 0.0));
            for seen in PALETTE.map(|color| ray[1 + color]).into_iter().chain([no_color]) {
                sums = add(sums, weigh(&mut genes, &[0.3 * seen, ray[0] * seen], 3));
            }
        }
        apply(add(sums, weigh(&mut genes, &inputs[32..], 3)), f64::tanh)
    });
}

#[test]
fn a_layered_network_is_logistic_with_its_biases_last() {
    let logistic = |sum: f64| 1.0 / (1.0 + (-sum).exp());
    for (hidden, biases) in [(0, true), (5, false), (20, true), (40, true)] {
        check(Layered { hidden, biases }, |mut genes, inputs, _| {
            let mut last = if biases {
                genes.split_off(genes.len() - hidden - 3..).unwrap()
            } else {
                &[0.0; 43]
            };
            let mut values = inputs.to_vec();
            for units in [hidden, 3].into_iter().filter(|&units| units > 0) {
                values = apply(
                    add(weigh(&mut genes, &values, units), weigh(&mut last, &[1.0], units)),
                    logistic,
                );
            }
            apply(values, |value| 2.0 * value - 1.0)
        });
    }
}

#[test]
fn a_recurrent_network_reads_its_units_of_the_step_before() {
    for hidden in [1, 8, 11] {
        check(Recurrent { hidden }, |mut genes, inputs, units| {
            units.resize(hidden, 0.0);
            let faded = units.iter().map(|unit| unit / (hidden as f64).sqrt());
            let values =
                Vec::from_iter(in_use(inputs, |level| level).into_iter().chain(faded).chain([1.0]));
            *units = apply(weigh(&mut genes, &values, hidden), f64::tanh);
            apply(weigh(&mut genes, &[&units[..], &[1.0]].concat(), 3), f64::tanh)
        });
    }
}

#[test]
fn a_genome_of_another_length_or_with_a_nan_is_refused() {
    let layout = layout();
    for genes in [vec![0.0; 3], vec![f32::NAN; Linear.genes(&layout)]] {
        assert!(matches!(
            Wired::new(Linear).load(&layout, &[None, Some(&genes)]),
            Err(ControllerError::OfRobot { robot: 1, .. })
        ));
    }
}

fn create_random_genome(gene_count: usize, rng: &mut Pcg32) -> Vec<f32> {
    (0..gene_count).map(|_| rng.random_range(-1.0..1.0)).collect()
}

/// One step in which robot `k` reads the color `k` on sensor 0, at a level of 0.5.
fn compute_actions(controller: &mut impl Controller, layout: &InputLayout) -> Actions {
    let readings = Readings::new(&[0, 1, 2], &[0; 3], &[0.5; 3], &[0, 1, 2]);
    let mut actions = Actions::zeros(3, layout.outputs());
    controller.act(Observation::new(layout, 3, readings), &mut actions).unwrap();
    actions
}

#[test]
fn any_number_of_outputs_matches_the_wiring() {
    fn check_design(design: impl Design + Copy, layout: &InputLayout) {
        let mut rng = Pcg32::seed_from_u64(2);
        let genomes = [(); 3].map(|()| create_random_genome(design.genes(layout), &mut rng));
        let mut controller = Wired::new(design);
        controller.load(layout, &genomes.each_ref().map(|genes| Some(&genes[..]))).unwrap();
        let actions = compute_actions(&mut controller, layout);
        for (robot, genes) in genomes.iter().enumerate() {
            let Wiring { bias, graded, seen, readout, .. } = design.wire(layout, genes);
            let row = ndarray::s![0, robot, ..];
            let mut expected = (bias + &graded.slice(row) * 0.5 + seen.slice(row)).mapv(f32::tanh);
            if let Some(readout) = readout {
                let units = ndarray::Array1::from_iter(expected.into_iter().chain([1.0]));
                expected = units.dot(&readout).mapv(f32::tanh);
            }
            let errors = expected - actions.view().row(robot);
            assert!(
                errors.iter().all(|error| error.abs() < 1e-5),
                "{} outputs: {errors}",
                layout.outputs()
            );
        }
    }
    for extra_count in 0..18 {
        let layout =
            InputLayout::new([SensorKind::ProximityAndColor]).with_extra_outputs(extra_count);
        check_design(Linear, &layout);
        check_design(Layered { hidden: 11, biases: true }, &layout);
        check_design(Recurrent { hidden: 5 }, &layout);
    }
}

#[test]
fn reloading_a_robot_resets_it_and_leaves_the_others() {
    fn check_controller(
        mut controller: impl Controller<Genome = [f32]> + Clone,
        layout: &InputLayout,
        gene_count: usize,
    ) {
        let mut rng = Pcg32::seed_from_u64(3);
        let [old, new] = [(); 2].map(|()| create_random_genome(gene_count, &mut rng));
        let mut loaded_with_new = controller.clone();
        loaded_with_new.load(layout, &[Some(&new[..]); 3]).unwrap();
        controller.load(layout, &[Some(&old[..]); 3]).unwrap();
        compute_actions(&mut controller, layout);
        let mut expected = compute_actions(&mut controller.clone(), layout);
        let new_actions = compute_actions(&mut loaded_with_new, layout);
        assert_ne!(expected.view().row(1), new_actions.view().row(1));
        expected.view_mut().row_mut(1).assign(&new_actions.view().row(1));

        controller.reload(layout, 1, &new).unwrap();
        assert!(controller.reload(layout, 0, &new[1..]).is_err());
        assert_eq!(
            controller.reload(layout, 3, &new),
            Err(ControllerError::NoSuchRobot { robot: 3, robot_count: 3 })
        );
        assert_eq!(compute_actions(&mut controller, layout), expected);
    }
    let layout = InputLayout::new([SensorKind::ProximityAndColor]);
    let shape = NetworkShape::new(layout.inputs(), 40).unwrap();
    check_controller(Network::new(shape), &layout, shape.weights());
    let recurrent = Recurrent { hidden: 9 };
    check_controller(Wired::new(recurrent), &layout, recurrent.genes(&layout));
}

#[test]
fn a_layered_network_gives_the_outputs_of_a_new_one_whatever_it_read_before() {
    let layout = InputLayout::new([SensorKind::ProximityAndColor; 2])
        .with_plain_sensors(1)
        .with_extra_outputs(1);
    let design = Layered { hidden: 11, biases: true };
    let mut rng = Pcg32::seed_from_u64(3);
    let genomes = [(); 3].map(|()| create_random_genome(design.genes(&layout), &mut rng));
    let mut unused = Wired::new(design);
    unused.load(&layout, &genomes.each_ref().map(|genes| Some(&genes[..]))).unwrap();
    let mut used = unused.clone();
    // With so few distinct values, a robot often reads what it read one or several steps before.
    for _ in 0..2000 {
        let slots = Vec::from_iter((0..6u32).filter(|_| rng.random_bool(0.4)));
        let robots = Vec::from_iter(slots.iter().map(|slot| slot / 2));
        let sensors = Vec::from_iter(slots.iter().map(|slot| slot % 2));
        let levels = Vec::from_iter(slots.iter().map(|_| [0.3, 0.6][rng.random_range(0..2)]));
        let colors = Vec::from_iter(slots.iter().map(|_| rng.random_range(0..2)));
        let dense_inputs = [(); 3].map(|()| f32::from(rng.random_bool(0.2)));
        let [actual, expected] = [&mut used, &mut unused.clone()].map(|controller| {
            let readings = Readings::from_columns(&robots, &sensors, &levels, &colors).unwrap();
            let (mut buffer, mut actions) = (ReadingBuffer::default(), Actions::zeros(3, 3));
            let observation = Observation::new(&layout, 3, readings)
                .with_dense_inputs(&dense_inputs, &mut buffer);
            controller.act(observation, &mut actions).unwrap();
            actions.view().to_owned()
        });
        assert_eq!(actual, expected);
    }
}

/// A layered network that also has a weight for the presence of each reading, dense inputs included.
#[derive(Clone, Copy)]
struct WithPresenceWeights(Layered);

impl Design for WithPresenceWeights {
    fn genes(&self, layout: &InputLayout) -> usize {
        self.0.genes(layout)
    }

    fn wire(&self, layout: &InputLayout, genes: &[f32]) -> Wiring {
        let mut wiring = self.0.wire(layout, genes);
        wiring.seen.iter_mut().zip(genes.iter().cycle()).for_each(|(weight, gene)| *weight = *gene);
        wiring
    }
}

type BoxedController = Box<dyn Controller<Genome = [f32]>>;

/// Controllers with two outputs, of every kind and panel size, each with its number of genes.
fn create_controllers(layout: &InputLayout) -> Vec<(BoxedController, usize)> {
    let mut controllers = Vec::<(BoxedController, _)>::new();
    for hidden in [0, 3, 8, 12, 16, 20, 24, 32, 70] {
        let shape = NetworkShape::new(layout.inputs(), hidden).unwrap();
        let layered = Layered { hidden, biases: true };
        let recurrent = Recurrent { hidden: hidden.max(1) };
        controllers.push((Box::new(Network::new(shape)), shape.weights()));
        controllers.push((Box::new(Wired::new(layered)), layered.genes(layout)));
        controllers
            .push((Box::new(Wired::new(WithPresenceWeights(layered))), layered.genes(layout)));
        controllers.push((Box::new(Wired::new(recurrent)), recurrent.genes(layout)));
    }
    controllers
}

#[test]
fn dense_inputs_of_a_wrong_shape_are_refused() {
    let layout = InputLayout::new([SensorKind::Proximity]).with_plain_sensors(1);
    for (mut controller, _) in create_controllers(&layout) {
        controller.load(&layout, &[None; 3]).unwrap();
        for value_count in [2, 4, 9] {
            let (values, mut buffer) = (vec![1.0; value_count], ReadingBuffer::default());
            let observation = Observation::new(&layout, 3, Readings::default())
                .with_dense_inputs(&values, &mut buffer);
            assert_eq!(
                controller.act(observation, &mut Actions::zeros(3, 2)),
                Err(ControllerError::WrongDenseInputs {
                    value_count,
                    robot_count: 3,
                    sensor_count: 2
                })
            );
        }
    }
}

#[test]
fn a_load_keeps_nothing_of_the_one_before() {
    let layout = InputLayout::new([SensorKind::ProximityAndColor]);
    let mut rng = Pcg32::seed_from_u64(5);
    for ((mut used, gene_count), (mut unused, _)) in
        create_controllers(&layout).into_iter().zip(create_controllers(&layout))
    {
        let [old, new] = [(); 2].map(|()| create_random_genome(gene_count, &mut rng));
        used.load(&layout, &[Some(&old[..]); 3]).unwrap();
        compute_actions(&mut used, &layout);
        let [actual, expected] = [&mut used, &mut unused].map(|controller| {
            controller.load(&layout, &[Some(&new[..]), None, Some(&new[..])]).unwrap();
            compute_actions(controller, &layout)
        });
        assert_eq!(actual, expected);
    }
}

#[test]
fn dense_inputs_give_the_same_bits_as_their_readings() {
    const ROBOT_COUNT: usize = 11;
    let layout = InputLayout::new([SensorKind::ProximityAndColor; 2]).with_plain_sensors(3);
    let mut rng = Pcg32::seed_from_u64(4);
    let pairs = create_controllers(&layout).into_iter().zip(create_controllers(&layout));
    for (index, ((mut network, gene_count), (mut reference, _))) in pairs.enumerate() {
        let genomes = [(); ROBOT_COUNT].map(|()| create_random_genome(gene_count, &mut rng));
        reference.load(&layout, &genomes.each_ref().map(|genes| Some(&genes[..]))).unwrap();
        network.load(&layout, &genomes.each_ref().map(|genes| Some(&genes[..]))).unwrap();
        for (probability, dense_probability) in
            [(0.0, 0.1), (0.2, 0.5), (0.5, 0.0), (1.0, 0.5), (0.3, 0.2), (0.1, 1.0)]
        {
            let slots = Vec::from_iter(
                (0..2 * ROBOT_COUNT as u32).filter(|_| rng.random_bool(probability)),
            );
            let robots = Vec::from_iter(slots.iter().map(|slot| slot / 2));
            let sensors = Vec::from_iter(slots.iter().map(|slot| slot % 2));
            let levels = Vec::from_iter(slots.iter().map(|_| rng.random()));
            let colors = Vec::from_iter(slots.iter().map(|_| rng.random_range(0..=NO_COLOR)));
            let dense_inputs = [(); 3 * ROBOT_COUNT].map(|()| {
                rng.random_range(-1.0..1.0) * f32::from(rng.random_bool(dense_probability))
            });
            let readings = Readings::from_columns(&robots, &sensors, &levels, &colors).unwrap();
            let mut buffers = [(); 2].map(|()| ReadingBuffer::default());
            let [dense, merged] = buffers.each_mut().map(|buffer| {
                Observation::new(&layout, ROBOT_COUNT, readings)
                    .with_dense_inputs(&dense_inputs, buffer)
            });
            let [mut actual, mut expected] = [(); 2].map(|()| Actions::zeros(ROBOT_COUNT, 2));
            network.act(dense, &mut actual).unwrap();
            let [forward, turn, _] = expected.split_mut();
            reference.decide(merged.into_readings(), forward, turn);
            assert_eq!(
                actual.view().mapv(f32::to_bits),
                expected.view().mapv(f32::to_bits),
                "controller {index}"
            );
        }
    }
}
