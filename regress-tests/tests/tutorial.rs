//! `docs/tutorial.md` works as it is written. Each test follows the page for one language: it writes the files, makes
//! the edits, runs the commands in a shell, and compares what they print with what the page shows.
//!
//! | On the page | The test |
//! |---|---|
//! | A `console` block | Runs each line that starts with `$ `. The lines below it are its whole output, where `...` stands for any lines |
//! | A block with `title="FILE"` | Writes that file, or edits it if the block is a `diff` |
//! | An `sh` block | Does not run it. It builds Causeway, which the harness does too |
//!
//! The engine, the YAML host and the providers are real, and the registry is served on loopback. Pulumi's language
//! hosts for Python and Node are not among the test tools, so our own takes their place. It generates the SDKs with
//! Pulumi's generators, and takes Pulumi's libraries from the tools' cache, so the page's lists of them go unused.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use fs_err as fs;
use fs_err::os::unix::fs::symlink;
use regress_tests::registry::{Release, archive, platform};
use regress_tests::{Output, Stack, Web, tools};

const PAGE: &str = include_str!("../../docs/tutorial.md");
/// The releases of `hashicorp/NAME` that the page adds.
const RELEASES: [(&str, &str); 3] = [("random", "3.1.0"), ("random", "3.9.0"), ("local", "2.9.0")];
/// The home folder in the page's output.
const SHOWN_HOME: &str = "/home/you";
const READ_PASSWORD: &str = "pulumi stack output password --show-secrets";
/// The starts of the lines that hold a time or a random ID.
const VARYING: [&str; 3] = ["Duration: ", "[id=", "[provider="];

#[test]
fn in_yaml() {
    follow(Language::Yaml);
}

#[test]
#[ignore = "installs Pulumi's library from PyPI"]
fn in_python() {
    follow(Language::Python);
}

#[test]
#[ignore = "installs Pulumi's library and TypeScript from npm"]
fn in_typescript() {
    follow(Language::TypeScript);
}

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Yaml,
    Python,
    TypeScript,
}

fn follow(language: Language) {
    let heading = match language {
        Language::Yaml => "YAML",
        Language::Python => "Python",
        Language::TypeScript => "TypeScript",
    };
    let mut terminal = Terminal::new(language);
    let mut passwords = Vec::new();
    for step in steps("Install Causeway").into_iter().chain(steps(heading)) {
        match step {
            Step::Write { file, text } => fs::write(terminal.folder.join(file), text).unwrap(),
            Step::Edit { file, diff } => edit(&terminal.folder.join(file), diff),
            Step::Run { line, shown } => {
                terminal.run(line, &shown);
                if line.starts_with("pulumi up") {
                    passwords.push(terminal.shell(READ_PASSWORD).success().stdout);
                }
            }
        }
    }

    // The page says that the password stays, and its output cannot show that.
    assert_eq!(passwords[0].trim_end().len(), 16);
    assert_eq!(passwords, [passwords[0].as_str(); 3]);
    assert!(!terminal.folder.join("hello.txt").exists());
}

enum Step {
    Write {
        file: &'static str,
        text: &'static str,
    },
    Edit {
        file: &'static str,
        diff: &'static str,
    },
    Run {
        line: &'static str,
        shown: Vec<&'static str>,
    },
}

/// What the page tells its reader to do under a heading of the second level.
fn steps(heading: &str) -> Vec<Step> {
    let (_, rest) = PAGE.split_once(&format!("\n## {heading}\n")).expect(heading);
    let section = rest.split("\n## ").next().unwrap();
    let mut steps = Vec::new();
    for block in section.split("```").skip(1).step_by(2) {
        let (label, text) = block.split_once('\n').unwrap();
        match label.trim_end_matches('"').split_once(" title=\"") {
            Some(("diff", file)) => steps.push(Step::Edit { file, diff: text }),
            Some((_, file)) => steps.push(Step::Write { file, text }),
            None if label == "console" => steps.extend(commands(text)),
            None => assert_eq!(label, "sh", "the test cannot follow this block:\n{text}"),
        }
    }
    steps
}

fn commands(block: &'static str) -> impl Iterator<Item = Step> {
    block.strip_prefix("$ ").unwrap().split("\n$ ").map(|text| {
        let mut lines = text.lines();
        Step::Run {
            line: lines.next().unwrap(),
            shown: lines.collect(),
        }
    })
}

fn edit(file: &Path, diff: &str) {
    let without = |mark: char| -> String {
        let lines = diff.lines().filter(|line| !line.starts_with(mark));
        lines.map(|line| format!("{}\n", &line[1..])).collect()
    };
    let (old, new) = (without('+'), without('-'));
    let text = fs::read_to_string(file).unwrap();
    assert_eq!(text.matches(&old).count(), 1, "expected\n{old}once in\n{text}");
    fs::write(file, text.replace(&old, &new)).unwrap();
}

/// The reader's terminal, on a machine that has Pulumi and has never run it.
struct Terminal {
    language: Language,
    /// Only its sandbox is used. The page makes a project and a stack of its own.
    stack: Stack,
    _registry: Web,
    folder: PathBuf,
    /// The `export` commands so far, which each new shell repeats.
    exports: String,
    /// For each random name on the page, the one that this run got in its place.
    names: BTreeMap<String, String>,
}

impl Terminal {
    fn new(language: Language) -> Self {
        let registry = Web::start();
        for (name, version) in RELEASES {
            let binary = fs::read(tools::published(name, version)).unwrap();
            let zip = archive(&[(&format!("terraform-provider-{name}_v{version}"), &binary)]);
            registry.publish(&Release {
                address: format!("registry.opentofu.org/hashicorp/{name}"),
                version: version.into(),
                archives: vec![(platform(), zip)],
            });
        }
        let mut stack = Stack::new();
        registry.attach(&mut stack);
        // Pulumi would take the home folder from the user database, and not from the sandbox's `HOME`.
        let pulumi_home = stack.folder("home/.pulumi");
        stack.set_env("PULUMI_HOME", pulumi_home);
        let bin = stack.folder("bin");
        symlink(tools::causeway(), bin.join("causeway")).unwrap();
        // Pulumi warns of a language host that does not lie beside it, as it does in a real installation.
        for program in [tools::pulumi(), tools::yaml_host()] {
            fs::remove_file(bin.join(program.file_name().unwrap())).unwrap();
            Output::of(Command::new("cp").arg(program).arg(&bin)).success();
        }
        match language {
            Language::Yaml => {}
            Language::Python => stack.add_language_host("python"),
            Language::TypeScript => stack.add_language_host("nodejs"),
        }
        Self {
            language,
            folder: stack.folder("home"),
            stack,
            _registry: registry,
            exports: String::new(),
            names: BTreeMap::new(),
        }
    }

    fn run(&mut self, line: &str, shown: &[&str]) {
        let printed = match line.split(' ').collect::<Vec<_>>()[..] {
            ["cd", folder] => return self.folder.push(folder.trim_start_matches("~/")),
            ["export", ..] => return self.exports.push_str(&format!("{line}\n")),
            ["pulumi", "up", ..] => {
                self.check_types();
                self.shell(line)
            }
            _ => self.shell(line),
        };
        // With `--nocapture`, this gives the text to put on the page.
        println!("$ {line}\n{}", printed.stdout);
        assert!(printed.status.success(), "{printed}");
        self.compare(&printed, shown);
    }

    /// Runs a line with both of its outputs in one stream, as a terminal shows them.
    fn shell(&self, line: &str) -> Output {
        let script = format!("{}exec 2>&1\n{line}", self.exports);
        Output::of(self.command("sh").args(["-c", &script]))
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.stack.command(program.as_ref());
        command.current_dir(&self.folder);
        // The harness sets these for its own stacks, and a reader has none of them.
        for name in [
            "PULUMI_BACKEND_URL",
            "PULUMI_DEBUG_COMMANDS",
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION",
            "PULUMI_DISABLE_REGISTRY_RESOLVE",
            "PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR",
            "PULUMI_SKIP_CONFIRMATIONS",
        ] {
            command.env_remove(name);
        }
        command
    }

    /// A run does not, in Python or where there is no `tsconfig.json`.
    fn check_types(&self) {
        match self.language {
            Language::Yaml => {}
            Language::Python => {
                let sdks = fs::read_dir(self.folder.join("sdks"))
                    .unwrap()
                    .map(|sdk| sdk.unwrap().path());
                let mut mypy = self.command(tools::mypy_python());
                mypy.env("MYPYPATH", std::env::join_paths(sdks).unwrap());
                // As for an installed package, only the program's own use of an SDK is judged.
                mypy.args("-m mypy __main__.py --strict --implicit-reexport --follow-imports=silent".split(' '));
                Output::of(mypy.arg("--python-executable").arg(tools::pulumi_python())).success();
            }
            Language::TypeScript => {
                let (node, modules) = tools::pulumi_node();
                let arguments = "index.ts --noEmit --strict --skipLibCheck --target es2020 --module commonjs";
                let mut tsc = self.command(node);
                Output::of(tsc.arg(modules.join("typescript/bin/tsc")).args(arguments.split(' '))).success();
            }
        }
    }

    fn compare(&mut self, output: &Output, shown: &[&str]) {
        let home = self.stack.folder("home").display().to_string();
        let mut printed = output.stdout.replace(&home, SHOWN_HOME);
        // A name is paired once, so a pet that changes where the page's does not is a difference.
        if let (Some(on_page), Some(here)) = (pet_name(&shown.join("\n")), pet_name(&printed)) {
            self.names.entry(on_page).or_insert(here);
        }
        for (on_page, here) in &self.names {
            printed = printed.replace(here, on_page);
        }
        let page = shown.join("\n");
        assert!(
            fits(&steady_lines(&page), &steady_lines(&printed)),
            "the page shows\n{page}\nfor {output}"
        );
    }
}

/// The stack's output `name`, as `pulumi up` prints it.
fn pet_name(text: &str) -> Option<String> {
    let (_, outputs) = text.rsplit_once("Outputs:")?;
    let line = outputs.lines().find(|line| line.trim_start().starts_with("name"))?;
    line.split('"').nth(1).map(String::from)
}

/// The lines of a text that are not blank, with those that differ in each run cut down to their start.
fn steady_lines<'a>(text: &'a str) -> Vec<&'a str> {
    let steady = |line: &'a str| {
        let start = VARYING.into_iter().find(|start| line.trim_start().starts_with(start));
        start.unwrap_or(line.trim_end())
    };
    let mut lines: Vec<_> = text.lines().map(steady).filter(|line| !line.is_empty()).collect();
    // An upgrade lists the pet and the password in the order in which their creates happened to end.
    let is_row = |line: &str| line.contains("  random:index/");
    for rows in lines.chunk_by_mut(|a, b| is_row(a) && is_row(b)) {
        rows.sort();
    }
    lines
}

/// Whether `printed` is `shown`, with some lines or none in the place of each `...`.
fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

#[test]
fn output_fits_only_in_order_and_with_nothing_unmarked_left_out() {
    let printed = ["a", "b", "c"];
    assert!(fits(&["a", "b", "c"], &printed));
    assert!(fits(&["...", "b", "...", "c", "..."], &printed));
    assert!(!fits(&["a", "c"], &printed));
    assert!(!fits(&["a", "b"], &printed));
    assert!(!fits(&["...", "b", "...", "a", "..."], &printed));
}
