#![doc = include_str!("../README.md")]

mod bootstrap;
mod describe;
mod effect;
mod error;
mod holm;
mod mann_whitney;
mod pooled;
mod quality_diversity;
mod rank_test;
mod rounding;
mod signed_rank;
mod student;

pub use bootstrap::{Bootstrap, Interval};
pub use describe::{mean, quantiles};
pub use effect::a12;
pub use error::StatsError;
pub use holm::holm;
pub use mann_whitney::mann_whitney;
pub use quality_diversity::{best_known, coverage, precision, qd_score, reliability};
pub use rank_test::{Alternative, Method, RankTest, TestResult};
pub use rounding::{restore_ties, tied_differences};
pub use signed_rank::signed_rank;
pub use student::Student;
