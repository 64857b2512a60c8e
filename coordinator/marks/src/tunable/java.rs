//! Java, where a final field may have any initialiser.

use super::{Target, is_wide};
use crate::kind::Kind;

pub fn edit(target: &mut Target) {
    let (file, id) = (target.file, target.id);
    target.replace_literals(|mark, index| {
        let value = format!("TunefarmValues{id}.VALUES[{index}]");
        let suffix = file.sites[mark.site].literal.suffix.to_ascii_lowercase();
        let type_name = match (mark.literal_kind(), &mark.number_type.word[..]) {
            (Kind::Bool, _) => return format!("({value} != 0)"),
            (_, declared @ ("byte" | "short" | "char" | "float")) => declared,
            (Kind::Int, _) if suffix == "l" || is_wide(mark) => "long",
            (Kind::Int, _) => "int",
            (Kind::Float, _) if suffix == "f" => "float",
            (Kind::Float, _) => "double",
        };
        format!("(({type_name}) {value})")
    });
    target.append(&format!(
        r#"final class TunefarmValues{id} {{
    static final double[] VALUES = read(String.join(" ", {}).split(" "));
    static double[] read(String[] words) {{
        double[] values = new double[words.length];
        java.util.Properties given = new java.util.Properties();
        given.putAll(java.lang.System.getenv());
        if (given.containsKey("TUNEFARM_VALUES")) {{
            try (java.io.Reader file = new java.io.FileReader(given.getProperty("TUNEFARM_VALUES"))) {{
                given.load(file);
            }} catch (java.io.IOException error) {{
                throw new java.io.UncheckedIOException(error);
            }}
        }}
        for (int index = 0; index < words.length; index++) {{
            String[] word = words[index].split("=");
            values[index] = Double.parseDouble(given.getProperty(word[0], word[1]));
        }}
        return values;
    }}
}}"#,
        target.start_values()
    ));
}
