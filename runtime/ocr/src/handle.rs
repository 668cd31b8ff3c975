//! The host's side: a task that owns the child process, and gives it one picture at a time.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use crate::worker::{Answer, Request};
use crate::{Error, Line, Models, check_length};

const LIMITS: Limits = Limits {
    // Starting again costs a fraction of a second, and staying costs the models' memory.
    idle: Duration::from_secs(60),
    // A screen full of small print takes a few seconds on a slow computer.
    reading: Duration::from_secs(30),
};
/// How many sources' last answers are kept.
const REMEMBERED: usize = 32;

/// Reads pictures in a child process, which is started on demand and ended when idle or when this is dropped.
pub struct Ocr {
    program: PathBuf,
    limits: Limits,
    jobs: Mutex<Option<mpsc::Sender<Job>>>,
    /// The latest first.
    answers: Mutex<VecDeque<Remembered>>,
}

impl Ocr {
    /// `program ocr-worker` has to call [`serve`](crate::serve). Nothing is started yet.
    pub fn new(program: PathBuf) -> Self {
        Self { program, limits: LIMITS, jobs: Mutex::default(), answers: Mutex::default() }
    }

    /// The lines of a JPEG or PNG, in reading order. Only what differs from the last picture of `source` is read.
    ///
    /// The future may be dropped at any point.
    pub async fn read(&self, models: &Models, source: &str, picture: Vec<u8>) -> Result<Vec<Line>, Error> {
        check_length(&picture)?;
        let digest = Sha256::digest(&picture).into();
        if let Some(known) = self.answers.lock().iter().find(|known| known.digest == digest) {
            return Ok(known.lines.clone());
        }
        let (reply, answer) = oneshot::channel();
        let job = Job { models: models.clone(), source: source.to_owned(), picture, reply };
        self.queue().send(job).await.map_err(Error::failed)?;
        let lines = answer.await.map_err(Error::failed)??;

        let mut answers = self.answers.lock();
        answers.retain(|known| known.source != source);
        answers.push_front(Remembered { source: source.to_owned(), digest, lines: lines.clone() });
        answers.truncate(REMEMBERED);
        Ok(lines)
    }

    fn queue(&self) -> mpsc::Sender<Job> {
        let mut jobs = self.jobs.lock();
        // The task has gone if the async runtime of an earlier caller has.
        jobs.take_if(|jobs| jobs.is_closed());
        let start = || {
            let (jobs, waiting) = mpsc::channel(1);
            tokio::spawn(run_jobs(self.program.clone(), self.limits, waiting));
            jobs
        };
        jobs.get_or_insert_with(start).clone()
    }
}

#[derive(Clone, Copy)]
struct Limits {
    idle: Duration,
    reading: Duration,
}

struct Remembered {
    source: String,
    digest: [u8; 32],
    lines: Vec<Line>,
}

struct Job {
    models: Models,
    source: String,
    picture: Vec<u8>,
    reply: oneshot::Sender<Result<Vec<Line>, Error>>,
}

async fn run_jobs(program: PathBuf, limits: Limits, mut jobs: mpsc::Receiver<Job>) {
    let mut worker = None;
    loop {
        let next =
            if worker.is_some() { timeout(limits.idle, jobs.recv()).await } else { Ok(jobs.recv().await) };
        match next {
            Ok(Some(job)) if job.reply.is_closed() => {}
            Ok(Some(job)) => {
                let answer = timeout(limits.reading, run_job(&program, &mut worker, &job)).await;
                // Its caller may have stopped waiting.
                let _ = job.reply.send(answer.unwrap_or(Err(Error::TimedOut(limits.reading.as_secs()))));
            }
            Ok(None) => return,
            Err(_) => worker = None,
        }
    }
}

/// A worker is put back only once it has answered, so one that hangs or fails halfway is dropped.
async fn run_job(program: &Path, kept: &mut Option<Worker>, job: &Job) -> Result<Vec<Line>, Error> {
    if let Some(mut worker) = kept.take().filter(|worker| worker.models == job.models)
        && let Ok(answer) = worker.ask(job).await
    {
        *kept = Some(worker);
        return answer.map_err(Error::Reported);
    }
    let mut worker = Worker::start(program, &job.models)
        .map_err(|error| Error::Failed(format!("cannot start {}: {error}", program.display())))?;
    let answer =
        worker.ask(job).await.map_err(|error| Error::Failed(format!("its process ended ({error})")))?;
    *kept = Some(worker);
    answer.map_err(Error::Reported)
}

struct Worker {
    models: Models,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Killed when dropped.
    _process: Child,
}

impl Worker {
    fn start(program: &Path, models: &Models) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.arg("ocr-worker").env(Models::VARIABLE, &models.folder);
        #[cfg(windows)]
        command.creation_flags(0x0800_0000); // CREATE_NO_WINDOW
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { models: models.clone(), input, output: BufReader::new(output), _process: process })
    }

    async fn ask(&mut self, job: &Job) -> io::Result<Answer> {
        let request = Request { source: job.source.clone(), length: job.picture.len() as u64 };
        self.input.write_all((serde_json::to_string(&request)? + "\n").as_bytes()).await?;
        self.input.write_all(&job.picture).await?;
        self.input.flush().await?;
        let mut line = String::new();
        if self.output.read_line(&mut line).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(serde_json::from_str(&line)?)
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::pin::pin;
    use std::task::{Context, Waker};

    use super::*;

    const NEVER: Duration = Duration::from_secs(3600);
    const PATIENT: Limits = Limits { idle: NEVER, reading: NEVER };

    fn stand_in(limits: Limits) -> Ocr {
        Ocr { limits, ..Ocr::new(concat!(env!("CARGO_MANIFEST_DIR"), "/stand-in-worker").into()) }
    }

    /// The process that answered, and its count of pictures with the word.
    async fn read(ocr: &Ocr, word: &str) -> Result<(String, String), Error> {
        let lines =
            ocr.read(&Models { folder: "models".into() }, "phone", format!("{word}\n").into()).await?;
        Ok(lines[0].text.split_once(' ').map(|(process, rest)| (process.into(), rest.into())).unwrap())
    }

    async fn wait_for_end(process: &str) {
        let mut probe = Command::new("sh");
        probe.args(["-c", r#"kill -0 "$0""#, process]);
        let wait = async {
            while probe.output().await.unwrap().status.success() {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        timeout(Duration::from_secs(120), wait).await.expect("the process stays");
    }

    #[tokio::test]
    async fn one_process_serves_and_the_same_picture_is_not_sent_twice() {
        let ocr = stand_in(PATIENT);
        let (process, first) = read(&ocr, "a").await.unwrap();
        assert_eq!((first.as_str(), read(&ocr, "a").await.unwrap().1.as_str()), ("1 a", "1 a"));
        assert_eq!(read(&ocr, "refuse").await.unwrap_err().to_string(), "It is refused.");
        assert_eq!(read(&ocr, "b").await.unwrap(), (process.clone(), "3 b".into()));
        drop(ocr);
        wait_for_end(&process).await;
    }

    #[tokio::test]
    async fn a_process_that_dies_is_replaced() {
        let ocr = stand_in(PATIENT);
        let (process, _) = read(&ocr, "a").await.unwrap();
        assert!(
            Command::new("sh").args(["-c", r#"kill -9 "$0""#, &process]).status().await.unwrap().success()
        );
        assert_eq!(read(&ocr, "b").await.unwrap().1, "1 b");
        assert!(read(&ocr, "die").await.unwrap_err().to_string().contains("its process ended"));
        assert_eq!(read(&ocr, "c").await.unwrap().1, "1 c");
    }

    #[tokio::test]
    async fn an_idle_process_is_ended() {
        let ocr = stand_in(Limits { idle: Duration::from_millis(1), ..PATIENT });
        wait_for_end(&read(&ocr, "a").await.unwrap().0).await;
        assert_eq!(read(&ocr, "b").await.unwrap().1, "1 b");
    }

    #[tokio::test]
    async fn a_process_that_hangs_is_given_up() {
        let ocr = stand_in(Limits { reading: Duration::from_millis(50), ..PATIENT });
        assert!(matches!(read(&ocr, "hang").await, Err(Error::TimedOut(_))));
    }

    #[tokio::test]
    async fn a_cancelled_reading_leaves_no_answer_for_the_next() {
        let ocr = stand_in(PATIENT);
        let (process, _) = read(&ocr, "a").await.unwrap();
        // Dropped while it waits its turn, and then at later and later points of the exchange.
        for turns in 0..5 {
            {
                let mut reading = pin!(read(&ocr, "cancelled"));
                assert!(reading.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
                for _ in 0..turns {
                    tokio::task::yield_now().await;
                }
            }
            let (same, answer) = read(&ocr, &format!("next{turns}")).await.unwrap();
            assert!(same == process && answer.ends_with(&format!("next{turns}")), "{answer}");
        }
    }
}
