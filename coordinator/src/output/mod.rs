//! What the commands print.

mod declarations;
pub mod endings;
pub mod failures;
pub mod formats;
pub mod interim;
pub mod lists;
pub mod progress;
pub mod ranking;
pub mod result;
pub mod table;
pub mod values;

/// A command for the user to paste. It starts with the path that this program was started with.
pub fn command_line(arguments: impl IntoIterator<Item = String>) -> String {
    let program = std::env::args_os()
        .next()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let words = [program].into_iter().chain(arguments);
    words
        .map(|word| shell_quote(&word))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Quotes `word`, so that a shell reads it as one argument.
pub fn shell_quote(word: &str) -> String {
    // Only a NUL cannot be quoted, and text from a command line or the database has none.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// Formats a time in its two largest units, such as `2h 5m`.
pub fn format_duration(seconds: f64) -> String {
    let seconds = seconds.ceil().clamp(1.0, 1e10) as u64;
    let unit = match seconds {
        86_400.. => 3600,
        3600.. => 60,
        _ => 1,
    };
    humantime::format_duration(std::time::Duration::from_secs(seconds / unit * unit)).to_string()
}
