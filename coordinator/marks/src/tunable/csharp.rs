//! C#, where a `const` becomes `static readonly`.

use super::constants::has_keyword;
use super::{Target, is_wide};
use crate::kind::Kind;
use crate::tree::NodeId;

const KEYWORD_TYPES: [&str; 9] = [
    "byte", "sbyte", "short", "ushort", "uint", "long", "ulong", "float", "decimal",
];

pub fn edit(target: &mut Target) {
    let (file, id) = (target.file, target.id);
    target.replace_literals(|mark, index| {
        let value = format!("TunefarmValues{id}.Values[{index}]");
        let suffix = file.sites[mark.site].literal.suffix.to_ascii_lowercase();
        let declared = &mark.number_type.word[..];
        let type_name = match (mark.literal_kind(), &suffix[..]) {
            (Kind::Bool, _) => return format!("({value} != 0)"),
            _ if KEYWORD_TYPES.contains(&declared) => declared,
            (Kind::Int, "u") => "uint",
            (Kind::Int, "ul" | "lu") => "ulong",
            (Kind::Int, _) if suffix == "l" || is_wide(mark) => "long",
            (Kind::Int, _) => "int",
            (Kind::Float, "f") => "float",
            (Kind::Float, "m") => "decimal",
            (Kind::Float, _) => "double",
        };
        format!("(({type_name}){value})")
    });
    for (node, _) in target.constants() {
        if file.tree.nodes[node].kind == "parameter" {
            set_default_in_body(target, node);
        }
        let is_field = file.tree.nodes[node].kind == "field_declaration";
        for token in target
            .head(node)
            .filter(|&token| file.tree.text(token) == "const")
        {
            target.replace_token(token, if is_field { "static readonly" } else { "" });
        }
    }
    target.append(&format!(
        r#"static class TunefarmValues{id} {{
    static readonly System.Collections.IDictionary Given = ReadGiven();
    public static readonly double[] Values = System.Array.ConvertAll(string.Join(" ", new[] {{ {} }}).Split(' '), Read);
    static System.Collections.IDictionary ReadGiven() {{
        var given = System.Environment.GetEnvironmentVariables();
        if (given["TUNEFARM_VALUES"] is string path)
            foreach (string line in System.IO.File.ReadLines(path)) given[line.Split('=')[0]] = line.Split('=')[1];
        return given;
    }}
    static double Read(string word) {{
        string[] parts = word.Split('=');
        string text = Given[parts[0]] as string ?? parts[1];
        return double.Parse(text, System.Globalization.CultureInfo.InvariantCulture);
    }}
}}"#,
        target.start_values()
    ));
}

/// A default argument must be a constant. So it becomes the type's highest value, which the method replaces.
/// Where other code could see that value first, the argument stays as it is, and the compiler refuses it.
fn set_default_in_body(target: &mut Target, parameter: NodeId) -> Option<()> {
    let (file, tree) = (target.file, &target.file.tree);
    let binding = *target.run_time.bindings_of(target.id, parameter).first()?;
    let method = tree.ancestors(parameter).nth(2)?;
    let body = tree.child(method, "body")?;
    let is_shared = ["virtual", "override"]
        .iter()
        .any(|it| has_keyword(file, method, it))
        || tree.previous(tree.nodes[body].tokens.start) != ")"
        || (tree.nodes[method].children.iter())
            .any(|&it| tree.nodes[it].kind == "constructor_initializer");
    if is_shared {
        return None;
    }
    let name = tree.text(binding.name);
    let highest = format!(
        "{}.MaxValue",
        tree.node_text(tree.child(parameter, "type")?)
    );
    let tokens = tree.nodes[binding.value].tokens.clone();
    let value = target.take_as_line(tokens.clone());
    target.remove(tokens.clone());
    target.edits.insert(tree.span(tokens).end, &highest);
    let first = tree.nodes[body].tokens.start;
    let statement = format!(" if ({name} == {highest}) {name} = {value};");
    if tree.text(first) == "{" {
        target.edits.insert(tree.tokens[first].span.end, statement);
        return Some(());
    }
    // `=> value;` becomes a block. Another parameter may have begun that already.
    let arrow = tree.tokens[first].span.clone();
    let earlier = target.take_as_line(first..first + 1);
    let rest = earlier.strip_prefix('{').unwrap_or_else(|| {
        target.edits.insert(tree.node_span(method).end, " }");
        let result = tree.child(method, "returns").or(tree.child(method, "type"));
        if result.is_some_and(|it| tree.node_text(it) != "void") {
            " return "
        } else {
            " "
        }
    });
    target.edits.replace(arrow, format!("{{{statement}{rest}"));
    Some(())
}
