//! The inputs of a swarm's controllers at one step: sparse readings, and dense inputs.

use ndarray::Array2;

use crate::{ControllerError, InputLayout, NO_COLOR, Readings};

/// What a swarm senses at one step.
///
/// Rays mostly hit nothing, so they are sparse [`Readings`]. The last sensors of the layout can instead be dense, with
/// a value for every robot.
#[derive(Debug)]
pub struct Observation<'a> {
    layout: &'a InputLayout,
    robot_count: usize,
    sparse: Readings<'a>,
    dense: Option<(&'a [f32], &'a mut ReadingBuffer)>,
}

impl<'a> Observation<'a> {
    /// An observation that has only sparse readings.
    #[inline]
    pub fn new(layout: &'a InputLayout, robot_count: usize, readings: Readings<'a>) -> Self {
        Self { layout, robot_count, sparse: readings, dense: None }
    }

    /// Adds the levels of the layout's last sensors, with a row for each robot. `buffer` is scratch space for
    /// [`into_readings`](Self::into_readings). The built-in controllers refuse `values` of any other shape.
    #[inline]
    #[must_use]
    pub fn with_dense_inputs(self, values: &'a [f32], buffer: &'a mut ReadingBuffer) -> Self {
        Self { dense: (!values.is_empty()).then_some((values, buffer)), ..self }
    }

    /// The readings, without the dense inputs.
    #[inline]
    pub fn sparse_readings(&self) -> Readings<'a> {
        self.sparse
    }

    /// The levels of the layout's last sensors, with a row for each robot. A level of 0 is no reading.
    #[inline]
    pub fn dense_inputs(&self) -> &'a [f32] {
        self.dense.as_ref().map_or(&[], |(values, _)| values)
    }

    /// All inputs as readings: each robot's sparse ones, then its dense inputs that are not 0.
    #[inline]
    pub fn into_readings(self) -> Readings<'a> {
        let Some((values, buffer)) = self.dense else { return self.sparse };
        buffer.merge(self.layout, self.robot_count, self.sparse, values);
        buffer.readings()
    }

    /// All inputs as a matrix, indexed by `[robot, input]` as the [`InputLayout`] numbers them.
    pub fn into_matrix(self) -> Array2<f32> {
        let mut matrix = Array2::zeros((self.robot_count, self.layout.inputs()));
        self.write_nonzero_inputs(matrix.as_slice_mut().unwrap_or_default());
        matrix
    }

    /// As [`into_matrix`](Self::into_matrix), into row-major storage that is all zeros.
    #[inline]
    pub fn write_nonzero_inputs(&self, matrix: &mut [f32]) {
        let input_count = self.layout.inputs();
        for reading in self.sparse.iter() {
            for (input, value) in self.layout.values(reading) {
                if let Some(element) = matrix.get_mut(reading.robot as usize * input_count + input)
                {
                    *element = value;
                }
            }
        }
        let dense_count = self.dense_inputs().len() / self.robot_count.max(1);
        if (1..=input_count).contains(&dense_count) {
            for (row, values) in matrix
                .chunks_exact_mut(input_count)
                .zip(self.dense_inputs().chunks_exact(dense_count))
            {
                row[input_count - dense_count..].copy_from_slice(values);
            }
        }
    }
}

/// The levels of the last `row_length` sensors of every robot that a controller has loaded.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DenseInputs<'a> {
    pub values: &'a [f32],
    /// 0 if there are none.
    pub row_length: usize,
}

impl<'a> DenseInputs<'a> {
    /// Checks that `values` has a row for each robot, of at most one level for each sensor.
    #[inline]
    pub fn new(
        values: &'a [f32],
        robot_count: usize,
        sensor_count: usize,
    ) -> Result<Self, ControllerError> {
        if values.is_empty() {
            return Ok(Self::default());
        }
        let (value_count, row_length) = (values.len(), values.len() / robot_count.max(1));
        if row_length * robot_count != value_count || row_length > sensor_count {
            return Err(ControllerError::WrongDenseInputs {
                value_count,
                robot_count,
                sensor_count,
            });
        }
        Ok(Self { values, row_length })
    }

    #[inline(always)]
    pub fn row(self, robot: usize) -> &'a [f32] {
        &self.values[robot * self.row_length..][..self.row_length]
    }

    #[inline(always)]
    pub fn count_nonzero(self) -> usize {
        self.values.iter().map(|&level| u32::from(level != 0.0)).sum::<u32>() as usize
    }

    #[inline(always)]
    pub fn rows(self) -> impl Iterator<Item = &'a [f32]> {
        self.values.chunks_exact(self.row_length.max(1))
    }
}

/// Storage for the result of merging dense inputs into sparse readings. Reuse it, so that a step does not allocate.
#[derive(Clone, Debug, Default)]
pub struct ReadingBuffer {
    /// By robot: first the end of its sparse readings, then the number of dense readings that precede them.
    offsets: Vec<usize>,
    len: usize,
    robots: Vec<u32>,
    sensors: Vec<u32>,
    levels: Vec<f32>,
    colors: Vec<u32>,
}

impl ReadingBuffer {
    /// The result of the last merge.
    #[inline]
    pub fn readings(&self) -> Readings<'_> {
        let Self { len, robots, sensors, levels, colors, .. } = self;
        Readings::from_columns(&robots[..*len], &sensors[..*len], &levels[..*len], &colors[..*len])
            .unwrap_or_default()
    }

    /// `sparse` must be ordered by robot.
    fn merge(
        &mut self,
        layout: &InputLayout,
        robot_count: usize,
        sparse: Readings<'_>,
        dense: &[f32],
    ) {
        let row_length = (dense.len() / robot_count.max(1)).max(1);
        let first_sensor = layout.sensors().len().saturating_sub(row_length) as u32;
        // One more element, since an input of 0 is written and then overwritten.
        let capacity = sparse.len() + dense.len() + 1;
        if self.robots.len() < capacity {
            for column in [&mut self.robots, &mut self.sensors, &mut self.colors] {
                column.resize(2 * capacity, 0);
            }
            self.levels.resize(2 * capacity, 0.0);
        }
        let robots = &mut self.robots[..capacity];
        let sensors = &mut self.sensors[..capacity];
        let levels = &mut self.levels[..capacity];
        let colors = &mut self.colors[..capacity];
        self.offsets.clear();
        self.offsets.resize(robot_count, 0);
        let offsets = &mut self.offsets[..];
        // The loops are branchless, since the data is unpredictable.
        for (end, &robot) in (1..).zip(sparse.robots()) {
            if let Some(offset) = offsets.get_mut(robot as usize) {
                *offset = end;
            }
        }
        let mut sparse_count = 0;
        let mut dense_count = 0;
        for ((robot, values), offset) in
            (0..).zip(dense.chunks_exact(row_length)).zip(&mut *offsets)
        {
            sparse_count = std::mem::replace(offset, dense_count).max(sparse_count);
            for (sensor, &value) in (first_sensor..).zip(values) {
                let index = sparse_count + dense_count;
                robots[index] = robot;
                sensors[index] = sensor;
                levels[index] = value;
                colors[index] = NO_COLOR;
                dense_count += usize::from(value != 0.0);
            }
        }
        for (position, reading) in sparse.iter().enumerate() {
            let index =
                position + offsets.get(reading.robot as usize).copied().unwrap_or(dense_count);
            robots[index] = reading.robot;
            sensors[index] = reading.sensor;
            levels[index] = reading.level;
            colors[index] = reading.color;
        }
        self.len = sparse.len() + dense_count;
    }
}
