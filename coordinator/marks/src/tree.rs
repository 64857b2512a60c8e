//! The syntax tree of a source, in one form for every language.
//!
//! It is a copy of tree-sitter's tree in which a node's parent and tokens are found in constant time.
//! Code that the grammar cannot parse, such as a macro that stands for a loop, still has its tokens.

use std::iter;
use std::ops::{ControlFlow, Range};

use tree_sitter::{ParseOptions, Parser};

use crate::syntax::Syntax;

/// An index into [`Tree::nodes`].
pub type NodeId = usize;
/// An index into [`Tree::tokens`].
pub type TokenId = usize;

/// Only this many ancestors are searched, so that a very long formula has a linear cost.
const MAX_ANCESTORS: usize = 200;
/// The parser reports progress after each hundred steps, and needs about one step for each byte of valid code.
const MAX_REPORTS_PER_KB: usize = 1000;
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Besides strings, these nodes are single tokens.
const TEXT_KINDS: [&str; 6] = [
    "char_literal",
    "character_literal",
    "rune_literal",
    "regex",
    "text_block",
    "lifetime",
];

#[derive(Debug)]
pub struct Node {
    pub kind: &'static str,
    /// The role that the node has in its parent.
    pub field: Option<&'static str>,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// It is never empty, except in the root.
    pub tokens: Range<TokenId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A name.
    Word,
    Number,
    /// A string or a character.
    Text,
    /// A keyword, an operator or punctuation.
    Symbol,
}

#[derive(Debug)]
pub struct Token {
    pub span: Range<usize>,
    pub class: Class,
    pub node: NodeId,
}

#[derive(Debug, Default)]
pub struct Tree {
    /// The source as UTF-8 of the same length, in which every line ends with `\n`.
    pub code: String,
    /// A node comes before its children.
    pub nodes: Vec<Node>,
    pub tokens: Vec<Token>,
    pub comments: Vec<Range<usize>>,
    line_starts: Vec<usize>,
}

/// The length of the UTF-8 byte order mark at the start of `text`, or 0 if there is none.
pub fn bom_length(text: &[u8]) -> usize {
    usize::from(text.starts_with(BYTE_ORDER_MARK.as_bytes())) * BYTE_ORDER_MARK.len()
}

impl Tree {
    /// Returns `None` if the text is so far from its language that the parser gives up.
    pub fn parse(syntax: Syntax, text: &[u8]) -> Option<Self> {
        let code = normalise(text);
        let line_ends = code.match_indices('\n').map(|(index, _)| index + 1);
        let mut tree = Self {
            line_starts: iter::once(0).chain(line_ends).collect(),
            code,
            nodes: Vec::new(),
            tokens: Vec::new(),
            comments: Vec::new(),
        };
        tree.add_code(syntax, 0..text.len(), None)?;
        Some(tree)
    }

    /// Parses a part of the code, and adds its nodes below `outer`.
    fn add_code(
        &mut self,
        syntax: Syntax,
        part: Range<usize>,
        outer: Option<NodeId>,
    ) -> Option<()> {
        let grammar = syntax.grammar();
        let parsed = run_parser(syntax, &self.code[part.clone()])?;
        let mut cursor = parsed.walk();
        let mut parent = outer;
        loop {
            let node = cursor.node();
            let kind = grammar.node_kind_for_id(node.kind_id()).unwrap_or("ERROR");
            let field = (cursor.field_id()).and_then(|id| grammar.field_name_for_id(id.get()));
            let span = self.trimmed(part.start + node.start_byte()..part.start + node.end_byte());
            let mut id = self.nodes.len();
            self.nodes.push(Node {
                kind,
                field,
                parent,
                children: Vec::new(),
                tokens: self.tokens.len()..self.tokens.len(),
            });
            let is_text =
                node.is_named() && (kind.contains("string") || TEXT_KINDS.contains(&kind));
            if span.is_empty() || kind == "line_continuation" {
                // The parser has made this node up, or it is white space.
            } else if node.is_named() && kind.ends_with("comment") {
                self.comments.push(span);
            } else if kind == "preproc_arg" && outer.is_none() {
                // The grammar leaves the body of a macro, and the comment after it, as plain text.
                self.add_code(syntax, span, Some(id))?;
            } else if !is_text && cursor.goto_first_child() {
                parent = Some(id);
                continue;
            } else {
                self.add_token(id, span, is_text, node.is_named());
            }
            loop {
                self.close(id);
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    return Some(());
                }
                id = parent?;
                parent = self.nodes[id].parent;
            }
        }
    }

    fn trimmed(&self, span: Range<usize>) -> Range<usize> {
        let text = self.code.get(span.clone()).unwrap_or_default();
        let end = span.start + text.trim_end().len();
        end - text.trim().len()..end
    }

    fn add_token(&mut self, node: NodeId, mut span: Range<usize>, is_text: bool, is_named: bool) {
        // The grammars of C and C++ make a sign part of its number, and the others do not.
        if self.nodes[node].kind == "number_literal"
            && self.code[span.clone()].starts_with(['-', '+'])
        {
            self.tokens.push(Token {
                span: span.start..span.start + 1,
                class: Class::Symbol,
                node,
            });
            span.start += 1;
        }
        let text = &self.code[span.clone()];
        let digits = text.strip_prefix('.').unwrap_or(text);
        let is_name = text.starts_with(|first: char| first.is_alphabetic() || "_$".contains(first));
        let class = if is_text {
            Class::Text
        } else if digits.starts_with(|first: char| first.is_ascii_digit()) {
            Class::Number
        } else if is_named && is_name && text != "mut" {
            Class::Word
        } else {
            Class::Symbol
        };
        self.tokens.push(Token { span, class, node });
    }

    /// Ends a node after its last token. One without tokens is dropped.
    fn close(&mut self, id: NodeId) {
        self.nodes[id].tokens.end = self.tokens.len();
        match self.nodes[id].parent {
            Some(_) if self.nodes[id].tokens.is_empty() => self.nodes.truncate(id),
            Some(parent) => self.nodes[parent].children.push(id),
            None => {}
        }
    }

    /// It is empty for a token before the first or after the last.
    pub fn text(&self, token: TokenId) -> &str {
        (self.tokens.get(token)).map_or("", |token| &self.code[token.span.clone()])
    }

    /// The text of the token before `token`.
    pub fn previous(&self, token: TokenId) -> &str {
        self.text(token.wrapping_sub(1))
    }

    pub fn is(&self, token: TokenId, class: Class) -> bool {
        self.tokens.get(token).is_some_and(|it| it.class == class)
    }

    /// Whether an operand ends with this token, so that a `-` after it subtracts and a `[` indexes.
    pub fn ends_operand(&self, token: TokenId) -> bool {
        token < self.tokens.len() && !self.is(token, Class::Symbol)
            || matches!(self.text(token), ")" | "]" | "++" | "--" | "!!")
    }

    /// The bytes from the first of `tokens` to the last. There must be at least one.
    pub fn span(&self, tokens: Range<TokenId>) -> Range<usize> {
        self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end
    }

    pub fn node_span(&self, node: NodeId) -> Range<usize> {
        self.span(self.nodes[node].tokens.clone())
    }

    pub fn node_text(&self, node: NodeId) -> &str {
        &self.code[self.node_span(node)]
    }

    /// The child that has this role.
    pub fn child(&self, node: NodeId, field: &str) -> Option<NodeId> {
        let mut children = self.nodes[node].children.iter().copied();
        children.find(|&child| self.nodes[child].field == Some(field))
    }

    /// The node itself, and then the nodes around it.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        iter::successors(Some(node), |&node| self.nodes[node].parent).take(MAX_ANCESTORS)
    }

    /// The nodes that hold a token, from the innermost.
    pub fn around(&self, token: TokenId) -> impl Iterator<Item = NodeId> {
        self.ancestors(self.tokens[token].node)
    }

    /// It is empty for the root.
    pub fn parent_kind(&self, node: NodeId) -> &'static str {
        (self.nodes[node].parent).map_or("", |parent| self.nodes[parent].kind)
    }

    /// The line of a byte. Lines are counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn line_of(&self, token: TokenId) -> usize {
        self.line_at(self.tokens[token].span.start)
    }

    /// The bytes of a line, without its `\n`.
    pub fn line_span(&self, line: usize) -> Range<usize> {
        let end = self.line_starts.get(line).map(|next| next - 1);
        self.line_starts[line - 1]..end.unwrap_or(self.code.len())
    }

    /// The tokens that start within these bytes.
    pub fn tokens_in(&self, bytes: Range<usize>) -> Range<TokenId> {
        let first_from = |offset| self.tokens.partition_point(|it| it.span.start < offset);
        first_from(bytes.start)..first_from(bytes.end)
    }
}

fn run_parser(syntax: Syntax, code: &str) -> Option<tree_sitter::Tree> {
    let mut parser = Parser::new();
    parser.set_language(syntax.grammar()).ok()?;
    // Steps are counted, and not time, so that every machine reads a source in the same way.
    let mut reports = 0..(code.len() / 1000 + 1) * MAX_REPORTS_PER_KB;
    let mut on_progress = |_: &_| match reports.next() {
        Some(_) => ControlFlow::Continue(()),
        None => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let mut read = |offset: usize, _| code.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options))
}

/// Replaces the bytes that a grammar would stumble over, and keeps every offset.
fn normalise(text: &[u8]) -> String {
    let mut code = String::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        code += chunk.valid();
        // 0xA0 is a no-break space in Windows-1252.
        code.extend((chunk.invalid().iter()).map(|&byte| if byte == 0xA0 { ' ' } else { '_' }));
    }
    // A backslash at the end of a line must stay next to the line end.
    code.replace("\\\r\n", " \\\n")
        .replace("\r\n", " \n")
        .replace('\r', "\n")
        .replace('\0', " ")
        .replace('\u{a0}', "  ")
}
