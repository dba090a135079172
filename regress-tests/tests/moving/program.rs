//! The YAML program that an import has written, to be read and edited as its owner would.

use fs_err as fs;
use regress_tests::Stack;
use serde_json::Value;

pub struct Program(pub Value);

impl Program {
    pub fn text(stack: &Stack) -> String {
        fs::read_to_string(stack.folder("project").join("Main.yaml")).unwrap()
    }

    pub fn of(stack: &Stack) -> Program {
        Program(serde_saphyr::from_str(&Program::text(stack)).unwrap())
    }

    pub fn edit(stack: &Stack, change: impl FnOnce(&mut Program)) {
        let mut program = Program::of(stack);
        change(&mut program);
        stack.program(program.0);
    }

    /// What the program calls the resource that has this Terraform address.
    #[track_caller]
    pub fn key(&self, address: &str) -> String {
        let mut all = self.0["resources"].as_object().unwrap().iter();
        let found = all.find(|(_, resource)| resource["name"] == address);
        found
            .unwrap_or_else(|| panic!("no {address} in {:#}", self.0))
            .0
            .clone()
    }

    #[track_caller]
    pub fn resource(&mut self, address: &str) -> &mut Value {
        let key = self.key(address);
        &mut self.0["resources"][key]
    }

    #[track_caller]
    pub fn inputs(&mut self, address: &str) -> &mut Value {
        &mut self.resource(address)["properties"]
    }

    pub fn remove(&mut self, address: &str) {
        let key = self.key(address);
        self.0["resources"].as_object_mut().unwrap().remove(&key);
    }
}
