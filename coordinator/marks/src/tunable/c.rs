//! C, and the array of values that C++ also uses.

use super::constants::function_scope;
use super::{MANY_MARKS, Target, is_wide};
use crate::binding::Binding;
use crate::kind::Kind;
use crate::naming::variable_name;
use crate::reader::is_global_constant;
use crate::tree::{self, Class, NodeId};

/// It includes no header. One that came before the source's `#pragma GCC optimize` would not be
/// optimised, and `<stdlib.h>` would change what `abs` means. So the C library's items are
/// declared under other names, which cannot conflict with the source's own headers.
const PRELUDE: &str = r#"#ifndef TUNEFARM_SYMBOL
#define TUNEFARM_QUOTE(text) #text
#define TUNEFARM_SYMBOL(prefix, name) __asm__(TUNEFARM_QUOTE(prefix) name)
#if __GNUC__ >= 8
#define TUNEFARM_OPAQUE __attribute__((noipa, unused))
#else
#define TUNEFARM_OPAQUE __attribute__((noinline, unused))
#endif
extern char** tunefarm_environment TUNEFARM_SYMBOL(__USER_LABEL_PREFIX__, "environ");
double tunefarm_parse(const char*) TUNEFARM_SYMBOL(__USER_LABEL_PREFIX__, "atof");
char* tunefarm_variable(const char*) TUNEFARM_SYMBOL(__USER_LABEL_PREFIX__, "getenv");
void* tunefarm_open(const char*, const char*) TUNEFARM_SYMBOL(__USER_LABEL_PREFIX__, "fopen");
char* tunefarm_line(char*, int, void*) TUNEFARM_SYMBOL(__USER_LABEL_PREFIX__, "fgets");
int tunefarm_close(void*) TUNEFARM_SYMBOL(__USER_LABEL_PREFIX__, "fclose");
static void tunefarm_take(const char* entry, const char* const* sorted_names, double* values, int count) {
  int low = 0, high = count;
  while (low < high) {
    int middle = (low + high) / 2;
    const char *name = sorted_names[middle], *text = entry;
    while (*name && *name == *text) name++, text++;
    if (!*name && *text == '=') { values[middle] = tunefarm_parse(text + 1); break; }
    if (*name < (*text == '=' ? 0 : *text)) low = middle + 1; else high = middle;
  }
}
static void tunefarm_read(const char* const* sorted_names, double* values, int count) {
  char **entry, line[1024], *path = tunefarm_variable("TUNEFARM_VALUES");
  void* file;
  for (entry = tunefarm_environment; *entry; entry++) tunefarm_take(*entry, sorted_names, values, count);
  if (!path) return;
  file = tunefarm_open(path, "r");
  if (!file) __builtin_trap();
  while (tunefarm_line(line, (int)sizeof line, file)) tunefarm_take(line, sorted_names, values, count);
  tunefarm_close(file);
}
#endif
"#;
/// The first priority that a program may give a constructor. It runs before every global's initialiser.
const FIRST_PRIORITY: usize = 101;

pub fn edit(target: &mut Target) {
    read_values(target, "");
    for (node, rank) in target.constants() {
        if target.file.tree.nodes[node].kind == "declaration" {
            initialise_at_run_time(target, node, rank);
        }
    }
}

/// Replaces the literals, and puts the array and `pragmas` before the file's first line.
pub fn read_values(target: &mut Target, pragmas: &str) {
    let (id, file, syntax) = (target.id, target.file, target.file.syntax);
    let has_many = target.marks.len() > MANY_MARKS;
    // The expression has brackets, so `#if NAME` is a compile error and is not silently evaluated as 0.
    target.replace_literals(|mark, index| {
        let site = &file.sites[mark.site];
        let is_cell = site.cell.as_ref().is_some_and(|it| !it.path.is_empty());
        let is_macro = (file.binding(site))
            .is_some_and(|it| file.tree.nodes[it.node].kind.starts_with("preproc"));
        // The optimiser does not try to combine calls that it cannot see into.
        let value = if has_many && !is_macro && (is_cell || is_global_constant(file, mark.site)) {
            format!("tunefarm_get{id}({index})")
        } else {
            format!("tunefarm_values{id}[{index}]")
        };
        match mark.literal_kind() {
            Kind::Bool => format!("({value} != 0)"),
            Kind::Int if is_wide(mark) => format!("((long long){value})"),
            _ => format!(
                "((__typeof__({})){value})",
                mark.literal_text(syntax, mark.value)
            ),
        }
    });
    let marks = target.marks.iter();
    let names: String = marks
        .clone()
        .map(|it| format!("\"{}\",", variable_name(&it.name)))
        .collect();
    let values: String = marks.map(|it| format!("{:?},", it.value)).collect();
    let count = target.marks.len();
    if count > 0 {
        let prelude = format!(
            "{PRELUDE}{pragmas}#ifndef TUNEFARM_VALUES{id}\n#define TUNEFARM_VALUES{id}\n\
             static const char* const tunefarm_names{id}[] = {{{names}}};\n\
             static double tunefarm_values{id}[] = {{{values}}};\n\
             TUNEFARM_OPAQUE static double tunefarm_get{id}(int index) {{ return tunefarm_values{id}[index]; }}\n\
             __attribute__((constructor({FIRST_PRIORITY}))) static void tunefarm_start{id}(void) \
             {{ tunefarm_read(tunefarm_names{id}, tunefarm_values{id}, {count}); }}\n\
             #endif\n#line 1\n"
        );
        target
            .edits
            .replace(0..tree::bom_length(&target.file.text), prelude);
    }
}

/// C cannot compute a global's first value. So the global keeps a constant of the same shape, and a
/// constructor overwrites it. A function's static constant becomes a local one.
fn initialise_at_run_time(target: &mut Target, node: NodeId, rank: usize) {
    let (file, id) = (target.file, target.id);
    let tree = &file.tree;
    let keyword = |word| target.head(node).find(|&token| tree.text(token) == word);
    let (constant, lasting) = (keyword("const"), keyword("static"));
    if function_scope(file, node).is_some() {
        if let (Some(_), Some(lasting)) = (constant, lasting) {
            target.replace_token(lasting, "");
        }
        return;
    }
    let mut statements = String::new();
    for &&Binding { name, value, .. } in target.run_time.bindings_of(id, node) {
        let tokens = tree.nodes[value].tokens.clone();
        let (name, value) = (tree.text(name), target.take_as_line(tokens.clone()));
        statements += &format!(
            "{{ __typeof__({name}) tunefarm_value = {value}; \
             __builtin_memcpy((void*)&{name}, &tunefarm_value, sizeof {name}); }}"
        );
        for token in tokens.filter(|&it| tree.is(it, Class::Word) && tree.previous(it) != ".") {
            if target.run_time.names.contains(tree.text(token)) && tree.text(token + 1) != "(" {
                target.replace_token(token, "1");
            }
        }
    }
    if let Some(constant) = constant {
        target.replace_token(constant, "");
    }
    let priority = FIRST_PRIORITY + 1 + rank;
    target.edits.insert(
        tree.node_span(node).end,
        format!(" __attribute__((constructor({priority}))) static void tunefarm_set{id}_{node}(void) {{ {statements} }}"),
    );
}
