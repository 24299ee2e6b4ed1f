//! A child process that does not outlive this program, and nor do its own children.

use std::ffi::OsString;
use std::io;
use std::process::{ExitStatus, Stdio};
use tokio::process::Command;

#[derive(Clone)]
pub struct Launch {
    /// The program, and then its arguments. No shell reads them.
    pub words: Vec<OsString>,
    /// Beside this program's own environment.
    pub env: Vec<(String, String)>,
}

pub struct Child {
    process: tokio::process::Child,
    family: system::Family,
}

impl Child {
    /// An error says why the command cannot be started.
    pub fn start(launch: &Launch, stdin: Stdio, stdout: Stdio, stderr: Stdio) -> Result<Self, String> {
        let program = &launch.words[0];
        let mut command = Command::new(system::locate(program));
        command.args(&launch.words[1..]).envs(launch.env.clone()).stdin(stdin).stdout(stdout).stderr(stderr);
        let (process, family) = system::Family::spawn(&mut command).map_err(|error| {
            // The codes are those that hosts print, which people search for.
            let (code, reason) = match error.kind() {
                io::ErrorKind::NotFound => (" ENOENT", "there is no such program".into()),
                io::ErrorKind::PermissionDenied => (" EACCES", "the file may not be run".into()),
                _ => ("", error.to_string()),
            };
            format!("The command cannot be started: {reason} (spawn {}{code}).", program.display())
        })?;
        Ok(Self { process, family })
    }

    pub fn id(&self) -> Option<u32> {
        self.process.id()
    }

    pub fn take_output(&mut self) -> Option<(tokio::process::ChildStdout, tokio::process::ChildStderr)> {
        self.process.stdout.take().zip(self.process.stderr.take())
    }

    /// Whatever it has left running is then killed, which also closes its pipes.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.process.wait().await;
        self.family.kill();
        status
    }

    pub fn ask_to_end(&mut self) {
        self.family.ask_to_end();
    }

    pub fn kill(&mut self) {
        self.family.kill();
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn describe_exit(status: ExitStatus) -> String {
    match status.code() {
        Some(code) => format!("The process exited with code {code}."),
        None => format!("The process was ended by {}.", status.to_string().replace(':', "")),
    }
}

#[cfg(unix)]
mod system {
    use rustix::process::{Pid, Signal, kill_process_group};
    use std::ffi::OsString;
    use std::io;
    use std::process::Stdio;
    use tokio::process::{Child, Command};

    /// Its input closes when this program ends, even by SIGKILL, and it then kills its whole group.
    const GUARD: &str = "trap '' HUP INT TERM; read _; kill -s KILL 0";

    /// A process group, led by a guard.
    pub struct Family {
        guard: Option<Child>,
    }

    pub fn locate(program: &OsString) -> OsString {
        program.clone()
    }

    impl Family {
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            let mut guard = Command::new("/bin/sh");
            guard.args(["-c", GUARD]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            let guard = guard.process_group(0).spawn()?;
            let group = guard.id().unwrap_or_default().cast_signed();
            Ok((command.process_group(group).spawn()?, Self { guard: Some(guard) }))
        }

        fn send(&self, signal: Signal) {
            if let Some(group) = self.guard.as_ref().and_then(|guard| Pid::from_raw(guard.id()?.cast_signed())) {
                kill_process_group(group, signal).ok();
            }
        }

        pub fn ask_to_end(&self) {
            self.send(Signal::TERM);
        }

        pub fn kill(&mut self) {
            self.send(Signal::KILL);
            self.guard = None;
        }
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::OsString;
    use std::io;
    use tokio::process::{Child, Command};
    use win32job::{ExtendedLimitInfo, Job};

    /// A job, whose processes end when its handle closes.
    pub struct Family(Option<Job>);

    /// `npx` is `npx.cmd` here, which only a search of `PATHEXT` finds.
    pub fn locate(program: &OsString) -> OsString {
        which::which(program).map_or_else(|_| program.clone(), Into::into)
    }

    impl Family {
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
            let child = command.kill_on_drop(true).spawn()?;
            job.assign_process(child.raw_handle().unwrap_or_default() as isize)?;
            Ok((child, Self(Some(job))))
        }

        /// Windows has no gentler way, beyond closing the input.
        pub fn ask_to_end(&mut self) {
            self.kill();
        }

        pub fn kill(&mut self) {
            self.0.take();
        }
    }
}
