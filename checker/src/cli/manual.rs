//! `tlatrace completions` and `tlatrace man`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use tlatrace::outcome::Problem;

use super::{Cli, terminal};

#[derive(Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

#[derive(Args)]
pub struct Man {
    /// Print this command's page instead
    command: Option<String>,
}

impl Completions {
    pub fn run(self) -> Result<u8, Problem> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "tlatrace", &mut script);
        terminal::print(script).map(|()| 0)
    }
}

impl Man {
    pub fn run(self) -> Result<u8, Problem> {
        let mut program = Cli::command();
        program.build();
        let command = match &self.command {
            Some(name) => program.find_subcommand(name).ok_or_else(|| {
                Problem::new(format!("there is no command `{name}`")).with_help("`tlatrace --help` lists them")
            })?,
            None => &program,
        };
        let mut page = Vec::new();
        clap_mangen::Man::new(command.clone()).render(&mut page).expect("writing to memory cannot fail");
        terminal::print(page).map(|()| 0)
    }
}
