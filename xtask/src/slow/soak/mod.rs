//! Many phones and clients on one host for a long time, half of it with each driver.

mod seat;
mod witness;

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use self::seat::{Outcome, ROUND, Seat};
use super::harness::rig::{self, Phone};
use super::harness::{Home, Host, joined, median, percentile};
use super::list_misses;

const PHONES: usize = 16;
const SEATS_A_PHONE: usize = 4;
const SECONDS: u64 = 600;
const HUNG: Phone = Phone(1);

/// Between one client's calls: about what a model takes.
const PACE: Duration = Duration::from_secs(4);

const MOST_IDLE_KILOBYTES: u64 = 2000;
/// Room for the database's page cache to fill, and for the allocator's noise.
const MOST_GROWTH_PERCENT: u64 = 10;
/// Room for calls in flight; less than one for each phone.
const MOST_EXTRA_DESCRIPTORS: usize = 8;
const LATEST_FAILURE: Duration = Duration::from_secs(8);
const LATEST_RECOVERY: Duration = Duration::from_secs(30);
/// Beside a hung phone, a percentile may be half as long again, and this much more. Waiting for it would cost seconds.
const JITTER: Duration = Duration::from_millis(50);

pub fn run() -> Result<()> {
    if rig::shared("rig/rig").is_none() {
        return Ok(());
    }
    let helper = rig::built_helper()?;
    rig::enter("soak", &["--phones", &PHONES.to_string(), "--app-process", &helper.to_string_lossy()])
}

pub fn inside_rig() -> Result<()> {
    let seconds = std::env::var("SOAK_SECONDS").map_or(Ok(SECONDS), |seconds| seconds.parse());
    let length = Duration::from_secs(seconds.context("SOAK_SECONDS is not a number of seconds")?);
    let clients = PHONES * SEATS_A_PHONE;
    println!(
        "{clients} clients on {PHONES} phones, for {length:?}. Each calls every {PACE:?} ({:.0} calls a second in \
         all), at the same instant as its phone's other clients.",
        clients as f64 / PACE.as_secs_f64()
    );
    list_misses(["helper", "shell"].map(|driver| (driver, soak(driver, length / 2))))
}

/// A time in which every client calls at its pace.
struct Stretch {
    /// Of the calls to phones that were meant to answer.
    times: Vec<Duration>,
    to_hung_phone: Vec<Outcome>,
    failures: Vec<String>,
    /// What the phones saw and their clients did not ask for.
    strays: Vec<String>,
    /// The least of the samples: a leak raises that, and a screenshot in flight does not.
    kilobytes: u64,
    descriptors: usize,
}

fn soak(driver: &str, length: Duration) -> Result<()> {
    println!("\nWith the {driver} driver:");
    let home = Home::on_rig()?;
    home.configure(&format!("driver = \"{driver}\""))?;
    let (with_one, with_all) = idle_sizes(&home)?;
    let idle = with_all.saturating_sub(with_one) / (PHONES as u64 - 1);
    let host = home.host()?;
    let seats = phones().flat_map(|phone| (0..SEATS_A_PHONE).map(move |place| (phone, place)));
    let mut seats =
        seats.map(|(phone, place)| Seat::take(&home, phone, place)).collect::<Result<Vec<_>>>()?;

    let early = Stretch::run(&mut seats, &host, length * 3 / 10, None)?;
    let helpers = helpers_running()?;
    let hung = Stretch::run(&mut seats, &host, length * 2 / 10, Some(HUNG))?;
    let recovery = recover(&home)?;
    let late = Stretch::run(&mut seats, &host, length * 5 / 10, None)?;

    let all = [&early, &hung, &late];
    let failures: Vec<_> = all.iter().flat_map(|stretch| &stretch.failures).collect();
    let strays: Vec<_> = all.iter().flat_map(|stretch| &stretch.strays).collect();
    let calls: usize = all.iter().map(|stretch| stretch.times.len()).sum();
    let [calm, beside] = [[&early.times[..], &late.times].concat(), hung.times.clone()]
        .map(|times| [median(&times), percentile(&times, 95)]);
    let refused = hung.to_hung_phone.iter().filter(|outcome| outcome.is_error).count();
    let slowest = hung.to_hung_phone.iter().map(|outcome| outcome.took).max().unwrap_or_default();
    let bars = [
        (
            "driver",
            format!("{helpers} helpers ran early, {} at the end", helpers_running()?),
            helpers == if driver == "helper" { PHONES as u64 } else { 0 },
        ),
        (
            "failed calls",
            format!("{} of {calls}{}", failures.len(), first_few(&failures)),
            failures.is_empty(),
        ),
        ("misrouted or interleaved", format!("{}{}", strays.len(), first_few(&strays)), strays.is_empty()),
        (
            "memory",
            format!("{} KB early, {} KB at the end", early.kilobytes, late.kilobytes),
            late.kilobytes * 100 <= early.kilobytes * (100 + MOST_GROWTH_PERCENT),
        ),
        (
            "descriptors",
            format!("{} early, {} at the end", early.descriptors, late.descriptors),
            late.descriptors <= early.descriptors + MOST_EXTRA_DESCRIPTORS,
        ),
        (
            "each idle phone",
            format!("{idle} KB ({with_one} KB with one, {with_all} KB with all)"),
            idle < MOST_IDLE_KILOBYTES,
        ),
        (
            "median, 95th percentile",
            format!("{calm:.1?}; {beside:.1?} beside a hung phone"),
            calm.iter().zip(beside).all(|(calm, beside)| beside <= *calm * 3 / 2 + JITTER),
        ),
        (
            "the hung phone",
            format!(
                "{refused} of {} calls failed, the slowest in {slowest:.2?}; it was back in {recovery:.1?}",
                hung.to_hung_phone.len()
            ),
            refused == hung.to_hung_phone.len() && slowest < LATEST_FAILURE,
        ),
    ];
    list_misses(bars.map(|(name, figures, is_met)| {
        println!("  {name:26}{figures}");
        (name, is_met.then_some(()).context(figures))
    }))
}

impl Stretch {
    fn run(seats: &mut [Seat], host: &Host, length: Duration, hung: Option<Phone>) -> Result<Self> {
        phones().try_for_each(witness::reset)?;
        hung.map(|phone| phone.ask(&json!({"op": "quirks", "names": ["hung"]}))).transpose()?;
        let began = Instant::now();
        let (outcomes, samples) = std::thread::scope(|scope| {
            let calling = seats.iter_mut().map(|seat| {
                let first = began + PACE * (seat.phone.0 - 1) as u32 / PHONES as u32;
                scope.spawn(move || keep_pace(seat, first, began + length))
            });
            let calling: Vec<_> = calling.collect();
            // The last third, by when the clients' own start has been paid for.
            sleep(length * 2 / 3);
            let samples = (0..20).map(|_| {
                sleep(length / 60);
                Ok((host.kilobytes()?, host.descriptors()?))
            });
            let samples = samples.collect::<Result<(Vec<_>, Vec<_>)>>();
            (calling.into_iter().map(joined).collect::<Result<Vec<_>>>(), samples)
        });
        let (to_hung_phone, others): (Vec<_>, Vec<_>) =
            outcomes?.into_iter().flatten().partition(|outcome| Some(outcome.phone) == hung);
        let audits = phones().filter(|phone| Some(*phone) != hung).filter_map(|phone| {
            Some(format!("phone {}: {:#}", phone.0, witness::audit(phone, &others).err()?))
        });
        let (mut kilobytes, mut descriptors) = samples?;
        // On a busy machine, every sample so far may have had calls in flight.
        kilobytes.push(host.kilobytes()?);
        descriptors.push(host.descriptors()?);
        Ok(Self {
            times: others.iter().map(|outcome| outcome.took).collect(),
            failures: others.iter().filter_map(|outcome| outcome.problem.clone()).collect(),
            strays: audits.collect(),
            to_hung_phone,
            kilobytes: kilobytes.into_iter().min().unwrap_or_default(),
            descriptors: descriptors.into_iter().min().unwrap_or_default(),
        })
    }
}

/// A client whose call outlasts its pace skips the turns that it missed.
fn keep_pace(seat: &mut Seat, first: Instant, end: Instant) -> Result<Vec<Outcome>> {
    let turns = (0..).map(|turn| first + PACE * turn).take_while(|turn| *turn < end);
    let turns = turns.filter(|turn| *turn == first || *turn > Instant::now());
    let outcomes = turns.map(|turn| {
        sleep(turn.saturating_duration_since(Instant::now()));
        seat.act()
    });
    outcomes.collect()
}

/// The resting host's kilobytes with one phone attached, and with all. Each phone has been used.
fn idle_sizes(home: &Home) -> Result<(u64, u64)> {
    let use_phone = |phone| {
        witness::reset(phone)?;
        wait_until_back(home, phone)?;
        let mut seat = Seat::take(home, phone, 0)?;
        ROUND.iter().try_for_each(|_| seat.warm_up())
    };
    let resting = || {
        sleep(Duration::from_secs(2));
        home.host()?.kilobytes()
    };
    phones().skip(1).try_for_each(|phone| rig::adb(&["disconnect", &phone.serial()]))?;
    // Several times, so that what only the first calls cost is not put down to the other phones.
    (0..4).try_for_each(|_| use_phone(Phone(1)))?;
    let one = resting()?;
    for phone in phones().skip(1) {
        rig::adb(&["connect", &phone.serial()])?;
        use_phone(phone)?;
    }
    Ok((one, resting()?))
}

fn recover(home: &Home) -> Result<Duration> {
    HUNG.ask(&json!({"op": "quirks", "names": []}))?;
    let took = wait_until_back(home, HUNG)?;
    // Input that the phone held while it hung may land now, and belongs to no later call.
    sleep(Duration::from_secs(1));
    Ok(took)
}

fn wait_until_back(home: &Home, phone: Phone) -> Result<Duration> {
    let (mut client, began) = (home.client(&["--device", &phone.serial()])?, Instant::now());
    while let Err(error) = client.warm_up("screen", &json!({})) {
        ensure!(began.elapsed() < LATEST_RECOVERY, "phone {} does not answer: {error:#}", phone.0);
        sleep(Duration::from_millis(100));
    }
    Ok(began.elapsed())
}

fn helpers_running() -> Result<u64> {
    let count =
        |phone: Phone| phone.ask(&json!({"op": "state"}))?["residents"].as_u64().context("no residents");
    phones().map(count).sum()
}

fn phones() -> impl Iterator<Item = Phone> {
    (1..=PHONES).map(Phone)
}

fn first_few(problems: &[&String]) -> String {
    problems.iter().take(3).map(|problem| format!("\n    {problem}")).collect()
}
