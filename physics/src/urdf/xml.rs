//! A file's XML, within limits and as leniently as ROS reads it.

use roxmltree::{Document, Error, Node};

use super::Result;
use super::source::Source;
use crate::mjcf::Remark;

const MAX_TAGS: usize = 250_000;
const MAX_NESTING: usize = 2048;
const MAX_ATTRIBUTES: usize = 128;
/// xacro leaves a declaration on many elements, and the parser's time grows as their square.
const MAX_NAMESPACES: usize = 1024;
const MAX_UNDECLARED_PREFIXES: usize = 16;

pub(super) const IS_XACRO: &str =
    "it is a xacro template; expand it first, as with `xacro robot.urdf.xacro > robot.urdf`";

/// An element that knows its line. Tags and the names of attributes may be in any letter case.
#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    node: Node<'a, 'a>,
    /// Where each line ends.
    breaks: &'a [usize],
}

impl<'a> Element<'a> {
    pub(super) fn line(self) -> u32 {
        1 + self.breaks.partition_point(|&end| end < self.node.range().start) as u32
    }

    pub(super) fn tag(self) -> String {
        self.node.tag_name().name().to_ascii_lowercase()
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    pub(super) fn attributes(self) -> impl Iterator<Item = (String, &'a str)> {
        let own = self.node.attributes().filter(|it| it.namespace().is_none());
        own.map(|it| (it.name().to_ascii_lowercase(), it.value()))
    }

    pub(super) fn attribute(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|it| it.0 == name).map(|it| it.1)
    }
}

/// Gives `read` the top element, which is a `<robot>`.
pub(super) fn robot<T>(source: &Source, read: impl FnOnce(Element<'_>) -> Result<T>) -> Result<T> {
    let mut text = without_comments(&source.text);
    if text.matches('<').nth(MAX_TAGS).is_some() {
        return Err(source.remark(None, format!("the model has over {MAX_TAGS} tags")));
    } else if text.matches("xmlns").nth(MAX_NAMESPACES).is_some() {
        return Err(source.remark(None, format!("it has over {MAX_NAMESPACES} XML namespaces")));
    } else if let Some(at) = text.find("<xacro:") {
        return Err(source.remark(Some(1 + text[..at].matches('\n').count() as u32), IS_XACRO));
    }
    let mut repairs = 0;
    let document = loop {
        match Document::parse(&text) {
            // ROS knows no namespaces, so files use such prefixes as `drake:` undeclared.
            Err(Error::UnknownNamespace(prefix, _)) if repairs < MAX_UNDECLARED_PREFIXES => {
                for start in ["<", "</", " ", "\t", "\n"] {
                    text = text.replace(&format!("{start}{prefix}:"), &format!("{start}{prefix}-"));
                }
                repairs += 1;
            }
            parsed => break parsed.map_err(|error| malformed(source, &error))?,
        }
    };
    let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let root = Element { node: document.root_element(), breaks: &breaks };
    check_size(source, root)?;
    match root.tag().as_str() {
        "robot" => read(root),
        tag => {
            let cause = format!("not URDF: the top element is <{tag}>, not <robot>");
            Err(source.remark(Some(root.line()), cause))
        }
    }
}

fn check_size(source: &Source, root: Element<'_>) -> Result<()> {
    let mut waiting = vec![(root, 0)];
    while let Some((element, depth)) = waiting.pop() {
        let refuse = |cause: String| Err(source.remark(Some(element.line()), cause));
        if depth > MAX_NESTING {
            return refuse(format!("elements are nested more than {MAX_NESTING} deep"));
        } else if element.node.attributes().len() > MAX_ATTRIBUTES {
            return refuse(format!("an element has more than {MAX_ATTRIBUTES} attributes"));
        }
        waiting.extend(element.children().map(|child| (child, depth + 1)));
    }
    Ok(())
}

fn malformed(source: &Source, error: &Error) -> Remark {
    match error {
        Error::NoRootNode => source.remark(None, "not URDF: the file has no XML element"),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            let cause = "the file ends in the middle of an element; is it cut short?";
            source.remark(Some(source.text.lines().count() as u32), cause)
        }
        _ => source.remark(Some(error.pos().row), format!("not well-formed XML: {error}")),
    }
}

/// Drops comments and declarations, and keeps their line breaks. ROS accepts `--` inside a comment
/// and a declaration after one, which strict XML does not.
fn without_comments(mut text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    while let Some(start) = text.find('<') {
        kept.push_str(&text[..start]);
        text = &text[start..];
        let closer = match text.as_bytes() {
            [_, b'!', b'-', b'-', ..] => "-->",
            [_, b'?', ..] => "?>",
            _ => {
                kept.push('<');
                text = &text[1..];
                continue;
            }
        };
        let Some((dropped, rest)) = text.split_once(closer) else { break };
        kept.extend(dropped.matches('\n'));
        text = rest;
    }
    kept + text
}
