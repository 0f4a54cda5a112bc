//! What the benchmarks share: the methods as Fontaine and Nikolaidis (2023) set them up, and the output.

use std::error::Error;
use std::path::{Path, PathBuf};

use plotters::prelude::*;
use plotters::style::colors::colormaps::ViridisRGB;
use qd_search::{Archive, CmaEs, Emitter, Gaussian, Grid, IsoLine, Keeping, Search};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Algorithm {
    MapElites,
    IsoLine,
    CmaMe,
    CmaMae,
    SepCmaMae,
    ArchiveSampling,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    #[arg(long, default_value = "cma-mae")]
    pub algorithm: Algorithm,
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Numbers in a solution
    #[arg(long, default_value_t = 100)]
    pub dimensions: usize,
    /// Batches of 540 solutions
    #[arg(long, default_value_t = 10_000)]
    pub batches: u32,
    /// Draws the archive in this file
    #[arg(long, value_name = "FILE.svg")]
    pub heat_map: Option<PathBuf>,
}

impl Options {
    /// Runs a search on 100 × 100 cells over ± `extent`, and returns its archive.
    pub fn run(
        &self,
        extent: f64,
        sigma: f64,
        mut evaluate: impl FnMut(&[f64]) -> (f64, [f64; 2]),
    ) -> Result<Archive<Vec<f64>>, Box<dyn Error>> {
        let start = || vec![0.0; self.dimensions];
        let emitter = |_| -> Box<dyn Emitter> {
            match self.algorithm {
                Algorithm::MapElites => Box::new(Gaussian::new(start(), sigma, 36)),
                // The other half of each batch is elites.
                Algorithm::ArchiveSampling => Box::new(Gaussian::new(start(), sigma, 18)),
                Algorithm::IsoLine => Box::new(IsoLine::new(start(), sigma, 0.2, 36)),
                Algorithm::CmaMe => Box::new(CmaEs::me(start(), sigma, 36)),
                Algorithm::CmaMae => Box::new(CmaEs::mae(start(), sigma, 36)),
                Algorithm::SepCmaMae => Box::new(CmaEs::mae(start(), sigma, 36).separable()),
            }
        };
        let keeping = match self.algorithm {
            Algorithm::CmaMae | Algorithm::SepCmaMae => {
                Keeping::Annealed { learning_rate: 0.01, least_threshold: 0.0 }
            }
            Algorithm::ArchiveSampling => Keeping::Sampled { repeats: 270, depth: 8 },
            _ => Keeping::Best,
        };
        let grid = Grid::new([(100, -extent..extent), (100, -extent..extent)])?;
        let mut search = Search::new(grid, (0..15).map(emitter).collect(), keeping, self.seed)?;
        let began = std::time::Instant::now();
        for _ in 0..self.batches {
            search.step(&mut evaluate)?;
        }
        println!("{} evaluations in {:.3} s", search.evaluations(), began.elapsed().as_secs_f64());
        Ok(search.archive().clone())
    }

    /// Draws the heat map if one is wanted, and prints the last line.
    pub fn finish(&self, archive: &Archive<Vec<f64>>) -> Result<(), Box<dyn Error>> {
        self.heat_map.iter().try_for_each(|path| draw(archive, path))?;
        let stats = archive.stats();
        println!("QD score {:.0}, coverage {:.2}%", stats.qd_score(0.0), 100.0 * stats.coverage);
        Ok(())
    }
}

fn draw(archive: &Archive<Vec<f64>>, path: &Path) -> Result<(), Box<dyn Error>> {
    if path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("svg")) {
        return Err(format!("{}: the name of a heat map must end in .svg", path.display()).into());
    }
    let grid = archive.tessellation();
    let axes = Vec::from_iter(grid.axes());
    let shade =
        |fitness: f64| ViridisRGB::get_color_normalized(fitness.max(0.0), 0.0, 100.0).filled();
    let picture = SVGBackend::new(path, (820, 720)).into_drawing_area();
    picture.fill(&WHITE)?;
    let (left, right) = picture.split_horizontally(730);
    let mut map = ChartBuilder::on(&left)
        .margin(15)
        .x_label_area_size(50)
        .y_label_area_size(80)
        .build_cartesian_2d(axes[0].min..axes[0].max, axes[1].min..axes[1].max)?;
    let font = ("sans-serif", 18);
    map.configure_mesh()
        .disable_mesh()
        .label_style(font)
        .x_desc("first descriptor")
        .y_desc("second descriptor")
        .draw()?;
    map.draw_series(archive.elites().map(|elite| {
        let place = grid.coordinates(elite.cell);
        let corner = |past: usize| (axes[0].edge(place[0] + past), axes[1].edge(place[1] + past));
        Rectangle::new([corner(0), corner(1)], shade(elite.fitness))
    }))?;

    let mut scale = ChartBuilder::on(&right)
        .margin(15)
        .margin_bottom(65)
        .margin_left(0)
        .y_label_area_size(62)
        .build_cartesian_2d(0..1, 0..100)?;
    scale.configure_mesh().disable_mesh().label_style(font).y_desc("fitness").draw()?;
    scale.draw_series(
        (0..100).map(|step| Rectangle::new([(0, step), (1, step + 1)], shade(step.into()))),
    )?;
    Ok(picture.present()?)
}
