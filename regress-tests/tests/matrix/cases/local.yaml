# The local provider. A probe lists the files of a folder, by name or by content.

cases:
  file:
    type: local_file
    config: {filename: file/note.txt, content: $value}
    values: [one, two]
    twins: merge
    probe: {contents: file}

  file_path:
    type: local_file
    config: {filename: file_path/$value.txt, content: $value}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {contents: file_path}

  # Both objects have the same `id`, which is the content's hash.
  file_moved:
    type: local_file
    config: {filename: file_moved/$value, content: same}
    values: [a, b, c]
    twins: merge
    values_coexist: true
    probe: {names: file_moved}

  sensitive_file:
    type: local_sensitive_file
    config: {filename: sensitive_file/key.txt, content: $value}
    values: [hush-one, hush-two]
    twins: merge
    probe: {contents: sensitive_file}
