//! The step loop of every task: observe, act, move, update.

use std::ops::Range;
use std::sync::Arc;

use embodied_evo::{Lifetime, Outcome, Seed, StepReport, Stream, SwarmSummary};
use robogen_model::{Actions, BodyView, InputLayout, Morphology, Observation};
use swarm_sim::{Command, RobotHandle, RobotStatus, RobotView, World};

use crate::faults::{RobotFault, apply_wheel_faults};
use crate::radio::Radio;
use crate::setup::create_spawner;
use crate::step_reporter::StepReporter;
use crate::{Arena, EpisodeStart, ObservationBuffer, Rules, Sensor, Setup, TaskError};

/// One lifetime of a swarm, stepped by its caller. It owns its world and the task's state, so it can be cloned at
/// any step and sent to another thread. The manual's page on writing a task has an example.
#[derive(Clone, Debug)]
pub struct Episode<R: Rules> {
    pub(crate) rules: R,
    pub(crate) scene: R::Scene,
    pub(crate) arena: Arena,
    records: Vec<R::Record>,
    state: StepState,
}

/// The task-independent state of an episode.
#[derive(Clone, Debug)]
struct StepState {
    step_count: u32,
    /// The lifetime's length; 0 between episodes.
    max_step_count: u32,
    /// Whether the sensors have been read for the next step.
    is_observed: bool,
    observation: ObservationBuffer,
    /// Each with its columns among the dense inputs.
    sensors: Vec<(Box<dyn Sensor>, Range<usize>)>,
    sensor_rng: Stream,
    controller_seed: Seed,
    /// The last step's actions, if the task has extra outputs.
    previous_actions: Actions,
    /// Sorted.
    inactive_robots: Vec<RobotHandle>,
    modules: Vec<Option<Arc<Morphology>>>,
    faults: Vec<RobotFault>,
    radio: Radio,
    /// `None` until a step is reported.
    step_reporter: Option<Box<StepReporter>>,
    reward_sums: Vec<f64>,
    /// By robot, the fitness at the step `rewarded_step`, and its change since the step rewarded before that.
    rewarded_fitness: Vec<f64>,
    rewards: Vec<f64>,
    rewarded_step: u32,
    /// A copy of the world for observing after the last step, so that this does not advance the world's noise.
    final_world: Option<Box<World>>,
}

impl StepState {
    /// A state in which no step can be taken.
    fn new(arena: &Arena) -> Self {
        let plan = arena.plan();
        let robot_count = plan.swarm.robots as usize;
        let [noise_seed, sensor_seed, controller_seed] = ["reading noise", "sensors", "controller"]
            .map(|label| arena.derive_episode_seed(label));
        let faults = arena.select_faults();
        Self {
            step_count: 0,
            max_step_count: 0,
            is_observed: false,
            observation: ObservationBuffer::new(
                plan,
                arena.color_blind.clone(),
                &faults,
                noise_seed,
            ),
            sensors: Vec::new(),
            sensor_rng: sensor_seed.stream(),
            controller_seed,
            previous_actions: Actions::zeros(robot_count, 2 + plan.extra_outputs.len()),
            inactive_robots: Vec::new(),
            modules: Vec::new(),
            faults,
            radio: Radio::Unlimited,
            step_reporter: None,
            // The identity of addition, which keeps the sign of a fitness of zero.
            reward_sums: vec![-0.0; robot_count],
            rewarded_fitness: vec![0.0; robot_count],
            rewards: vec![0.0; robot_count],
            rewarded_step: 0,
            final_world: None,
        }
    }
}

impl<R: Rules> Episode<R> {
    /// The first episode of a run, in which every robot is active and has the setup's body. Placements, noise and
    /// breakdowns depend only on `setup` and `seed`.
    ///
    /// # Errors
    /// If the objects do not fit.
    pub fn new(setup: Setup<R>, seed: Seed) -> Result<Self, TaskError> {
        let bodies = vec![Some(BodyView::default()); setup.plan.swarm.robots as usize];
        Self::with_bodies(setup, seed, &bodies)
    }

    /// As [`new`](Self::new), with `bodies` as for [`reset`](Self::reset).
    ///
    /// # Errors
    /// As for both.
    pub fn with_bodies(
        setup: Setup<R>,
        seed: Seed,
        bodies: &[Option<BodyView<'_>>],
    ) -> Result<Self, TaskError> {
        let mut episode = Self::new_unstarted(setup, seed)?;
        episode.reset(bodies)?;
        Ok(episode)
    }

    pub(crate) fn new_unstarted(
        Setup { rules, plan }: Setup<R>,
        seed: Seed,
    ) -> Result<Self, TaskError> {
        let spawner = create_spawner(&rules, &plan);
        let (arena, scene) = Arena::new(plan, seed, spawner)?;
        Ok(Self { rules, scene, records: Vec::new(), state: StepState::new(&arena), arena })
    }

    /// Starts the run's next episode. A restocked world is placed again, and a persistent one continues.
    ///
    /// `bodies` has an entry for each robot. A robot is inactive, and stands still, if its entry is `None` or its
    /// body fits nowhere in the arena.
    ///
    /// # Errors
    /// If `bodies` has the wrong length, or has modules that the setup has no sensor slots for.
    pub fn reset(&mut self, bodies: &[Option<BodyView<'_>>]) -> Result<(), TaskError> {
        self.arena.validate_robot_count(bodies.len())?;
        self.close();
        let Self { rules, scene, arena, records, .. } = self;
        if let Some(new_scene) = arena.restock(create_spawner(rules, arena.plan()))? {
            *scene = new_scene;
        }
        let mut bodies = bodies.to_vec();
        for robot in arena.set_bodies(&bodies)? {
            bodies[robot.index()] = None;
        }
        let mut state = StepState::new(arena);
        let seed = arena.derive_episode_seed("rules");
        let is_newly_placed = arena.begin_episode()?;
        let Arena { plan, world, .. } = arena;
        *records = vec![R::Record::default(); bodies.len()];
        rules.begin(
            scene,
            world,
            records,
            EpisodeStart { plan, bodies: &bodies, is_newly_placed, seed },
        )?;

        let mut first_column = plan.task_input_count;
        for sensor in rules.sensors()? {
            let columns = first_column..first_column + sensor.inputs().len();
            first_column = columns.end;
            state.sensors.push((sensor, columns));
        }
        let inactive = (0..bodies.len()).filter(|&robot| bodies[robot].is_none());
        state.inactive_robots.extend(inactive.map(RobotHandle::from_index));
        state.modules.extend(bodies.iter().map(|&body| body?.modules.cloned()));
        state.radio = Radio::new(plan.swarm.radio, world)?;
        state.max_step_count = plan.swarm.time.lifetime;
        self.state = state;
        Ok(())
    }

    /// Ends an episode that has started: every robot releases what it holds.
    pub(crate) fn close(&mut self) {
        if std::mem::take(&mut self.state.max_step_count) > 0 {
            self.arena.release_all_boxes();
        }
    }

    /// What the robots sense now. Calling it again before the next step returns the same observation.
    #[inline(always)]
    pub fn observe(&mut self) -> Observation<'_> {
        self.read_sensors();
        let world = self.state.final_world.as_deref().unwrap_or(&self.arena.world);
        self.state.observation.view(world.hits())
    }

    #[inline]
    fn read_sensors(&mut self) {
        if !std::mem::replace(&mut self.state.is_observed, true) {
            self.read_sensors_again();
        }
    }

    fn read_sensors_again(&mut self) {
        let is_finished = self.is_finished();
        let Self { rules, scene, arena, records, state } = self;
        let world = if is_finished {
            state.final_world.insert(arena.world.clone().into())
        } else {
            &mut arena.world
        };
        world.sense();
        if !is_finished {
            state
                .radio
                .after_sensing(world, |robot| rules.fitness_so_far(records.get(robot.index())?));
        }
        state.observation.load_hits(world.hits());
        rules.observe(scene, world, records, &mut state.observation);
        for (sensor, columns) in &mut state.sensors {
            let inputs = state.observation.columns_mut(columns.clone());
            sensor.sense(world, &state.previous_actions, &mut state.sensor_rng, inputs);
        }
        state.observation.apply_noise(world.hits());
        state.observation.apply_faults(world.hits());
    }

    /// Takes one step with these actions. The result does not depend on whether [`observe`](Self::observe) was called.
    ///
    /// # Errors
    /// If the episode is finished or `actions` has the wrong shape, in which case nothing changes; or if the rules fail.
    #[inline]
    pub fn apply_actions(&mut self, actions: &Actions) -> Result<(), TaskError> {
        let [actual, expected] = [actions, &self.state.previous_actions]
            .map(|matrix| [matrix.robot_count(), matrix.output_count()]);
        if actual != expected {
            return Err(TaskError::WrongActionShape { actual, expected });
        }
        if self.is_finished() {
            return Err(TaskError::EpisodeFinished);
        }
        self.read_sensors();
        let Self { rules, scene, arena: Arena { plan, world, .. }, records, state } = self;
        set_commands(world, actions, plan.swarm.robot.turn_share);
        let actions = if actions.output_count() > 2 {
            state.previous_actions.clone_from(actions);
            mask_extra_outputs(&mut state.previous_actions, world, &state.inactive_robots);
            &state.previous_actions
        } else {
            actions
        };
        rules.act(scene, world, records, actions, state.step_count)?;
        for &robot in &state.inactive_robots {
            world.set_command(robot, Command::default())?;
        }

        if !state.faults.is_empty() {
            apply_wheel_faults(world, &state.faults);
        }
        world.advance(plan.swarm.time.substeps);
        rules.update(scene, world, records)?;
        for ((robot, record), sum) in world.robots().zip(records).zip(&mut state.reward_sums) {
            let reward = rules.reward(scene, robot, record);
            // With the default `reward`, this condition lets the compiler remove the loop.
            if reward != 0.0 {
                *sum += reward;
            }
        }
        state.radio.after_moving(world);
        state.step_count += 1;
        state.is_observed = false;
        Ok(())
    }

    /// Each robot's reward for the last step: the change in its fitness. If it was not called after every step, it
    /// covers all steps since it was. So a robot's rewards always add up to its fitness.
    pub fn rewards(&mut self) -> &[f64] {
        if std::mem::replace(&mut self.state.rewarded_step, self.state.step_count)
            != self.state.step_count
        {
            for robot in self.arena.world.robots().take(self.records.len()) {
                let index = robot.handle().index();
                let fitness = self.compute_outcome(robot).map_or(0.0, |outcome| outcome.fitness);
                self.state.rewards[index] =
                    fitness - std::mem::replace(&mut self.state.rewarded_fitness[index], fitness);
            }
        }
        &self.state.rewards
    }

    /// The last step's [`rewards`](Self::rewards) and who is in radio range of whom, for an online algorithm. Call it before
    /// the next observation.
    ///
    /// # Errors
    /// If the radio's range is invalid, which a [`Setup`] rules out.
    pub fn report_step(&mut self) -> Result<StepReport<'_>, TaskError> {
        self.rewards();
        let StepState { step_reporter, rewards, inactive_robots, .. } = &mut self.state;
        let reporter = match step_reporter {
            Some(reporter) => reporter,
            None => step_reporter.insert(StepReporter::new(self.arena.plan.swarm.radio)?.into()),
        };
        Ok(reporter.report(&mut self.arena.world, rewards, inactive_robots))
    }

    /// The faults that robots have in this episode, sorted by robot.
    pub fn faults(&self) -> &[RobotFault] {
        &self.state.faults
    }

    /// The robots' outcomes, their encounters and the swarm's summary, as if the episode ended now.
    ///
    /// # Errors
    /// If the rules have changed the number of robots.
    pub fn result(&self) -> Result<Lifetime<R::Record, SwarmSummary>, TaskError> {
        self.arena.validate_robot_count(self.records.len())?;
        let world = self.world();
        let outcomes = Vec::from_iter(world.robots().map(|robot| self.compute_outcome(robot)));
        let summary = self.rules.summarize(&self.scene, world, &outcomes);
        Ok(Lifetime { outcomes, encounters: self.state.radio.encounters(world), summary })
    }

    /// Each robot's fitness if the episode ended now; `None` for an inactive or broken robot.
    pub fn list_fitness(&self) -> impl Iterator<Item = Option<f64>> {
        let compute_fitness = |robot: RobotView<'_>| {
            self.records.get(robot.handle().index())?;
            Some(self.compute_outcome(robot)?.fitness)
        };
        self.world().robots().map(compute_fitness)
    }

    /// `None` for an inactive or broken robot.
    #[inline(always)]
    fn compute_outcome(&self, robot: RobotView<'_>) -> Option<Outcome<R::Record>> {
        if robot.status() == RobotStatus::Broken || self.is_inactive(robot.handle()) {
            return None;
        }
        let index = robot.handle().index();
        let plan = self.arena.plan();
        let mut record = self.records[index].clone();
        let fitness =
            self.state.reward_sums[index] + self.rules.fitness(&self.scene, robot, &mut record);
        let module_count = self.state.modules[index]
            .as_ref()
            .map_or(plan.module_count, |modules| modules.body().modules().len());
        Some(Outcome {
            fitness: fitness - plan.swarm.robot.module_cost * module_count as f64,
            record,
        })
    }

    /// Whether every step of the lifetime has been taken.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.state.step_count >= self.state.max_step_count
    }

    /// The number of steps taken.
    pub fn step_count(&self) -> u32 {
        self.state.step_count
    }

    /// A matrix of zeros with the shape that [`apply_actions`](Self::apply_actions) expects.
    pub fn create_actions(&self) -> Actions {
        Actions::zeros(self.state.previous_actions.robot_count(), self.input_layout().outputs())
    }

    /// What to give [`Controller::set_seed`](robogen_model::Controller::set_seed) for this episode.
    pub fn controller_seed(&self) -> u64 {
        self.state.controller_seed.bits()
    }

    /// With `true`, broken robots work again after each placement.
    pub fn set_repairs_robots(&mut self, repairs_robots: bool) {
        self.arena.repairs_robots = repairs_robots;
    }

    /// The inputs and outputs of a controller.
    pub fn input_layout(&self) -> &InputLayout {
        self.state.observation.layout()
    }

    /// Whether a robot has no genome, or a body that fits nowhere.
    pub fn is_inactive(&self, robot: RobotHandle) -> bool {
        self.state.inactive_robots.binary_search(&robot).is_ok()
    }

    /// Each robot's module tree, if it is active and has one.
    pub fn modules(&self) -> &[Option<Arc<Morphology>>] {
        &self.state.modules
    }

    /// The task's sensors other than rays, in the order of their inputs.
    pub fn sensors(&self) -> impl Iterator<Item = &dyn Sensor> {
        self.state.sensors.iter().map(|(sensor, _)| &**sensor)
    }

    /// The rules.
    pub fn rules(&self) -> &R {
        &self.rules
    }

    /// The task's current state.
    pub fn scene(&self) -> &R::Scene {
        &self.scene
    }

    /// Each robot's record so far.
    pub fn records(&self) -> &[R::Record] {
        &self.records
    }

    /// The arena, with its plan and seed.
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// The current world.
    #[inline]
    pub fn world(&self) -> &World {
        &self.arena.world
    }
}

/// Copies the two speeds to the world's commands. `turn_share` divides the wheels' speed between them.
#[inline]
fn set_commands(world: &mut World, actions: &Actions, turn_share: Option<f32>) {
    let (_, commands) = world.hits_and_commands();
    let scales = [turn_share.map(|share| 1.0 - share), turn_share];
    for (output, (commands, scale)) in
        [commands.forward, commands.turn].into_iter().zip(scales).enumerate()
    {
        // A robot that the rules have added has no actions.
        let actions = actions.output(output);
        let count = commands.len().min(actions.len());
        commands[..count].copy_from_slice(&actions[..count]);
        if let Some(scale) = scale {
            commands[..count]
                .iter_mut()
                .for_each(|command| *command = command.clamp(-1.0, 1.0) * scale);
        }
    }
}

/// Sets the outputs after the two speeds to 0 for inactive and broken robots.
fn mask_extra_outputs(actions: &mut Actions, world: &World, inactive_robots: &[RobotHandle]) {
    let robot_count = actions.robot_count();
    let [_, _, extra] = actions.split_mut();
    for robot in world.broken_robots().chain(inactive_robots.iter().copied()) {
        extra.iter_mut().skip(robot.index()).step_by(robot_count).for_each(|action| *action = 0.0);
    }
}
