//! Every command that a result or a refusal suggests works when it is pasted into a shell.
//!
//! The commands are taken from the output, so a new suggestion is covered as soon as a step prints it.

use std::collections::BTreeSet;

use rustix::process::Signal;

use crate::farm::{Farm, Output, coordinator_binary, start, wait_for};
use crate::losses::{BOT, FILE};

fn program() -> String {
    let path = coordinator_binary().to_str().unwrap();
    shlex::try_quote(path).unwrap().into_owned()
}

/// The commands in one line of the output of `source`. A command with a placeholder such as NAME
/// describes a command, and is left out.
fn suggestions_in(line: &str, source: &str) -> Vec<String> {
    let program = format!("{} ", program());
    let starts = [&program[..], "coordinator ", "worker ", "sh "];
    let is_command = |text: &&str| starts.iter().any(|start| text.starts_with(start));
    let in_backticks = line.split('`').skip(1).step_by(2);
    let has_placeholder = |text: &str| {
        let is_placeholder = |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase());
        !text.contains("SELECT ") && text.split(' ').any(is_placeholder)
    };
    let mut commands: Vec<&str> = in_backticks.filter(|it| !has_placeholder(it)).collect();
    // A command on a line of its own is indented, and one in a table is its last column.
    let spaced = line
        .match_indices("  ")
        .map(|(index, _)| &line[index + 2..]);
    commands.extend(spaced.filter(is_command).take(1));
    let commands = commands.into_iter().filter(is_command);
    let mut commands: Vec<String> = commands.map(str::to_owned).collect();

    // A flag is added to the command that printed it, as in `add --games 90` or `pass --yes to delete`.
    let words: Vec<&str> = line.split(' ').chain(["to"]).collect();
    for window in words.windows(3) {
        if let ["add" | "pass", flag, next] = window
            && flag.starts_with("--")
        {
            match next.trim_end_matches(['.', ',', ';']) {
                "to" => commands.push(format!("{source} {flag}")),
                value if value.parse::<f64>().is_ok() => {
                    commands.push(format!("{source} {flag} {value}"));
                }
                _ => {}
            }
        }
    }
    commands
}

/// The log is left out, except for its warnings. What it suggests holds only while its command runs.
fn suggestions(output: &Output, source: &str) -> Vec<String> {
    let lines = output.stdout.lines().chain(output.stderr.lines());
    let lines = lines.filter(|line| !line.contains(" INFO "));
    lines.flat_map(|it| suggestions_in(it, source)).collect()
}

struct Shell<'a> {
    farm: &'a Farm,
    pasted: BTreeSet<String>,
}

impl Shell<'_> {
    /// With `interrupts`, a command gets Ctrl-C as soon as it is ready to play games.
    fn run(&self, line: &str, interrupts: bool) -> Output {
        let binaries = coordinator_binary().parent().unwrap().display();
        let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
        let mut command = self.farm.command("sh");
        command.args(["-c", &format!("exec {line}")]);
        let user_data = self.farm.folder.path().join("user data");
        let mut process = start(command.env("PATH", path).env("XDG_DATA_HOME", user_data));
        wait_for(line, || {
            if process.has_exited() {
                return Some(());
            }
            let is_ready = interrupts && process.stderr().contains("listening on");
            is_ready.then(|| process.signal(Signal::INT)).map(|_| ())
        });
        process.wait()
    }

    /// Pastes a command, and then those that it suggests and that are new.
    fn paste(&mut self, line: &str) {
        self.pasted.insert(line.to_owned());
        let output = self.run(line, true);
        assert!(matches!(output.code, Some(0 | 130)), "{line}\n{output:#?}");
        for next in suggestions(&output, line) {
            if !self.pasted.contains(&next) {
                self.paste(&next);
            }
        }
    }

    /// Runs a command of the user's own, and pastes what it suggests, first in order and then backwards.
    fn step(&mut self, arguments: &str, code: i32) {
        let line = format!("{} --data-dir 'data dir é' {arguments}", program());
        let output = self.run(&line, false);
        assert_eq!(output.code, Some(code), "{line}\n{output:#?}");
        let commands = suggestions(&output, &line);
        assert!(!commands.is_empty(), "{line}\n{output:#?}");
        for command in commands.iter().chain(commands.iter().rev().skip(1)) {
            self.paste(command);
        }
    }
}

#[test]
fn every_suggested_command_works_when_it_is_pasted_in_either_order() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    let mut shell = Shell {
        farm: &farm,
        pasted: BTreeSet::new(),
    };
    farm.write("a new bot.py", BOT);
    shell.step("init 'a new bot.py' --game tron", 0);
    shell.step("init 'a new bot.py' --game tron", 2);

    farm.write("bot.py", BOT);
    farm.write("bot.toml", FILE);
    shell.step("--experiment bot.toml --games 40 --verify-games 8", 0);
    let sides = "bot.toml:TURNS=2 bot.toml:TURNS=4";
    shell.step(&format!("compare {sides} --games 4 --name=\"-it's\""), 0);
    shell.step("submit quick.toml", 0);
    shell.step("resume quick", 0);
    let worker = farm.sql("SELECT worker FROM worker_status").remove(0);
    shell.step(&format!("quarantine {worker}"), 0);
    shell.step("delete quick", 2);
    shell.step("--seed 1", 2);

    // This shows that the suggestions are still being found.
    for part in [
        " check ",
        " --force",
        " apply ",
        " --verify-games 8 --verify-games ",
        " losses ",
        " replay ",
        " --stderr",
        "run.sh",
        " sql ",
        " serve",
        " --void-verdicts",
        " --yes",
        " --help",
    ] {
        let pasted = &shell.pasted;
        assert!(
            pasted.iter().any(|it| it.contains(part)),
            "{part}: {pasted:#?}"
        );
    }
}
