//! Rust. A `const` or a `static` becomes a static that is set before `main` and declared as external.
//! So the code that uses the constant needs no change, and each use costs one load.

use super::Target;
use super::constants::is_associated;
use super::rust_tables;
use crate::binding::Binding;
use crate::tree::{NodeId, TokenId, Tree};

/// The standard library's own constructors have lower numbers.
const FIRST_PRIORITY: usize = 200;

/// `get` takes the literal, so that its result has the type that the literal would have.
const MODULE: &str = r#"#[allow(warnings)] mod tunefarm_values {
    pub trait Value { fn from_number(number: f64) -> Self; }
    macro_rules! numbers { ($($name:ty)*) => { $(impl Value for $name { #[inline] fn from_number(number: f64) -> Self { number as Self } })* } }
    numbers!(f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    impl Value for bool { #[inline] fn from_number(number: f64) -> Self { number != 0.0 } }
    static mut VALUES: [f64; COUNT] = [0.0; COUNT];
    #[inline] pub fn get<T: Value>(index: usize, _literal: T) -> T { T::from_number(unsafe { VALUES[index] }) }
    #[inline(never)] pub fn fill<T, Cell: Value>(mut table: T, places: &[(usize, usize)]) -> T {
        let count = ::std::mem::size_of::<T>() / ::std::mem::size_of::<Cell>();
        let cells = unsafe { ::std::slice::from_raw_parts_mut(&mut table as *mut T as *mut Cell, count) };
        for &(cell, index) in places { cells[cell] = Cell::from_number(unsafe { VALUES[index] }) }
        table
    }
    pub extern "C" fn tunefarm_set() {
        let mut given: ::std::collections::HashMap<_, _> = ::std::env::vars_os().collect();
        if let Some(path) = ::std::env::var_os("TUNEFARM_VALUES") {
            for line in ::std::fs::read_to_string(path).unwrap().lines() {
                let (name, text) = line.split_once('=').unwrap();
                given.insert(name.into(), text.into());
            }
        }
        for (index, word) in [START_VALUES].join(" ").split(' ').enumerate() {
            let (name, start) = word.split_once('=').unwrap();
            let text = given.get(::std::ffi::OsStr::new(name)).and_then(|text| text.to_str());
            unsafe { VALUES[index] = text.unwrap_or(start).parse().unwrap() }
        }
    }
    CALL_SET
}"#;

pub fn edit(target: &mut Target) {
    let file = target.file;
    let tree = &file.tree;
    target.replace_literals(|mark, index| {
        let module = module_path(tree, file.sites[mark.site].tokens.start);
        let literal = mark.literal_text(file.syntax, mark.value);
        format!("{module}::get({index}, {literal})")
    });
    rust_tables::fill_large_arrays(target);
    let module = MODULE
        .replace("COUNT", &target.marks.len().to_string())
        .replace("CALL_SET", &call_set_before_main(FIRST_PRIORITY))
        .replace("START_VALUES", &target.start_values());
    target.append(&module);
    call_associated_constants(target);
    allow_lints(target);
    for (node, rank) in target.constants() {
        match target.run_time.bindings_of(target.id, node) {
            [binding] => compute_at_run_time(target, node, binding, rank),
            _ if tree.nodes[node].kind != "function_item" => {
                target.remove(tree.nodes[node].tokens.clone())
            }
            _ => {
                let keywords = target
                    .head(node)
                    .filter(|&token| tree.text(token) == "const");
                keywords
                    .take(1)
                    .for_each(|token| target.replace_token(token, ""));
            }
        }
    }
}

/// The added code is unsafe, which `#![forbid(unsafe_code)]` would refuse.
fn allow_lints(target: &mut Target) {
    let tree = &target.file.tree;
    for node in tree
        .nodes
        .iter()
        .filter(|it| it.kind == "inner_attribute_item")
    {
        let level = node.tokens.start + "#![".len();
        if matches!(tree.text(level), "forbid" | "deny") {
            target.replace_token(level, "allow");
        }
    }
}

/// The path from `token` to the module at the end of its file.
pub fn module_path(tree: &Tree, token: TokenId) -> String {
    let modules = tree
        .around(token)
        .filter(|&node| tree.nodes[node].kind == "mod_item");
    "super::".repeat(modules.count()) + "tunefarm_values"
}

fn compute_at_run_time(target: &mut Target, node: NodeId, binding: &Binding, rank: usize) {
    let tree = &target.file.tree;
    let (item, value) = (&tree.nodes[node].tokens, &tree.nodes[binding.value].tokens);
    let name = tree.text(binding.name);
    if name == "_" {
        // It is an assertion.
        return target.remove(item.clone());
    }
    let head = item.start..binding.name;
    let is_mutable = head.clone().any(|token| tree.text(token) == "mut");
    let visibility = head.take_while(|&token| !matches!(tree.text(token), "const" | "static"));
    let visibility: String = visibility
        .map(|token| format!("{} ", tree.text(token)))
        .collect();
    let type_name = type_name(target, binding);
    // A reference to a value that is not a constant needs an owner.
    let leak = "::std::boxed::Box::leak(::std::boxed::Box::new(";
    let is_borrowed = tree.text(value.start) == "&";
    let (before, mut after) = if is_associated(target.file, node) {
        let before =
            format!("#[allow(non_snake_case)] #[inline] {visibility}fn {name}() -> {type_name} {{");
        (before, "}".to_owned())
    } else {
        let symbol = format!("tunefarm_{}_{node}", target.id);
        // Apple's linker has no priorities, so the values may not have been read yet.
        let read = if target.marks.is_empty() {
            String::new()
        } else {
            format!(
                "#[cfg(target_vendor = \"apple\")] {}::tunefarm_set();",
                module_path(tree, item.start)
            )
        };
        let keywords = if is_mutable {
            "static mut"
        } else {
            "safe static"
        };
        let before = format!(
            "unsafe extern \"C\" {{ #[allow(improper_ctypes)] #[link_name = \"{symbol}\"] {visibility}{keywords} {name}: {type_name}; }} \
             const _: () = {{ #[unsafe(export_name = \"{symbol}\")] \
             static mut TUNEFARM_VALUE: ::std::mem::MaybeUninit<{type_name}> = ::std::mem::MaybeUninit::uninit(); \
             {} extern \"C\" fn tunefarm_set() {{ {read} let value: {type_name} =",
            call_set_before_main(FIRST_PRIORITY + 1 + rank)
        );
        (
            before,
            "; unsafe { TUNEFARM_VALUE = ::std::mem::MaybeUninit::new(value); } } };".to_owned(),
        )
    };
    target.remove(item.start..value.start);
    target.edits.insert(tree.node_span(node).start, before);
    if is_borrowed {
        target.replace_token(value.start, &format!("&*{leak}"));
        after.insert_str(0, "))");
    }
    target.replace_token(item.end - 1, &after);
}

/// The constant's type, with the lifetime that a constant's references have.
fn type_name(target: &mut Target, binding: &Binding) -> String {
    let tree = &target.file.tree;
    for token in binding.type_tokens.clone() {
        if tree.text(token) == "&" && !tree.text(token + 1).starts_with('\'') {
            target.replace_token(token, "&'static ");
        }
    }
    target.take_as_line(binding.type_tokens.clone())
}

/// A constant of an `impl` cannot be a static, so it becomes a function.
fn call_associated_constants(target: &mut Target) {
    let tree = &target.file.tree;
    let is_type = |token: TokenId| {
        tree.text(token).starts_with(char::is_uppercase) || tree.text(token) == ">"
    };
    for token in 2..tree.tokens.len() {
        if tree.previous(token) == "::"
            && is_type(token - 2)
            && target.run_time.associated.contains(tree.text(token))
        {
            target.edits.insert(tree.tokens[token].span.end, "()");
        }
    }
}

/// Returns Rust code that calls the function `tunefarm_set` before `main`. Lower priorities come first.
fn call_set_before_main(priority: usize) -> String {
    format!(
        "#[used] \
         #[cfg_attr(target_vendor = \"apple\", unsafe(link_section = \"__DATA,__mod_init_func\"))] \
         #[cfg_attr(not(target_vendor = \"apple\"), unsafe(link_section = \".init_array.{priority:05}\"))] \
         static TUNEFARM_SET: extern \"C\" fn() = tunefarm_set;"
    )
}
