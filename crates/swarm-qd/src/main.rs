//! The `swarm-qd` command, with the built-in algorithms.

fn main() -> std::process::ExitCode {
    swarm_qd::main(&swarm_qd::Registry::built_in())
}
