//! Colours that pictures and exports share.

/// A colour in sRGB.
pub type Rgb = [u8; 3];

/// Neighbours differ in lightness as well as hue, and all stand out on sand and in water.
const DISTINCT: [Rgb; 10] = [
    [242, 104, 66],
    [255, 190, 64],
    [44, 186, 168],
    [150, 112, 224],
    [240, 132, 176],
    [84, 152, 240],
    [156, 204, 84],
    [200, 62, 88],
    [244, 228, 200],
    [172, 120, 76],
];
pub(crate) const LIGHT_COLOUR: Rgb = [255, 168, 0];
pub(crate) const SCENERY_COLOUR: Rgb = [158, 164, 174];

/// One of ten colours that are easy to tell apart, which then repeat.
pub fn distinct_colour(index: usize) -> Rgb {
    DISTINCT[index % DISTINCT.len()]
}

/// An sRGB colour in linear light.
pub(crate) fn linear(colour: Rgb) -> [f32; 3] {
    colour.map(|level| match f32::from(level) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        level => libm::powf((level + 0.055) / 1.055, 2.4),
    })
}
