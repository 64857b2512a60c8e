//! A child process with non-blocking pipes for stdin, stdout and stderr. Every wait has a timeout.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::ioctl_fionbio;
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use crate::cpu_meter::CpuMeter;
use crate::sandbox::{Policy, Report, Supervised};
use crate::transcript::RecentStderr;
use crate::watchdog;

/// Reading from stdout pauses while more than this is buffered.
pub const MAX_UNREAD_BYTES: usize = 1 << 20;
/// New input is dropped while this much is waiting for the process to read it.
const MAX_UNSENT_BYTES: usize = 16 << 20;
const STDERR_HEAD_BYTES: usize = 8192;
const STDERR_TAIL_BYTES: usize = 4096;
/// How often to check for a cancellation, a deadline or an exit while the pipes are quiet.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// A process that has closed its pipes is about to exit, so it is checked more often.
const EXIT_POLL_INTERVAL: Duration = Duration::from_micros(500);

pub struct Child {
    process: Process,
    // Each pipe becomes `None` when it is closed.
    stdin: Option<PipeWriter>,
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    /// Input that has not been written to stdin yet.
    unsent: Vec<u8>,
    /// Output that has been read from stdout, but not taken yet.
    pub unread: Vec<u8>,
    /// Whether the previous line ended in `\r`. If so, a `\n` that follows is part of that line
    /// end.
    line_ended_in_cr: bool,
    stderr_buffer: Vec<u8>,
    /// Whether to keep the start of stderr instead of its end. A compiler's first error is the most
    /// useful one, but a bot's last message is.
    pub keeps_stderr_head: bool,
    /// If this is set, it also gets all that is read from stderr.
    pub(crate) recent_stderr: Option<RecentStderr>,
    exit: Option<ProcessExit>,
    /// What the sandbox noticed. It is empty until the process is killed.
    pub report: Report,
}

enum Process {
    /// A child of this process, which leads a process group.
    Direct(Pid),
    Supervised(Supervised),
}

#[derive(Clone, Copy, Debug)]
pub struct ProcessExit {
    pub status: ExitStatus,
    /// The CPU time of the process, and of the child processes that it waited for.
    pub cpu: Duration,
}

impl Child {
    /// With a `policy`, the process runs in the sandbox if the system has one.
    pub fn start(command: &mut Command, policy: Option<&Policy>) -> io::Result<Self> {
        let (far_stdin, stdin) = io::pipe()?;
        let (stdout, far_stdout) = io::pipe()?;
        let (stderr, far_stderr) = io::pipe()?;
        ioctl_fionbio(&stdin, true)?;
        ioctl_fionbio(&stdout, true)?;
        ioctl_fionbio(&stderr, true)?;
        let process = if let Some(policy) = policy.filter(|_| Supervised::is_available()) {
            let stdio = [far_stdin.into(), far_stdout.into(), far_stderr.into()];
            Process::Supervised(Supervised::start(command, policy, stdio)?)
        } else {
            command
                .stdin(far_stdin)
                .stdout(far_stdout)
                .stderr(far_stderr);
            let spawned = watchdog::spawn(command);
            // This closes the far ends, which `command` would keep open.
            command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            Process::Direct(Pid::from_child(&spawned?))
        };
        Ok(Self {
            process,
            stdin: Some(stdin),
            stdout: Some(stdout),
            stderr: Some(stderr),
            unsent: Vec::new(),
            unread: Vec::new(),
            line_ended_in_cr: false,
            stderr_buffer: Vec::new(),
            keeps_stderr_head: false,
            recent_stderr: None,
            exit: None,
            report: Report::default(),
        })
    }

    pub fn cpu_meter(&self) -> CpuMeter {
        match &self.process {
            Process::Direct(pid) => CpuMeter::for_group(*pid),
            Process::Supervised(program) => CpuMeter::for_descendants(program.supervisor_pid()),
        }
    }

    /// Queues `text` for stdin. [`Self::poll_pipes`] writes it.
    pub fn send(&mut self, text: &str) {
        if self.stdin.is_some() && self.unsent.len() < MAX_UNSENT_BYTES {
            self.unsent.extend_from_slice(text.as_bytes());
        }
    }

    fn close_stdin(&mut self) {
        self.stdin = None;
        self.unsent = Vec::new();
    }

    /// Writes to and reads from the pipes as far as that is possible without waiting.
    pub fn poll_pipes(&mut self) {
        if let Some(stdin) = &mut self.stdin
            && !self.unsent.is_empty()
        {
            match stdin.write(&self.unsent) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                // This is not a failure, because a program that has closed stdin can still answer.
                Err(_) => self.close_stdin(),
            }
        }
        if self.unread.len() <= MAX_UNREAD_BYTES {
            read_available(&mut self.stdout, &mut self.unread);
        }
        let old_length = self.stderr_buffer.len();
        read_available(&mut self.stderr, &mut self.stderr_buffer);
        if let Some(recent) = &mut self.recent_stderr {
            recent.add(&self.stderr_buffer[old_length..]);
        }
        if self.keeps_stderr_head {
            self.stderr_buffer.truncate(STDERR_HEAD_BYTES);
        } else {
            let excess = self.stderr_buffer.len().saturating_sub(STDERR_TAIL_BYTES);
            self.stderr_buffer.drain(..excess);
        }
    }

    /// Waits until a pipe is ready, but no longer than `timeout` or [`POLL_INTERVAL`]. Returns
    /// whether a pipe is ready.
    pub fn wait_for_pipes(&self, timeout: Duration) -> bool {
        let mut pipes: Vec<PollFd> = Vec::with_capacity(3);
        if let Some(stdout) = &self.stdout {
            pipes.push(PollFd::new(stdout, PollFlags::IN));
        }
        if let Some(stderr) = &self.stderr {
            pipes.push(PollFd::new(stderr, PollFlags::IN));
        }
        if let Some(stdin) = &self.stdin
            && !self.unsent.is_empty()
        {
            pipes.push(PollFd::new(stdin, PollFlags::OUT));
        }
        let interval = if pipes.is_empty() {
            EXIT_POLL_INTERVAL
        } else {
            POLL_INTERVAL
        };
        let timeout = Timespec::try_from(timeout.min(interval)).unwrap_or_default();
        poll(&mut pipes, Some(&timeout)).is_ok_and(|ready| ready > 0)
    }

    /// Takes the next complete line of output. A line ends at `\n`, `\r` or `\r\n`, or when stdout
    /// is closed.
    pub fn take_line(&mut self) -> Option<String> {
        let first = *self.unread.first()?;
        if std::mem::take(&mut self.line_ended_in_cr) && first == b'\n' {
            self.unread.remove(0);
            return self.take_line();
        }
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let end = match self.unread.iter().position(is_line_end) {
            Some(end) => end,
            None if self.has_closed_stdout() => self.unread.len(),
            None => return None,
        };
        let line = String::from_utf8_lossy(&self.unread[..end]).into_owned();
        self.line_ended_in_cr = self.unread.get(end) == Some(&b'\r');
        self.unread.drain(..self.unread.len().min(end + 1));
        Some(line)
    }

    pub fn has_closed_stdout(&self) -> bool {
        self.stdout.is_none()
    }

    /// This does not reap the process, so its id cannot be reused before its group is killed.
    pub fn has_exited(&self) -> bool {
        self.exit.is_some()
            || match &self.process {
                Process::Direct(pid) => has_exited(*pid),
                Process::Supervised(program) => program.has_exited(),
            }
    }

    /// Closes stdin, and reads the output until the process exits or `check` fails.
    pub fn wait_for_exit<E>(
        &mut self,
        mut check: impl FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<ProcessExit, E> {
        self.close_stdin();
        while !self.has_exited() {
            self.poll_pipes();
            check(self)?;
            self.wait_for_pipes(POLL_INTERVAL);
        }
        Ok(self.kill())
    }

    /// Kills the process and those that it started, and reads what is left in the pipes. It is safe
    /// to call this twice.
    pub fn kill(&mut self) -> ProcessExit {
        if let Some(exit) = self.exit {
            return exit;
        }
        let exit = match &mut self.process {
            Process::Direct(pid) => {
                let _ = kill_process_group(*pid, Signal::KILL);
                let _ = kill_process(*pid, Signal::KILL);
                watchdog::unregister(*pid);
                reap(*pid)
            }
            Process::Supervised(program) => {
                let (exit, report) = program.kill();
                self.report = report;
                exit
            }
        };
        self.exit = Some(exit);
        self.close_stdin();
        self.poll_pipes();
        self.stdout = None;
        self.stderr = None;
        exit
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.stderr_buffer).into_owned()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Whether a child of this process has exited. This does not reap it.
pub fn has_exited(child: Pid) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    !matches!(waitid(WaitId::Pid(child), options), Ok(None))
}

#[expect(unsafe_code)]
fn reap(pid: Pid) -> ProcessExit {
    let mut status = 0;
    let mut usage = libc::rusage::default();
    // SAFETY: the call only writes to `status` and `usage`.
    while unsafe { libc::wait4(pid.as_raw_nonzero().get(), &mut status, 0, &mut usage) } < 0
        && io::Error::last_os_error().kind() == ErrorKind::Interrupted
    {}
    ProcessExit {
        status: ExitStatus::from_raw(status),
        cpu: cpu_time_of(&usage),
    }
}

pub fn cpu_time_of(usage: &libc::rusage) -> Duration {
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, 1000 * time.tv_usec as u32);
    duration(usage.ru_utime) + duration(usage.ru_stime)
}

/// Appends up to 64 KiB of available data to `buffer`. Closes the pipe at the end of its data.
fn read_available(pipe: &mut Option<impl Read>, buffer: &mut Vec<u8>) {
    const PIPE_CAPACITY: usize = 64 * 1024;
    let Some(reader) = pipe else { return };
    match reader.take(PIPE_CAPACITY as u64).read_to_end(buffer) {
        Ok(PIPE_CAPACITY) => {}
        Err(error) if error.kind() == ErrorKind::WouldBlock => {}
        Ok(_) | Err(_) => *pipe = None,
    }
}
