//! Finds the nearest of a set of points.

use ndarray::Array2;

/// A range of at most this many points is searched one by one.
const LEAF: usize = 12;

/// The points in an order where the middle one of each range splits the rest along one axis.
#[derive(Clone, Debug)]
pub(crate) struct KdTree {
    dimensions: usize,
    /// Each point's row in the array that it came from.
    rows: Vec<usize>,
    values: Vec<f64>,
    /// The axis along which each middle point splits.
    axes: Vec<usize>,
}

impl KdTree {
    pub fn new(points: &Array2<f64>) -> Self {
        let mut rows = Vec::from_iter(0..points.nrows());
        let mut axes = vec![0; points.nrows()];
        arrange(points, &mut rows, &mut axes);
        let values = rows.iter().flat_map(|&row| points.row(row)).copied().collect();
        Self { dimensions: points.ncols(), rows, values, axes }
    }

    /// The row of the nearest point; the lowest on a tie.
    pub fn nearest(&self, target: &[f64]) -> usize {
        let mut best = (f64::INFINITY, 0);
        if target.len() == self.dimensions {
            self.search(target, 0, self.rows.len(), &mut best);
        }
        best.1
    }

    fn search(&self, target: &[f64], start: usize, end: usize, best: &mut (f64, usize)) {
        if end - start <= LEAF {
            return (start..end).for_each(|place| self.consider(target, place, best));
        }
        let middle = start + (end - start) / 2;
        let past =
            target[self.axes[middle]] - self.values[middle * self.dimensions + self.axes[middle]];
        let below = (start, middle);
        let above = (middle + 1, end);
        let (near, far) = if past < 0.0 { (below, above) } else { (above, below) };
        self.search(target, near.0, near.1, best);
        if past * past <= best.0 {
            self.consider(target, middle, best);
            self.search(target, far.0, far.1, best);
        }
    }

    #[inline]
    fn consider(&self, target: &[f64], place: usize, best: &mut (f64, usize)) {
        let point = &self.values[place * self.dimensions..][..self.dimensions];
        let distance: f64 = point.iter().zip(target).map(|(a, b)| (a - b) * (a - b)).sum();
        if distance <= best.0 && (distance, self.rows[place]) < *best {
            *best = (distance, self.rows[place]);
        }
    }
}

fn arrange(points: &Array2<f64>, rows: &mut [usize], axes: &mut [usize]) {
    if rows.len() <= LEAF {
        return;
    }
    let spread = |axis| {
        let values = rows.iter().map(|&row| points[[row, axis]]);
        values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min)
    };
    let widest =
        (0..points.ncols()).map(|axis| (spread(axis), axis)).max_by(|a, b| a.0.total_cmp(&b.0));
    let axis = widest.map_or(0, |(_, axis)| axis);
    let middle = rows.len() / 2;
    let (below, _, above) = rows
        .select_nth_unstable_by(middle, |&a, &b| points[[a, axis]].total_cmp(&points[[b, axis]]));
    axes[middle] = axis;
    arrange(points, below, &mut axes[..middle]);
    arrange(points, above, &mut axes[middle + 1..]);
}
