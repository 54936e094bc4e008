//! Indented XML, with numbers that read back exactly.

use glam::DVec3;

use crate::pose::Pose;
use crate::softness::Softness;

pub(super) fn escaped(text: &str) -> String {
    let forbidden =
        |character: char| character.is_control() || matches!(character, '\u{FFFE}' | '\u{FFFF}');
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace(forbidden, "\u{FFFD}")
}

/// An element's name and attributes.
pub(super) struct Tag {
    tag: &'static str,
    attributes: String,
}

impl Tag {
    pub(super) fn new(tag: &'static str) -> Self {
        Self { tag, attributes: String::new() }
    }

    /// Our own text; left out if empty.
    pub(super) fn text(mut self, attribute: &str, value: &str) -> Self {
        if !value.is_empty() {
            self.attributes += &format!(" {attribute}=\"{value}\"");
        }
        self
    }

    /// A user's text.
    pub(super) fn name(self, attribute: &str, value: &str) -> Self {
        self.text(attribute, &escaped(value))
    }

    /// Each in the fewest digits that read back exactly.
    pub(super) fn numbers(self, attribute: &str, numbers: impl IntoIterator<Item = f64>) -> Self {
        let shortest =
            |number: f64| format!("{:?}", number + 0.0).trim_end_matches(".0").to_owned();
        self.text(attribute, &numbers.into_iter().map(shortest).collect::<Vec<_>>().join(" "))
    }

    pub(super) fn unless(self, attribute: &str, number: f64, default: f64) -> Self {
        self.numbers(attribute, (number != default).then_some(number))
    }

    pub(super) fn unless_zero(self, attribute: &str, number: f64) -> Self {
        self.unless(attribute, number, 0.0)
    }

    pub(super) fn range(self, attribute: &str, range: Option<[f64; 2]>) -> Self {
        self.numbers(attribute, range.into_iter().flatten())
    }

    pub(super) fn pose(self, Pose { position, orientation: turn }: Pose) -> Self {
        let pos = (position != DVec3::ZERO).then_some(position.to_array());
        let quat = (turn.xyz() != DVec3::ZERO).then_some([turn.w, turn.x, turn.y, turn.z]);
        self.numbers("pos", pos.into_iter().flatten()).numbers("quat", quat.into_iter().flatten())
    }

    /// `solref` and `solimp` with this ending, where they are not `usual`.
    pub(super) fn softness(self, ending: &str, softness: Softness, usual: Softness) -> Self {
        let Softness { reference, impedance } = softness;
        let reference = reference.into_iter().filter(|_| reference != usual.reference);
        let impedance = impedance.into_iter().filter(|_| impedance != usual.impedance);
        self.numbers(&format!("solref{ending}"), reference)
            .numbers(&format!("solimp{ending}"), impedance)
    }
}

#[derive(Default)]
pub(super) struct Xml {
    pub(super) text: String,
    open: Vec<&'static str>,
}

impl Xml {
    fn line(&mut self, line: &str) {
        self.text += &format!("{:1$}{line}\n", "", 2 * self.open.len());
    }

    pub(super) fn leaf(&mut self, Tag { tag, attributes }: Tag) {
        self.line(&format!("<{tag}{attributes}/>"));
    }

    pub(super) fn open(&mut self, Tag { tag, attributes }: Tag) {
        self.line(&format!("<{tag}{attributes}>"));
        self.open.push(tag);
    }

    pub(super) fn close(&mut self) {
        if let Some(tag) = self.open.pop() {
            self.line(&format!("</{tag}>"));
        }
    }

    pub(super) fn section(&mut self, tag: &'static str, items: Vec<Tag>) {
        if !items.is_empty() {
            self.open(Tag::new(tag));
            items.into_iter().for_each(|item| self.leaf(item));
            self.close();
        }
    }
}
