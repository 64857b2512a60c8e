//! A large array of Rust keeps its literals, and a loop overwrites the tuned ones. That compiles in linear time.

use std::collections::BTreeMap;

use super::rust::module_path;
use super::{MANY_MARKS, Target};
use crate::file::File;
use crate::tree::{Class, NodeId};

/// Call it after the literals have been replaced.
pub fn fill_large_arrays(target: &mut Target) {
    let (file, tree) = (target.file, &target.file.tree);
    // The index of each value, by the binding that it is in.
    let mut tables: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, mark) in target.marks.iter().enumerate() {
        if let Some(binding) = file.sites[mark.site].binding {
            tables.entry(binding).or_default().push(index);
        }
    }
    for (binding, indexes) in tables.into_iter().filter(|(_, it)| it.len() > MANY_MARKS) {
        let cell_type = target.marks[indexes[0]].number_type.word.clone();
        let Some(array) = plain_array(file, binding).filter(|_| !cell_type.is_empty()) else {
            continue;
        };
        let tokens = tree.nodes[array].tokens.clone();
        let first = file.sites_in(tokens.clone()).start;
        let place = |&index: &usize| format!("({}, {index}),", target.marks[index].site - first);
        let places: String = indexes.iter().map(place).collect();
        let module = module_path(tree, tokens.start);
        for &index in &indexes {
            target
                .edits
                .take(file.sites[target.marks[index].site].literal.span.clone());
        }
        target.replace_token(
            tokens.start,
            &format!("{module}::fill::<_, {cell_type}>(const {{ ["),
        );
        target.replace_token(tokens.end - 1, &format!("] }}, &[{places}])"));
    }
}

/// The binding's array, if it has nothing but numbers and further arrays. They then lie in memory in their order.
fn plain_array(file: &File, binding: usize) -> Option<NodeId> {
    let tree = &file.tree;
    let value = file.bindings[binding].value;
    let array = match tree.nodes[value].kind {
        "reference_expression" => tree.child(value, "value")?,
        _ => value,
    };
    let tokens = tree.nodes[array].tokens.clone();
    let is_other = |&token: &usize| !matches!(tree.text(token), "[" | "]" | "," | "-");
    let mut others = tokens.clone().filter(is_other);
    let is_plain = tree.nodes[array].kind == "array_expression"
        && others.clone().count() == file.sites_in(tokens).len()
        && others.all(|token| tree.is(token, Class::Number))
        && !has_operation(file, array);
    is_plain.then_some(array)
}

/// A `-` may subtract, and a `[` may index.
fn has_operation(file: &File, array: NodeId) -> bool {
    let mut tokens = file.tree.nodes[array].tokens.clone().skip(1);
    tokens.any(|it| matches!(file.tree.text(it), "-" | "[") && file.tree.ends_operand(it - 1))
}
