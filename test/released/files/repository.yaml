version: 1
allow: [Bash]
ask:
  - Bash(terraform apply *)
deny:
  - Read(./secrets/**)
  - rule: Bash(npm publish *)
    reason: Releases are made by CI
