//! Judges the dissertation's claims on finished studies. `docs/findings/replication.md` has the commands.

mod claims;
mod curves;
mod scores;
mod verdict;

use std::path::PathBuf;
use std::process::ExitCode;

use claims::Claim;
use clap::Parser;
use scores::Scores;

type Failure = Box<dyn std::error::Error>;

#[derive(Parser)]
enum Command {
    /// Prints each claim's verdict, and the figures behind it
    Judge {
        /// Studies; a later one replaces the algorithms and environments that it shares with an earlier one
        #[arg(required = true, value_name = "DIR")]
        folders: Vec<PathBuf>,
        /// Judges instead whether this algorithm has the highest main score
        #[arg(long, value_name = "ALGORITHM")]
        leader: Option<String>,
    },
    /// Prints an SVG of our gathering curves beside the author's
    Curves {
        /// A table with the columns algorithm, environment and gathered, and a row for each generation
        logs: PathBuf,
        /// A study in the persistent world
        plain: PathBuf,
        /// Such studies with breakdowns
        #[arg(required = true)]
        broken: Vec<PathBuf>,
    },
}

fn print(claims: &[Claim<'_>], scores: &Scores) -> Result<(), Failure> {
    if claims.is_empty() {
        return Err("no environment has both that algorithm and another".into());
    }
    for claim in claims {
        let parts = verdict::judge(claim, scores)?;
        let worst = parts.iter().map(|part| part.0).min().ok_or("a claim has no parts")?;
        println!("{} ({}): {}", claim.name, claim.measure, worst.words());
        for (verdict, figures) in parts {
            println!("    {:<14} {figures}", verdict.words());
        }
    }
    Ok(())
}

fn run(command: Command) -> Result<(), Failure> {
    match command {
        Command::Judge { folders, leader } => {
            let scores = Scores::read(&folders, "runs.csv")?;
            print(
                &leader.map_or_else(claims::claims, |leader| claims::leads(&leader, &scores)),
                &scores,
            )
        }
        Command::Curves { logs, plain, broken } => {
            let read = |folders: &[PathBuf]| Scores::read(folders, "generations.csv");
            let ours = [("swarm-qd", read(&[plain])?), ("with breakdowns", read(&broken)?)];
            print!("{}", curves::draw(&logs, &ours)?);
            Ok(())
        }
    }
}

fn main() -> ExitCode {
    run(Command::parse()).map_or_else(
        |failure| {
            eprintln!("error: {failure}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
