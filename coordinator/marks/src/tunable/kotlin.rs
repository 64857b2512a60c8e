//! Kotlin, where a `const val` becomes a `val`.

use super::{Target, is_wide};
use crate::kind::Kind;

pub fn edit(target: &mut Target) {
    let (file, id) = (target.file, target.id);
    target.replace_literals(|mark, index| {
        let suffix = file.sites[mark.site].literal.suffix.to_ascii_lowercase();
        let conversion = match (mark.literal_kind(), &mark.number_type.word[..], &suffix[..]) {
            (Kind::Bool, ..) => ".equals(1.0)",
            (Kind::Int, "byte", _) => ".toInt().toByte()",
            (Kind::Int, "short", _) => ".toInt().toShort()",
            (Kind::Int, "ulong", _) | (Kind::Int, _, "ul") => ".toULong()",
            (Kind::Int, _, "u") => ".toUInt()",
            (Kind::Int, "long", _) | (Kind::Int, _, "l") => ".toLong()",
            (Kind::Int, ..) if is_wide(mark) => ".toLong()",
            (Kind::Int, ..) => ".toInt()",
            (Kind::Float, _, "f") => ".toFloat()",
            (Kind::Float, ..) => "",
        };
        format!("TunefarmValues{id}.values[{index}]{conversion}")
    });
    for (node, _) in target.constants() {
        for token in target
            .head(node)
            .filter(|&token| file.tree.text(token) == "const")
        {
            target.replace_token(token, "");
        }
    }
    target.append(&format!(
        r#"object TunefarmValues{id} {{
    private val given = System.getenv("TUNEFARM_VALUES")?.let {{ path ->
        java.io.File(path).readLines().associate {{ it.substringBefore('=') to it.substringAfter('=') }}
    }} ?: System.getenv()
    @JvmField val values = listOf({}).flatMap {{ it.split(' ') }}.map {{ it.split('=') }}
        .map {{ (given[it[0]] ?: it[1]).toDouble() }}.toDoubleArray()
}}"#,
        target.start_values()
    ));
}
