//! The text recogniser by itself: its commands, and the handle through which a host reads.

use std::fs;
use std::path::Path;

use tapgate_ocr::Models;

use crate::distribution::servers::{Web, response};
use crate::support::{Fixture, Output, assert_mentions};

/// Drawn in Roboto and Noto Sans CJK, at 720x1280.
const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/ocr/shop.png");

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn without_the_models_reading_and_doctor_say_how_to_get_them() {
    let Fixture { home, .. } = &Fixture::new();
    assert_mentions(&home.fails(&["ocr", "read", SHOP]), &["not installed", "tapgate ocr install"]);
    assert_mentions(&home.succeeds(&["doctor"]), &["not installed", "tapgate ocr install"]);
    for arguments in [&["ocr", "read", SHOP][..], &["doctor"]] {
        let output = Output::of(home.command(arguments).env(Models::VARIABLE, "/no/such/folder"));
        assert_eq!(output.status, 1);
        assert_mentions(&(output.stdout + &output.stderr), &["TAPGATE_OCR_MODELS names /no/such/folder"]);
    }
}

#[test]
fn files_that_are_not_the_models_are_neither_installed_nor_loaded() {
    let Fixture { home, .. } = &Fixture::new();
    let (from, installed) = (home.path().join("from"), Models::home_folder(home.path()));
    let install = ["ocr", "install", "--from", text(&from)];
    assert_mentions(&home.fails(&install), &["PP-OCRv6_det_small.onnx", text(&from)]);
    fs::create_dir(&from).unwrap();
    Models::FILES.iter().for_each(|file| fs::write(from.join(file.name), "another model").unwrap());
    assert_mentions(&home.fails(&install), &["wrong digest"]);
    assert!(!installed.exists());

    fs::rename(from, installed).unwrap();
    for arguments in [&["ocr", "read", SHOP][..], &["doctor"]] {
        assert_mentions(&home.fails(arguments), &["wrong digest", "tapgate ocr install"]);
    }
}

#[test]
fn a_bad_download_installs_nothing() {
    let Fixture { home, .. } = &Fixture::new();
    let size = Models::FILES[0].size as usize;
    let web = Web::plain(move |path, _| match path.split('/').nth(1).unwrap() {
        "other" => response("200 OK", vec![0; size]),
        "long" => response("200 OK", vec![0; size + 1]),
        "cut" => response("200 OK", vec![0; size])[..1000].to_vec(),
        _ => response("404 Not Found", ""),
    });
    for (hub, cause) in
        [("other", "wrong digest"), ("long", "larger"), ("cut", "Cannot download"), ("gone", "404")]
    {
        let said = home.fails(&["ocr", "install", "--hub", &format!("http://{}/{hub}", web.address)]);
        assert_mentions(&said, &[cause, "--from FOLDER"]);
    }
    assert!(!Models::home_folder(home.path()).exists());
}

/// `tests/ocr/get-models FOLDER` fetches what these need.
mod models {
    use std::io::Cursor;
    use std::process::Stdio;

    use jpeg_encoder::{ColorType, Encoder};
    use serde_json::Value;
    use tapgate_ocr::{Line, Ocr};

    use super::*;
    use crate::distribution::servers::redirect;
    use crate::support::{Home, PROGRAM};

    const WIDTH: usize = 720;
    /// The lines of [`SHOP`], and the bounds in which they were drawn.
    const DRAWN: [(&str, [i32; 4]); 10] = [
        ("Potion shop", [40, 44, 296, 90]),
        ("Coins 1350", [40, 208, 201, 230]),
        ("Level 8", [520, 207, 620, 230]),
        ("A potion restores half of your health,", [40, 344, 490, 372]),
        ("and can be used once in each battle.", [40, 381, 493, 402]),
        ("Crème brûlée", [40, 527, 229, 550]),
        ("立即购买", [40, 660, 176, 694]),
        ("ゲームを始める", [40, 790, 277, 824]),
        ("Offer ends soon", [40, 933, 182, 949]),
        ("Buy", [320, 1109, 389, 1148]),
    ];

    fn models() -> Models {
        Models::within(&Models::named_folder().expect("TAPGATE_OCR_MODELS is not set")).unwrap()
    }

    fn read_files(home: &Home, files: &[&str]) -> (Output, Vec<Vec<Line>>) {
        let mut command = home.command(&[&["ocr", "read", "--json"], files].concat());
        let output = Output::of(command.env(Models::VARIABLE, models().folder()));
        let answers = output.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let lines = answers.map(|answer| {
            assert!(files.contains(&answer["file"].as_str().unwrap()));
            serde_json::from_value(answer["lines"].clone()).unwrap()
        });
        let lines = lines.collect();
        (output, lines)
    }

    fn texts(lines: &[Line]) -> Vec<&str> {
        lines.iter().map(|line| line.text.as_str()).collect()
    }

    /// [`SHOP`]'s pixels, to change.
    #[derive(Clone)]
    struct Screen(Vec<u8>);

    impl Screen {
        fn shop() -> Self {
            let mut decoder = png::Decoder::new(Cursor::new(fs::read(SHOP).unwrap()));
            decoder.set_transformations(png::Transformations::EXPAND);
            let mut reader = decoder.read_info().unwrap();
            let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
            reader.next_frame(&mut pixels).unwrap();
            Self(pixels)
        }

        fn copy(&mut self, [left, top, right, bottom]: [usize; 4], [x, y]: [usize; 2]) {
            let at = |x, y| (y * WIDTH + x) * 3;
            for row in 0..bottom - top {
                self.0.copy_within(at(left, top + row)..at(right, top + row), at(x, y + row));
            }
        }

        fn jpeg(&self, quality: u8) -> Vec<u8> {
            let (mut jpeg, height) = (Vec::new(), self.0.len() / 3 / WIDTH);
            Encoder::new(&mut jpeg, quality)
                .encode(&self.0, WIDTH as u16, height as u16, ColorType::Rgb)
                .unwrap();
            jpeg
        }
    }

    fn png(width: u32, height: u32, colours: png::ColorType, samples: &[u8]) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(colours);
        encoder.write_header().unwrap().write_image_data(samples).unwrap();
        file
    }

    #[test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    fn the_models_are_installed_from_a_server_and_mended_from_a_folder() {
        let Fixture { home, .. } = &Fixture::new();
        let web = Web::plain(|path, _| match path.split('/').collect::<Vec<_>>()[1..] {
            ["hub", kind, name] if name.contains(kind) => redirect(&format!("/store/{name}")),
            ["store", name] => response("200 OK", fs::read(models().folder().join(name)).unwrap()),
            _ => response("404 Not Found", ""),
        });
        let install = ["ocr", "install", "--hub", &format!("http://{}/hub/", web.address)];
        home.succeeds(&install);
        assert_mentions(&home.succeeds(&["ocr", "read", SHOP, "--virtual"]), &["Potion shop"]);
        let requests = web.requests();
        home.succeeds(&install);
        assert_eq!(web.requests(), requests);

        let folder = Models::home_folder(home.path());
        fs::write(folder.join(Models::FILES[1].name), "damaged").unwrap();
        home.succeeds(&["ocr", "install", "--from", text(models().folder())]);
        assert_mentions(&home.succeeds(&["doctor"]), &["the models in", "are whole"]);
        assert_eq!(fs::read_dir(folder).unwrap().count(), 2);
    }

    #[test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    fn each_language_is_read_in_order_with_close_bounds() {
        let (output, lines) = read_files(&Fixture::new().home, &[SHOP]);
        assert_eq!(output.status, 0, "{output:?}");
        assert_eq!(texts(&lines[0]), DRAWN.map(|(text, _)| text));
        for (line, (_, drawn)) in lines[0].iter().zip(DRAWN) {
            assert!(
                line.bounds.iter().zip(drawn).all(|(edge, drawn)| (edge - drawn).abs() <= 12),
                "{line:?}"
            );
        }
    }

    #[test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    fn odd_pictures_are_read_and_bad_ones_do_not_stop_the_rest() {
        let Fixture { home, .. } = &Fixture::new();
        let (shop, grey) = (Screen::shop(), png::ColorType::Grayscale);
        let title: Vec<u8> = shop.0.iter().step_by(3).take(WIDTH * 130).copied().collect();
        let turned: Vec<u8> = (0..WIDTH * 130).map(|at| title[(129 - at % 130) * WIDTH + at / 130]).collect();
        let clear: Vec<u8> = title.iter().flat_map(|&shade| [0, shade.saturating_sub(30)]).collect();
        let noise: Vec<u8> =
            (0..8192 * 3_u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
        let files = [
            ("empty", Vec::new()),
            ("wide", png(8193, 1, grey, &[0; 8193])),
            ("cut", fs::read(SHOP).unwrap()[..3000].to_vec()),
            ("headless", shop.jpeg(80)[..100].to_vec()),
            ("dot", png(1, 1, grey, &[0])),
            ("thin", png(8192, 3, grey, &noise)),
            ("grey", png(WIDTH as u32, 130, grey, &title)),
            ("clear", png(WIDTH as u32, 130, png::ColorType::GrayscaleAlpha, &clear)),
            ("turned", png(130, WIDTH as u32, grey, &turned)),
        ];
        let paths = files.map(|(name, content)| {
            let path = home.path().join(name);
            fs::write(&path, content).unwrap();
            text(&path).to_owned()
        });
        let (output, lines) = read_files(home, &paths.each_ref().map(String::as_str));
        assert_eq!(output.status, 1);
        assert_mentions(&output.stderr, &["neither a JPEG nor a PNG", "8193x1", "cut: The", "headless: The"]);
        let read: Vec<_> = lines.iter().map(|lines| texts(lines).concat()).collect();
        assert_eq!(read, ["", "", "Potion shop", "Potion shop", "Potion shop"]);
    }

    #[tokio::test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    async fn reading_again_sees_each_change_and_keeps_the_rest() {
        let (ocr, mut screen) = (Ocr::new(PROGRAM.into()), Screen::shop());
        let read = async |source, picture| ocr.read(&models(), source, picture).await.unwrap();
        let mut expected = DRAWN.map(|(text, _)| text).to_vec();
        let first = read("one", screen.jpeg(80)).await;
        assert_eq!(texts(&first), expected);

        // The 8 of the level takes the place of the 3.
        screen.copy([602, 200, 620, 240], [147, 200]);
        expected[1] = "Coins 1850";
        let second = read("one", screen.jpeg(80)).await;
        assert_eq!(texts(&second), expected);
        assert_eq!(second[2..], first[2..]);

        // Another source's picture, of another size, and a picture that is refused, disturb nothing.
        assert_eq!(
            texts(&read("two", Screen(screen.0[..WIDTH * 3 * 130].into()).jpeg(80)).await),
            expected[..1]
        );
        assert!(ocr.read(&models(), "one", b"no picture".into()).await.is_err());

        let mut check = async |expected: &[&str], part, to| {
            screen.copy(part, to);
            assert_eq!(texts(&read("one", screen.jpeg(80)).await), expected);
        };
        // A line grows into blank space.
        expected[2] = "Level 88";
        check(&expected, [602, 200, 620, 240], [620, 200]).await;
        // One line of a paragraph goes.
        expected.remove(3);
        check(&expected, [0, 440, WIDTH, 476], [0, 340]).await;
        // A line appears.
        expected.insert(5, "Level 88");
        check(&expected, [500, 200, 660, 240], [500, 520]).await;
        // Only the noise changes.
        assert_eq!(texts(&read("one", screen.jpeg(60)).await), expected);
    }

    #[test]
    #[ignore = "needs the models in TAPGATE_OCR_MODELS"]
    fn the_worker_leaves_when_its_parent_goes() {
        let Fixture { home, .. } = &Fixture::new();
        let mut command = home.command(&["ocr-worker"]);
        let mut worker =
            command.env(Models::VARIABLE, models().folder()).stdin(Stdio::piped()).spawn().unwrap();
        // This closes its stdin, as a parent's end does.
        assert!(worker.wait().unwrap().success());
    }
}
