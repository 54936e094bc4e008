//! Which of a crate's top-level modules use which, read from its source.
//!
//! A module uses another if it names anything in it, by any path, as an `impl` of its type must.
//! Each item of the crate root counts as a module. Items under `#[cfg(test)]` are left out.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Item, Type};

type Segments = Vec<String>;

/// For each module, those that it uses, each with one example.
pub(crate) struct Graph(pub BTreeMap<String, BTreeMap<String, String>>);

/// A path, as written in `module`.
struct Mention {
    user: String,
    module: Segments,
    path: Segments,
    file: PathBuf,
}

#[derive(Default)]
struct Source {
    modules: BTreeSet<String>,
    root_items: BTreeSet<String>,
    /// The paths that the crate root imports, each with its name there. A glob's name is `*`.
    root_imports: Vec<(Segments, String)>,
    /// The names that each top-level module could give to a glob.
    exports: BTreeSet<(String, String)>,
    mentions: Vec<Mention>,
}

fn is_punct(token: Option<&TokenTree>, symbol: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == symbol)
}

/// Every path among some tokens, with the name that a `use` of it would bind. Tokens are read
/// rather than syntax, so that the arguments of macros and attributes count.
fn paths(tokens: TokenStream, prefix: &[String], found: &mut Vec<(Segments, String)>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let (mut path, mut next) = (prefix.to_vec(), 0);
    while let Some(token) = tokens.get(next) {
        next += 1;
        let segment = match token {
            TokenTree::Ident(name) => Some(name.to_string()),
            TokenTree::Punct(punct) if punct.as_char() == '*' => Some("*".into()),
            TokenTree::Group(group) => {
                let is_use_group = group.delimiter() == Delimiter::Brace;
                paths(group.stream(), if is_use_group { &path } else { &[] }, found);
                None
            }
            // As in `#[serde(with = "crate::module")]`.
            TokenTree::Literal(text) => {
                let text = text.to_string();
                if text.starts_with("\"crate::") || text.starts_with("\"super::") {
                    paths(text.trim_matches('"').parse().unwrap_or_default(), &[], found);
                }
                None
            }
            TokenTree::Punct(_) => None,
        };
        if let Some(segment) = segment {
            if segment != "self" || path.is_empty() {
                path.push(segment);
            }
            if is_punct(tokens.get(next), ':') && is_punct(tokens.get(next + 1), ':') {
                next += 2;
                continue;
            }
            let mut name = path[path.len() - 1].clone();
            if let [TokenTree::Ident(word), TokenTree::Ident(alias), ..] = &tokens[next..]
                && word == "as"
            {
                (name, next) = (alias.to_string(), next + 2);
            }
            found.push((path, name));
        } else if path.len() > prefix.len() && is_punct(Some(token), '<') {
            found.push((path, String::new()));
        }
        path = prefix.to_vec();
    }
}

fn attributes(item: &Item) -> Vec<String> {
    let outer = |input: ParseStream<'_>| {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    let attributes = outer.parse2(item.to_token_stream()).unwrap();
    attributes.iter().map(|it| it.meta.to_token_stream().to_string().replace(' ', "")).collect()
}

fn name_of(item: &Item) -> Option<String> {
    Some(match item {
        Item::Const(it) => it.ident.to_string(),
        Item::Enum(it) => it.ident.to_string(),
        Item::Fn(it) => it.sig.ident.to_string(),
        Item::Static(it) => it.ident.to_string(),
        Item::Struct(it) => it.ident.to_string(),
        Item::Trait(it) => it.ident.to_string(),
        Item::Type(it) => it.ident.to_string(),
        Item::Impl(it) => match &*it.self_ty {
            Type::Path(of) => of.path.segments.last()?.ident.to_string(),
            _ => return None,
        },
        _ => return None,
    })
}

impl Source {
    /// `folder` holds the files of the module's children.
    fn read_file(&mut self, file: &Path, folder: &Path, module: &[String]) {
        let text = std::fs::read_to_string(file).unwrap_or_else(|it| panic!("{file:?}: {it}"));
        let syntax = syn::parse_file(&text).unwrap_or_else(|it| panic!("{file:?}: {it}"));
        syntax.items.iter().for_each(|item| self.read(item, file, folder, module));
    }

    fn read(&mut self, item: &Item, file: &Path, folder: &Path, module: &[String]) {
        if attributes(item).iter().any(|it| it == "cfg(test)" || it.starts_with("cfg(all(test,")) {
            return;
        }
        if let Item::Mod(child) = item {
            let name = child.ident.to_string();
            let (folder, module) = (folder.join(&name), [module, &[name]].concat());
            self.modules.insert(module[0].clone());
            let files = [folder.with_extension("rs"), folder.join("mod.rs")];
            return match &child.content {
                Some((_, items)) => {
                    items.iter().for_each(|it| self.read(it, file, &folder, &module))
                }
                None => self.read_file(&files[usize::from(files[1].exists())], &folder, &module),
            };
        }
        let mut found = Vec::new();
        paths(item.to_token_stream(), &[], &mut found);
        let name = name_of(item);
        let Some(user) = module.first().or(name.as_ref()).cloned() else {
            if matches!(item, Item::Use(_)) {
                self.root_imports.extend(found);
            }
            return;
        };
        match (item, name) {
            (Item::Impl(_), _) => {}
            (Item::Use(_), _) if module.len() == 1 => {
                self.exports.extend(found.iter().map(|(_, name)| (user.clone(), name.clone())));
            }
            (_, Some(name)) => {
                self.root_items.extend(module.is_empty().then(|| name.clone()));
                self.exports.extend((module.len() == 1).then(|| (user.clone(), name)));
            }
            _ => {}
        }
        self.mentions.extend(found.into_iter().map(|(path, _)| Mention {
            user: user.clone(),
            module: module.to_vec(),
            path,
            file: file.into(),
        }));
    }

    /// The top-level module that a path from the crate root leads into, if any.
    fn target(&self, path: &[String]) -> Option<String> {
        let name = path.first()?;
        let top = |import: &Segments| {
            let first = import.iter().find(|&it| it != "crate" && it != "self")?;
            self.modules.get(first).cloned()
        };
        let imported = || {
            let mut named = self.root_imports.iter().filter(|(_, bound)| bound == name);
            let globs = self.root_imports.iter().filter(|(_, bound)| bound == "*");
            let exports = |module: &String| self.exports.contains(&(module.clone(), name.clone()));
            named.find_map(|it| top(&it.0)).or(globs.filter_map(|it| top(&it.0)).find(exports))
        };
        let as_module = self.modules.get(name).cloned();
        let as_item = || self.root_items.get(name).cloned().or_else(imported);
        if path.len() > 1 { as_module.or_else(as_item) } else { as_item().or(as_module) }
    }
}

/// The same path from the crate root, if it starts with `crate`, `super` or `self`.
fn absolute(Mention { module, path, .. }: &Mention) -> Option<Segments> {
    let own = path.iter().take_while(|&it| it == "self").count();
    let ups = path[own..].iter().take_while(|&it| it == "super").count();
    match &*path[0] {
        "crate" => Some(path[1..].to_vec()),
        _ if own + ups == 0 => None,
        _ => Some([&module[..module.len().saturating_sub(ups)], &path[own + ups..]].concat()),
    }
}

impl Graph {
    /// Of the crate whose root is this file.
    pub(crate) fn of(root: &Path) -> Self {
        let mut source = Source::default();
        source.read_file(root, root.parent().unwrap(), &[]);
        let is_root_glob = |it: &&Mention| absolute(it).is_some_and(|path| path == ["*"]);
        let see_root: Vec<_> = source.mentions.iter().filter(is_root_glob).collect();
        let mut graph: BTreeMap<_, _> =
            source.modules.iter().map(|name| (name.clone(), BTreeMap::new())).collect();
        for mention @ Mention { user, module, path, file } in &source.mentions {
            let sees_root = module.is_empty() || see_root.iter().any(|it| it.module == *module);
            // A lone name in lower case is taken for a variable, unless the root defines it.
            let is_item = path.len() > 1
                || path[0].starts_with(char::is_uppercase)
                || source.root_items.contains(&path[0]);
            let from_root = absolute(mention).or((sees_root && is_item).then(|| path.clone()));
            if let Some(used) = from_root.and_then(|it| source.target(&it)).filter(|it| it != user)
            {
                let example = format!("`{}` in {}", path.join("::"), file.display());
                graph.entry(user.clone()).or_default().entry(used).or_insert(example);
            }
        }
        Self(graph)
    }

    /// A shortest cycle through each module that is on one, starting from its least name.
    pub(crate) fn cycles(&self) -> BTreeSet<Vec<&str>> {
        let through = |start: &'_ String| {
            let (start, _) = self.0.get_key_value(start)?;
            let (mut routes, mut seen) = (VecDeque::from([vec![start.as_str()]]), BTreeSet::new());
            while let Some(mut route) = routes.pop_front() {
                for next in self.0.get(route[route.len() - 1]).into_iter().flat_map(BTreeMap::keys)
                {
                    if next == start {
                        let least = (0..route.len()).min_by_key(|&place| route[place])?;
                        route.rotate_left(least);
                        return Some(route);
                    } else if seen.insert(next) {
                        routes.push_back([&route[..], &[next]].concat());
                    }
                }
            }
            None
        };
        self.0.keys().filter_map(through).collect()
    }

    /// Says where one module uses another.
    pub(crate) fn explain(&self, user: &str, used: &str) -> String {
        format!("{user} uses {used}: {}", self.0[user][used])
    }

    /// What goes against `order`, in which each module may use only those before it.
    pub(crate) fn against(&self, order: &[&str]) -> Vec<String> {
        let place = |name: &str| order.iter().position(|&it| it == name);
        let mut faults = Vec::new();
        // Only the crate root's own items have capitals.
        for (user, uses) in self.0.iter().filter(|it| !it.0.starts_with(char::is_uppercase)) {
            let Some(own) = place(user) else {
                faults.push(format!("{user} has no place in the order"));
                continue;
            };
            let later = uses.keys().filter(|used| place(used) > Some(own));
            faults.extend(later.map(|used| self.explain(user, used)));
        }
        faults
    }
}
