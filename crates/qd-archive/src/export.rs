//! Archives as files that NumPy and pandas read.

use std::fmt::Debug;
use std::io::{self, Cursor};
use std::path::Path;

use ndarray::{Array1, Array2};
use ndarray_npy::{NpzWriter, WritableElement, WriteNpzError};

use crate::file::replace;
use crate::{Archive, Elite, FileError, FileFault, Tessellation};

/// The elites, with each solution as a row of numbers.
struct Table<'a, S, E> {
    elites: Vec<Elite<'a, S>>,
    descriptors: Array2<f64>,
    solutions: Array2<E>,
}

impl<S, T: Tessellation> Archive<S, T> {
    /// Writes a file for `numpy.load`, given each solution's numbers.
    ///
    /// `cell`, `fitness`, `stamp`, `descriptor` and `solution` have a row for each elite. `fitness_map`
    /// is [`fitness`](Self::fitness).
    ///
    /// # Errors
    /// If the solutions differ in length, or the file cannot be written.
    pub fn export_npz<'a, E: WritableElement + Copy, R: AsRef<[E]>>(
        &'a self,
        path: impl AsRef<Path>,
        numbers: impl Fn(&'a S) -> R,
    ) -> Result<(), FileError> {
        replace(path.as_ref(), || self.to_npz(numbers))
    }

    /// The bytes that [`export_npz`](Self::export_npz) writes.
    ///
    /// # Errors
    /// If the solutions differ in length.
    pub fn to_npz<'a, E: WritableElement + Copy, R: AsRef<[E]>>(
        &'a self,
        numbers: impl Fn(&'a S) -> R,
    ) -> Result<Vec<u8>, FileFault> {
        let Table { elites, descriptors, solutions } = self.table(numbers)?;
        let write = || {
            let mut npz = NpzWriter::new(Cursor::new(Vec::new()));
            npz.add_array(
                "cell",
                &Array1::from_iter(elites.iter().map(|elite| elite.cell.0 as i64)),
            )?;
            npz.add_array("fitness", &Array1::from_iter(elites.iter().map(|elite| elite.fitness)))?;
            npz.add_array("stamp", &Array1::from_iter(elites.iter().map(|elite| elite.stamp)))?;
            npz.add_array("descriptor", &descriptors)?;
            npz.add_array("solution", &solutions)?;
            npz.add_array("fitness_map", &self.fitness())?;
            Ok::<_, WriteNpzError>(npz.finish()?.into_inner())
        };
        Ok(write().map_err(io::Error::other)?)
    }

    /// Writes a file for `pandas.read_csv`, given each solution's numbers.
    ///
    /// It has a row for each elite: `cell`, `fitness`, `stamp`, `descriptor_0` and so on, and
    /// `solution_0` and so on. Numbers are printed so that they read back exactly.
    ///
    /// # Errors
    /// If the solutions differ in length, or the file cannot be written.
    pub fn export_csv<'a, E: WritableElement + Copy + Debug, R: AsRef<[E]>>(
        &'a self,
        path: impl AsRef<Path>,
        numbers: impl Fn(&'a S) -> R,
    ) -> Result<(), FileError> {
        replace(path.as_ref(), || {
            let Table { elites, descriptors, solutions } = self.table(numbers)?;
            let mut csv = csv::Writer::from_writer(Vec::new());
            let numbered = |name, count| (0..count).map(move |index| format!("{name}_{index}"));
            let header = ["cell", "fitness", "stamp"].map(String::from).into_iter();
            let header = header
                .chain(numbered("descriptor", descriptors.ncols()))
                .chain(numbered("solution", solutions.ncols()));
            csv.write_record(header).map_err(io::Error::from)?;
            for (row, elite) in elites.iter().enumerate() {
                let fixed: [&dyn Debug; 3] = [&elite.cell.0, &elite.fitness, &elite.stamp];
                let fields =
                    fixed.into_iter().chain(elite.descriptor.iter().map(|value| value as _));
                let fields = fields.chain(solutions.row(row).into_iter().map(|value| value as _));
                csv.write_record(fields.map(|field| format!("{field:?}")))
                    .map_err(io::Error::from)?;
            }
            Ok(csv.into_inner().map_err(|error| error.into_error())?)
        })
    }

    fn table<'a, E: Copy, R: AsRef<[E]>>(
        &'a self,
        numbers: impl Fn(&'a S) -> R,
    ) -> Result<Table<'a, S, E>, FileFault> {
        let elites: Vec<_> = self.elites().collect();
        let rows: Vec<R> = elites.iter().map(|elite| numbers(elite.solution)).collect();
        let first = rows.first().map_or(0, |row| row.as_ref().len());
        if let Some(other) =
            rows.iter().map(|row| row.as_ref().len()).find(|&length| length != first)
        {
            return Err(FileFault::RaggedSolutions { first, other });
        }
        let shape = (elites.len(), self.tessellation().dimensions());
        Ok(Table {
            descriptors: Array2::from_shape_fn(shape, |(row, axis)| elites[row].descriptor[axis]),
            solutions: Array2::from_shape_fn((rows.len(), first), |(row, column)| {
                rows[row].as_ref()[column]
            }),
            elites,
        })
    }
}
