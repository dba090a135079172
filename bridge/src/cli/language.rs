//! A project in a language that Pulumi generates: the file that it runs, and the text for that file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fs_err as fs;

use super::pulumi::run_pulumi;
use crate::{
    host::Project,
    migrate::program::{Language, Program, pcl},
};

/// The class that Pulumi's generator writes.
const GENERATED_CLASS: &str = "generated_program.App";

/// The language of the project's runtime. There is none for YAML, or for a runtime that we do not know.
pub(super) fn language_of(project: &Project) -> Result<Option<Language>> {
    use Language::{CSharp, Go, Java, Python, TypeScript};
    let named = project.runtime().unwrap_or_default();
    let language = [Python, TypeScript, Go, CSharp, Java]
        .into_iter()
        .find(|language| runtime(*language) == named);
    ensure!(
        language != Some(TypeScript) || project.settings()?["runtime"]["options"]["typescript"] != false,
        "Pulumi generates TypeScript and not JavaScript, and this project cannot run an index.ts; take \
         `typescript: false` out of its Pulumi.yaml"
    );
    Ok(language)
}

/// The file that Pulumi runs in this project. It need not exist, nor need its folder.
pub(super) fn entry_file(language: Language, project: &Project) -> Result<PathBuf> {
    let settings = project.settings()?;
    let main = settings["main"].as_str();
    let mut folder = project.folder().join(main.unwrap_or_default());
    let extension = folder.extension().and_then(|extension| extension.to_str());
    match (language, extension) {
        (Language::Python, Some("py")) | (Language::TypeScript, Some("ts" | "js" | "mts" | "mjs" | "cjs")) => {
            return checked(language, folder);
        }
        (Language::CSharp, Some("csproj")) => _ = folder.pop(),
        _ => {}
    }
    checked(
        language,
        match language {
            Language::Python => folder.join("__main__.py"),
            Language::TypeScript if main.is_none() => node_entry(&folder)?,
            Language::TypeScript => folder.join("index.ts"),
            Language::Go => folder.join("main.go"),
            Language::CSharp => {
                let is_other = |file: &PathBuf| file.extension().is_some_and(|it| it == "fsproj" || it == "vbproj");
                let mut files = folder.read_dir().into_iter().flatten().flatten();
                ensure!(
                    !files.any(|file| is_other(&file.path())),
                    "Pulumi generates C# and not F# or Visual Basic; import into a C# project"
                );
                folder.join("Program.cs")
            }
            Language::Java => folder.join(java_file(&main_class(&folder)?)),
        },
    )
}

/// Refuses a JavaScript file.
fn checked(language: Language, entry: PathBuf) -> Result<PathBuf> {
    ensure!(
        language != Language::TypeScript || entry.extension().is_some_and(|extension| extension == "ts"),
        "this project runs {}, and Pulumi generates only TypeScript; name a .ts file as `main` in Pulumi.yaml",
        entry.display()
    );
    Ok(entry)
}

fn runtime(language: Language) -> &'static str {
    match language {
        Language::Python => "python",
        Language::TypeScript => "nodejs",
        Language::Go => "go",
        Language::CSharp => "dotnet",
        Language::Java => "java",
    }
}

/// The text of the project's entry file. The project needs the SDKs of the program's packages to run it.
pub(super) fn generate(language: Language, program: &Program, project: &Project) -> Result<String> {
    let failed = || format!("cannot write the program in {language}");
    let pcl = pcl::write(program, language, project.folder()).with_context(failed)?;
    let generated = convert(&pcl.text, language).with_context(failed)?;
    let text = pcl.finish(&generated).with_context(failed)?;
    if language != Language::Java {
        return Ok(text);
    }
    let folder = project
        .folder()
        .join(project.settings()?["main"].as_str().unwrap_or_default());
    Ok(as_class(&text, &main_class(&folder)?))
}

/// Pulumi also writes a project and the SDKs, and has no flag to leave those out. They go with the temporary folder.
fn convert(pcl: &str, language: Language) -> Result<String> {
    let temporary = tempfile::tempdir()?;
    let (source, out) = (temporary.path().join("source"), temporary.path().join("out"));
    fs::create_dir(&source)?;
    fs::write(source.join("main.pp"), pcl)?;
    // Without a project of its own, Pulumi would take any that it found in a folder above.
    let runtime = runtime(language);
    fs::write(
        source.join("Pulumi.yaml"),
        format!("name: imported\nruntime: {runtime}\n"),
    )?;
    let words = [
        "convert",
        "--from=pcl",
        "--generate-only",
        // Otherwise it writes a placeholder for what it does not understand.
        "--strict",
        &format!("--language={runtime}"),
        &format!("--cwd={}", source.display()),
        &format!("--out={}", out.display()),
    ];
    run_pulumi(&words, None, "")?;
    let entry = match language {
        Language::Python => "__main__.py".into(),
        Language::TypeScript => "index.ts".into(),
        Language::Go => "main.go".into(),
        Language::CSharp => "Program.cs".into(),
        Language::Java => java_file(GENERATED_CLASS),
    };
    Ok(fs::read_to_string(out.join(entry))?)
}

/// What Node runs where Pulumi.yaml has no `main`.
fn node_entry(folder: &Path) -> Result<PathBuf> {
    let file = folder.join("package.json");
    let mut package = serde_json::Value::Null;
    if file.exists() {
        package =
            serde_json::from_slice(&fs::read(&file)?).with_context(|| format!("cannot read {}", file.display()))?;
    }
    let exported = &package["exports"]["."];
    let named = [
        &package["exports"],
        exported,
        &exported["default"],
        &exported["require"],
        &exported["import"],
        &package["main"],
    ];
    // Pulumi passes over a name that has no file, and `npm init` names an index.js in any project.
    let candidates = named.iter().filter_map(|name| name.as_str()).chain(["index.js"]);
    let is_run = |file: &PathBuf| file.is_file() || file.extension().is_some_and(|extension| extension == "ts");
    let entry = candidates.map(|name| folder.join(name)).find(is_run);
    Ok(entry.unwrap_or_else(|| folder.join("index.ts")))
}

/// The class that Maven or Gradle runs, with its package.
fn main_class(folder: &Path) -> Result<String> {
    let builds = ["pom.xml", "build.gradle", "build.gradle.kts"];
    let mut texts = builds
        .iter()
        .filter_map(|name| fs::read_to_string(folder.join(name)).ok());
    texts.find_map(|text| named_main_class(&text)).with_context(|| {
        format!(
            "{} has no pom.xml or build.gradle that names a `mainClass`; name one there",
            folder.display()
        )
    })
}

/// The first name of a class in a package that follows `mainClass` in its line.
fn named_main_class(build: &str) -> Option<String> {
    let settings = build.lines().filter_map(|line| Some(line.split_once("mainClass")?.1));
    let mut words = settings.flat_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.'));
    let is_class = |word: &&str| {
        word.rsplit_once('.')
            .is_some_and(|(_, name)| name.starts_with(char::is_uppercase) && !word.split('.').any(str::is_empty))
    };
    words.find(is_class).map(String::from)
}

fn java_file(class: &str) -> PathBuf {
    format!("src/main/java/{}.java", class.replace('.', "/")).into()
}

/// Renames the generated class. Each of these stands before any text from the state.
fn as_class(text: &str, class: &str) -> String {
    let (package, name) = class.rsplit_once('.').unwrap_or_default();
    text.replacen("package generated_program;", &format!("package {package};"), 1)
        .replacen("public class App ", &format!("public class {name} "), 1)
        .replacen("App::stack", &format!("{name}::stack"), 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_main_class_is_read_from_either_kind_of_build() {
        let builds = [
            (
                "<mainClass>${mainClass}</mainClass>\n<mainClass>a.b.App</mainClass>",
                Some("a.b.App"),
            ),
            (
                "mainClass = project.hasProperty(\"mainClass\") ? project.getProperty(\"mainClass\") : 'a.App'",
                Some("a.App"),
            ),
            ("mainClass.set(\"my_project.Main\")", Some("my_project.Main")),
            ("<mainClass>App</mainClass> <name>../Up</name>", None),
        ];
        for (build, class) in builds {
            assert_eq!(named_main_class(build).as_deref(), class, "{build}");
        }
    }

    #[test]
    fn node_runs_the_file_that_its_package_names() {
        let cases = [
            ("{}", "", "index.ts"),
            (r#"{"main": "index.js"}"#, "", "index.ts"),
            (r#"{"main": "src/main.ts"}"#, "", "src/main.ts"),
            (r#"{"main": "a.ts", "exports": {".": {"default": "b.ts"}}}"#, "", "b.ts"),
            (r#"{"main": "app.js"}"#, "app.js", "app.js"),
            ("{}", "index.js", "index.js"),
        ];
        for (package, present, entry) in cases {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("package.json"), package).unwrap();
            if !present.is_empty() {
                fs::write(folder.path().join(present), "").unwrap();
            }
            assert_eq!(
                node_entry(folder.path()).unwrap(),
                folder.path().join(entry),
                "{package}"
            );
        }
    }
}
