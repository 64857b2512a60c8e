//! JavaScript and TypeScript. The function that gives a value is hoisted, so it can end the file.

use super::Target;
use crate::kind::Kind;
use crate::syntax::Syntax;

pub fn edit(target: &mut Target) {
    let id = target.id;
    target.replace_literals(|mark, index| match mark.kind {
        Kind::Bool => format!("Boolean(tunefarmValue{id}({index}))"),
        Kind::Int | Kind::Float => format!("tunefarmValue{id}({index})"),
    });
    let any = if target.file.syntax == Syntax::TypeScript {
        ": any"
    } else {
        ""
    };
    target.append(&format!(
        ";var tunefarmValues{id}{any};
function tunefarmValue{id}(index{any}){any} {{
  if (!tunefarmValues{id}) {{
    const global{any} = globalThis;
    const words = [{}].join(' ').split(' ').map(word => word.split('='));
    tunefarmValues{id} = words.map(word => Number(global.process.env[word[0]] || word[1]));
  }}
  return tunefarmValues{id}[index];
}}",
        target.start_values()
    ));
}
