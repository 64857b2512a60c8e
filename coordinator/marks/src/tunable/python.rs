//! Python.

use super::Target;
use crate::kind::Kind;
use crate::tree::Class;

/// The text of each value, by its variable.
const GIVEN: &str = "(lambda given: given if 'TUNEFARM_VALUES' not in given else \
    dict(line.split('=') for line in open(given['TUNEFARM_VALUES'])))(__import__('os').environ)";

pub fn edit(target: &mut Target) {
    let tree = &target.file.tree;
    // A docstring and the imports from `__future__` must come first.
    let must_be_first = |&node: &usize| {
        let node = &tree.nodes[node];
        node.kind == "future_import_statement"
            || node.tokens.len() == 1 && tree.is(node.tokens.start, Class::Text)
    };
    let mut statements = tree.nodes[0].children.iter().copied();
    let Some(first) = statements
        .find(|node| !must_be_first(node))
        .filter(|_| !target.marks.is_empty())
    else {
        return;
    };
    let kind_letter = |kind| match kind {
        Kind::Int => 'i',
        Kind::Float => 'f',
        Kind::Bool => 'b',
    };
    let kinds: String = target
        .marks
        .iter()
        .map(|mark| kind_letter(mark.literal_kind()))
        .collect();
    // Only a simple statement can share its line. Before any other, all line numbers rise by one.
    let is_simple = ["import", "expression", "assignment"]
        .iter()
        .any(|it| tree.nodes[first].kind.starts_with(it));
    let separator = if is_simple { "; " } else { "\n" };
    // `import *` leaves out a name that starts with `_`.
    let prelude = format!(
        "_tunefarm_given = {GIVEN}; \
         _tunefarm_values = tuple(dict(i=int, f=float, b=bool)[kind](float(_tunefarm_given.get(*word.split('=')))) \
         for kind, word in zip('{kinds}', ' '.join([{}]).split())){separator}",
        target.start_values()
    );
    target.edits.insert(tree.node_span(first).start, prelude);
    target.replace_literals(|_, index| format!("_tunefarm_values[{index}]"));
}
