//! What can go wrong.

/// Why a report or a replay could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum ReportError {
    #[error("the results of {group} are malformed: {fault}")]
    Malformed { group: String, fault: String },
    #[error("the scene is too large for a page of under 10 MB; a .gif or an .npz file can hold it")]
    TooLarge,
    #[error(
        "a frame does not have the stage's number of robots, rays or things, or names a state, a kind or a body that it lacks"
    )]
    WrongFrame,
    #[error("a figure could not be drawn: {0}")]
    Drawing(String),
    #[error("a page could not be written: {0}")]
    Template(String),
    #[error(transparent)]
    Stats(#[from] swarm_stats::StatsError),
}
