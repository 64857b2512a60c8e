//! Go, where a `const` becomes a `var`.

use super::Target;
use super::go_types::{self, UntypedConstants};
use crate::kind::Kind;
use crate::tree::NodeId;

const READER: &str = r#"var tunefarmValuesID = func() (values []float64) {
	entries := tunefarmOs.Environ()
	if path, hasFile := tunefarmOs.LookupEnv("TUNEFARM_VALUES"); hasFile {
		lines, failure := tunefarmOs.ReadFile(path)
		if failure != nil {
			panic(failure)
		}
		entries = tunefarmStrings.Fields(string(lines))
	}
	texts := map[string]string{}
	for _, entry := range entries {
		name, text, _ := tunefarmStrings.Cut(entry, "=")
		texts[name] = text
	}
	for _, word := range tunefarmStrings.Fields(tunefarmStrings.Join([]string{START_VALUES}, " ")) {
		name, text, _ := tunefarmStrings.Cut(word, "=")
		if given, isGiven := texts[name]; isGiven {
			text = given
		}
		value, _ := tunefarmStrconv.ParseFloat(text, 64)
		values = append(values, value)
	}
	return
}()"#;
const IMPORTS: &str = r#"; import tunefarmOs "os"; import tunefarmStrconv "strconv"; import tunefarmStrings "strings""#;

pub fn edit(target: &mut Target, untyped: &UntypedConstants) {
    let (tree, id) = (&target.file.tree, target.id);
    target.replace_literals(|mark, index| {
        let value = format!("tunefarmValues{id}[{index}]");
        match (mark.literal_kind(), &mark.number_type.word[..]) {
            (Kind::Bool, _) => format!("({value} != 0)"),
            (Kind::Float, "") => value,
            (Kind::Int, "") => format!("int({value})"),
            (_, declared) => format!("{declared}({value})"),
        }
    });
    go_types::convert_untyped(target, untyped);
    for (node, _) in target.constants() {
        make_variable(target, node);
    }
    let package = tree
        .nodes
        .iter()
        .position(|node| node.kind == "package_clause");
    if let Some(package) = package.filter(|_| !target.marks.is_empty()) {
        target.edits.insert(tree.node_span(package).end, IMPORTS);
    }
    let reader = READER.replace("ID", &id.to_string());
    target.append(&reader.replace("START_VALUES", &target.start_values()));
}

/// A blank constant keeps its place in a group, so that `iota` counts as before.
fn make_variable(target: &mut Target, spec: NodeId) {
    let tree = &target.file.tree;
    let tokens = tree.nodes[spec].tokens.clone();
    let mut variable = format!("; var {}", target.take_as_line(tokens.clone()));
    // A function may leave a constant unused, but not a variable.
    for binding in target.run_time.bindings_of(target.id, spec) {
        variable += &format!("; var _ = {}", tree.text(binding.name));
    }
    target.remove(tokens);
    target.edits.insert(tree.node_span(spec).start, "_ = 0");
    let declaration = tree.nodes[spec].parent.unwrap_or(spec);
    target
        .edits
        .insert(tree.node_span(declaration).end, variable);
}
