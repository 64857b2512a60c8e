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
    const global{any} = globalThis, process = global.process, path = process.env.TUNEFARM_VALUES;
    const given{any} = path ? {{}} : process.env;
    const text = path ? (process.getBuiltinModule || eval('require'))('fs').readFileSync(path, 'utf8') : '';
    for (const line of text.split('\\n')) if (line) given[line.split('=')[0]] = line.split('=')[1];
    const words = [{}].join(' ').split(' ').map(word => word.split('='));
    tunefarmValues{id} = words.map(word => Number(given[word[0]] || word[1]));
  }}
  return tunefarmValues{id}[index];
}}",
        target.start_values()
    ));
}
