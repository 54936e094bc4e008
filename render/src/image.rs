//! Finished pixels.

use crate::colour::Rgb;

/// A picture in sRGB.
pub struct Image {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) pixels: Vec<Rgb>,
}

impl Image {
    /// Of this width and height, in one colour.
    pub fn filled([width, height]: [usize; 2], colour: Rgb) -> Self {
        Self { width, height, pixels: vec![colour; width * height] }
    }

    /// Its width and height.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// Row after row, from the top left.
    pub fn pixels(&self) -> &[Rgb] {
        &self.pixels
    }

    /// Copies in another image, which must fit, with its top left corner at this pixel.
    pub fn paste(&mut self, other: &Self, [left, top]: [usize; 2]) {
        let rows = self.pixels.chunks_mut(self.width).skip(top);
        for (row, source) in rows.zip(other.pixels.chunks(other.width)) {
            row[left..left + other.width].copy_from_slice(source);
        }
    }

    /// The contents of a PNG file.
    pub fn png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()
        });
        written.expect("the image is not empty, and goes to memory");
        file
    }
}
