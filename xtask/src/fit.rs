//! Fits the weights by which screens are recognised, and scores the fit on each app while that app is left out.

mod captures;

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use tapgate_recognition::{DOUBTS, Distances, Model, PARTS, Signature};

use captures::App;

const WEIGHTS: &str = "tools/learn/recognition/src/weights.rs";
const SEED: u64 = 1;

/// How many orders of visits each screen is learned in, and each app is scored in besides its own.
const ORDERS: usize = 8;

/// Pulls the weights toward zero, which spreads them over the parts.
const SHRINKING: f32 = 0.25;
const ROUNDS: usize = 60;

struct Example {
    distances: Distances,
    is_same: bool,
}

/// Pairs of captures of one app.
#[derive(Default)]
struct Score {
    same: u32,
    recognised: u32,
    different: u32,
    merged: u32,
}

/// Each folder holds `APP/SCREEN/*.xml`.
pub fn run(folders: &[&str]) -> Result<()> {
    let folders = if folders.is_empty() { &["../shared/sets/identity"] } else { folders };
    let mut apps = Vec::new();
    for folder in folders {
        apps.extend(captures::read(&crate::root().join(Path::new(folder)))?);
    }
    ensure!(apps.len() > 1, "a fit needs at least two apps, each as APP/SCREEN/*.xml");
    let mut random = fastrand::Rng::with_seed(SEED);
    let examples: Vec<Vec<Example>> = apps.iter().map(|app| examples(app, &mut random)).collect();
    let all_but = |left_out: Option<usize>| {
        let kept = examples.iter().enumerate().filter(|(app, _)| Some(*app) != left_out);
        fit(&kept.flat_map(|(_, examples)| examples).collect::<Vec<_>>())
    };
    let (mut in_order, mut shuffled) = (Score::default(), Score::default());
    for (number, app) in apps.iter().enumerate() {
        let (model, mut captures, mut own) = (all_but(Some(number)), app.captures(), Score::default());
        own.add(&model, &captures);
        println!("{}: {own}", app.name);
        in_order.add(&model, &captures);
        for _ in 0..ORDERS {
            random.shuffle(&mut captures);
            shuffled.add(&model, &captures);
        }
    }
    println!("With each app left out in turn: {in_order}\nThe same, in {ORDERS} shuffled orders: {shuffled}");
    Ok(std::fs::write(crate::root().join(WEIGHTS), source(&all_but(None))?)?)
}

/// Each screen, as known after some visits, against every capture that those visits did not include. Pairs that a
/// heading or a tab would tell apart count too, since other apps do not mark theirs.
fn examples(app: &App, random: &mut fastrand::Rng) -> Vec<Example> {
    let mut examples = Vec::new();
    for (screen, visits) in app.screens.iter().enumerate() {
        let mut visits: Vec<&Signature> = visits.iter().collect();
        for _ in 0..ORDERS {
            random.shuffle(&mut visits);
            let visited = &visits[..random.usize(1..visits.len().max(2))];
            let mut known = visited[0].clone();
            visited.iter().for_each(|visit| known.learn(visit));
            for (other, capture) in app.captures() {
                if !visited.iter().any(|visit| std::ptr::eq(*visit, capture)) {
                    examples.push(Example { distances: known.distances(capture), is_same: other == screen });
                }
            }
        }
    }
    examples
}

/// Logistic regression by Newton's steps on one weight at a time, none of which may go below zero. The limit
/// is where the odds are even.
fn fit(examples: &[&Example]) -> Model {
    let mut weights: Distances = [0.0; _];
    let mean = |column: usize| {
        examples.iter().map(|example| example.distances[column]).sum::<f32>() / examples.len() as f32
    };
    let means: Distances = std::array::from_fn(mean);
    // Measured from their means, the distances hardly pull on the limit, and the steps converge sooner.
    let centred =
        |column: usize| examples.iter().map(|example| means[column] - example.distances[column]).collect();
    let columns: Vec<Vec<f32>> = (0..weights.len()).map(centred).chain([vec![1.0; examples.len()]]).collect();
    let (mut log_odds, mut base) = (vec![0.0_f32; examples.len()], 0.0);
    for _ in 0..ROUNDS {
        let unknowns = weights.iter_mut().map(|weight| (weight, SHRINKING * ORDERS as f32, 0.0));
        for ((weight, shrinking, least), column) in unknowns.chain([(&mut base, 0.0, f32::MIN)]).zip(&columns)
        {
            let (mut slope, mut curvature) = (-shrinking * *weight, shrinking);
            for ((example, odds), value) in examples.iter().zip(&log_odds).zip(column) {
                let chance = 1.0 / (1.0 + (-odds).exp());
                slope += (f32::from(example.is_same) - chance) * value;
                curvature += chance * (1.0 - chance) * value * value;
            }
            let step = (slope / curvature).clamp(-1.0, 1.0).max(least - *weight);
            *weight += step;
            log_odds.iter_mut().zip(column).for_each(|(odds, value)| *odds += step * value);
        }
    }
    let model = Model { limit: 0.0, weights };
    Model { limit: base + model.weigh(&means), ..model }
}

fn source(model: &Model) -> Result<String> {
    let mut text = format!(
        "//! Written by `cargo xtask fit`.\n\nuse crate::Model;\n\n#[rustfmt::skip]\npub const FITTED: Model = Model {{\n    \
         limit: {:.2},\n    weights: [\n",
        model.limit
    );
    let (of_parts, of_doubts) = model.weights.split_at(2 * PARTS.len());
    for ([lesser, greater], part) in of_parts.as_chunks().0.iter().zip(PARTS) {
        writeln!(text, "        {lesser:.2}, {greater:.2}, // {part}")?;
    }
    for (weight, doubt) in of_doubts.iter().zip(DOUBTS) {
        writeln!(text, "        {weight:.2}, // {doubt}")?;
    }
    Ok(text + "    ],\n};\n")
}

impl Score {
    fn add(&mut self, model: &Model, captures: &[(usize, &Signature)]) {
        let ids = model.group(captures.iter().map(|(_, capture)| *capture));
        for (place, ((screen, _), id)) in captures.iter().zip(&ids).enumerate() {
            for ((other, _), other_id) in captures[..place].iter().zip(&ids) {
                let (pairs, joined) = if screen == other {
                    (&mut self.same, &mut self.recognised)
                } else {
                    (&mut self.different, &mut self.merged)
                };
                *pairs += 1;
                *joined += u32::from(id == other_id);
            }
        }
    }
}

impl std::fmt::Display for Score {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { same, recognised, different, merged } = *self;
        let percent = |count: u32, of: u32| 100.0 * f64::from(count) / f64::from(of.max(1));
        write!(formatter, "{recognised} of {same} recognised ({:.1}%), ", percent(recognised, same))?;
        write!(formatter, "{merged} of {different} merged ({:.2}%)", percent(merged, different))
    }
}
