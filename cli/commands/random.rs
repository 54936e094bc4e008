//! `sphyl random`: random creatures, one to a line.

use sphyl_evolve::{AnyEncoding, Creature};
use sphyl_genome::{Encoding, stream};

use crate::input::settings::SettingArgs;
use crate::terminal::output;

/// The purpose of this command's random streams.
const RANDOM: u64 = 0x7261_6e64;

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
    let (encoding, seed) = (AnyEncoding::new(&config)?, args.seed.unwrap_or(config.seed));
    (0..args.count).try_for_each(|index| {
        let genome = encoding.random(&mut stream(seed, &[RANDOM, index]));
        output::json_line(&Creature::new(genome, config.clone()))
    })
}
