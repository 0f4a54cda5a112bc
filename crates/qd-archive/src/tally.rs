//! The count and the sum of the filled cells, kept in a tree of fixed shape.
//!
//! A running sum would drift, and depend on the order of insertion. This one depends on the contents
//! alone, and also finds the k-th filled cell.

/// Cells under each leaf.
pub(crate) const LEAF: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Total {
    pub count: usize,
    pub sum: f64,
}

/// Node 1 is the root, and node `i` has children `2i` and `2i + 1`. Methods take each cell's fitness,
/// NaN where it is empty.
#[derive(Clone, Debug)]
pub(crate) struct Tally(Vec<Total>);

impl Tally {
    pub fn new(cells: usize) -> Self {
        Self(vec![Total::default(); 2 * cells.div_ceil(LEAF).next_power_of_two()])
    }

    #[inline]
    pub fn total(&self) -> Total {
        self.0[1]
    }

    pub fn clear(&mut self) {
        self.0.fill(Total::default());
    }

    pub fn update(&mut self, fitness: &[f64], cell: usize) {
        self.update_leaf(fitness, cell);
        let mut node = self.0.len() / 2 + cell / LEAF;
        while node > 1 {
            node /= 2;
            self.join(node);
        }
    }

    /// Updates only the leaf that a cell is under. Call [`update_branches`](Self::update_branches) after the last.
    #[inline]
    pub fn update_leaf(&mut self, fitness: &[f64], cell: usize) {
        let node = self.0.len() / 2 + cell / LEAF;
        self.0[node] = leaf(&fitness[cell / LEAF * LEAF..]);
    }

    pub fn update_branches(&mut self) {
        (1..self.0.len() / 2).rev().for_each(|node| self.join(node));
    }

    /// The filled cell that has `rank` filled cells before it.
    pub fn find(&self, fitness: &[f64], mut rank: usize) -> Option<usize> {
        let leaves = self.0.len() / 2;
        let mut node = 1;
        while node < leaves {
            let before = self.0[2 * node].count;
            (node, rank) =
                if rank < before { (2 * node, rank) } else { (2 * node + 1, rank - before) };
        }
        ((node - leaves) * LEAF..fitness.len()).filter(|&cell| !fitness[cell].is_nan()).nth(rank)
    }

    #[inline]
    fn join(&mut self, node: usize) {
        let (a, b) = (self.0[2 * node], self.0[2 * node + 1]);
        self.0[node] = Total { count: a.count + b.count, sum: a.sum + b.sum };
    }
}

#[inline]
fn leaf(cells: &[f64]) -> Total {
    cells.iter().take(LEAF).fold(Total::default(), |total, &fitness| Total {
        count: total.count + usize::from(!fitness.is_nan()),
        sum: total.sum + if fitness.is_nan() { 0.0 } else { fitness },
    })
}
