//! The list of commands in `sphyl --help`, by purpose.

use clap::Command;

/// A test holds it to every command.
const GROUPS: &[(&str, &[&str])] = &[
    ("Evolving", &["evolve", "train", "pond", "breed", "resume"]),
    ("Looking", &["view", "render", "report", "race", "inspect", "zoo"]),
    ("Checking", &["eval", "audit"]),
    ("Studies", &["sweep", "status", "compare"]),
    ("Physics", &["sim", "dynamics", "bench", "probe"]),
    ("Other bodies and formats", &["biomorph", "swarm", "import", "export"]),
    ("Scripting", &["random", "mutate", "completions"]),
];

/// clap lists all commands under one heading, so the template holds the lists themselves.
pub(crate) fn with_groups(command: Command) -> Command {
    let styles = command.get_styles();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let mut lists = String::new();
    for (title, names) in GROUPS {
        lists += &format!("{heading}{title}:{heading:#}\n");
        for name in *names {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            let about = about.expect("each of these is a command with a description");
            lists += &format!("  {literal}{name:11}{literal:#}  {about}\n");
        }
        lists += "\n";
    }
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{lists}\
         {heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template)
}
