$schema: config.schema.json
version: 1
extends: [git, github, files, scratch, node, python, go, rust]
policy: ../../config/released-policy.yaml
allowReads: true
fileCommands: true
scratchFiles: true
remember: true
approveAll: false
enforce: all
confine: auto
sandboxShell: true
trust: kandev
inject:
  - docs=http://localhost:8001/mcp
  - { name: tracker, url: 'http://localhost:8002/mcp', headers: { X-Team: core } }
injectHeader: tracker=Authorization:TRACKER_TOKEN
gate: [work]
skills: true
approveMcpSkills: true
unattended: true
approver: ed25519_a21474dc977bc47f77345eda8c0afeae474bdea36214617e0af03c49d4f482df073f
bus: nats://bus.example:4222
deadline: 10m
audit: /var/log/acp-broker.jsonl
dialect: claude
logLevel: debug
machine: laptop
webhook: { url: 'https://ntfy.example/topic', after: 30s, format: text, headers: { Priority: high } }
nats: { user: dev, password: sample, ca: /etc/nats/ca.pem }
sandbox:
  read: [/opt/sdk]
  write: [/srv/out]
  caches: [/var/cache/build]
  hosts: [example.com, '*.example.org', 'example.net:8443']
  env: [CI]
  unixSockets: true
allow: [Bash(make *)]
ask: [Edit(./.github/**)]
deny:
  - rule: Bash(git push --force *)
    reason: Open a pull request instead
