//! Finds the programs that Cargo built along with a test or a benchmark.

use std::process::Command;

/// One of them, by its path within the profile's folder, such as `examples/edqd`.
pub fn program(path: &str) -> Command {
    // How deep in that folder Cargo puts a test is its own affair.
    let own_path = std::env::current_exe().expect("it has a path");
    let profile = own_path.ancestors().find(|folder| folder.join("examples").is_dir());
    Command::new(profile.expect("Cargo has built the examples").join(path))
}
