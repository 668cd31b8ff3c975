//! Reading text: labels found and time taken beside RapidOCR, and reading again after a change.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jpeg_encoder::{ColorType, Encoder};
use serde_json::Value;
use tapgate_ocr::{Models, Ocr};
use zune_jpeg::JpegDecoder;

use super::harness::{milliseconds, program, rig, stdout_of};
use super::list_misses;
use crate::{command, root, run as run_command, target};

/// The latest for which onnxruntime is built.
const PEERS_PYTHON: &str = "python3.14";

pub fn run() -> Result<()> {
    let Some(sets) = rig::shared("sets") else { return Ok(()) };
    let folder = Models::named_folder().unwrap_or_else(|| target().join("tmp/ocr"));
    run_command(command(root().join("tests/ocr/get-models")).arg(&folder))?;
    let models = Models::within(&folder).context("the models are missing")?;
    let again = tokio::runtime::Runtime::new()?.block_on(read_again(&sets.join("text"), &models));
    list_misses([("reading again", again), ("beside RapidOCR", beside_peer(&sets, &models))])
}

fn beside_peer(sets: &Path, models: &Models) -> Result<()> {
    let venv = target().join("tmp/rapidocr");
    run_command(command(PEERS_PYTHON).args(["-m", "venv"]).arg(&venv))?;
    run_command(command(venv.join("bin/pip")).args([
        "install",
        "--quiet",
        "rapidocr==3.10.0",
        "onnxruntime",
    ]))?;
    let score = |name: &str, flags: &[&str]| -> Result<(f64, f64)> {
        let mut score = command(venv.join("bin/python"));
        score.arg(sets.join("score")).arg("text").args(flags);
        let printed = stdout_of(score.env("TAPGATE", program()?).env(Models::VARIABLE, models.folder()))?;
        print!("{name:10}{printed}");
        let scores: Value = serde_json::from_str(&printed)?;
        scores["found"].as_f64().zip(scores["seconds a screen"].as_f64()).context("a score is missing")
    };
    let ((found, seconds), (peer_found, peer_seconds)) =
        (score("tapgate", &[])?, score("RapidOCR", &["--peer"])?);
    ensure!(found >= peer_found, "it finds {found} labels, and RapidOCR {peer_found}");
    ensure!(seconds * 2.0 <= peer_seconds, "it is only {:.1}x faster", peer_seconds / seconds);
    Ok(())
}

/// Each JPEG of the set, then the same with a tenth of its rows replaced by others, and then that again.
async fn read_again(set: &Path, models: &Models) -> Result<()> {
    let mut files = fs::read_dir(set)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<PathBuf>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jpg"));
    files.sort();
    let ocr = Ocr::new(program()?.into());
    let start = Instant::now();
    ocr.read(models, "start", fs::read(root().join("tests/ocr/shop.png"))?).await?;
    println!("Starting, and reading a picture of ten lines: {:.0} ms", milliseconds(start.elapsed()));

    let mut totals = [Duration::ZERO; 3];
    for (number, file) in files.iter().enumerate() {
        let [before, after] = with_change(&fs::read(file)?, number % 10)?;
        for (total, picture) in totals.iter_mut().zip([before, after.clone(), after]) {
            let start = Instant::now();
            ocr.read(models, &number.to_string(), picture).await?;
            *total += start.elapsed();
        }
    }
    let [first, changed, same] = totals.map(|total| milliseconds(total) / files.len() as f64);
    println!(
        "Means of {}: {first:.0} ms at first, {changed:.0} ms after a change, {same:.1} ms after none",
        files.len()
    );
    ensure!(changed * 5.0 <= first, "it is only {:.1}x faster than a first reading", first / changed);
    Ok(())
}

/// The picture, and the picture with one tenth replaced by the tenth half a screen away.
fn with_change(jpeg: &[u8], tenth: usize) -> Result<[Vec<u8>; 2]> {
    let mut decoder = JpegDecoder::new(Cursor::new(jpeg));
    let mut pixels = decoder.decode()?;
    let (width, height) = decoder.dimensions().context("a JPEG has no size")?;
    let encode = |pixels: &[u8]| -> Result<Vec<u8>> {
        let mut jpeg = Vec::new();
        Encoder::new(&mut jpeg, 80).encode(pixels, width.try_into()?, height.try_into()?, ColorType::Rgb)?;
        Ok(jpeg)
    };
    let before = encode(&pixels)?;
    let (length, other) = (height / 10 * width * 3, (tenth + 5) % 10);
    pixels.copy_within(other * length..(other + 1) * length, tenth * length);
    Ok([before, encode(&pixels)?])
}
