//! C#, where a `const` becomes `static readonly`.

use super::{Target, is_wide};
use crate::kind::Kind;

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
