# Replacement, private bytes, identifiers, timeouts, ignored changes, refresh and drift.

replace_on_attribute:
  sdks: &all [sdkv2, framework, raw5, raw6]
  schema: &replacing {attributes: {zone: {optional, force_new}, text: {optional}, arn: {computed}}}
  steps: [{zone: a}, {zone: a, text: t}, {zone: b, text: t}]
replace_on_set_and_unset:
  schema: *replacing
  steps: [{}, {zone: a}, {}]
replace_forgets_computed_values:
  schema: {attributes: {zone: {required, force_new}, size: {optional, computed, type: int}}}
  steps: [{zone: a, size: 5}, {zone: b}]
replace_on_default:
  schema: {attributes: {zone: {optional, default: a, force_new}}}
  steps: [{}, {zone: a}, {zone: b}, {}]
replace_on_collections:
  schema: {attributes: {zones: {optional, type: [set, string], force_new}, tags: {optional, type: [map, string], force_new}}}
  steps: [{zones: [a, b]}, {zones: [b, a]}, {zones: [a]}, {zones: [a], tags: {k: v}}]
replace_on_member_of_list_block:
  schema: {blocks: {disk: {nesting: list, attributes: &disk {kind: {required, force_new}, size: {optional, type: int}}}}}
  steps: [{disk: [{kind: a}]}, {disk: [{kind: a, size: 2}]}, {disk: [{kind: a, size: 2}, {kind: b}]}, {disk: [{kind: a, size: 2}]}]
replace_on_member_of_set_block:
  schema: {blocks: {disk: {nesting: set, attributes: *disk}}}
  steps: [{disk: [{kind: a}, {kind: b}]}, {disk: [{kind: b}, {kind: a}]}, {disk: [{kind: a}, {kind: c}]}]
replace_on_whole_block:
  schema: {attributes: {text: {optional}}, blocks: {disk: {nesting: list, force_new, attributes: {size: {optional, type: int}}}}}
  steps: [{}, {disk: [{size: 1}]}, {disk: [{size: 2}]}]
replace_on_sensitive_attribute:
  schema: {attributes: {password: {required, sensitive, force_new}}}
  steps: [{password: a}, {password: b}]
suppressed_difference:
  sdks: [sdkv2]
  schema: {attributes: {zone: {required, ignore_case, force_new}, text: {optional}}}
  steps: [{zone: abc}, {zone: ABC}, {zone: ABC, text: t}]

private_bytes_through_each_step:
  sdks: &modern [framework, raw5, raw6]
  schema: &private {private: {plan: planned, create: created, update: updated, read: was-read}, <<: *replacing}
  steps: [{text: a}, {text: b}, {text: c}]
private_bytes_in_replacement:
  sdks: *modern
  schema: *private
  steps: [{zone: a}, {zone: b}]
private_bytes_survive_update:
  sdks: *modern
  schema: {private: {create: created}, <<: *replacing}
  steps: [{text: a}, {text: b}]
private_bytes_are_not_text:
  sdks: [raw5, raw6]
  schema: {private: {create: "base64:/wD+gA=="}, <<: *replacing}
  steps: [{text: a}, {text: b}]
timeouts_in_part:
  schema: {timeouts: [create, update, delete], <<: *replacing}
  steps: [{timeouts: {create: 5m}}, {text: a, timeouts: {update: 1h, delete: 30s}}, {text: b}]
only_timeouts_change:
  schema: {timeouts: [create, delete], <<: *replacing}
  steps: [{}, {timeouts: {delete: 2m}}]
# No other case has these values. One that did would seem to refer to this object, and be read around its delete.
id_is_the_name:
  schema: {id_from: name, attributes: {name: {required, force_new}, text: {optional}}}
  steps: [{name: first-id}, {name: first-id, text: t}, {name: second-id}]
id_is_absent:
  sdks: *modern
  schema: {id_from: key, attributes: {id: null, key: {required, force_new}, text: {optional}}}
  steps: [{key: a}, {key: a, text: t}, {key: b}]
id_is_a_number:
  sdks: *modern
  schema: {attributes: {id: {computed, type: number, use_state_for_unknown}, text: {optional}}}
  steps: [{text: a}, {text: b}]

ignore_attribute:
  ignore_changes: [size]
  schema: &ignorable {attributes: {size: {optional, type: int}, text: {optional}, zone: {optional, force_new}, tags: {optional, type: [map, string]}}}
  steps: [{size: 1}, {size: 2}, {size: 3, text: a}, {text: b}]
ignore_attribute_first_unset:
  ignore_changes: [size]
  schema: *ignorable
  steps: [{}, {size: 2}, {size: 2, text: a}]
ignore_replacing_attribute:
  ignore_changes: [zone]
  schema: *ignorable
  steps: [{zone: a}, {zone: b}, {zone: b, text: a}]
ignore_does_not_reach_replacement:
  ignore_changes: [size]
  schema: *ignorable
  steps: [{size: 1, zone: a}, {size: 2, zone: b}]
ignore_map_key:
  ignore_changes: [tags.Owner]
  schema: *ignorable
  steps: [{tags: {Owner: a, env: dev}}, {tags: {Owner: b, env: dev}}, {tags: {env: prod}}]
ignore_member_of_block:
  ignore_changes: [disk.0.size]
  schema: {blocks: {disk: {nesting: list, max_items: 1, attributes: &sized {size: {optional, type: int}, text: {optional}}}}}
  steps: [{disk: [{size: 1}]}, {disk: [{size: 2}]}, {disk: [{size: 2, text: a}]}]
ignore_whole_set_block:
  ignore_changes: [disk]
  schema: {attributes: {text: {optional}}, blocks: {disk: {nesting: set, attributes: *sized}}}
  steps: [{disk: [{size: 1}]}, {disk: [{size: 2}, {size: 3}]}, {text: a}]
ignore_keeps_drift:
  refresh: true
  ignore_changes: [size, tags.Owner]
  schema: *ignorable
  steps: [{size: 1, tags: {env: dev}}, {$drift: {size: 9, tags: {env: dev, Owner: bot}}, size: 1, tags: {env: dev}}, {size: 1, text: a, tags: {env: dev}}]

refresh_finds_nothing:
  refresh: true
  schema: &drifting
    attributes: {text: {optional}, zone: {optional, force_new}, mode: {optional, default: allow}, arn: {computed}, tags: {optional, type: [map, string]}}
    blocks: {rule: {nesting: set, attributes: {port: {required, type: int}}}}
  steps: [{text: a, rule: [{port: 2}, {port: 1}]}]
refresh_of_empty_values:
  refresh: true
  schema: *drifting
  steps: [{text: "", tags: {}}, {}]
drift_is_reverted:
  refresh: true
  schema: *drifting
  steps: [{text: a}, {$drift: {text: b, mode: deny}, text: a}]
drift_is_adopted:
  refresh: true
  schema: *drifting
  steps: [{text: a}, {$drift: {text: b, tags: {k: v}}, text: b, tags: {k: v}}]
drift_in_computed_attribute:
  refresh: true
  schema: *drifting
  steps: [{text: a}, {$drift: {arn: moved}, text: a}, {text: b}]
drift_forces_replacement:
  refresh: true
  schema: *drifting
  steps: [{zone: a}, {$drift: {zone: b}, zone: a, text: t}]
drift_forces_replacement_by_a_twin:
  refresh: true
  schema: *drifting
  steps: [{zone: a}, {$drift: {zone: b}, zone: a}, {zone: a, text: t}]
drift_in_set_block:
  refresh: true
  schema: *drifting
  steps: [{rule: [{port: 1}]}, {$drift: {rule: [{port: 9}, {port: 1}]}, rule: [{port: 1}]}]
drift_to_null_block:
  refresh: true
  schema: *drifting
  steps: [{rule: [{port: 1}]}, {$drift: {rule: null}, rule: [{port: 1}]}]
drift_past_a_one_item_limit:
  sdks: [sdkv2, raw6]
  refresh: true
  schema: {blocks: {rule: {nesting: list, max_items: 1, attributes: {port: {required, type: int}}}}}
  steps: [{rule: [{port: 1}]}, {$drift: {rule: [{port: 1}, {port: 2}]}, rule: [{port: 1}]}]
drift_in_last_digit:
  sdks: [framework, raw6]
  refresh: true
  schema: {attributes: {serial: {required, type: number}}}
  steps: [{serial: &serial {$number: "9007199254740992"}}, {$drift: {serial: 9007199254740993}, serial: *serial}]
object_is_gone:
  refresh: true
  schema: *drifting
  steps: [{text: a}, {$drift: gone, text: a}]
private_bytes_through_refresh:
  sdks: [framework, raw6]
  refresh: true
  schema: *private
  steps: [{text: a}, {text: b}]
