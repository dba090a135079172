//! Projects in other languages than YAML.

use std::process::Command;

use fs_err as fs;
use fs_err::os::unix::fs::symlink;
use serde_json::json;

use crate::sandbox::duplicate;
use crate::{Output, Stack, tools};

impl Stack {
    /// An empty stack on Causeway, whose project has this runtime and no program yet. Programs can be generated in
    /// `python`, `nodejs`, `go`, `dotnet` and `java`, but only the first two can run.
    pub fn in_language(runtime: &str) -> Self {
        let mut stack = Self::new();
        stack.add_language_host(runtime);
        stack.write("Pulumi.yaml", format!("name: test\nruntime: {runtime}\n"));
        if runtime == "nodejs" {
            stack.write("package.json", json!({"name": "test", "main": "index.ts"}).to_string());
            // With this file, a run checks the program's types.
            let options = json!({"strict": true, "target": "es2020", "module": "nodenext", "skipLibCheck": true});
            stack.write("tsconfig.json", json!({"compilerOptions": options}).to_string());
        }
        stack
    }

    /// Lets any project of the sandbox have this runtime.
    pub fn add_language_host(&mut self, runtime: &str) {
        let bin = self.folder("bin");
        duplicate(&tools::language_host(), &bin.join(format!("pulumi-language-{runtime}")));
        if runtime == "python" {
            self.set_env("PULUMI_PYTHON_CMD", tools::pulumi_python());
        }
        if runtime == "nodejs" {
            let (node, modules) = tools::pulumi_node();
            symlink(node, bin.join("node")).unwrap();
            // Above the project, whose own `node_modules` gets the SDKs.
            symlink(&modules, self.folder("").join("node_modules")).unwrap();
            self.set_env("NODE_PATH", modules);
        }
    }

    /// Compiles the project's Go program against the SDKs in `sdks/`, which may fail.
    pub fn compile_go(&self) -> Output {
        let (go, tools_module) = tools::pulumi_go();
        // Only the versions that this module requires have been downloaded.
        let mut module = fs::read_to_string(tools_module.join("go.mod")).unwrap();
        for sdk in fs::read_dir(self.folder("project/sdks")).unwrap() {
            let folder = sdk.unwrap().path();
            let text = fs::read_to_string(folder.join("go.mod")).unwrap();
            let name = text.lines().find_map(|line| line.strip_prefix("module ")).unwrap();
            let major = name.rsplit_once("/v").and_then(|(_, major)| major.parse().ok());
            module += &format!("require {name} v{}.0.0\n", major.unwrap_or(0));
            module += &format!("replace {name} => {}\n", folder.display());
            fs::write(folder.join("go.mod"), format!("module {name}\ngo 1.21\n")).unwrap();
        }
        self.write("go.mod", module);
        self.write("go.sum", fs::read(tools_module.join("go.sum")).unwrap());
        // Outside the sandbox, it has the user's modules and build cache. Vetting checks formats, and links nothing.
        let mut vet = Command::new(go);
        vet.current_dir(self.folder("project")).env("GOPROXY", "off");
        Output::of(vet.args(["vet", "-printf", "."]))
    }
}
