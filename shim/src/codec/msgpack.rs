//! msgpack as core and providers exchange it.

use std::{collections::BTreeMap, sync::Arc};

use rmp::{Marker, decode as read, encode as write};

use super::json;
use crate::value::{MAX_DEPTH, Number, Type, Value, ValueError};

/// Extension 0 with one byte of nothing.
const UNKNOWN: [u8; 3] = [0xd4, 0, 0];

/// Writes a value as core sends it.
pub fn encode(value: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    encode_into(value, &mut out);
    out
}

fn encode_into(value: &Value, out: &mut Vec<u8>) {
    // Writing to a vector cannot fail, and gRPC refuses a message long before a length passes 32 bits.
    match value {
        Value::Null => _ = write::write_nil(out),
        Value::Unknown => out.extend(UNKNOWN),
        Value::Bool(flag) => _ = write::write_bool(out, *flag),
        Value::Number(number) => match number.to_i64() {
            Some(integer) => _ = write::write_sint(out, integer),
            None if is_double(number) => _ = write::write_f64(out, number.to_f64()),
            None => _ = write::write_str(out, &number.to_string()),
        },
        Value::String(text) => _ = write::write_str(out, text),
        Value::List(elements) | Value::Set(elements) => {
            _ = write::write_array_len(out, elements.len() as u32);
            elements.iter().for_each(|element| encode_into(element, out));
        }
        Value::Object(members) => {
            _ = write::write_map_len(out, members.len() as u32);
            for (name, member) in members {
                _ = write::write_str(out, name);
                encode_into(member, out);
            }
        }
        Value::Dynamic(ty, value) => {
            _ = write::write_array_len(out, 2);
            _ = write::write_bin(out, json::encode(&ty.describe()).unwrap_or_default().as_bytes());
            encode_into(value, out);
        }
    }
}

/// An infinity, or a fraction that a double holds to the last bit: 0.5 is one, and 0.1 travels as text.
fn is_double(number: &Number) -> bool {
    let double = number.to_f64();
    let exact = || number.fits_f64() && Number::from_f64_bits(double).as_ref() == Some(number);
    !number.is_finite() || (double.fract() != 0.0 && exact())
}

/// Reads a value of type `ty`.
pub fn decode(bytes: &[u8], ty: &Type) -> Result<Value, ValueError> {
    parse(bytes)?.convert(ty)
}

/// Reads msgpack with no type to go by. Arrays are lists, and a number that travels as text stays a string.
pub(crate) fn parse(mut bytes: &[u8]) -> Result<Value, ValueError> {
    let value = next(&mut bytes, 0)?;
    if bytes.is_empty() { Ok(value) } else { Err(invalid(())) }
}

fn next(bytes: &mut &[u8], depth: usize) -> Result<Value, ValueError> {
    if depth > MAX_DEPTH {
        return Err(ValueError::too_deep());
    }
    // Plain loops keep the stack small. Nothing is reserved up front, so a false length costs no memory.
    match peek(bytes)? {
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            let length = read::read_array_len(bytes).map_err(invalid)?;
            if length == 2 && matches!(peek(bytes)?, Marker::Bin8 | Marker::Bin16 | Marker::Bin32) {
                return Ok(Value::Dynamic(own_type(bytes)?, Box::new(next(bytes, depth + 1)?)));
            }
            let mut elements = Vec::new();
            for _ in 0..length {
                elements.push(next(bytes, depth + 1)?);
            }
            Ok(Value::List(elements))
        }
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
            let mut members = BTreeMap::new();
            for _ in 0..read::read_map_len(bytes).map_err(invalid)? {
                members.insert(text(bytes)?.into_owned(), next(bytes, depth + 1)?);
            }
            Ok(Value::Object(members))
        }
        _ => primitive(bytes),
    }
}

/// The type that comes before a dynamic value.
fn own_type(bytes: &mut &[u8]) -> Result<Arc<Type>, ValueError> {
    let length = read::read_bin_len(bytes).map_err(invalid)?;
    let description = json::parse(str::from_utf8(split(bytes, length)?).map_err(invalid)?)?;
    Type::from_description(&description).map(Arc::new)
}

fn primitive(bytes: &mut &[u8]) -> Result<Value, ValueError> {
    Ok(match peek(bytes)? {
        Marker::Null => read::read_nil(bytes).map(|()| Value::Null).map_err(invalid)?,
        Marker::True | Marker::False => Value::Bool(read::read_bool(bytes).map_err(invalid)?),
        Marker::U64 => Value::Number(read::read_u64(bytes).map_err(invalid)?.into()),
        Marker::F32 => double(read::read_f32(bytes).map_err(invalid)?.into())?,
        Marker::F64 => double(read::read_f64(bytes).map_err(invalid)?)?,
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => Value::String(text(bytes)?.into()),
        Marker::FixExt1
        | Marker::FixExt2
        | Marker::FixExt4
        | Marker::FixExt8
        | Marker::FixExt16
        | Marker::Ext8
        | Marker::Ext16
        | Marker::Ext32 => {
            // An extension may say more of an unknown, such as that it will not be null. We have no use for that.
            let extension = read::read_ext_meta(bytes).map_err(invalid)?;
            split(bytes, extension.size).map(|_| Value::Unknown)?
        }
        _ => Value::Number(read::read_int::<i64, _>(bytes).map_err(invalid)?.into()),
    })
}

/// A whole number that comes as a double means every digit of it; a fraction means its shortest decimal.
fn double(double: f64) -> Result<Value, ValueError> {
    let number = if double.fract() == 0.0 {
        Number::from_f64_bits(double)
    } else {
        Number::from_f64(double)
    };
    number
        .map(Value::Number)
        .ok_or_else(|| ValueError::new("NaN is not a number"))
}

/// Go strings may hold any bytes. Core replaces those that are not UTF-8 when it writes state.
fn text<'a>(bytes: &mut &'a [u8]) -> Result<std::borrow::Cow<'a, str>, ValueError> {
    let length = read::read_str_len(bytes).map_err(invalid)?;
    // The strict check is several times quicker, and nearly always passes.
    split(bytes, length).map(|text| str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Into::into))
}

fn split<'a>(bytes: &mut &'a [u8], length: u32) -> Result<&'a [u8], ValueError> {
    bytes.split_off(..length as usize).ok_or_else(|| invalid(()))
}

fn peek(bytes: &[u8]) -> Result<Marker, ValueError> {
    bytes
        .first()
        .map(|byte| Marker::from_u8(*byte))
        .ok_or_else(|| invalid(()))
}

fn invalid<E>(_: E) -> ValueError {
    ValueError::new("invalid msgpack")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_takes_the_form_that_core_gives_it() {
        let wire = |text: &str| encode(&Value::Number(text.parse().unwrap()));
        assert_eq!(
            wire("9223372036854775807"),
            [&[0xcf][..], &i64::MAX.to_be_bytes()].concat()
        );
        assert_eq!(wire("0.5"), [&[0xcb][..], &0.5_f64.to_be_bytes()].concat());
        assert_eq!(wire("0.1"), b"\xa30.1");
        assert_eq!(wire("9223372036854775808"), b"\xb39223372036854775808");
    }

    #[test]
    fn a_double_on_the_wire_keeps_its_meaning() {
        let read = |double: f64| decode(&[&[0xcb][..], &double.to_be_bytes()].concat(), &Type::Number);
        assert_eq!(read(0.1), Ok(Value::Number("0.1".parse().unwrap())));
        assert_eq!(
            read(2_f64.powi(63)),
            Ok(Value::Number("9223372036854775808".parse().unwrap()))
        );
        assert!(read(f64::NAN).is_err());
    }

    #[test]
    fn a_refined_unknown_is_an_unknown() {
        assert_eq!(decode(&[0xc7, 3, 12, 0x81, 1, 0xc2], &Type::String), Ok(Value::Unknown));
    }

    #[test]
    fn false_lengths_and_trailing_bytes_are_refused() {
        for bytes in [
            &[0xdd, 0xff, 0xff, 0xff, 0xff][..],
            &[0xdb, 0xff, 0xff, 0xff, 0xff],
            &[0xc0, 0xc0],
            &[0xc1],
            &[],
        ] {
            assert_eq!(parse(bytes), Err(invalid(())));
        }
    }
}
