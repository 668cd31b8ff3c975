//! The `pack` commands for a pack's author.

mod build;
mod new;
mod release;
mod sdk;
mod trial;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Subcommand;

use crate::host::Host;
use crate::output::print;

#[derive(Subcommand)]
pub enum AuthorCommand {
    /// Make a Rust pack, named after its folder
    New {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Build a Rust, JavaScript or Python pack, and print the component's path
    Build {
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Run a pack's tools on the virtual phone or a saved screen, in a temporary home
    Test(trial::Trial),
    /// Sign a pack with minisign, and print the signature's path
    Sign {
        /// A .wasm file, or a folder to build
        #[arg(default_value = ".")]
        pack: PathBuf,
        /// The secret key, which is made if it is not there [default: signing.key in tapgate's home]
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
    },
    /// Push a pack and its signature to an OCI registry, and print the reference that pins it
    Publish {
        /// A .wasm file, or a folder to build
        pack: PathBuf,
        #[arg(value_name = "HOST/NAME:TAG")]
        reference: String,
    },
}

pub fn run(command: AuthorCommand) -> Result<()> {
    match command {
        AuthorCommand::New { folder } => new::run(&folder)?,
        AuthorCommand::Build { folder } => print(&build::run(&folder)?.display().to_string())?,
        AuthorCommand::Test(trial) => ensure!(trial.run()?, "A call failed."),
        AuthorCommand::Sign { pack, key: Some(key) } => release::sign(&pack, &key)?,
        AuthorCommand::Sign { pack, key: None } => {
            release::sign(&pack, &Host::from_environment(false)?.home.path().join("signing.key"))?;
        }
        AuthorCommand::Publish { pack, reference } => release::publish(&pack, &reference)?,
    }
    Ok(())
}
