//! `causeway install --stand-in`, and its undo.

use std::path::PathBuf;

use fs_err as fs;
use regress_tests::{Output, Stack, tools};

const BINARY: &str = "pulumi-resource-terraform-provider";

/// A Pulumi home, with the place of version 7.0.1 of the Go bridge in it.
struct Home(Stack);

impl Home {
    fn new(files: &[(&str, &str)]) -> Self {
        let home = Self(Stack::new());
        for (name, text) in files {
            fs::create_dir_all(home.place()).unwrap();
            fs::write(home.place().join(name), text).unwrap();
        }
        home
    }

    fn place(&self) -> PathBuf {
        self.0
            .folder("pulumi-home/plugins")
            .join("resource-terraform-provider-v7.0.1")
    }

    fn install(&self) -> Output {
        self.0.causeway(&["install", "--stand-in", "v7.0.1"])
    }

    fn undo(&self) -> Output {
        self.0.causeway(&["install", "--stand-in", "7.0.1", "--undo"]).success()
    }

    #[track_caller]
    fn assert_stands_in(&self) {
        let version = Output::of(self.0.command(self.place().join(BINARY)).arg("--version")).success();
        version.assert_says(&format!("Causeway {}", tools::CAUSEWAY_VERSION));
        version.assert_says("terraform-provider@7.0.1");
    }

    #[track_caller]
    fn assert_holds(&self, files: &[(&str, &str)]) {
        assert_eq!(fs::read_dir(self.place()).unwrap().count(), files.len());
        for (name, text) in files {
            assert_eq!(fs::read_to_string(self.place().join(name)).unwrap(), *text);
        }
    }
}

#[test]
fn a_binary_put_over_the_stand_in_is_never_destroyed() {
    let home = Home::new(&[(BINARY, "theirs")]);
    home.install().success();
    fs::write(home.place().join(BINARY), "their own build").unwrap();
    home.install().fails_with("no longer Causeway's stand-in");
    home.0
        .causeway(&["install", "--stand-in", "7.0.1", "--undo"])
        .fails_with("move it away");
    home.assert_holds(&[(BINARY, "their own build"), ("causeway-displaced", "theirs")]);
    Output::of(home.0.command(tools::causeway_plugin()).arg("--version")).success();
}

#[test]
fn undo_puts_back_what_was_there_however_often_either_runs() {
    for files in [&[(BINARY, "theirs"), ("LICENSE", "terms")][..], &[("LICENSE", "terms")]] {
        let home = Home::new(files);
        for _ in 0..2 {
            home.install().success().assert_says("--stand-in 7.0.1 --undo");
            home.assert_stands_in();
        }
        home.undo();
        home.assert_holds(files);
        home.undo().assert_says("nothing to undo");
        home.assert_holds(files);
    }
}

#[test]
fn where_there_was_no_plugin_undo_leaves_none() {
    let home = Home::new(&[]);
    home.install().success();
    home.install().success();
    home.assert_stands_in();
    home.undo();
    assert!(!home.place().exists());
}

#[test]
fn a_run_that_was_cut_short_is_completed_or_undone() {
    let home = Home::new(&[(BINARY, "theirs")]);
    for completes in [false, true] {
        // It has staged our plugin and kept theirs, but has not yet swapped them.
        fs::write(
            home.0.folder("pulumi-home/plugins/.causeway-7.0.1").join(BINARY),
            "half",
        )
        .unwrap();
        fs::hard_link(home.place().join(BINARY), home.place().join("causeway-displaced")).unwrap();
        if completes {
            home.install().success();
            home.assert_stands_in();
        }
        home.undo();
        home.assert_holds(&[(BINARY, "theirs")]);
    }
}

#[test]
fn only_that_versions_cached_schemas_are_dropped() {
    let home = Home::new(&[(BINARY, "theirs")]);
    let schemas = home.0.folder("pulumi-home/schemas");
    let files = ["7.0.1-0a1b2c3d4e5f", "7.0.1", "7.0.10-0a1b2c3d4e5f"]
        .map(|rest| schemas.join(format!("terraform-provider-{rest}.json")));
    for command in [Home::install, Home::undo] {
        files.iter().for_each(|file| fs::write(file, "{}").unwrap());
        command(&home).success();
        assert_eq!(files.each_ref().map(|file| file.exists()), [false, false, true]);
    }
}

#[test]
fn bad_input_changes_nothing() {
    let home = Home::new(&[(BINARY, "half")]);
    home.0
        .causeway(&["install", "--stand-in", "../7"])
        .fails_with("--stand-in");
    home.0.causeway(&["install", "--undo"]).fails_with("--stand-in");
    fs::write(home.place().with_added_extension("partial"), "").unwrap();
    home.install().fails_with("has not finished installing");
    home.assert_holds(&[(BINARY, "half")]);
}

#[test]
fn undo_says_how_to_mend_a_folder_that_it_leaves_without_a_plugin() {
    let home = Home::new(&[]);
    home.install().success();
    fs::write(home.place().join("notes"), "mine").unwrap();
    home.undo().assert_says("--reinstall");
    home.assert_holds(&[("notes", "mine")]);
}
