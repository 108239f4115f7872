//! One run of a program, off the network and within a time limit.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::manifest::LARGEST_FILE;

/// Remote paths never reach a tool. Should one slip by, nothing can listen at this address.
const DEAD_PROXY: &str = "http://0.0.0.0:0";

pub struct Ended {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

/// None if it ran out of time. `scratch` stands in for Helm's folders, so that no plugin is found.
pub fn run(mut command: Command, scratch: &Path, time_limit: Duration) -> io::Result<Option<Ended>> {
    for name in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
        command.env(name, DEAD_PROXY).env(name.to_lowercase(), DEAD_PROXY);
    }
    for name in ["HELM_PLUGINS", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "KUBECONFIG"] {
        command.env(name, scratch.join("none"));
    }
    for name in ["NO_PROXY", "no_proxy", "HELM_DEBUG", "HELM_NAMESPACE"] {
        command.env_remove(name);
    }
    // Files, unlike pipes, never block the tool, nor a reader whose tool has left a child behind.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.env("GIT_ALLOW_PROTOCOL", "").stdin(Stdio::null());
    let mut child = command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let Some(status) = child.wait_timeout(time_limit)? else {
        child.kill()?;
        child.wait()?;
        return Ok(None);
    };
    Ok(Some(Ended { succeeded: status.success(), stdout: read(stdout)?, stderr: read(stderr)? }))
}

fn read(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    if file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes)? > LARGEST_FILE {
        return Err(io::Error::other(format!("its output is past the limit of {} MiB", LARGEST_FILE >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
