//! One parsed source file: its tree, its bindings and its literals.

use std::collections::HashMap;
use std::ops::Range;

use crate::binding::{self, Binding};
use crate::error::MarkError;
use crate::site::{self, Site};
use crate::syntax::Syntax;
use crate::tree::{Class, NodeId, TokenId, Tree};

const FUNCTION_KINDS: [&str; 7] = [
    "constructor_declaration",
    "function_declaration",
    "function_definition",
    "function_item",
    "local_function_statement",
    "method_declaration",
    "method_definition",
];
/// These nodes hold statements or members, so what is in them is not part of a value around them.
const BLOCK_KINDS: [&str; 8] = [
    "block",
    "class_body",
    "compound_statement",
    "constructor_body",
    "declaration_list",
    "field_declaration_list",
    "lambda_literal",
    "statement_block",
];

#[derive(Debug)]
pub struct File {
    pub syntax: Syntax,
    pub text: Vec<u8>,
    pub tree: Tree,
    pub bindings: Vec<Binding>,
    /// In the order of the source.
    pub sites: Vec<Site>,
    /// For each token, whether it is part of an index, a size, a type or a pattern.
    pub fixed: Vec<bool>,
    /// The index of each binding, by the node of its value.
    by_value: HashMap<NodeId, usize>,
}

impl File {
    pub fn parse(syntax: Syntax, text: &[u8]) -> Result<Self, MarkError> {
        let tree = Tree::parse(syntax, text).ok_or_else(|| MarkError {
            line: 1,
            message: "the source is too far from its language to be read".to_owned(),
            help: "check that it compiles, and that the end of its name matches its language",
        })?;
        let bindings = binding::find_all(syntax, &tree);
        let values = bindings.iter().map(|binding| binding.value);
        let mut file = Self {
            syntax,
            text: text.to_vec(),
            fixed: site::fixed_tokens(&tree),
            by_value: values.zip(0..).collect(),
            sites: Vec::new(),
            tree,
            bindings,
        };
        let binding_of = |token| file.bindings_around(token).next();
        file.sites = site::find_all(syntax, &file.tree, &file.fixed, &file.bindings, binding_of);
        Ok(file)
    }

    /// A file of a bot that has no marks, whose code does not need to be read.
    pub fn unparsed(syntax: Syntax, text: &[u8]) -> Self {
        Self {
            syntax,
            text: text.to_vec(),
            tree: Tree::default(),
            bindings: Vec::new(),
            sites: Vec::new(),
            fixed: Vec::new(),
            by_value: HashMap::new(),
        }
    }

    /// The indexes of the bindings whose values hold the token, from the innermost to the end of its block.
    pub fn bindings_around(&self, token: TokenId) -> impl Iterator<Item = usize> {
        let nodes = self.tree.around(token);
        nodes
            .take_while(|&node| !self.is_block(node))
            .filter_map(|node| self.by_value.get(&node).copied())
    }

    pub fn binding(&self, site: &Site) -> Option<&Binding> {
        site.binding.map(|index| &self.bindings[index])
    }

    pub fn is_block(&self, node: NodeId) -> bool {
        BLOCK_KINDS.contains(&self.tree.nodes[node].kind)
    }

    /// The name of the innermost function around the token. A closure has the name that it is bound to.
    pub fn function_name(&self, token: TokenId) -> Option<TokenId> {
        let tree = &self.tree;
        let mut is_in_block = false;
        tree.around(token).find_map(|node| {
            is_in_block |= self.is_block(node);
            match self.by_value.get(&node) {
                Some(&binding) if is_in_block => Some(self.bindings[binding].name),
                _ => self.name_of_function(node),
            }
        })
    }

    /// `None` unless the node is a function.
    pub fn name_of_function(&self, node: NodeId) -> Option<TokenId> {
        let tree = &self.tree;
        if !FUNCTION_KINDS.contains(&tree.nodes[node].kind) {
            return None;
        }
        let named = tree
            .child(node, "name")
            .or_else(|| tree.child(node, "declarator"))?;
        let head = tree.nodes[named]
            .tokens
            .clone()
            .take_while(|&it| tree.text(it) != "(");
        head.filter(|&it| tree.is(it, Class::Word)).last()
    }

    /// The indexes of the sites whose digits are among these tokens.
    pub fn sites_in(&self, tokens: Range<TokenId>) -> Range<usize> {
        let first_from = |token| self.sites.partition_point(|it| it.tokens.end <= token);
        first_from(tokens.start)..first_from(tokens.end)
    }

    /// The names in the code. Those in strings count, because a format string can use a constant.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let texts = (0..self.tree.tokens.len()).map(|token| self.tree.text(token));
        texts.flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && it != '_'))
    }
}
