//! Finds out whether a Rust source uses an external crate.

use regex::bytes::Regex;

use crate::syntax::Syntax;
use crate::tree::{Class, Tree};

/// Whether `text` refers to the crate `name`, and not to a module of its own or of the standard
/// library. Only the words of the source are read, so code that `cfg` turns off counts too.
pub fn uses_crate(text: &[u8], name: &str) -> bool {
    let is_named = text
        .windows(name.len().max(1))
        .any(|it| it == name.as_bytes());
    let Some(code) = is_named.then(|| code_only(text)).flatten() else {
        return false;
    };
    let pattern = |pattern: &str| {
        let pattern = pattern.replace("NAME", &regex::escape(name));
        Regex::new(&format!("(?-u){pattern}")).expect("the pattern is valid")
    };
    if pattern(r"\bextern\s+crate\s+NAME\b").is_match(&code) {
        return true;
    }
    let std_imports = pattern(r"\buse\s+(?:::)?(?:std|core)\s*::[^;]*;");
    let imports_module = pattern(r"\bNAME\s*(?:[,;}]|::\s*\{[^}]*\bself\b)|\bstd\s*::\s*\*");
    let is_std_module = name == "time"
        && (std_imports.find_iter(&code)).any(|import| imports_module.is_match(import.as_bytes()));
    if is_std_module || pattern(r"\b(?:mod|as)\s+NAME\s*[{};,]").is_match(&code) {
        return false;
    }
    // A path starts with the name if no other segment is before it. `NAME::<` calls a function.
    let start_of_path = pattern(r"(?:\A|[^\w:]|[^\w>]::|[^:]:)NAME\s*::\s*[\w{*]|\buse\s+NAME\b");
    start_of_path.is_match(&std_imports.replace_all(&code, b""))
}

/// The source with spaces in place of comments and strings.
fn code_only(text: &[u8]) -> Option<Vec<u8>> {
    let tree = Tree::parse(Syntax::Rust, text)?;
    let mut code = vec![b' '; text.len()];
    for token in tree
        .tokens
        .iter()
        .filter(|token| token.class != Class::Text)
    {
        code[token.span.clone()].copy_from_slice(&text[token.span.clone()]);
    }
    Some(code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crate_is_told_from_other_things_with_its_name() {
        for (text, name, expected) in [
            ("use rand::prelude::*;", "rand", true),
            ("use rand as r;", "rand", true),
            ("use {libc::c_int, rand::Rng};", "rand", true),
            ("let x = ::rand::random();", "rand", true),
            ("struct A { rng:rand::rngs::SmallRng }", "rand", true),
            ("extern crate time; use std::time;", "time", true),
            ("use std::time::Instant; use time::Date;", "time", true),
            ("use std::{io, time::Instant};", "time", false),
            ("use std::{io, time}; time::Instant::now()", "time", false),
            (
                "use std::time::{self, Instant}; time::Duration",
                "time",
                false,
            ),
            ("use std::*; time::Instant::now()", "time", false),
            ("let time = std::time::Instant::now();", "time", false),
            ("mod rand {} use rand::Rng;", "rand", false),
            ("let x = rand::<u8>() + my_rand::next();", "rand", false),
            ("// use rand::Rng;\nlet s = \"rand::Rng\";", "rand", false),
        ] {
            assert_eq!(uses_crate(text.as_bytes(), name), expected, "{text}");
        }
    }
}
