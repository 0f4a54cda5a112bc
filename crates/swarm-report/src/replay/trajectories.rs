//! A replay as arrays.

use std::io::{Cursor, Write};

use ndarray::{Array1, Array2, Array3, arr0};
use ndarray_npy::{NpzWriter, WritableElement, WriteDataError, WriteNpzError};

use super::Replay;
use crate::error::ReportError;
use crate::stage::RobotNotes;

/// The name of the first array of a replay's `.npz` file. It holds the version of the format.
const NPZ_MARK: &str = "swarm_qd_replay";
const VERSION: u32 = 1;

/// Where everything was in each frame of a replay. Lengths are in meters from the arena's center.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trajectories {
    /// By frame: seconds since the lifetime began.
    pub time: Array1<f64>,
    /// By frame and robot: x, y, and the heading in radians to the left of east.
    pub pose: Array3<f32>,
    /// By frame and robot: a place among `state_names`.
    pub state: Array2<u8>,
    /// What robots can be doing.
    pub state_names: Vec<String>,
    /// By frame and thing: x and y, or NaN while it is gone.
    pub thing_position: Array3<f32>,
    /// By thing: the name of its kind.
    pub thing_names: Vec<String>,
}

impl Replay {
    /// Its frames as arrays, with nothing rounded.
    pub fn trajectories(&self) -> Trajectories {
        let Self { stage, frames, .. } = self;
        // Through its decimal digits, so that 200 steps of 0.005 s are 1 s.
        let time_step: f64 = stage.time_step.to_string().parse().unwrap_or_default();
        let pose = |(frame, robot, part): (usize, usize, usize)| {
            let robot = frames[frame].robots[robot];
            [robot.at[0], robot.at[1], robot.heading][part]
        };
        let state = |(frame, robot): (usize, usize)| frames[frame].robots[robot].state;
        let thing = |(frame, thing, axis): (usize, usize, usize)| {
            frames[frame].things[thing].map_or(f32::NAN, |thing| thing.at[axis])
        };
        Trajectories {
            time: frames.iter().map(|frame| f64::from(frame.step) * time_step).collect(),
            pose: Array3::from_shape_fn((frames.len(), stage.robots, 3), pose),
            state: Array2::from_shape_fn((frames.len(), stage.robots), state),
            state_names: stage.states.iter().map(|state| state.name.clone()).collect(),
            thing_position: Array3::from_shape_fn((frames.len(), stage.things.len(), 2), thing),
            thing_names: stage
                .things
                .iter()
                .map(|thing| stage.kinds[thing.kind].name.clone())
                .collect(),
        }
    }

    /// A file for `numpy.load`, with the fields of its [`trajectories`](Self::trajectories). It also has each
    /// robot's `radius`, and its `notes`, which are NaN if it took no part, under their `note_names`.
    ///
    /// # Errors
    /// If an array is too large for the format.
    pub fn npz(&self, notes: &RobotNotes) -> Result<Vec<u8>, ReportError> {
        let Trajectories { time, pose, state, state_names, thing_position, thing_names } =
            self.trajectories();
        let radius = Array1::from_iter((0..self.stage.robots).map(|robot| self.radius(robot)));
        let note = |(robot, title): (usize, usize)| {
            let numbers = notes.robots[robot].as_deref().unwrap_or_default();
            numbers.get(title).copied().unwrap_or(f32::NAN)
        };
        let numbers = Array2::from_shape_fn((notes.robots.len(), notes.titles.len()), note);
        let words = |names: &[String]| Array1::from_iter(names.iter().cloned().map(Word));
        let write = || {
            let mut npz = NpzWriter::new(Cursor::new(Vec::new()));
            npz.add_array(NPZ_MARK, &arr0(VERSION))?;
            npz.add_array("time", &time)?;
            npz.add_array("pose", &pose)?;
            npz.add_array("state", &state)?;
            npz.add_array("state_names", &words(&state_names))?;
            npz.add_array("radius", &radius)?;
            npz.add_array("notes", &numbers)?;
            npz.add_array("note_names", &words(&notes.titles))?;
            npz.add_array("thing_position", &thing_position)?;
            npz.add_array("thing_names", &words(&thing_names))?;
            Ok::<_, WriteNpzError>(npz.finish()?.into_inner())
        };
        write().map_err(|error| ReportError::Drawing(error.to_string()))
    }
}

/// Text as NumPy stores it: cut or padded to a fixed number of 32-bit letters.
struct Word(String);

const LETTERS: usize = 64;

impl WritableElement for Word {
    fn type_descriptor() -> py_literal::Value {
        py_literal::Value::String(format!("<U{LETTERS}"))
    }

    fn write<W: Write>(&self, mut writer: W) -> Result<(), WriteDataError> {
        let letters = self.0.chars().map(u32::from).chain(std::iter::repeat(0)).take(LETTERS);
        Ok(writer.write_all(&Vec::from_iter(letters.flat_map(u32::to_le_bytes)))?)
    }

    fn write_slice<W: Write>(words: &[Self], mut writer: W) -> Result<(), WriteDataError> {
        words.iter().try_for_each(|word| word.write(&mut writer))
    }
}
