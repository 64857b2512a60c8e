//! Launchers are shell scripts that an outside referee runs instead of the bots. Each one starts a
//! bot in its own folder, with its own parameter values and its own part of the sandbox.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::game_context::GameContext;
use crate::outcome::GameError;
use crate::player::{FILE_VARIABLE, VARIABLE_PREFIX};
use crate::{program_folder, sandbox};

/// Writes a launcher for each seat into `folder`, and returns their paths.
///
/// Referees split a command at spaces, so a path is relative if the full path has unusual
/// characters.
pub fn write_all(game: &GameContext, folder: &Path) -> Result<Vec<String>, GameError> {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte);
    let mut paths = Vec::new();
    for seat in 0..game.players.len() {
        let name = format!("tunefarm-seat{seat}");
        let path = folder.join(&name);
        program_folder::create_file(&path, &script(game, seat)?[..], true)?;
        paths.push(match path.to_str() {
            Some(full_path) if full_path.bytes().all(is_safe) => full_path.to_owned(),
            _ => format!("./{name}"),
        });
    }
    Ok(paths)
}

/// Creates the folder for the bot in `seat`, and returns the text of its launcher.
pub fn script(game: &GameContext, seat: usize) -> Result<Vec<u8>, GameError> {
    let command = game.prepare_command(seat)?;
    let mut lines = vec![b"#!/bin/sh".to_vec()];
    if let Some(folder) = command.get_current_dir() {
        lines.push([&b"cd "[..], &quote(folder.as_ref())].concat());
    }
    for (name, value) in command.get_envs() {
        if name == "TMPDIR"
            || name == FILE_VARIABLE
            || name.as_bytes().starts_with(VARIABLE_PREFIX.as_bytes())
        {
            lines.push(export(name, value.unwrap_or_default()));
        }
    }
    let mut words: Vec<OsString> = vec![command.get_program().to_owned()];
    words.extend(command.get_args().map(OsStr::to_owned));
    if let Some(policy) = game.policy(seat)
        && let Some(prefix) = sandbox::seat_prefix(&policy, words.len())?
    {
        lines.push(export(prefix.variable.as_ref(), prefix.value.as_ref()));
        words.splice(..0, prefix.words);
    }
    let words: Vec<Vec<u8>> = words.iter().map(|word| quote(word)).collect();
    lines.push([&b"exec "[..], &words.join(&b' '), b" \"$@\"\n"].concat());
    Ok(lines.join(&b'\n'))
}

fn export(name: &OsStr, value: &OsStr) -> Vec<u8> {
    [b"export ", name.as_bytes(), b"=", &quote(value)].concat()
}

fn quote(word: &OsStr) -> Vec<u8> {
    // Quoting fails only for a NUL byte, which an argument cannot contain.
    shlex::bytes::try_quote(word.as_bytes())
        .unwrap_or_default()
        .into_owned()
}
