//! Where `state import` puts its program. `pulumi up` deletes whatever the one program that it runs does not declare.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fs_err as fs;

use super::preview::Preview;
use crate::{
    cli::{
        language::{entry_file, generate, language_of},
        pulumi::Stack,
    },
    host::{Project, real_path, say, write_whole},
    migrate::{
        import::Surroundings,
        program::{Language, Program, YamlFile, yaml},
    },
};

pub(super) struct Destination {
    pub(super) path: PathBuf,
    /// It is YAML if there is none.
    language: Option<Language>,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// The file becomes the project's program.
    Whole,
    /// The file is the project's YAML program, and is added to.
    Merged,
    /// Pulumi does not run the file.
    Aside,
}

/// What the choice depends on.
pub(super) struct Situation<'a> {
    pub(super) project: &'a Project,
    pub(super) stack: &'a Stack,
    /// Whether the stack has resources that are not among the imported ones.
    pub(super) has_others: bool,
}

impl Destination {
    /// The project's own program, where that can be written or added to, or else a file beside it. With `wanted`, it is
    /// that file.
    pub(super) fn choose(wanted: Option<PathBuf>, situation: &Situation) -> Result<Destination> {
        let own = Destination::of_project(situation)?;
        let Some(path) = wanted else { return Ok(own) };
        let folder = path.parent().and_then(|folder| real_path(folder).ok());
        let folder = folder.with_context(|| format!("the folder of {} does not exist; make it", path.display()))?;
        let path = folder.join(path.file_name().unwrap_or_default());
        if own.is_run() && own.path == path {
            return Ok(own);
        }
        let (shown, remedy) = (path.display(), "leave --program out, or give it another name");
        // On macOS and Windows, where the project may be checked out, Pulumi finds these however they are capitalised.
        let is_named = |name: &str| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
        ensure!(
            !is_named("Main.json"),
            "the program is YAML, so {shown} cannot hold it; {remedy}"
        );
        ensure!(
            !is_named("Main.yaml") || situation.project.yaml_folder()? != Some(folder),
            "Pulumi would run {shown} in the place of the project's program, and delete its resources; {remedy}"
        );
        let is_in_language = |language: &Language| extension(*language) == path.extension().unwrap_or_default();
        Ok(Destination {
            language: own.language.filter(is_in_language),
            path,
            mode: Mode::Aside,
        })
    }

    fn of_project(situation: &Situation) -> Result<Destination> {
        let Situation {
            project,
            stack,
            has_others,
        } = situation;
        let (path, language, mode) = if let Some(folder) = project.yaml_folder()? {
            let main = folder.join("Main.yaml");
            match yaml_program(project)? {
                Some(file) if read_yaml(&file).is_some() => (file, None, Mode::Merged),
                None if !has_others => (main, None, Mode::Whole),
                _ => (main, None, Mode::Aside),
            }
        } else if let Some(language) = language_of(project)? {
            let entry = entry_file(language, project)?;
            let is_free =
                !has_others && (!entry.exists() || (!stack.has_deployed_sibling()? && Preview::run(stack)?.is_blank()));
            (entry, Some(language), if is_free { Mode::Whole } else { Mode::Aside })
        } else {
            (project.file().to_owned(), None, Mode::Aside)
        };
        let destination = Destination { path, language, mode };
        Ok(if mode == Mode::Aside {
            destination.aside()
        } else {
            destination
        })
    }

    /// A new file beside this one. A compiler would take one of its own kind for a second program.
    fn aside(self) -> Destination {
        let extension = match self.language {
            Some(language @ (Language::Python | Language::TypeScript)) => extension(language).to_owned(),
            Some(language) => format!("{}.txt", extension(language)),
            None => "yaml".to_owned(),
        };
        let numbered = |number| match number {
            1 => self.path.with_file_name(format!("imported.{extension}")),
            _ => self.path.with_file_name(format!("imported{number}.{extension}")),
        };
        let path = (1..).map(numbered).find(|path| !path.exists()).unwrap_or_default();
        Destination {
            path,
            mode: Mode::Aside,
            ..self
        }
    }

    pub(super) fn is_run(&self) -> bool {
        self.mode != Mode::Aside
    }

    /// What the project's YAML program has, which a YAML file of ours may refer to and must not repeat.
    pub(super) fn surroundings(&self, project: &Project) -> Result<Surroundings> {
        let own = yaml_program(project)?.and_then(|file| read_yaml(&file));
        let own = own
            .or_else(|| read_yaml(project.file()))
            .filter(|_| self.language.is_none());
        let names = |own: &YamlFile| {
            ["config", "configuration", "variables"]
                .map(|section| own.keys(section))
                .concat()
        };
        Ok(Surroundings {
            declared: own.as_ref().map(YamlFile::declared).unwrap_or_default(),
            names: own.as_ref().map(names).unwrap_or_default(),
            outputs: own.as_ref().map(|own| own.keys("outputs")).unwrap_or_default(),
            language: self.language,
            ..Surroundings::default()
        })
    }

    /// Refuses to overwrite a file that the user has named.
    pub(super) fn ensure_free(&self, program: &Program) -> Result<()> {
        let is_same =
            || self.language.is_none() && fs::read(&self.path).is_ok_and(|old| old == yaml::write(program).as_bytes());
        let shown = self.path.display();
        ensure!(
            self.is_run() || !self.path.exists() || is_same(),
            "{shown} exists; give --program another name"
        );
        Ok(())
    }

    /// The text for the file, once the project has its packages. If it cannot be merged, it goes aside after all.
    pub(super) fn render(self, program: &Program, project: &Project) -> Result<(Destination, String)> {
        let text = match &self.language {
            Some(language) => generate(*language, program, project)?,
            None if self.mode == Mode::Merged => match read_yaml(&self.path).and_then(|own| own.with(program)) {
                Some(text) => text,
                None => return Ok((self.aside(), yaml::write(program))),
            },
            None => yaml::write(program),
        };
        Ok((self, text))
    }

    pub(super) fn write(&self, text: &str) -> Result<()> {
        if self.mode == Mode::Whole && self.path.exists() {
            let backups = (1..).map(|number| self.path.with_added_extension(format!("backup-{number}")));
            let backup = backups.into_iter().find(|backup| !backup.exists()).unwrap_or_default();
            fs::copy(&self.path, &backup)?;
            say(&format!(
                "Saved the earlier program, which declared no resource, as {}",
                backup.display()
            ));
        }
        fs::create_dir_all(self.path.with_file_name(""))?;
        write_whole(&self.path, text.as_bytes()).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// What has become of the file.
    pub(super) fn describe(&self) -> String {
        let verb = if self.mode == Mode::Merged {
            "Added them to"
        } else {
            "Wrote"
        };
        let next = if self.is_run() {
            ""
        } else {
            " Pulumi does not run this file, so merge it into the program."
        };
        format!("{verb} {}.{next}\n", self.path.display())
    }
}

/// The file that the YAML host runs, if the project has a program for it.
fn yaml_program(project: &Project) -> Result<Option<PathBuf>> {
    let Some(folder) = project.yaml_folder()? else {
        return Ok(None);
    };
    let main = ["Main.json", "Main.yaml"]
        .map(|name| folder.join(name))
        .into_iter()
        .find(|file| file.exists());
    Ok(main.or(project.has_program()?.then(|| project.file().to_owned())))
}

fn extension(language: Language) -> &'static str {
    match language {
        Language::Python => "py",
        Language::TypeScript => "ts",
        Language::Go => "go",
        Language::CSharp => "cs",
        Language::Java => "java",
    }
}

fn read_yaml(path: &Path) -> Option<YamlFile> {
    YamlFile::read(fs::read_to_string(path).ok()?)
}
