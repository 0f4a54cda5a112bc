//! A body as it looks from above.

use nalgebra::Point2;

use crate::{BlueprintError, Body, Part};

/// The rectangle that a piece of a module covers, in the frame of its body's [`Blueprint`](crate::Blueprint).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    /// The module's part.
    pub part: Part,
    /// In order around it, in meters.
    pub corners: [Point2<f32>; 4],
}

impl Body {
    /// Its pieces from above, the lowest first.
    ///
    /// ```
    /// let tiles = robogen_model::Body::dissertation().top_view()?;
    /// let left = tiles.iter().flat_map(|tile| tile.corners).map(|corner| corner.y).fold(0.0, f32::max);
    /// assert!((left - 0.0983).abs() < 1e-4);
    /// # Ok::<(), robogen_model::BlueprintError>(())
    /// ```
    ///
    /// # Errors
    /// If the body has no pair of driven wheels, and so no front.
    pub fn top_view(&self) -> Result<Vec<Tile>, BlueprintError> {
        let assembly = self.assemble();
        let frame = self.stance(&assembly)?.frame;
        let mut shadows = Vec::from_iter(assembly.shadows(&frame));
        shadows.sort_by(|a, b| a.top.total_cmp(&b.top));
        let tile = |shadow: crate::assembly::Shadow| Tile {
            part: self.modules()[shadow.module.index()].part,
            corners: shadow.corners.map(|corner| corner.cast()),
        };
        Ok(shadows.into_iter().map(tile).collect())
    }
}
