//! Finds the declarations that a compiler would evaluate, and that depend on a tuned literal.
//!
//! Names are matched by their text, and only a function's own constants have a scope. So a constant
//! may be found that does not need it, which costs a little speed.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::Range;

use crate::binding::Binding;
use crate::file::File;
use crate::mark::Mark;
use crate::syntax::Syntax;
use crate::tree::{Class, NodeId, TokenId};

/// Two constants with one name can seem to depend on each other, so ranks need an end.
const MAX_RANK: usize = 16;
const MAX_HEAD_TOKENS: usize = 24;

pub struct RunTime<'a> {
    /// For each file, the nodes of those declarations. Each has a higher rank than those that it uses.
    pub constants: Vec<BTreeMap<NodeId, usize>>,
    /// The names that they declare.
    pub names: HashSet<&'a str>,
    /// Those of the names that belong to a Rust `impl`.
    pub associated: HashSet<&'a str>,
    /// The bindings of each declaration, for each file.
    bindings: Vec<HashMap<NodeId, Vec<&'a Binding>>>,
}

impl<'a> RunTime<'a> {
    pub fn find(files: &'a [File], tuned: &[&Mark]) -> Self {
        let mut found = Self {
            constants: vec![BTreeMap::new(); files.len()],
            names: HashSet::new(),
            associated: HashSet::new(),
            bindings: files.iter().map(bindings_by_declaration).collect(),
        };
        let uses = uses_by_name(files);
        let literals = tuned
            .iter()
            .map(|it| (it.file, files[it.file].sites[it.site].tokens.start, 0));
        let mut waiting: VecDeque<(usize, TokenId, usize)> = literals.collect();
        let mut followed = HashSet::new();
        while let Some((id, token, rank)) = waiting.pop_front() {
            let file = &files[id];
            for node in file
                .tree
                .around(token)
                .filter(|&node| is_compile_time(file, node))
            {
                let known = found.constants[id].entry(node).or_default();
                *known = rank.max(*known);
                let scope = function_scope(file, node);
                for name in found.names_of(file, id, node, token) {
                    found.names.insert(name);
                    found
                        .associated
                        .extend(is_associated(file, node).then_some(name));
                    if rank == MAX_RANK
                        || !followed.insert((name, scope.clone().map(|it| (id, it)), rank))
                    {
                        continue;
                    }
                    let is_in_scope = |&&(other, token): &&(usize, TokenId)| {
                        scope
                            .as_ref()
                            .is_none_or(|it| other == id && it.contains(&token))
                    };
                    let in_scope = uses.get(name).into_iter().flatten().filter(is_in_scope);
                    waiting.extend(in_scope.map(|&(id, token)| (id, token, rank + 1)));
                }
            }
        }
        found
    }

    /// The bindings that a declaration of the file `id` makes.
    pub fn bindings_of(&self, id: usize, declaration: NodeId) -> &[&'a Binding] {
        self.bindings[id]
            .get(&declaration)
            .map_or(&[], Vec::as_slice)
    }

    /// The names that are no longer constant if `token` of the declaration `node` is not.
    fn names_of(&self, file: &'a File, id: usize, node: NodeId, token: TokenId) -> Vec<&'a str> {
        let tree = &file.tree;
        let bindings = self.bindings_of(id, node).iter();
        // In `const int A = 1, N = 9;` of C and C++, `N` stays a constant.
        let is_affected = |it: &&&Binding| {
            !file.syntax.is_c_family() || tree.nodes[it.value].tokens.contains(&token)
        };
        let mut names: Vec<TokenId> = bindings.filter(is_affected).map(|it| it.name).collect();
        names.extend(file.name_of_function(node));
        // An object of a C++ class is no constant if the default of one of its members is not.
        if tree.nodes[node].kind == "field_declaration"
            && file.syntax == Syntax::Cpp
            && !has_keyword(file, node, "static")
        {
            let class = tree
                .ancestors(node)
                .nth(2)
                .and_then(|class| tree.child(class, "name"));
            names = class
                .map(|name| tree.nodes[name].tokens.start)
                .into_iter()
                .collect();
        }
        names.into_iter().map(|name| tree.text(name)).collect()
    }
}

fn is_compile_time(file: &File, node: NodeId) -> bool {
    let has = |keyword| has_keyword(file, node, keyword);
    match (file.syntax, file.tree.nodes[node].kind) {
        (Syntax::C | Syntax::Cpp, "preproc_def" | "preproc_function_def") => true,
        (Syntax::C, "declaration") => has("static") || function_scope(file, node).is_none(),
        (Syntax::Cpp, "declaration") => {
            has("constexpr")
                || has("constinit")
                || has("const") && function_scope(file, node).is_none()
        }
        (Syntax::Cpp, "function_definition") => has("constexpr") || has("consteval"),
        (Syntax::Cpp, "field_declaration" | "static_assert_declaration") => true,
        (Syntax::Cpp, "condition_clause") => {
            file.tree.previous(file.tree.nodes[node].tokens.start) == "constexpr"
        }
        (Syntax::Rust, "const_item" | "static_item")
        | (Syntax::Go, "const_spec")
        | (Syntax::CSharp, "parameter") => true,
        (Syntax::Rust, "function_item")
        | (Syntax::CSharp, "field_declaration" | "local_declaration_statement")
        | (Syntax::Kotlin, "property_declaration") => has("const"),
        _ => false,
    }
}

/// The tokens of a declaration before its value, its parameters or its body.
pub fn head(file: &File, node: NodeId) -> Range<TokenId> {
    let tree = &file.tree;
    let tokens = tree.nodes[node].tokens.clone();
    let ends_head = |&token: &TokenId| match tree.text(token) {
        "(" => !matches!(
            tree.previous(token),
            "pub" | "alignas" | "__attribute__" | "("
        ),
        text => matches!(text, "=" | "{" | ";"),
    };
    let limit = tokens.end.min(tokens.start + MAX_HEAD_TOKENS);
    tokens.start..(tokens.start..limit).find(ends_head).unwrap_or(limit)
}

/// Whether the node is a constant of a Rust `impl`.
pub fn is_associated(file: &File, node: NodeId) -> bool {
    let tree = &file.tree;
    let owner = tree.ancestors(node).nth(2);
    tree.nodes[node].kind == "const_item"
        && owner.is_some_and(|it| tree.nodes[it].kind == "impl_item")
}

pub fn has_keyword(file: &File, node: NodeId, keyword: &str) -> bool {
    head(file, node).any(|token| file.tree.text(token) == keyword)
}

/// The tokens of the block around a declaration, if that is inside a function.
pub fn function_scope(file: &File, node: NodeId) -> Option<Range<TokenId>> {
    let nodes = &file.tree.nodes;
    let is_local = |&it: &NodeId| matches!(nodes[it].kind, "block" | "compound_statement");
    let is_macro = nodes[node].kind.starts_with("preproc");
    let block = file
        .tree
        .ancestors(node)
        .find(is_local)
        .filter(|_| !is_macro)?;
    Some(nodes[block].tokens.clone())
}

fn bindings_by_declaration(file: &File) -> HashMap<NodeId, Vec<&Binding>> {
    let mut bindings: HashMap<NodeId, Vec<&Binding>> = HashMap::new();
    for binding in &file.bindings {
        let is_part = |&node: &NodeId| {
            matches!(
                file.tree.nodes[node].kind,
                "init_declarator" | "variable_declarator" | "variable_declaration"
            )
        };
        let declaration = file
            .tree
            .ancestors(binding.node)
            .find(|node| !is_part(node));
        bindings
            .entry(declaration.unwrap_or(binding.node))
            .or_default()
            .push(binding);
    }
    bindings
}

/// The file and the token of each use of each name.
fn uses_by_name(files: &[File]) -> HashMap<&str, Vec<(usize, TokenId)>> {
    let mut uses: HashMap<&str, Vec<(usize, TokenId)>> = HashMap::new();
    for (id, file) in files.iter().enumerate() {
        let tree = &file.tree;
        let functions = (0..tree.nodes.len()).filter_map(|node| file.name_of_function(node));
        let declared: HashSet<TokenId> = file
            .bindings
            .iter()
            .map(|it| it.name)
            .chain(functions)
            .collect();
        for token in
            (0..tree.tokens.len()).filter(|it| tree.is(*it, Class::Word) && !declared.contains(it))
        {
            uses.entry(tree.text(token)).or_default().push((id, token));
        }
    }
    uses
}
