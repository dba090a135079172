//! What one source file defines, imports and names, leaving out its tests.

use std::collections::HashSet;

use proc_macro2::{Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{
    Attribute, Item, Meta, Token, UseTree,
    parse::{ParseStream, Parser},
    punctuated::Punctuated,
    visit::{self, Visit},
};

/// The names in a path, such as `["crate", "value", "Value"]`. A module's path starts below the crate's root.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct File {
    /// The file's own module, and those that it declares.
    pub modules: Vec<Segments>,
    /// The modules that it declares for tests only.
    pub test_modules: Vec<Segments>,
    /// The path of each item that it defines.
    pub items: Vec<Segments>,
    pub mentions: Vec<Mention>,
}

/// A path as it is written.
pub struct Mention {
    /// The module in which it is written.
    pub module: Segments,
    pub path: Segments,
    pub line: usize,
    pub role: Role,
}

#[derive(PartialEq)]
pub enum Role {
    /// In a `use` item, which binds it to `name`. The name of a glob is `*`.
    Import { name: String, is_public: bool },
    /// The type of an `impl` block that has no trait.
    InherentImpl,
    /// In a type, an expression, a pattern, an attribute or a macro.
    Code,
}

impl File {
    pub fn parse(module: Segments, text: &str) -> syn::Result<File> {
        let syntax = syn::parse_file(text)?;
        let mut reader = Reader {
            module,
            ..Reader::default()
        };
        reader.file.modules.push(reader.module.clone());
        if syntax.attrs.iter().any(marks_test) {
            reader.file.test_modules.push(reader.module.clone());
        }
        reader.visit_file(&syntax);
        Ok(reader.file)
    }
}

#[derive(Default)]
struct Reader {
    file: File,
    module: Segments,
    /// The variables of the current function so far, which hide items of the same name.
    variables: HashSet<String>,
}

impl Reader {
    fn path_of(&self, name: &syn::Ident) -> Segments {
        [&self.module[..], &[name.to_string()]].concat()
    }

    fn mention(&mut self, path: &[syn::Ident], role: Role) {
        let Some(first) = path.first() else { return };
        if role == Role::Code && path.len() == 1 && self.variables.contains(&first.to_string()) {
            return;
        }
        self.file.mentions.push(Mention {
            module: self.module.clone(),
            path: path.iter().map(ToString::to_string).collect(),
            line: first.span().start().line,
            role,
        });
    }

    fn read_use(&mut self, tree: &UseTree, prefix: &[syn::Ident], is_public: bool) {
        let extended = |name: &syn::Ident| {
            let mut path = prefix.to_vec();
            if name != "self" || prefix.is_empty() {
                path.push(name.clone());
            }
            path
        };
        let (path, name) = match tree {
            UseTree::Path(step) => return self.read_use(&step.tree, &extended(&step.ident), is_public),
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.read_use(tree, prefix, is_public);
                }
                return;
            }
            UseTree::Name(leaf) => {
                let path = extended(&leaf.ident);
                let name = path.last().unwrap().to_string();
                (path, name)
            }
            UseTree::Rename(leaf) => (extended(&leaf.ident), leaf.rename.to_string()),
            UseTree::Glob(_) => (prefix.to_vec(), "*".to_owned()),
        };
        self.mention(&path, Role::Import { name, is_public });
    }

    /// Finds the paths among the tokens of a macro or an attribute, which need not be valid Rust.
    fn read_tokens(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let before = &tokens[..at];
            at += 1;
            match token {
                TokenTree::Group(group) => self.read_tokens(group.stream()),
                TokenTree::Ident(first) => {
                    let mut path = vec![first.clone()];
                    while let [one, two, TokenTree::Ident(next), ..] = &tokens[at..]
                        && is_path_separator(one, two)
                    {
                        path.push(next.clone());
                        at += 3;
                    }
                    if path.len() > 1 || !is_field(before, &tokens[at..]) {
                        self.mention(&path, Role::Code);
                    }
                }
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }

    /// Reads the functions and modules that serde takes as strings, as in `#[serde(with = "crate::text")]`.
    fn read_serde(&mut self, options: &syn::MetaList) {
        const TAKE_A_PATH: [&str; 5] = [
            "default",
            "deserialize_with",
            "serialize_with",
            "skip_serializing_if",
            "with",
        ];
        for option in arguments(options) {
            if let Meta::NameValue(option) = option
                && TAKE_A_PATH.iter().any(|key| option.path.is_ident(key))
                && let Ok(text) = syn::parse2::<syn::LitStr>(option.value.to_token_stream())
                && let Ok(mut path) = text.parse::<syn::Path>()
            {
                if option.path.is_ident("with") {
                    path.segments.push(syn::Ident::new("serialize", text.span()).into());
                }
                self.mention(&names(&path), Role::Code);
            }
        }
    }
}

/// Visits each of these kinds of node only if it is not test code.
macro_rules! skip_tests {
    ($($method:ident: $node:ty,)*) => {$(
        fn $method(&mut self, node: &$node) {
            if !is_test(node) {
                visit::$method(self, node);
            }
        }
    )*};
}

impl Visit<'_> for Reader {
    skip_tests! {
        visit_arm: syn::Arm,
        visit_field: syn::Field,
        visit_field_value: syn::FieldValue,
        visit_impl_item: syn::ImplItem,
        visit_stmt: syn::Stmt,
        visit_trait_item: syn::TraitItem,
        visit_variant: syn::Variant,
    }

    fn visit_item(&mut self, item: &Item) {
        if is_test(item) {
            if let Item::Mod(module) = item {
                self.file.test_modules.push(self.path_of(&module.ident));
            }
            return;
        }
        if let Some(name) = defined_name(item) {
            self.file.items.push(self.path_of(name));
        }
        let outer = std::mem::take(&mut self.variables);
        visit::visit_item(self, item);
        self.variables = outer;
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.variables.clear();
        visit::visit_impl_item_fn(self, function);
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.module.push(module.ident.to_string());
        if module.content.is_some() {
            self.file.modules.push(self.module.clone());
        }
        visit::visit_item_mod(self, module);
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_public = !matches!(item.vis, syn::Visibility::Inherited);
        self.read_use(&item.tree, &[], is_public);
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        if block.trait_.is_none()
            && let syn::Type::Path(ty) = &*block.self_ty
        {
            self.mention(&names(&ty.path), Role::InherentImpl);
        }
        visit::visit_item_impl(self, block);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        let name = pattern.ident.to_string();
        if name.starts_with(char::is_uppercase) {
            self.mention(std::slice::from_ref(&pattern.ident), Role::Code);
        } else {
            self.variables.insert(name);
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mention(&names(path), Role::Code);
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.read_tokens(call.tokens.clone());
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        // An attribute of one word, such as `#[error]`, is not the module of that name.
        if attribute.path().segments.len() > 1 {
            self.visit_path(attribute.path());
        }
        if let Meta::List(list) = &attribute.meta {
            if list.path.is_ident("serde") {
                self.read_serde(list);
            } else {
                self.read_tokens(list.tokens.clone());
            }
        }
    }

    // `pub(in crate::plan)` uses nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn names(path: &syn::Path) -> Vec<syn::Ident> {
    path.segments.iter().map(|segment| segment.ident.clone()).collect()
}

fn defined_name(item: &Item) -> Option<&syn::Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        Item::Macro(item) => item.ident.as_ref(),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        Item::Union(item) => Some(&item.ident),
        _ => None,
    }
}

fn is_punct(token: &TokenTree, expected: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == expected)
}

fn is_path_separator(one: &TokenTree, two: &TokenTree) -> bool {
    let is_joined = matches!(one, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
    is_joined && is_punct(one, ':') && is_punct(two, ':')
}

/// Whether the word between these tokens is a field, a method or a macro's variable, and so is no item.
fn is_field(before: &[TokenTree], after: &[TokenTree]) -> bool {
    let follows_mark = match before {
        [.., one, two] if is_punct(one, '.') && is_punct(two, '.') => false,
        [.., last] => is_punct(last, '.') || is_punct(last, '$'),
        [] => false,
    };
    let is_label = matches!(after, [one, two, ..] if is_punct(one, ':') && !is_path_separator(one, two));
    follows_mark || is_label
}

/// Whether a node's attributes leave it out of every build but a test's.
fn is_test(node: &impl ToTokens) -> bool {
    // syn has no one way to get the attributes of a node, but they always come first.
    let leading = |input: ParseStream| {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<TokenStream>()?;
        Ok(attributes)
    };
    leading.parse2(node.to_token_stream()).unwrap().iter().any(marks_test)
}

fn marks_test(attribute: &Attribute) -> bool {
    match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg") => arguments(list).iter().any(needs_test),
        other => other.path().segments.last().is_some_and(|last| last.ident == "test"),
    }
}

/// Whether a condition of `cfg` holds only in tests.
fn needs_test(condition: &Meta) -> bool {
    match condition {
        Meta::List(list) if list.path.is_ident("all") => arguments(list).iter().any(needs_test),
        Meta::List(list) if list.path.is_ident("any") => arguments(list).iter().all(needs_test),
        other => other.path().is_ident("test"),
    }
}

fn arguments(list: &syn::MetaList) -> Punctuated<Meta, Token![,]> {
    list.parse_args_with(Punctuated::parse_terminated).unwrap_or_default()
}
