//! The benchmark of `docs/importing.md`. It prints times, and asserts only that everything arrived.

use std::time::Instant;

use regress_tests::Stack;
use serde_json::json;

/// `count` resources: instances of a module in which each of ten depends on the one before, and on one in the root.
fn state(count: usize) -> String {
    let resource = |at: usize| {
        let (site, name) = (at / 10, at % 10);
        let earlier = (name > 0).then(|| format!("module.site.random_password.p{}", name - 1));
        let needs: Vec<_> = earlier
            .into_iter()
            .chain((at > 0).then(|| "random_password.p0".into()))
            .collect();
        json!({
            "module": (at > 0).then(|| format!("module.site[{site}]")), "mode": "managed", "type": "random_password",
            "name": format!("p{name}"), "provider": r#"provider["registry.opentofu.org/hashicorp/random"]"#,
            "instances": [{"schema_version": 3, "dependencies": needs, "attributes": {
                "id": "none", "length": 16, "result": format!("secret-{at:09}"), "bcrypt_hash": format!("hash-{at:055}"),
                "keepers": {"site": site.to_string()}, "lower": true, "upper": true, "number": true, "numeric": true,
                "special": true, "min_lower": 0, "min_numeric": 0, "min_special": 0, "min_upper": 0,
            }}],
        })
    };
    format!("{:#}", crate::state((0..count).map(resource).collect::<Vec<_>>()))
}

/// The processor seconds of all the commands that have ended, with their providers and the Pulumi CLI. Needs Linux.
fn processor_time() -> f64 {
    let stat = fs_err::read_to_string("/proc/self/stat").unwrap();
    let children = stat.rsplit(") ").next().unwrap().split(' ').skip(13).take(2);
    children.map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}

#[test]
#[ignore = "a benchmark"]
fn long_run_of_ever_larger_imports() {
    println!("| Resources | File | Import | Per resource | Export | Import, by the clock |");
    for count in [1250, 2500, 5000, 10_000] {
        let (stack, file) = (Stack::new(), state(count));
        stack.add_published("random", "3.9.0");
        stack.write("terraform.tfstate", &file);
        let time = |words: &[&str], outcome: &str| {
            let (used, start) = (processor_time(), Instant::now());
            stack
                .causeway(words)
                .success()
                .assert_says(&format!("{outcome} {count} resources"));
            (processor_time() - used, start.elapsed().as_secs_f64())
        };
        let (import, clock) = time(&["state", "import", "terraform.tfstate", "--no-preview"], "Imported");
        assert!(stack.folder("project").join("Main.yaml").exists());
        let (export, _) = time(&["state", "export", "exported.tfstate"], "Exported");
        assert_eq!(stack.stored().names().len(), count);
        let (size, each) = (file.len() as f64 / 1e6, import * 1000.0 / count as f64);
        println!("| {count} | {size:.1} MB | {import:.1} s | {each:.2} ms | {export:.1} s | {clock:.1} s |");
    }
}
