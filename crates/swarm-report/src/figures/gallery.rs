//! The bodies in a map's cells, from above.

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{
    Area, Canvas, Drawn, Figure, LINE, WIDTH, axes, chart, draw_legend, draw_marks, figure, fitted,
    label, text,
};
use crate::replay::marks::rgb;
use crate::words::{plain, short};
use crate::{Gallery, MapAxis, MapDescription, ReportError};

/// The most maps whose bodies are drawn.
pub const MOST_GALLERIES: usize = 15;

/// Pixels: the most along a cell's side, and those across all cells.
const LARGEST_CELL: u32 = 210;
const ALL_CELLS: u32 = 2 * WIDTH - LEFT - 44;

/// Pixels to the left of the cells, and above and below them.
const LEFT: u32 = 104;
const ABOVE_AND_BELOW: u32 = 106;

const DISC: [u8; 3] = [0x9c, 0xb8, 0xcc];

/// A map's bodies, and the columns and rows that have any.
struct Sheet<'a> {
    gallery: &'a Gallery,
    map: &'a MapDescription,
    fitness: &'a [f64],
    spans: [Range<usize>; 2],
    /// Pixels along a cell's side.
    side: u32,
}

impl Canvas<'_> {
    pub fn galleries(self) -> Result<Vec<Figure>, ReportError> {
        let mut figures = Vec::new();
        for condition in self.conditions {
            for group in &condition.groups {
                let run = self.results.best_run(group).filter(|_| figures.len() < MOST_GALLERIES);
                let Some((gallery, run)) = group.gallery.as_ref().zip(run) else { continue };
                let map = group.maps.get(gallery.map).zip(run.maps.get(gallery.map));
                let Some(sheet) =
                    map.and_then(|(map, values)| Sheet::new(gallery, map, &values.fitness))
                else {
                    continue;
                };
                let file = format!(
                    "bodies_{}_{}_{}",
                    figures.len(),
                    plain(&group.algorithm),
                    plain(&condition.title)
                );
                let title = format!("Bodies under {}: {}", group.algorithm, condition.title);
                let panel = format!("The {} map of run {}", sheet.map.subject, run.number);
                let size = (2 * WIDTH, sheet.chart_height() + LINE + 10);
                let drawn = figure(file, &title, &[panel], size, |area, _| sheet.draw(area))?;
                let across = short(f64::from(200.0 * sheet.largest_radius()));
                figures.push(Figure {
                    caption: format!("The largest disc is {across} cm across."),
                    ..drawn
                });
            }
        }
        Ok(figures)
    }
}

impl<'a> Sheet<'a> {
    /// `None` unless the map has two axes and some bodies.
    fn new(gallery: &'a Gallery, map: &'a MapDescription, fitness: &'a [f64]) -> Option<Self> {
        let [_, up] = &map.axes[..] else { return None };
        let cells = || gallery.bodies.iter().map(|&(cell, _)| cell);
        if cells().any(|cell| cell >= fitness.len()) {
            return None;
        }
        let span = |place: &dyn Fn(usize) -> usize| {
            Some(cells().map(place).min()?..cells().map(place).max()? + 1)
        };
        let spans = [span(&|cell| cell / up.cells)?, span(&|cell| cell % up.cells)?];
        let side = (ALL_CELLS / spans[0].len().max(spans[1].len()) as u32).clamp(1, LARGEST_CELL);
        Some(Self { gallery, map, fitness, spans, side })
    }

    fn chart_height(&self) -> u32 {
        self.side * self.spans[1].len() as u32 + ABOVE_AND_BELOW
    }

    fn largest_radius(&self) -> f32 {
        self.gallery.bodies.iter().map(|(_, body)| body.radius).fold(f32::MIN_POSITIVE, f32::max)
    }

    fn draw(&self, area: &Area<'_>) -> Drawn {
        let [across, up] = [&self.map.axes[0], &self.map.axes[1]];
        let [columns, rows] = &self.spans;
        let width = self.side * columns.len() as u32 + LEFT + 44;
        let plot = area
            .clone()
            .shrink(((2 * WIDTH).saturating_sub(width) / 2, 0), (width, self.chart_height()));
        let range = |axis: &MapAxis, span: &Range<usize>| {
            axis.value_at(span.start as f64)..axis.value_at(span.end as f64)
        };
        let mut chart = chart(&plot, LEFT, range(across, columns), range(up, rows))?;
        let numbers = |axis: &MapAxis| if axis.ticks.is_empty() { 6 } else { 0 };
        let titles = [across, up].map(|axis| fitted(&axis.title, 38));
        axes(&mut chart, [(&titles[0], numbers(across)), (&titles[1], numbers(up))])?;
        for (row, word) in up.ticks.iter().filter(|(row, _)| rows.contains(row)) {
            let at = (across.value_at(columns.start as f64), up.value_at(*row as f64 + 0.5));
            label(&chart, at, (-8, 0), &fitted(word, 4), HPos::Right)?;
        }
        for (column, word) in across.ticks.iter().filter(|(column, _)| columns.contains(column)) {
            let at = (across.value_at(*column as f64 + 0.5), up.value_at(rows.start as f64));
            label(&chart, at, (0, 24), &fitted(word, 8), HPos::Center)?;
        }

        let (left, top) = area.get_base_pixel();
        let pixel = self.largest_radius() / (0.41 * self.side as f32);
        let small = TextStyle { font: text(HPos::Center).font.resize(22.0), ..text(HPos::Center) };
        let mut legend = Vec::new();
        for (cell, body) in &self.gallery.bodies {
            let column = (cell / up.cells) as f64;
            let row = (cell % up.cells) as f64;
            let (x, y) =
                chart.backend_coord(&(across.value_at(column + 0.5), up.value_at(row + 0.57)));
            let place = |[east, north]: [f32; 2]| {
                [(x - left) as f32 + east / pixel, (y - top) as f32 - north / pixel]
            };
            draw_marks(area, &body.marks([0.0; 2], FRAC_PI_2, DISC, pixel), place)?;
            if self.side > 80 {
                let under = (
                    x - left,
                    y - top
                        + (0.41 * self.side as f32 * body.radius / self.largest_radius()) as i32
                        + 10,
                );
                area.draw_text(&short(self.fitness[*cell]), &small, under)?;
            }
            for part in &body.parts {
                let [red, green, blue] = rgb(part.color);
                let entry = (part.name.to_owned(), RGBColor(red, green, blue));
                if !legend.contains(&entry) {
                    legend.push(entry);
                }
            }
        }
        legend.sort_by(|a, b| a.0.cmp(&b.0));
        draw_legend(&area.margin(self.chart_height(), 0, 0, 0), &legend, legend.len().max(1))
    }
}
