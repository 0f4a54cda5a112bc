//! Box constraints by a change of variables.
//!
//! The distribution is unbounded, and each coordinate of a sample is mapped into its interval. The map is
//! the identity in the interior, a parabola within a margin of each bound, and mirrored beyond that.
//! It is smooth and has no plateau, so an optimum on a bound is an ordinary optimum of the transformed
//! problem, and a mean outside the interval is equivalent to one inside.

use crate::bounds::Bounds;

/// The map of one coordinate.
#[derive(Clone, Copy, Debug)]
pub(super) struct BoundTransform {
    lower: f64,
    upper: f64,
    /// Each parabola covers this distance on both sides of its bound.
    margin: f64,
}

impl BoundTransform {
    /// One for each coordinate. `initial_sigma` gives the scale of an interval that is wide or infinite.
    pub fn for_each_coordinate(
        bounds: &Bounds,
        initial_sigma: f64,
    ) -> impl Iterator<Item = Self> + Clone {
        bounds.lower.iter().zip(&bounds.upper).map(move |(&lower, &upper)| Self {
            lower,
            upper,
            margin: (upper - lower).min(10.0 * initial_sigma) / 20.0,
        })
    }

    /// The largest useful standard deviation. A wider distribution overlaps its own mirror images, and
    /// selection no longer shrinks it.
    pub fn max_deviation(self) -> f64 {
        if self.margin > 0.0 { (self.upper - self.lower) / 3.0 } else { f64::INFINITY }
    }

    /// Maps any number into the interval.
    #[inline]
    pub fn apply(self, value: f64) -> f64 {
        let Self { lower, upper, margin } = self;
        if (lower + margin..=upper - margin).contains(&value) {
            return value;
        }
        let [lower_vertex, upper_vertex] = [lower - margin, upper + margin];
        let period = 2.0 * (upper_vertex - lower_vertex);
        let reflect = |excess: f64| (excess % period).min(period - excess % period);
        let value = if value < lower_vertex {
            lower_vertex + reflect(lower_vertex - value)
        } else if value > upper_vertex {
            upper_vertex - reflect(value - upper_vertex)
        } else {
            value
        };
        let parabola = |distance: f64| distance * distance / (4.0 * margin);
        let mapped = if value < lower + margin {
            lower + parabola(value - lower_vertex)
        } else if value > upper - margin {
            upper - parabola(upper_vertex - value)
        } else {
            value
        };
        // This also replaces the NaN that an interval of zero width gives.
        mapped.max(lower).min(upper)
    }

    /// A number that [`apply`](Self::apply) maps to `value`, once that is clamped to the interval.
    pub fn invert(self, value: f64) -> f64 {
        let Self { lower, upper, margin } = self;
        let value = value.max(lower).min(upper);
        if value < lower + margin {
            lower - margin + 2.0 * (margin * (value - lower)).sqrt()
        } else if value > upper - margin {
            upper + margin - 2.0 * (margin * (upper - value)).sqrt()
        } else {
            value
        }
    }
}
