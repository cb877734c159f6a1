# They always run, because pre-commit does not pass a hook the files that a commit deletes.
- id: revgen-diff
  name: revgen diff
  description: Refuse a commit that breaks a revision in revgen.toml.
  entry: revgen diff --against HEAD
  language: python
  pass_filenames: false
  always_run: true
- id: revgen-diff-files
  name: revgen diff
  description: Refuse a commit that breaks a schema. Give its two versions as args, such as [HEAD:schema.json, schema.json].
  entry: revgen diff
  language: python
  pass_filenames: false
  always_run: true
