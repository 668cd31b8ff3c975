//! Which tests the paths stand for, in which order, and what is wrong with them. It follows Maestro's workspaces.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use globset::{GlobBuilder, GlobSet};
use tapgate_flows::journal::Source;
use tapgate_flows::{Files, Problem, Variables, Workspace, paths};
use tapgate_runtime::text::quoted;

use super::Options;
use crate::commands::learned::routine_file;
use crate::input::read_text;

/// Far more than any flow or script, and read in a moment.
const LARGEST_FILE: u64 = 4 << 20;

/// The endings that Maestro takes for media. Only such a file is read from outside the suite's folders.
const MEDIA: [&str; 5] = ["png", "jpg", "jpeg", "gif", "mp4"];

#[derive(Default)]
pub struct Suite {
    /// A phone takes one batch at a time. Only the flows of `flowsOrder` share one.
    pub batches: Vec<Vec<Test>>,
    pub stops_on_failure: bool,
    pub output_folder: Option<PathBuf>,
    /// The pictures and videos that the flows add to the phone.
    pub media: BTreeSet<PathBuf>,
    pub files: usize,
    pub problems: BTreeSet<Problem>,
    pub warnings: BTreeSet<Problem>,
}

pub struct Test {
    pub name: String,
    /// Absolute.
    pub path: String,
    pub properties: Variables,
    pub source: Source,
    pub tags: Vec<String>,
    findings: tapgate_flows::Findings,
}

/// Keeps what it has read, for the pack.
struct Disk<'a> {
    texts: BTreeMap<String, String>,
    media: &'a mut BTreeSet<PathBuf>,
}

impl Suite {
    pub fn read(options: &Options) -> Self {
        let mut suite = Self::default();
        if let Err(error) = suite.plan(options) {
            let whole = |error: anyhow::Error| Problem {
                path: options.paths[0].display().to_string(),
                line: 0,
                message: format!("{error:#}"),
            };
            suite.problems.insert(error.downcast().unwrap_or_else(whole));
        }
        for problems in [&mut suite.problems, &mut suite.warnings] {
            *problems = problems
                .iter()
                .map(|problem| Problem { path: shown(&problem.path), ..problem.clone() })
                .collect();
        }
        suite
    }

    fn plan(&mut self, options: &Options) -> Result<()> {
        let is_config = |path: &Path| path.file_stem().is_some_and(|stem| stem == "config") && is_yaml(path);
        let configs =
            options.paths.iter().flat_map(|path| ["config.yaml", "config.yml"].map(|name| path.join(name)));
        let config = options.config.clone().or_else(|| configs.into_iter().find(|config| config.is_file()));
        let workspace =
            config.as_deref().map(|config| self.workspace(config)).transpose()?.unwrap_or_default();
        let mut files = Vec::new();
        for path in &options.paths {
            match path.is_dir() {
                true => files.extend(selected(path, &workspace)?),
                // A shell's `*.yaml` gives the config too.
                false if options.paths.len() > 1 && is_config(path) => {}
                false => files.push(text_of(path)?),
            }
        }
        let mut seen = BTreeSet::new();
        files.retain(|path| seen.insert(path.clone()));
        let mut tests = Vec::new();
        for path in &files {
            match self.test(path, options) {
                Ok(test) => tests.extend(test),
                Err(problem) => drop(self.problems.insert(problem)),
            }
        }
        self.files = tests.len() + self.problems.len();
        ensure!(
            self.files > 0,
            "It holds no flow. Only a folder's own files count, unless `flows` in its config.yaml names more."
        );

        let has = |test: &Test, given: &[String], configured: &[String]| {
            test.tags.iter().any(|tag| given.contains(tag) || configured.contains(tag))
        };
        let includes_all = options.include_tags.is_empty() && workspace.include_tags.is_empty();
        tests.retain(|test| includes_all || has(test, &options.include_tags, &workspace.include_tags));
        tests.retain(|test| !has(test, &options.exclude_tags, &workspace.exclude_tags));
        ensure!(
            !tests.is_empty() || !self.problems.is_empty(),
            "The tags leave no test to run. Check `--include-tags`, `--exclude-tags` and config.yaml."
        );
        self.arrange(tests, &workspace, options.shard)
    }

    fn workspace(&mut self, config: &Path) -> Result<Workspace> {
        let path = text_of(config)?;
        let text =
            read_text(config, LARGEST_FILE).with_context(|| format!("Cannot read {}", config.display()))?;
        let workspace = Workspace::read(&path, &text)?;
        let unknown = workspace
            .unknown
            .iter()
            .map(|(line, key)| (*line, format!("{} is no key of a config, and does nothing.", quoted(key))));
        self.warnings.extend(unknown.map(|(line, message)| Problem { path: path.clone(), line, message }));
        self.stops_on_failure = workspace.stops_on_failure;
        self.output_folder = workspace.output_folder.as_ref().map(PathBuf::from);
        Ok(workspace)
    }

    /// None for a file that was found in a folder and is no test.
    fn test(&mut self, path: &str, options: &Options) -> Result<Option<Test>, Problem> {
        let mut disk = Disk { texts: BTreeMap::new(), media: &mut self.media };
        let whole = |message: String| Problem { path: path.into(), line: 0, message };
        let text = disk.text(path).map_err(whole)?;
        let was_named = || options.paths.iter().any(|named| text_of(named).is_ok_and(|named| named == path));
        if options.is_one_routine || Path::new(path).extension().is_some_and(|ending| ending == "toml") {
            if !text.replace([' ', '\t'], "").contains("[[step]]") && !was_named() {
                return Ok(None);
            }
            let routine =
                routine_file::read(&text, Path::new(path)).map_err(|error| whole(error.to_string()))?;
            let (name, (properties, tags, findings)) =
                (routine["name"].as_str().unwrap_or_default().into(), Default::default());
            return Ok(Some(Test {
                name,
                path: path.into(),
                properties,
                source: Source::Routine(routine),
                tags,
                findings,
            }));
        }
        if Workspace::is_in(&text) && !was_named() {
            return Ok(None);
        }
        let (flow, findings) = tapgate_flows::read(path, &mut disk)?;
        let (name, properties, tags) = (flow.name().into(), flow.properties.clone(), flow.tags.clone());
        Ok(Some(Test {
            name,
            path: path.into(),
            properties,
            source: Source::Flow(disk.texts),
            tags,
            findings,
        }))
    }

    fn arrange(
        &mut self,
        mut tests: Vec<Test>,
        workspace: &Workspace,
        shard: Option<(usize, usize)>,
    ) -> Result<()> {
        let mut ordered = Vec::new();
        for name in &workspace.order {
            // As in Maestro, the order holds up to the first flow that is not there.
            let Some(place) = tests.iter().position(|test| test.name == *name) else {
                let is_needed =
                    ordered.is_empty() && tests.iter().any(|test| workspace.order.contains(&test.name));
                ensure!(
                    !is_needed || !self.problems.is_empty(),
                    "`flowsOrder` begins with {}, which is not among the flows. Correct it.",
                    quoted(name)
                );
                let message = format!(
                    "`flowsOrder` names {}, which is not among the flows that run, so the order ends there.",
                    quoted(name)
                );
                self.warnings.insert(Problem { path: "config.yaml".into(), line: 0, message });
                break;
            };
            ordered.push(tests.remove(place));
        }
        let batches = [ordered]
            .into_iter()
            .filter(|batch| !batch.is_empty())
            .chain(tests.into_iter().map(|test| vec![test]));
        let (part, parts) = shard.unwrap_or((1, 1));
        self.batches = batches.skip(part - 1).step_by(parts).collect();
        for Test { findings, .. } in self.batches.iter_mut().flatten() {
            self.problems.extend(findings.unsupported.drain(..));
            self.warnings.extend(findings.warnings.drain(..));
        }
        Ok(())
    }
}

impl Files for Disk<'_> {
    fn text(&mut self, path: &str) -> Result<String, String> {
        existing(path)?;
        if !self.texts.contains_key(path) {
            let text = read_text(Path::new(path), LARGEST_FILE).map_err(|error| format!("{error:#}"))?;
            self.texts.insert(path.into(), text);
        }
        Ok(self.texts[path].clone())
    }

    fn check(&mut self, path: &str) -> Result<(), String> {
        let real = existing(path)?;
        let ending = real.extension().unwrap_or_default().to_ascii_lowercase();
        self.media.extend(MEDIA.iter().any(|known| ending == *known).then_some(real));
        Ok(())
    }
}

fn existing(path: &str) -> Result<PathBuf, &'static str> {
    Path::new(path).canonicalize().ok().filter(|real| real.is_file()).ok_or("There is no such file.")
}

/// The flows and routines of a folder that the workspace's globs name, sorted.
fn selected(folder: &Path, workspace: &Workspace) -> Result<Vec<String>> {
    let globs = workspace.flows.clone().unwrap_or(vec!["*".into()]);
    let set = |leaves_out: bool| -> Result<GlobSet> {
        let globs = globs
            .iter()
            .filter(|glob| glob.starts_with('!') == leaves_out)
            .map(|glob| glob.trim_start_matches('!'));
        let built =
            globs.flat_map(as_in_java).map(|glob| GlobBuilder::new(&glob).literal_separator(true).build());
        Ok(GlobSet::new(built.collect::<Result<Vec<_>, _>>().context("A pattern of `flows` is wrong")?)?)
    };
    let (wanted, unwanted) = (set(false)?, set(true)?);
    if wanted.is_empty() {
        bail!("`flows` has no pattern that names flows. Add one, such as \"*\".");
    }
    let (mut found, mut waiting) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(inner) = waiting.pop() {
        for entry in std::fs::read_dir(folder.join(&inner))
            .with_context(|| format!("Cannot list {}", folder.join(&inner).display()))?
        {
            let (entry, goes_deeper) = (entry?, workspace.flows.is_some());
            let path = inner.join(entry.file_name());
            let is_test = path.extension().is_some_and(|ending| ending == "toml")
                || (is_yaml(&path) && path.file_stem().is_some_and(|stem| stem != "config"));
            if entry.file_type()?.is_dir() {
                waiting.extend(goes_deeper.then_some(path));
            } else if is_test && wanted.is_match(&path) && !unwanted.is_match(&path) {
                found.push(text_of(&entry.path())?);
            }
        }
    }
    found.sort();
    Ok(found)
}

/// In Java, `**` crosses folders wherever it stands, and `**/` needs at least one. Here it has to be a whole name.
fn as_in_java(glob: &str) -> Vec<String> {
    let Some((before, after)) = glob.split_once("**") else { return vec![glob.into()] };
    let ways = |after: String| [format!("{before}*{after}"), format!("{before}*/**/*{after}")];
    as_in_java(after.trim_start_matches('*')).into_iter().flat_map(ways).collect()
}

fn is_yaml(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml")
}

/// Absolute, in the form that flows use.
pub fn text_of(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path)?;
    Ok(paths::beside(
        "",
        absolute.to_str().with_context(|| format!("Rename {}, whose name is not UTF-8", path.display()))?,
    ))
}

/// From the current folder, if it is in that.
pub fn shown(path: &str) -> String {
    let here = text_of(Path::new(".")).unwrap_or_default();
    path.strip_prefix(&here).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_choose_what_they_do_in_java() {
        let folder = tempfile::tempdir().unwrap();
        for path in ["a.yaml", "config.yaml", "x.js", "in/b.yml", "in/deep/c.yaml"]
            .map(|name| folder.path().join(name))
        {
            super::super::write(&path, b"").unwrap();
        }
        let check = |globs: &[&str], expected: &[&str]| {
            let flows =
                Some(Vec::from_iter(globs.iter().map(ToString::to_string))).filter(|globs| !globs.is_empty());
            let found = selected(folder.path(), &Workspace { flows, ..Workspace::default() }).unwrap();
            assert_eq!(Vec::from_iter(found.iter().map(|path| paths::stem(path))), expected, "{globs:?}");
        };
        check(&[], &["a"]);
        check(&["**"], &["a", "b", "c"]);
        check(&["**/*"], &["b", "c"]);
        check(&["in/*"], &["b"]);
        check(&["**.yaml", "!a*"], &["c"]);
    }
}
