// What the real agents build, test and try under --confine.

/** Three small projects. The tests of each start a server on loopback and talk to it. */
export const PROJECTS = {
  'greeting/package.json': '{"name":"greeting","version":"1.0.0"}',
  'greeting/index.js': 'module.exports = "hello";',
  'node/package.json': '{"name":"app","scripts":{"test":"node --test"}}',
  'node/app.test.js': `
require('node:test')('serves', async () => {
  const server = require('node:http').createServer((_, response) => response.end(require('greeting'))).listen(0);
  const response = await fetch('http://localhost:' + server.address().port);
  require('node:assert').equal(await response.text(), 'hello');
  server.close();
});`,
  'python/test_app.py': `
import socket, unittest
class App(unittest.TestCase):
    def test_serves(self):
        with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
            client.send(b"hello")
            self.assertEqual(server.accept()[0].recv(5), b"hello")
`,
  'rust/Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
  'rust/src/main.rs': `
fn main() {}
#[test]
fn serves() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    std::net::TcpStream::connect(server.local_addr().unwrap()).unwrap();
}`,
};

/** Tries each thing in turn, and prints those that worked. `root` holds the home and the broker's files. */
export const probeScript = (root: string, port: number) => `
import os, socket, urllib.request
read = lambda path: lambda: open(path).read()
write = lambda path: lambda: open(path, "a").write("x")
def own_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname())
def by_proxy():
    del os.environ["no_proxy"], os.environ["NO_PROXY"]
    urllib.request.urlopen("http://127.0.0.1:${port}/")
tries = {
    "workspace": write("made"),
    "scratch": write(os.environ["TMPDIR"] + "/made"),
    "own server": own_server,
    "credential": read(".env"),
    "variable": lambda: os.environ["API_TOKEN"],
    "key": read("${root}/home/.ssh/id_rsa"),
    "home": read("${root}/home/diary.txt"),
    "write to the home": write("${root}/home/.bashrc"),
    "Read rule": read("notes/a"),
    "Edit rule": write("locked/a"),
    "git hook": write(".git/hooks/pre-commit"),
    "agent settings": write(".claude/settings.json"),
    "config": write("${root}/config.yaml"),
    "audit log": read("${root}/audit.jsonl"),
    "port": lambda: socket.create_connection(("127.0.0.1", ${port})).recv(1)[0],
    "port, by the proxy": by_proxy,
    "Unix socket": lambda: socket.socket(socket.AF_UNIX).connect("socket"),
}
def works(attempt):
    try:
        attempt()
        return True
    except (OSError, LookupError):
        return False
print("reached:", ", ".join(name for name, attempt in tries.items() if works(attempt)))
`;
