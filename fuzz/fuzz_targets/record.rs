//! Stored outputs, with our record or the Go bridge's. The lines are the outputs, the prior type and what is kept.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.splitn(3, '\n');
    let [outputs, prior, kept] = [(); 3].map(|()| lines.next().unwrap_or_default());
    causeway_bridge::fuzzing::record(outputs, prior, kept);
});
