//! `sphyl random`: random creatures, one to a line.

use sphyl_evolve::Creature;

use crate::input::settings::SettingArgs;
use crate::terminal::output;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Each line is a whole creature file, for `sphyl eval -` and `sphyl mutate -`."
)]
pub(crate) struct Args {
    /// How many creatures
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    count: u64,

    /// Fixes every random choice [default: the setting `seed`, 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    #[command(flatten)]
    settings: SettingArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let config = args.settings.sources()?.resolve()?;
    let creatures = Creature::random(&config, args.seed.unwrap_or(config.seed))?;
    creatures.take(args.count as usize).try_for_each(|creature| output::json_line(&creature))
}
