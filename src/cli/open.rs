//! `mcp-workbook open`: serves the built course on loopback.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;
use tower_http::services::ServeDir;

use super::{places, site};
use crate::platform::{self, BackgroundTask};

const POLL_MS: u32 = 400;

#[derive(clap::Args)]
pub struct Arguments {
    /// The built site [default: ./dist if `site` rendered it, or else the program's own]
    #[arg(long)]
    site: Option<PathBuf>,
    /// 0 picks a free port. Progress is kept for each address, so stay with one
    #[arg(long, env = "PORT", default_value_t = 8080)]
    port: u16,
    /// Render the pages again whenever a file in this folder of lessons changes
    #[arg(long, value_name = "LESSONS")]
    watch: Option<PathBuf>,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let site = places::site(arguments.site.as_deref())?;
    anyhow::ensure!(
        site.join("index.html").exists(),
        "{} holds no built site. Run scripts/build first",
        site.display()
    );
    // Watching rewrites the site, which must not be the installed one unless that was asked for.
    let is_chosen = arguments.site.is_some() || site.is_relative();
    anyhow::ensure!(
        arguments.watch.is_none() || is_chosen,
        "--watch rewrites a site of your own. Run `mcp-workbook site` here first"
    );
    let _watching =
        arguments.watch.map(|lessons| BackgroundTask::start(watch(last_change(&lessons), lessons, site.clone())));
    let listener = super::loopback::bind(arguments.port).await?;
    println!("MCP Workbook is at http://{}/", listener.local_addr()?);
    axum::serve(listener, axum::Router::new().fallback_service(ServeDir::new(site))).await?;
    Ok(ExitCode::SUCCESS)
}

async fn watch(mut seen: Option<SystemTime>, lessons: PathBuf, site: PathBuf) {
    loop {
        platform::sleep(POLL_MS).await;
        if std::mem::replace(&mut seen, last_change(&lessons)) != seen {
            match site::render_again(&lessons, &site).await {
                Ok(()) => println!("Rendered the lessons again. Reload the page."),
                Err(error) => eprintln!("{error:#}"),
            }
        }
    }
}

fn last_change(folder: &Path) -> Option<SystemTime> {
    walkdir::WalkDir::new(folder).into_iter().flatten().filter_map(|entry| entry.metadata().ok()?.modified().ok()).max()
}
