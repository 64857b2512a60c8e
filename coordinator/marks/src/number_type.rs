//! What the source says about the type of a literal.

use std::ops::RangeInclusive;

use crate::file::File;
use crate::kind::Kind;
use crate::site::Site;
use crate::syntax::Syntax;
use crate::tree::Class;

/// A type is looked for among this many tokens.
const MAX_TYPE_TOKENS: usize = 40;

#[derive(Clone, Debug, Default)]
pub struct NumberType {
    /// The kind that the declaration requires, if it names one.
    pub kind: Option<Kind>,
    /// The word that gives that kind, such as `float`, in lower case.
    pub word: String,
    pub is_unsigned: bool,
    /// The width of an integer type, if it is known.
    bits: Option<i32>,
    /// Whether the literal decides the type, so that an integer cannot become a float.
    pub is_inferred: bool,
}

impl NumberType {
    pub fn of(file: &File, site: &Site) -> Self {
        let syntax = file.syntax;
        let mut words = type_words(file, site);
        if syntax == Syntax::Rust {
            words.push(site.literal.suffix.trim_start_matches('_').to_owned());
        }
        let is_auto = words.iter().any(|word| word == "auto");
        words.retain(|word| kind_of(word).is_some());
        // `long double` is a float, and `pair<int, double>` says nothing about one of its numbers.
        if words == ["long", "double"] {
            words.remove(0);
        }
        let kind = words.first().and_then(|word| kind_of(word));
        let is_bool = site.literal.kind == Kind::Bool;
        if words.iter().any(|word| kind_of(word) != kind)
            || !site.is_whole && is_bool != (kind == Some(Kind::Bool))
        {
            words.clear();
        }
        let kind = kind.filter(|_| !words.is_empty());
        let is_unsigned = |word: &String| {
            word.starts_with('u')
                || word == "size_t"
                || word == "byte" && !matches!(syntax, Syntax::Java | Syntax::Kotlin)
        };
        Self {
            kind,
            is_unsigned: words.iter().any(is_unsigned),
            bits: bits_of(syntax, &words).filter(|_| kind == Some(Kind::Int)),
            word: words.pop().unwrap_or_default(),
            is_inferred: !(syntax.is_dynamic()
                || syntax.is_c_family() && site.is_whole && !is_auto),
        }
    }

    /// The values that the type can hold.
    pub fn limits(&self) -> RangeInclusive<f64> {
        let limit = (self.bits).map_or(f64::INFINITY, |bits| {
            2_f64.powi(bits - i32::from(!self.is_unsigned))
        });
        (if self.is_unsigned { 0.0 } else { -limit })..=limit - 1.0
    }
}

/// The words of the declared type, and of a type at the start of the value, as in `new float[] {`.
fn type_words(file: &File, site: &Site) -> Vec<String> {
    let tree = &file.tree;
    let is_cell = (site.cell.as_ref()).is_some_and(|it| !it.is_argument && !it.path.is_empty());
    let Some(binding) = file.binding(site).filter(|_| site.is_whole || is_cell) else {
        return Vec::new();
    };
    let value = tree.nodes[binding.value]
        .tokens
        .clone()
        .take(MAX_TYPE_TOKENS);
    let head =
        value.take_while(|&it| it < site.tokens.start && !matches!(tree.text(it), "(" | "{" | ","));
    let declared = binding.type_tokens.clone().take(MAX_TYPE_TOKENS);
    // In `short.depth = 3`, the first word is no type.
    let is_type = |&it: &usize| {
        it != binding.name && !tree.is(it, Class::Text) && !matches!(tree.text(it + 1), "." | "->")
    };
    let word = |token| {
        let text = tree.text(token);
        let text = text
            .strip_suffix("ArrayOf")
            .or(text.strip_suffix("Array"))
            .unwrap_or(text);
        // Kotlin's types and Java's boxes have capitals, but in C++ such a type is the user's own.
        if file.syntax.is_c_family() {
            text.to_owned()
        } else {
            text.to_ascii_lowercase()
        }
    };
    declared.chain(head).filter(is_type).map(word).collect()
}

fn kind_of(type_name: &str) -> Option<Kind> {
    let bits = type_name.strip_suffix("_t").unwrap_or(type_name);
    let bits = ["uint", "int", "i", "u"]
        .iter()
        .find_map(|start| bits.strip_prefix(start));
    match type_name {
        "bool" | "boolean" => Some(Kind::Bool),
        "float" | "double" | "decimal" | "f32" | "f64" | "float32" | "float64" => Some(Kind::Float),
        "int" | "long" | "short" | "char" | "unsigned" | "size_t" | "integer" | "byte"
        | "sbyte" | "uint" | "ulong" | "ushort" => Some(Kind::Int),
        _ => bits
            .filter(|bits| ["8", "16", "32", "64", "128", "size"].contains(bits))
            .map(|_| Kind::Int),
    }
}

fn bits_of(syntax: Syntax, words: &[String]) -> Option<i32> {
    let digits = |word: &String| {
        word.trim_matches(|it: char| !it.is_ascii_digit())
            .parse()
            .ok()
    };
    let named = [
        ("long", 64),
        ("short", 16),
        ("char", 8),
        ("byte", 8),
        ("int", 32),
        ("unsigned", 32),
    ]
    .into_iter()
    .find(|(name, _)| words.iter().any(|word| word.ends_with(name)));
    // Python's `int` has no limit, and Go's depends on the machine.
    let has_fixed_widths = !syntax.is_dynamic() && syntax != Syntax::Go;
    (words.iter().find_map(digits)).or(named.filter(|_| has_fixed_widths).map(|(_, bits)| bits))
}
