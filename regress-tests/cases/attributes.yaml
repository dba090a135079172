# Top-level attributes: each type and mode; null, empty and absent; numbers, strings and secrets.

required_primitives:
  schema: {attributes: {text: {required}, size: {required, type: int}, ratio: {required, type: float}, flag: {required, type: bool}}}
  steps: [{text: a, size: 1, ratio: 0.5, flag: true}, {text: b, size: 2, ratio: 1.5, flag: false}]
optional_set_then_removed:
  schema: &optional {attributes: {text: {optional}, size: {optional, type: int}, flag: {optional, type: bool}}}
  steps: [{}, {text: a, size: 1, flag: true}, {}]
optional_zero_values:
  schema: *optional
  steps: [{text: "", size: 0, flag: false}, {}, {text: "", size: 0, flag: false}]
optional_to_zero_values:
  schema: *optional
  steps: [{text: a, size: 1, flag: true}, {text: "", size: 0, flag: false}, {text: null, size: null, flag: null}]
null_is_absent:
  schema: *optional
  steps: [{text: null, size: null, flag: null}, {}]
converted_to_declared_type:
  schema: *optional
  steps: [{text: 12, size: "34", flag: "true"}, {text: "12", size: 34, flag: true}, {text: false, size: "-1", flag: "false"}]

default_overridden_and_restored:
  schema: &defaults {attributes: {text: {optional, default: d}, size: {optional, type: int, default: 7}, flag: {optional, type: bool, default: true}}}
  steps: [{}, {text: a, size: 1, flag: false}, {}]
default_spelt_out:
  schema: *defaults
  steps: [{}, {text: d, size: 7, flag: true}, {text: "", size: 0}]
default_collections:
  sdks: [framework, raw6]
  schema: {attributes: {zones: {optional, type: [list, string], default: [a]}, tags: {optional, type: [map, string], default: {k: v}}}}
  steps: [{}, {zones: [], tags: {}}, {}]

computed_kept_or_recomputed:
  schema: {attributes: {text: {required}, arn: {computed}, etag: {computed, value: first, update_value: second}}}
  steps: [{text: a}, {text: b}]
computed_uses_state:
  sdks: [framework, raw6]
  schema: {attributes: {text: {required}, arn: {computed, use_state_for_unknown}}}
  steps: [{text: a}, {text: b}]
computed_stays_null:
  schema: {attributes: {text: {required}, arn: {computed, value: null}}}
  steps: [{text: a}, {text: b}]
computed_collections:
  schema: {attributes: {text: {required}, zones: {computed, type: [list, string]}, ports: {computed, type: [set, int], value: [443, 80]}, tags: {computed, type: [map, string], value: {}}}}
  steps: [{text: a}, {text: b}]
computed_list_of_objects:
  schema: {attributes: {text: {required}, peer: {computed, type: [list, [object, {host_name: string, port: [list, int]}]]}}}
  steps: [{text: a}, {text: b}]
optional_computed_set_then_removed:
  schema: &optional_computed {attributes: {text: {optional}, zone: {optional, computed}}}
  steps: [{}, {zone: a}, {}]
optional_computed_null_in_update:
  schema: *optional_computed
  steps: [{text: a, zone: z}, {text: b}, {text: c, zone: ""}]
optional_computed_collections:
  schema: {attributes: {zones: {optional, computed, type: [list, string]}, tags: {optional, computed, type: [map, string]}}}
  steps: [{}, {zones: [a], tags: {k: v}}, {}, {zones: [], tags: {}}]
computed_copy_of_input:
  schema: {attributes: {tags: {optional, type: [map, string]}, tags_all: {optional, computed, type: [map, string], copy_of: tags, known_at_plan}}}
  steps: [{tags: {a: "1"}}, {tags: {a: "1", b: "2"}}, {}]

list_null_empty_absent:
  schema: &list {attributes: {zone: {optional, type: [list, string]}}}
  steps: [{}, {zone: []}, {zone: [a]}, {zone: null}]
list_emptied:
  schema: *list
  steps: [{zone: [a, b]}, {zone: []}, {}]
list_reordered:
  schema: *list
  steps: [{zone: [a, b, c]}, {zone: [c, a, b]}, {zone: [a, a, ""]}]
list_with_null_element:
  sdks: [framework, raw6]
  schema: *list
  steps: [{zone: [a, null]}, {zone: [null, a]}]
set_null_empty_absent:
  schema: &set {attributes: {zones: {optional, type: [set, string]}, port: {optional, type: [set, int]}}}
  steps: [{zones: [], port: []}, {}, {zones: [a], port: [0]}, {zones: [], port: []}]
set_reordered:
  schema: *set
  steps: [{zones: [b, c, a], port: [443, 80]}, {zones: [c, a, b], port: [80, 443]}, {zones: [d, a], port: [80]}]
set_duplicates_merge:
  schema: *set
  steps: [{zones: [a, a, b], port: [1, "1"]}, {zones: [b, a], port: [1]}]
map_null_empty_absent:
  schema: &map {attributes: {tags: {optional, type: [map, string]}}}
  steps: [{tags: {}}, {}, {tags: {k: ""}}, {tags: {}}]
map_keys_are_not_renamed:
  schema: *map
  steps: [{tags: {snake_key: a, camelKey: b, Upper: c}}, {tags: {snake_key: b, "dot.ted": c, "with space": d, "0": e, id: f}}]
# A YAML program cannot send a null in a map, so the provider makes it.
map_with_null_value:
  sdks: [framework, raw6]
  schema: {attributes: {text: {optional}, tags: {optional, computed, type: [map, string], value: {a: null, b: x}}}}
  steps: [{}, {text: a}, {tags: {b: x}}]
map_of_numbers_and_bools:
  schema: {attributes: {limit: {optional, type: [map, int]}, flag: {optional, type: [map, bool]}}}
  steps: [{limit: {a: 0, b: 2}, flag: {a: false}}, {limit: {b: 3}, flag: {a: true, b: false}}]
list_of_lists:
  schema: {attributes: {grid: {optional, type: [list, [list, int]]}}}
  steps: [{grid: [[1, 2], [3]]}, {grid: [[1], [2, 3]]}]
list_of_maps:
  schema: {attributes: {label: {optional, type: [list, [map, string]]}}}
  steps: [{label: [{some_key: a}, {otherKey: b}]}, {label: [{otherKey: b}]}]
map_of_sets:
  sdks: [framework, raw6]
  schema: {attributes: {member: {optional, type: [map, [set, string]]}}}
  steps: [{member: {a: [q, p], b: []}}, {member: {a: [p, q], b: []}}, {member: {a: [p]}}]
set_of_sets:
  sdks: [framework, raw6]
  schema: {attributes: {pair: {optional, type: [set, [set, int]]}}}
  steps: [{pair: [[2, 1], [3], []]}, {pair: [[], [3], [1, 2], [2, 1]]}, {pair: [[1]]}]
object_type:
  sdks: [framework, raw5, raw6]
  schema: {attributes: {peer: {optional, type: [object, {host_name: string, port: [list, int]}]}}}
  steps: [{peer: {host_name: a, port: [1]}}, {peer: {host_name: a}}, {peer: {}}, {}]
map_of_objects:
  sdks: [framework, raw6]
  schema: {attributes: {peer: {optional, type: [map, [object, {host_name: string, size: number}]]}}}
  steps: [{peer: {first_key: {host_name: a, size: 1}}}, {peer: {first_key: {size: 1}, secondKey: {}}}]
set_of_objects:
  schema: {attributes: {peer: {optional, type: [set, [object, {host_name: string, port: int}]]}}}
  steps: [{peer: [{host_name: b, port: 2}, {host_name: a, port: 1}]}, {peer: [{host_name: a, port: 1}, {host_name: b, port: 2}]}, {peer: []}]
tuple_type:
  sdks: [raw6]
  schema: {attributes: {pair: {optional, type: [tuple, [string, number, [list, bool]]]}}}
  steps: [{pair: [a, 1, [true]]}, {pair: [a, 2, []]}]

decimal_fractions:
  schema: {attributes: {ratio: {required, type: number}, weight: {optional, type: [list, number]}}}
  steps: [{ratio: 0.1, weight: [0.3, 0.25, -1.1]}, {ratio: 0.30000000000000004, weight: [0.3]}]
float_fractions:
  schema: {attributes: {ratio: {required, type: float}}}
  steps: [{ratio: 0.1}, {ratio: 0.0000001}, {ratio: 123456.789}]
large_integers:
  sdks: [framework, raw5, raw6]
  schema: &exact {attributes: {serial: {required, type: number}, text: {optional}}}
  steps: [{serial: {$number: "9007199254740993"}}, {serial: {$number: "9007199254740992"}}, {serial: {$number: "18446744073709551615"}}]
long_decimal:
  sdks: [framework, raw6]
  schema: *exact
  steps: [{serial: &long {$number: "1234567890.123456789012345678901234567891"}}, {serial: *long, text: a}]
int64_limits:
  sdks: [sdkv2]
  schema: {use_json_number, attributes: {serial: {required, type: int}}}
  steps: [{serial: {$number: "9223372036854775807"}}, {serial: {$number: "-9223372036854775808"}}]
computed_large_integers:
  sdks: [framework, raw6]
  schema: {attributes: {text: {required}, serials: {computed, type: [set, number], value: [9007199254740993, 9007199254740992, 18446744073709551615]}}}
  steps: [{text: a}, {text: b}]
computed_int64:
  sdks: [sdkv2]
  schema: {use_json_number, attributes: {text: {required}, serial: {computed, type: int, value: 2961068737224365485}}}
  steps: [{text: a}, {text: b}]

awkward_strings:
  schema: *optional
  steps: [{text: "line\nbreak \"quoted\" <&> \\"}, {text: "${not} %{a} template"}, {text: "{\"json\": [1]}"}, {text: "null"}]
strings_are_normalised:
  schema: {attributes: {text: {optional}, tags: {optional, type: [map, string]}}}
  steps: [{text: "e\u0301", tags: {"e\u0301": "\U0001F680"}}, {text: "\u00e9", tags: {"\u00e9": "\U0001F680"}}]
sensitive_attributes:
  schema: {attributes: {password: {optional, sensitive}, token: {computed, sensitive}, keys: {optional, sensitive, type: [set, string]}}}
  steps: [{password: a, keys: [b, a]}, {password: b, keys: [a, b]}, {}]
secret_inputs:
  schema: {attributes: {text: {optional}, tags: {optional, type: [map, string]}, zones: {optional, type: [set, string]}}}
  steps: [{text: {$secret: a}, tags: {k: {$secret: v}}, zones: [{$secret: b}, a]}, {text: a, tags: {$secret: {k: v}}, zones: [a, b]}, {text: {$secret: b}}]
names_that_pulumi_changes:
  schema: {attributes: {name: {required}, ipv6_cidr_block: {optional, type: [list, string]}, rule: {optional, type: [map, string]}, s3_key: {optional}}}
  steps: [{name: a, ipv6_cidr_block: [x], rule: {k: v}, s3_key: k}, {name: b}]
