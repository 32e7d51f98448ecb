// The system calls that a command may not make, as a classic BPF program. See seccomp(2).
import { constants } from 'node:os';

/** From the kernel's `audit.h` and `unistd.h`. */
const ARCHITECTURES = {
  x64: { audit: 0xc000003e, socket: 41, clone: 56, unshare: 272, keyring: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, socket: 198, clone: 220, unshare: 97, keyring: [217, 218, 219] },
};
const IO_URING_SETUP = 425;
const CLONE3 = 435;
const FIRST_X32_CALL = 0x40000000;
const CLONE_NEWUSER = 0x10000000;
const [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK] = [1, 2, 10, 16];

type Instruction = readonly [code: number, ifTrue: number, ifFalse: number, operand: number];

/** Offsets in `struct seccomp_data`. */
const [CALL, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16];
const [EQUALS, AT_LEAST, HAS_BITS] = [0x15, 0x35, 0x45];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const fail = (errno: number): Instruction => [0x06, 0, 0, 0x00050000 + errno];
const when = (test: number, operand: number, then: Instruction[]): Instruction[] => [
  [test, 0, then.length, operand],
  ...then,
];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const REFUSE = fail(constants.errno.EPERM);
/** A program that gets this answer falls back on an older call. */
const UNKNOWN = fail(constants.errno.ENOSYS);

export function hasSeccompFilter(architecture: string): architecture is keyof typeof ARCHITECTURES {
  return architecture in ARCHITECTURES;
}

/**
 * Refuses what namespaces do not contain: sockets that reach past the network namespace, the user's keyring, and a new
 * user namespace, in which a command would have privileges. `io_uring` and `clone3` could do the same unseen.
 * `socketpair` always stays, since programs such as `socat` need it.
 */
export function seccompFilter(unixSockets: boolean): Buffer {
  if (!hasSeccompFilter(process.arch)) throw new Error(`there is no system call filter for ${process.arch}`);
  const calls = ARCHITECTURES[process.arch];
  const allowAny = (values: number[]): Instruction[] => values.flatMap((value) => when(EQUALS, value, [ALLOW]));
  const families = [AF_INET, AF_INET6, AF_NETLINK, ...(unixSockets ? [AF_UNIX] : [])];
  const noUserNamespace = [load(FIRST_ARGUMENT), ...when(HAS_BITS, CLONE_NEWUSER, [REFUSE]), ALLOW];
  return encode([
    load(ARCHITECTURE),
    ...when(EQUALS, calls.audit, [
      load(CALL),
      ...when(AT_LEAST, FIRST_X32_CALL, [UNKNOWN]),
      ...when(EQUALS, calls.socket, [load(FIRST_ARGUMENT), ...allowAny(families), REFUSE]),
      ...[calls.clone, calls.unshare].flatMap((call) => when(EQUALS, call, noUserNamespace)),
      ...[...calls.keyring, IO_URING_SETUP, CLONE3].flatMap((call) => when(EQUALS, call, [UNKNOWN])),
      ALLOW,
    ]),
    UNKNOWN,
  ]);
}

function encode(program: readonly Instruction[]): Buffer {
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, ifTrue, ifFalse, operand], index) => {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([ifTrue, ifFalse], index * 8 + 2);
    bytes.writeUInt32LE(operand, index * 8 + 4);
  });
  return bytes;
}
