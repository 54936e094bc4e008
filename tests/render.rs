//! `sphyl render`, judged by decoding what it writes.

use std::collections::BTreeSet;
use std::io::Cursor;

use crate::sandbox::{Sandbox, repository_file};

const BALL: &str = r#"<mujoco><worldbody><geom type="plane" size="1 1 1"/>
    <body pos="0 0 0.1"><freejoint/><geom size="0.1"/></body></worldbody></mujoco>"#;

#[derive(Clone, PartialEq)]
pub(crate) struct Picture {
    width: usize,
    pub(crate) pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub(crate) fn of_png(bytes: &[u8]) -> Self {
        let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
        let mut levels = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut levels).unwrap().width as usize;
        Self { width, pixels: levels.as_chunks().0.to_vec() }
    }

    /// Each frame as a player shows it, and the whole length in hundredths of a second.
    fn of_gif(bytes: &[u8]) -> (Vec<Self>, u16) {
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let decoder = options.read_info(bytes).unwrap();
        assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
        let (width, height) = (usize::from(decoder.width()), usize::from(decoder.height()));
        let mut shown = Self { width, pixels: vec![[0; 3]; width * height] };
        let (mut frames, mut length) = (Vec::new(), 0);
        for frame in decoder.into_iter().map(Result::unwrap) {
            for (pixel, &[r, g, b, alpha]) in
                shown.pixels.iter_mut().zip(frame.buffer.as_chunks().0)
            {
                *pixel = if alpha > 0 { [r, g, b] } else { *pixel };
            }
            frames.push(shown.clone());
            length += frame.delay;
        }
        (frames, length)
    }

    fn size(&self) -> [usize; 2] {
        [self.width, self.pixels.len() / self.width]
    }

    /// Where the picture is more colourful than any ground.
    fn body(&self) -> Vec<[usize; 2]> {
        let is_body = |&index: &usize| {
            let pixel = self.pixels[index];
            pixel.iter().max().unwrap() - pixel.iter().min().unwrap() > 60
        };
        (0..self.pixels.len()).filter(is_body).map(|i| [i % self.width, i / self.width]).collect()
    }

    /// The first and last column, and row, of the body.
    fn extent(&self) -> [[usize; 2]; 2] {
        let body = self.body();
        let along = |axis: usize| body.iter().map(move |pixel| pixel[axis]);
        [0, 1].map(|axis| [along(axis).min().unwrap(), along(axis).max().unwrap()])
    }
}

fn files(sandbox: &Sandbox) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path("")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn a_ball_is_a_lit_disc_with_a_smooth_edge_and_a_shadow() {
    let sandbox = Sandbox::new();
    sandbox.write("ball.xml", BALL);
    sandbox.run("render ball.xml --size 200x150 --no-captions -o new/ball.png").succeeds();
    let picture = Picture::of_png(&sandbox.bytes("new/ball.png"));
    assert_eq!(picture.size(), [200, 150]);

    let [[left, right], [top, bottom]] = picture.extent();
    // The camera frames the ball together with a copy of it on the ground, where its shadow is. From
    // 21° the two span 0.293 m, which fill 72% of the height: at a focal length of 277 pixels, the
    // ball is 0.753 m away. So it is 74 pixels wide, and its centre is 17 above the middle.
    assert!((left + right).abs_diff(199) <= 2 && (top + bottom).abs_diff(149 - 2 * 17) <= 2);
    let diameter = (right - left + 1) as f64;
    let area = picture.body().len() as f64 / (std::f64::consts::FRAC_PI_4 * diameter * diameter);
    assert!(
        (diameter - 74.0).abs() <= 2.0 && (area - 1.0).abs() < 0.04,
        "{diameter} wide, {area} of a disc"
    );

    let at = |x: usize, y: usize| picture.pixels[y * 200 + x];
    assert!(at(85, top + 25)[0] > at(115, bottom - 15)[0] + 40, "it is lit from above");
    assert!(at(135, bottom - 8)[0] + 25 < at(30, bottom - 8)[0], "its shadow falls to the right");
    let is_blend = |blue: u8| (120..190).contains(&blue);
    let edge = (left..100)
        .filter(|&x| (top - 1..60).any(|y| is_blend(at(x, y)[2]) && at(x, y - 1)[2] >= 190));
    assert!(edge.count() > 10, "its edge is anti-aliased");
}

#[test]
fn a_gif_is_true_to_the_still() {
    let sandbox = Sandbox::new();
    sandbox.write("ball.xml", BALL.replace("<freejoint/>", r#"<joint axis="0 0 1"/>"#));
    let flags = "ball.xml --size 160x120 --no-captions";
    sandbox.run(&format!("render {flags} -o a.png")).succeeds();
    sandbox.run(&format!("render {flags} --duration 0.2 -o a.gif")).succeeds();
    let (still, (frames, _)) =
        (Picture::of_png(&sandbox.bytes("a.png")), Picture::of_gif(&sandbox.bytes("a.gif")));
    let levels = still.pixels.as_flattened().iter().zip(frames[4].pixels.as_flattened());
    let error: f64 =
        levels.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / (3.0 * 160.0 * 120.0);
    assert!(error < 1.5, "the mean error is {error} levels");
}

#[test]
fn the_camera_keeps_a_runner_in_the_picture() {
    let sandbox = Sandbox::new();
    for name in ["bounder", "hopper", "scuttler"] {
        let flags = "--size 120x90 --fps 7 --duration 6 --no-trail --no-captions";
        sandbox.run(&format!("render {name} {flags} -o a.gif")).exits(0, &["frame ", "42 frames"]);
        let (frames, length) = Picture::of_gif(&sandbox.bytes("a.gif"));
        assert_eq!((frames.len(), length), (42, 600));
        assert!(frames.windows(2).all(|pair| pair[0] != pair[1]), "{name} stands still");
        for frame in &frames {
            let [[left, right], [top, bottom]] = frame.extent();
            assert!(left > 3 && right < 116 && top > 3 && bottom < 86, "{name} leaves the picture");
            assert!(right - left > 20 || bottom - top > 20, "{name} is too small");
        }
    }
}

#[test]
fn threads_change_no_byte() {
    let sandbox = Sandbox::new();
    let film = |threads: usize| {
        let flags = format!("--size 164x60 --duration 1 --threads {threads}");
        sandbox.run(&format!("render eel hopper {flags} -o a.gif")).succeeds();
        sandbox.bytes("a.gif")
    };
    assert!(film(1) == film(3));
}

#[test]
fn a_grid_holds_each_picture_and_leaves_out_bad_inputs() {
    let sandbox = Sandbox::new();
    let run = repository_file("evolve/tests/fixtures/run-v1");
    let model = repository_file("tests/models/cart-pole.xml");
    let grid = ["render", &run, "absent.json", &model, "--size", "244x90", "-o", "grid.png"];
    sandbox.run_args(&grid).refuses(&["absent.json", "wrote grid.png"]);
    let grid = Picture::of_png(&sandbox.bytes("grid.png"));
    for (subject, left) in [(&run, 0), (&model, 124)] {
        sandbox.run_args(&["render", subject, "--size", "120x90", "-o", "one.png"]).succeeds();
        let cell = grid.pixels.chunks(244).flat_map(|row| &row[left..left + 120]);
        assert!(cell.eq(&Picture::of_png(&sandbox.bytes("one.png")).pixels), "{subject}");
    }
}

#[test]
fn a_strip_spans_one_cycle() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "arm.xml",
        r#"<mujoco><option gravity="0 0 0"/>
        <worldbody><body><geom size="0.1" contype="0" conaffinity="0"/>
        <body><joint name="j" damping="0.5"/><geom type="capsule" size="0.03" fromto="0 0 0 0.5 0 0"/>
        </body></body></worldbody><actuator><position joint="j" kp="10"/></actuator></mujoco>"#,
    );
    // The drive repeats every second.
    let flags =
        "arm.xml --drive sine --strip 4 --columns 4 --size 812x150 --no-captions --no-trail";
    sandbox.run(&format!("render {flags} -o found.png")).succeeds();
    sandbox.run(&format!("render {flags} --duration 1 -o told.png")).succeeds();
    let [found, told] =
        ["found.png", "told.png"].map(|name| Picture::of_png(&sandbox.bytes(name)).body());
    let shared = found.iter().filter(|pixel| told.contains(pixel)).count();
    // The four pictures of the arm cover about 900 pixels. The period that is found is not exactly
    // 1 s, which moves a few at the edges of so thin an arm.
    assert!(found.len() > 850 && shared * 100 > found.len() * 96, "{shared} of {}", found.len());
}

#[test]
fn bad_requests_are_refused_and_leave_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("ball.xml", BALL);
    for (arguments, phrase) in [
        ("eel -o a.jpg", ".png, .gif or .mp4"),
        ("eel -o a.png --size 0x10", "from 16 to 4096"),
        ("eel -o a.png --size 99999x99999", "from 16 to 4096"),
        ("eel eel eel eel -o a.png --size 20x20", "too small for 2 by 2"),
        ("eel -o a.gif --duration 1e9", "to 600"),
        ("eel -o a.gif --duration nan", "to 600"),
        ("eel -o a.gif --duration 600 --speed 0.01", "at most 36000 frames"),
        ("eel -o a.gif --fps 60", "at most 50"),
        ("eel -o a.gif --strip 4", "is a .png"),
        ("ball.xml -o a.gif --keyframe home", "no keyframe \"home\""),
        ("absent.xml -o a.gif", "absent.xml"),
        (&format!("{} -o a.png", "eel ".repeat(65)), "at most 64"),
    ] {
        sandbox.run(&format!("render {arguments}")).refuses(&[phrase]);
    }
    assert_eq!(files(&sandbox), ["ball.xml"]);
}

#[test]
fn a_motion_that_blows_up_is_shown_until_then() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "gun.xml",
        r#"<mujoco><worldbody><body><freejoint/><geom size="0.1"/>
        <body><joint name="j" type="slide"/><geom size="0.05" pos="0.3 0 0"/></body></body></worldbody>
        <actuator><motor joint="j" gear="3000" ctrlrange="0 1"/></actuator></mujoco>"#,
    );
    sandbox
        .run("render gun.xml --drive sine --duration 1 --size 80x60 -o a.gif")
        .exits(0, &["gun.xml", "blew up"]);
    let (frames, _) = Picture::of_gif(&sandbox.bytes("a.gif"));
    assert!(frames.len() == 25 && frames[23] == frames[24] && !frames[0].body().is_empty());
}

#[test]
fn any_name_can_be_a_caption() {
    let sandbox = Sandbox::new();
    sandbox.write("named.json", crate::inspect::named(crate::inspect::AWKWARD_NAME));
    for size in ["16x16", "70x400", "400x70", "320x240"] {
        sandbox.run(&format!("render named.json --start 0 --size {size} -o with.png")).succeeds();
    }
    sandbox
        .run("render named.json --start 0 --size 320x240 --no-captions -o without.png")
        .succeeds();
    let [with, without] =
        ["with.png", "without.png"].map(|name| Picture::of_png(&sandbox.bytes(name)).pixels);
    // It wraps to at most three lines of 16 pixels, above a margin of 4.
    assert!(with[..320 * 188] == without[..320 * 188] && with != without);
}

#[test]
fn captions_tell_scenes_apart() {
    let sandbox = Sandbox::new();
    let grid = |first: &str, second: &str| {
        sandbox.run(&format!("render {first} {second} --size 404x130 -o a.png")).succeeds();
        sandbox.bytes("a.png")
    };
    for name in ["go1/scene.xml", "go1.xml", "spot.xml"] {
        sandbox.write(name, BALL);
    }
    sandbox.write("b/scene.xml", BALL.replace("<mujoco>", r#"<mujoco model="spot">"#));
    assert!(grid("go1/scene.xml", "b/scene.xml") == grid("go1.xml", "spot.xml"));

    // Too long for a line, and different only in the middle.
    let [a, b] = ["a", "b"].map(|letter| format!("a-rather-long-{letter}-name-for-a-ball.xml"));
    [&a, &b].iter().for_each(|name| sandbox.write(name, BALL));
    assert!(grid(&a, &b) != grid(&b, &a));
}

#[test]
fn without_ffmpeg_the_message_says_what_to_do() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mp4", "older");
    let mut command = sandbox.command(&["render", "eel", "--duration", "0.1", "-o", "a.mp4"]);
    let finished: crate::sandbox::Finished =
        command.env("PATH", sandbox.path("")).output().unwrap().into();
    finished.exits(1, &["needs ffmpeg", ".gif"]);
    assert_eq!((files(&sandbox), sandbox.text("a.mp4")), (vec!["a.mp4".into()], "older".into()));
}

#[cfg(unix)]
#[test]
fn an_interrupted_film_leaves_nothing() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let sandbox = Sandbox::new();
    let mut command =
        sandbox.command(&["render", "eel", "--size", "160x120", "--speed", "0.01", "-o", "a.gif"]);
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("frame ")));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(files(&sandbox).is_empty());
}
