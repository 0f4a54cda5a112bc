//! From who met whom to who heard whom.

use crate::error::{check, check_count};
use crate::{Encounters, EvolutionError};

/// The most robots among which messages can be lost while everyone is in range. Every pair is then
/// listed, which takes up to 1 GB.
pub const MAX_LOSSY_ROBOTS: usize = 1 << 14;

/// Drops silent senders, repeats, a robot's own broadcast and lost messages, and sorts each list.
pub(crate) fn receive(
    generation: u32,
    encounters: Encounters,
    speaks: &[bool],
    mut is_lost: Option<impl FnMut(usize) -> bool>,
) -> Result<Encounters, EvolutionError> {
    let robots = speaks.len();
    let is_lossy = is_lost.is_some();
    let mut heard = |robot: usize, other: u32| {
        other as usize != robot
            && speaks[other as usize]
            && !is_lost.as_mut().is_some_and(|is_lost| is_lost(robot))
    };
    match encounters {
        Encounters::Everyone if !is_lossy => Ok(Encounters::Everyone),
        Encounters::Everyone => {
            check(
                "with message loss and unlimited range, the number of robots",
                robots as f64,
                0.0,
                MAX_LOSSY_ROBOTS as f64,
            )?;
            let lists = (0..robots)
                .map(|robot| (0..robots as u32).filter(|&other| heard(robot, other)).collect());
            Ok(Encounters::Lists(lists.collect()))
        }
        Encounters::Lists(lists) => {
            Ok(Encounters::Lists(tidy(lists, robots, |other| other, heard)?))
        }
        Encounters::Reports(reports) => {
            if let Some(&(robot, fitness)) =
                reports.iter().flatten().find(|(_, fitness)| !fitness.is_finite())
            {
                return Err(EvolutionError::BadFitness {
                    generation,
                    robot: robot as usize,
                    fitness,
                });
            }
            Ok(Encounters::Reports(tidy(reports, robots, |(other, _)| other, heard)?))
        }
    }
}

/// Sorts each robot's list by sender, and keeps one entry for each sender that was `heard`.
fn tidy<T: Copy>(
    mut lists: Vec<Vec<T>>,
    robots: usize,
    sender: impl Fn(T) -> u32,
    mut heard: impl FnMut(usize, u32) -> bool,
) -> Result<Vec<Vec<T>>, EvolutionError> {
    check_count("lists of encounters", lists.len(), robots)?;
    for (robot, list) in lists.iter_mut().enumerate() {
        list.sort_by_key(|&entry| sender(entry));
        list.dedup_by_key(|entry| sender(*entry));
        if let Some(other) =
            list.last().map(|&entry| sender(entry) as usize).filter(|&other| other >= robots)
        {
            return Err(EvolutionError::NoSuchRobot { robot, other });
        }
        list.retain(|&entry| heard(robot, sender(entry)));
    }
    Ok(lists)
}
