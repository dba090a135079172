//! A type as a schema or a dynamic value spells it.

#![no_main]

use causeway_shim::{Type, ValueError, json};

fn read(text: &str) -> Result<Type, ValueError> {
    Type::from_description(&json::parse(text)?)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(ty) = read(text) {
        assert_eq!(read(&json::encode(&ty.describe()).unwrap()), Ok(ty));
    }
});
