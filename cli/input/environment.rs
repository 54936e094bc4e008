//! `--env`: one of Gymnasium's tasks.

use sphyl_genome::policy::EnvironmentName;

const NAMES: [(&str, EnvironmentName); 6] = [
    ("swimmer", EnvironmentName::Swimmer),
    ("hopper", EnvironmentName::Hopper),
    ("half-cheetah", EnvironmentName::HalfCheetah),
    ("walker2d", EnvironmentName::Walker2d),
    ("ant", EnvironmentName::Ant),
    ("humanoid", EnvironmentName::Humanoid),
];

/// Gymnasium's own spelling, such as `HalfCheetah-v5`, is taken too.
pub fn parse(text: &str) -> Result<EnvironmentName, String> {
    let plain = |name: &str| name.to_lowercase().trim_end_matches("-v5").replace(['-', '_'], "");
    let found = NAMES.iter().find(|(name, _)| plain(name) == plain(text.trim()));
    found
        .map(|&(_, name)| name)
        .ok_or_else(|| format!("the tasks are {}", NAMES.map(|it| it.0).join(", ")))
}
