//! The replacement matrix: published resource types, each replaced by every route, with the cloud as the judge.
//!
//! A [`plan`] says what the cloud should hold before and after. OpenTofu and Causeway are both held to it, so a cell
//! that is right under both ends as it does under OpenTofu. `docs/testing.md` has the commands.
//!
//! [`settings`] and [`values`] hold single tests that need the same clouds.

mod case;
mod cloud;
mod judge;
mod plan;
mod project;
mod report;
mod resource;
mod route;
mod settings;
mod under_pulumi;
mod under_tofu;
mod values;

use std::thread;
use std::time::Instant;

use case::{CATALOG, Case};
use plan::Plan;
use report::Column;
use route::{ROUTES, Route};

/// A route spends half its time in the providers' waits.
const ROUTES_AT_ONCE: usize = 3;

/// One case of each kind.
const SHORT_CASES: [&str; 10] = [
    "bucket_policy",
    "file",
    "pg_grant_grows",
    "pg_grant_role",
    "role",
    "role_attachment",
    "role_generated_name",
    "topic",
    "topic_policy",
    "vpc",
];

#[test]
#[ignore = "needs moto, PostgreSQL and a provider of over a gigabyte, and takes minutes"]
fn a_few_types_end_right_under_causeway() {
    let routes = ["input", "flag_late", "rename"].map(Route::named);
    assert_right(&CATALOG.select(&SHORT_CASES), &routes, under_causeway);
}

#[test]
#[ignore = "needs moto, PostgreSQL and a provider of over a gigabyte, and takes minutes"]
fn a_few_types_end_right_under_opentofu() {
    assert_right(&CATALOG.select(&SHORT_CASES), &[Route::named("input")], under_tofu::run);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_grant_that_gains_a_table_keeps_the_one_it_had() {
    assert_right(
        &CATALOG.select(&["pg_grant_grows"]),
        &[Route::named("input")],
        under_causeway,
    );
}

#[test]
#[ignore = "needs moto and a provider of over a gigabyte"]
fn a_bucket_keeps_its_policy_when_the_resource_is_renamed() {
    assert_right(
        &CATALOG.select(&["bucket_policy"]),
        &[Route::named("rename")],
        under_causeway,
    );
}

#[test]
#[ignore = "the whole matrix"]
fn long_run_under_causeway() {
    assert_right(&chosen_cases(), &chosen_routes(), under_causeway);
}

#[test]
#[ignore = "the whole matrix"]
fn long_run_under_opentofu() {
    assert_right(&chosen_cases(), &chosen_routes(), under_tofu::run);
}

fn under_causeway(plan: &Plan) -> Column {
    judge::judge(plan, &under_pulumi::run(plan))
}

fn chosen_cases() -> Vec<&'static Case> {
    match std::env::var("MATRIX_CASES") {
        Ok(names) => CATALOG.select(&names.split(',').collect::<Vec<_>>()),
        Err(_) => CATALOG.cases.values().collect(),
    }
}

fn chosen_routes() -> Vec<Route> {
    match std::env::var("MATRIX_ROUTES") {
        Ok(names) => names.split(',').map(Route::named).collect(),
        Err(_) => ROUTES.into(),
    }
}

/// Runs each route in a cloud of its own, prints all faults and the table, and only then fails.
fn assert_right(cases: &[&'static Case], routes: &[Route], run: fn(&Plan) -> Column) {
    let plans = routes.iter().map(|route| Plan::new(*route, cases));
    let plans: Vec<_> = plans.filter(|plan| !plan.cells.is_empty()).collect();
    assert!(!plans.is_empty(), "none of these cases can take any of these routes");
    let run_and_print = |plan: &Plan| {
        let start = Instant::now();
        let column = run(plan);
        let seconds = start.elapsed().as_secs();
        print!(
            "## {}: {} cells in {seconds} s\n{}",
            plan.route.name,
            plan.cells.len(),
            column.describe_faults()
        );
        column
    };
    let mut columns = Vec::new();
    for batch in plans.chunks(ROUTES_AT_ONCE) {
        thread::scope(|scope| {
            let threads: Vec<_> = batch.iter().map(|plan| scope.spawn(|| run_and_print(plan))).collect();
            for (plan, thread) in batch.iter().zip(threads) {
                columns.push(thread.join().unwrap_or_else(|_| Column::unfinished(plan.route)));
            }
        });
    }
    println!("{}", report::table(cases, &columns));
    assert!(
        columns.iter().all(Column::is_right),
        "the faults are listed above the table"
    );
}
