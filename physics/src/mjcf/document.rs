//! A model and its included files as one tree of elements, each of which knows its line.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::attribute::Attribute;
use super::{Remark, Result};
use crate::read_text_file;

const MAX_BYTES: usize = 16 << 20;
const MAX_TAGS: usize = 250_000;
const MAX_NESTING: usize = 2048;
const MAX_INCLUDE_NESTING: usize = 32;
const MAX_NAMESPACES: usize = 64;
const MAX_ATTRIBUTES: usize = 128;
const MAX_WARNINGS: usize = 100;

struct Node {
    tag: Range<usize>,
    file: usize,
    line: u32,
    depth: usize,
    attributes: Range<usize>,
    children: Vec<usize>,
}

/// Flat, so that neither walking it nor dropping it recurses.
#[derive(Default)]
pub(super) struct Document {
    files: Vec<PathBuf>,
    /// The files' real paths, to tell when one comes twice.
    included: Vec<PathBuf>,
    bytes: usize,
    tags: usize,
    /// Every tag, attribute name and value, end to end. Tags and names are in lower case.
    words: String,
    nodes: Vec<Node>,
    attributes: Vec<[Range<usize>; 2]>,
    /// For each message, the first node that it is about, and how often it came.
    warnings: RefCell<BTreeMap<String, (usize, usize)>>,
}

impl Document {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = read_text(path).map_err(|message| remark(path, None, message))?;
        Self::parse(path, &text)
    }

    pub(super) fn parse(path: &Path, text: &str) -> Result<Self> {
        let mut document = Self::default();
        document.add_file(path, text, None, 0)?;
        Ok(document)
    }

    pub(super) fn root(&self) -> Element<'_> {
        Element { document: self, index: 0 }
    }

    /// In the order of the file, with repeats folded into the first.
    pub(super) fn warnings(&self) -> Vec<Remark> {
        let mut warnings: Vec<_> = self.warnings.take().into_iter().collect();
        warnings.sort_by_key(|&(_, (index, _))| index);
        let place = |(message, (index, count)): (String, (usize, usize))| {
            let message = if count > 1 { format!("{message} ({count} times)") } else { message };
            Element { document: self, index }.error(message)
        };
        let more = (warnings.len() > MAX_WARNINGS).then(|| {
            let message = format!("{} more warnings are not shown", warnings.len() - MAX_WARNINGS);
            remark(&self.files[0], None, message)
        });
        warnings.into_iter().take(MAX_WARNINGS).map(place).chain(more).collect()
    }

    /// Adds a file's elements. The top element of an included file stands for `host`.
    fn add_file(
        &mut self,
        path: &Path,
        text: &str,
        host: Option<usize>,
        level: usize,
    ) -> Result<()> {
        self.bytes += text.len();
        if self.bytes > MAX_BYTES {
            return Err(remark(path, None, format!("the model is over {} MiB", MAX_BYTES >> 20)));
        }
        let text = without_comments(text);
        self.tags += text.matches('<').count();
        if self.tags > MAX_TAGS {
            return Err(remark(path, None, format!("the model has over {MAX_TAGS} tags")));
        }
        // MJCF has no use for them, and the parser's time grows as the square of their number.
        if text.matches("xmlns").nth(MAX_NAMESPACES).is_some() {
            return Err(remark(path, None, format!("it has over {MAX_NAMESPACES} XML namespaces")));
        }
        let xml =
            roxmltree::Document::parse(&text).map_err(|error| xml_error(path, &text, &error))?;
        let file = self.files.len();
        self.files.push(path.to_owned());

        let mut index_of = vec![None; xml.descendants().len()];
        let (mut line, mut counted) = (1, 0);
        for element in xml.descendants().filter(roxmltree::Node::is_element) {
            let start = element.range().start;
            line += text[counted..start].bytes().filter(|&byte| byte == b'\n').count() as u32;
            counted = start;
            let fail = |message| remark(path, Some(line), message);
            let parent = element.parent_element().and_then(|up| index_of[up.id().get_usize()]);
            index_of[element.id().get_usize()] = match (parent, element.tag_name().name()) {
                (None, _) if host.is_some() => host,
                (Some(parent), tag) if tag.eq_ignore_ascii_case("include") => {
                    let name =
                        element.attributes().find(|it| it.name().eq_ignore_ascii_case("file"));
                    let name = name.map(|it| it.value());
                    let (path, text) = self.open_included(name, path, level).map_err(fail)?;
                    self.add_file(&path, &text, Some(parent), level + 1)?;
                    Some(parent)
                }
                _ => Some(self.add_node(element, parent, file, line).map_err(fail)?),
            };
        }
        Ok(())
    }

    /// As in MuJoCo, a file is sought beside the model, then beside the file that includes it.
    fn open_included(
        &mut self,
        name: Option<&str>,
        from: &Path,
        level: usize,
    ) -> std::result::Result<(PathBuf, String), String> {
        let name = name.ok_or("<include> needs a file")?.replace('\\', "/");
        if level >= MAX_INCLUDE_NESTING {
            return Err(format!("includes are nested more than {MAX_INCLUDE_NESTING} deep"));
        }
        let beside = |file: &Path| file.parent().unwrap_or(file).join(&name);
        let path = Some(beside(&self.files[0])).filter(|path| path.exists());
        let path = path.unwrap_or_else(|| beside(from));
        let cannot = |cause: String| format!("cannot include {}: {cause}", path.display());
        if self.included.is_empty() {
            self.included.extend(self.files[0].canonicalize());
        }
        let real = path.canonicalize().map_err(|error| cannot(error.to_string()))?;
        if !real.is_file() {
            return Err(cannot("it is not a file".into()));
        }
        if self.included.contains(&real) {
            return Err(cannot("it is already included (twice, or in a cycle)".into()));
        }
        self.included.push(real);
        let text = read_text(&path).map_err(cannot)?;
        Ok((path, text))
    }

    fn add_node(
        &mut self,
        element: roxmltree::Node<'_, '_>,
        parent: Option<usize>,
        file: usize,
        line: u32,
    ) -> std::result::Result<usize, String> {
        let depth = parent.map_or(0, |parent| self.nodes[parent].depth + 1);
        if depth > MAX_NESTING {
            return Err(format!("elements are nested more than {MAX_NESTING} deep"));
        }
        if element.attributes().len() > MAX_ATTRIBUTES {
            return Err(format!("an element has more than {MAX_ATTRIBUTES} attributes"));
        }
        let first = self.attributes.len();
        for attribute in element.attributes() {
            let pair = [self.keep_name(attribute.name()), self.keep(attribute.value())];
            let name = &self.words[pair[0].clone()];
            if self.attributes[first..].iter().any(|[other, _]| self.words[other.clone()] == *name)
            {
                return Err(format!("the attribute {name} is given twice"));
            }
            self.attributes.push(pair);
        }
        let tag = self.keep_name(element.tag_name().name());
        let (index, attributes) = (self.nodes.len(), first..self.attributes.len());
        self.nodes.push(Node { tag, file, line, depth, attributes, children: Vec::new() });
        if let Some(parent) = parent {
            self.nodes[parent].children.push(index);
        }
        Ok(index)
    }

    fn keep_name(&mut self, name: &str) -> Range<usize> {
        let kept = self.keep(name);
        self.words[kept.clone()].make_ascii_lowercase();
        kept
    }

    fn keep(&mut self, word: &str) -> Range<usize> {
        self.words.push_str(word);
        self.words.len() - word.len()..self.words.len()
    }
}

fn read_text(path: &Path) -> std::result::Result<String, String> {
    read_text_file(path, MAX_BYTES as u64).map_err(|error| error.problem.to_string())
}

fn remark(file: &Path, line: Option<u32>, message: String) -> Remark {
    Remark { file: file.to_owned(), line, message }
}

fn xml_error(path: &Path, text: &str, error: &roxmltree::Error) -> Remark {
    use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
    match error {
        NoRootNode => remark(path, None, "not MJCF: the file has no XML element".into()),
        UnclosedRootNode | UnexpectedEndOfStream => {
            let message = "the file ends in the middle of an element; is it cut short?";
            remark(path, Some(text.lines().count() as u32), message.into())
        }
        _ => remark(path, Some(error.pos().row), format!("not well-formed XML: {error}")),
    }
}

/// Drops comments and declarations, and keeps their line breaks. MuJoCo accepts `--` inside a
/// comment and a declaration after one, which strict XML does not.
fn without_comments(mut text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut from = 0;
    while let Some(start) = text[from..].find('<').map(|at| from + at) {
        let closer = match &text.as_bytes()[start + 1..] {
            [b'!', b'-', b'-', ..] => "-->",
            [b'?', ..] => "?>",
            _ => {
                from = start + 1;
                continue;
            }
        };
        let Some(length) = text[start..].find(closer) else { break };
        kept.push_str(&text[..start]);
        kept.extend(text[start..start + length].matches('\n'));
        (text, from) = (&text[start + length + closer.len()..], 0);
    }
    kept + text
}

/// One element of a [`Document`].
#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    document: &'a Document,
    index: usize,
}

impl<'a> Element<'a> {
    fn node(self) -> &'a Node {
        &self.document.nodes[self.index]
    }

    pub(super) fn tag(self) -> &'a str {
        &self.document.words[self.node().tag.clone()]
    }

    pub(super) fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.node().children.iter().map(move |&index| Self { index, ..self })
    }

    pub(super) fn children_named(self, tag: &str) -> impl DoubleEndedIterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    /// The children of every section of this name: MJCF lets a section come several times.
    pub(super) fn items_of(self, section: &str) -> impl DoubleEndedIterator<Item = Self> {
        self.children_named(section).flat_map(Self::children)
    }

    /// As in MuJoCo, one that is blank is not given, unless it can take back a default's name.
    pub(super) fn attributes(self) -> impl Iterator<Item = Attribute<'a>> {
        let words = &self.document.words;
        let all = self.document.attributes[self.node().attributes.clone()].iter();
        all.map(move |[name, value]| Attribute {
            element: self,
            name: &words[name.clone()],
            value: &words[value.clone()],
        })
        .filter(|it| !it.is("") || matches!(it.name, "material" | "mesh" | "hfield" | "meshdir"))
    }

    pub(super) fn attribute(self, name: &str) -> Option<Attribute<'a>> {
        self.attributes().find(|attribute| attribute.name == name)
    }

    pub(super) fn required(self, name: &str) -> Result<Attribute<'a>> {
        self.attribute(name).ok_or_else(|| self.error(format!("<{}> needs {name}", self.tag())))
    }

    pub(super) fn text(self, name: &str) -> Option<&'a str> {
        self.attribute(name).map(|attribute| attribute.value)
    }

    pub(super) fn error(self, message: impl Into<String>) -> Remark {
        remark(&self.document.files[self.node().file], Some(self.node().line), message.into())
    }

    pub(super) fn warn(self, message: impl Into<String>) {
        let mut warnings = self.document.warnings.borrow_mut();
        let (first, count) = warnings.entry(message.into()).or_insert((self.index, 0));
        (*first, *count) = (self.index.min(*first), *count + 1);
    }

    pub(super) fn unknown(self) {
        self.warn(format!("<{}> is not known here, and is left out", self.tag()));
    }

    /// For elements that hold no others.
    pub(super) fn expect_no_children(self) {
        self.children().for_each(Self::unknown);
    }
}
