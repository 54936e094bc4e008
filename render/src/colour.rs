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
pub(crate) const GROUND_COLOUR: Rgb = [224, 216, 200];
/// Of a robot's parts that have no colour of their own.
pub(crate) const NEUTRAL_COLOUR: Rgb = [196, 202, 212];
/// Black and white are lit as these shares of linear light. True black would show no shading, and
/// true white would burn out in the sun.
const TONES: [f32; 2] = [0.022, 0.76];

/// One of ten colours that are easy to tell apart, which then repeat.
pub fn distinct_colour(index: usize) -> Rgb {
    DISTINCT[index % DISTINCT.len()]
}

/// A colour brought within `TONES`.
pub(crate) fn toned(colour: Rgb) -> Rgb {
    linear(colour).map(|light| encoded(TONES[0] + (TONES[1] - TONES[0]) * light))
}

/// The sRGB level of a share of linear light.
pub(crate) fn encoded(light: f32) -> u8 {
    let curved = 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055;
    (255.0 * if light < 0.003_130_8 { 12.92 * light } else { curved }).round() as u8
}

/// An sRGB colour in linear light.
pub(crate) fn linear(colour: Rgb) -> [f32; 3] {
    colour.map(|level| match f32::from(level) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        level => libm::powf((level + 0.055) / 1.055, 2.4),
    })
}
