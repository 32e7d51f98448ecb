// Which exported variables a command gets unasked. Any other may hold a secret.
import { holdsNoSecret, MIRRORS } from '../layout/tool-settings.js';
import { TOOLCHAIN_VARIABLES } from '../../workspace/toolchains.js';
import { CERTIFICATE_VARIABLES } from '../layout/toolchains.js';

const anyOf = (...patterns: readonly string[]): RegExp => new RegExp(`^(${patterns.join('|')})$`);

const KNOWN = anyOf(
  'USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_[A-Z]+|TZ|(COLOR)?TERM|(NO|FORCE)_COLOR|CI|(GIT_|GH_)?(PAGER|EDITOR)',
  'GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)|SSL_CERT_DIR|CC|CXX|(CGO_)?(C|CXX|CPP|LD)FLAGS|(RUST|RUSTDOC|GO|MAKE)FLAGS',
  'PKG_CONFIG_PATH|LD_LIBRARY_PATH|NODE_ENV|PYTHONPATH|(PYENV|RBENV|NODENV)_VERSION|RUSTUP_TOOLCHAIN|CONDA_DEFAULT_ENV',
  'GO(TOOLCHAIN|OS|ARCH|PRIVATE|NOPROXY|NOSUMDB|EXPERIMENT)|DEBUG|RUST_LOG|DJANGO_SETTINGS_MODULE|PG(HOST|USER|DATABASE)',
  ...TOOLCHAIN_VARIABLES,
  ...CERTIFICATE_VARIABLES,
);

/** Bundlers put these into the page that every visitor gets. */
const PUBLIC = /^(VITE|REACT_APP|(NEXT|NUXT|EXPO)_PUBLIC)_/;

/** A value that cannot be a secret: a small number, a switch, a mode, plain options, or an address on this machine. */
const PLAIN_VALUE = anyOf(
  String.raw`|\d{1,5}|[Tt]rue|[Ff]alse|TRUE|FALSE|yes|no|on|off|auto|full|dev(elopment)?|test(ing)?|prod(uction)?|staging|local`,
  String.raw`trace|debug|info|warn(ing)?|error|( ?--[a-z-]{1,40}(=\d{1,5})?){1,10}`,
  String.raw`([a-z+]+://)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?(/[a-z_]{0,30}\d{0,2}){0,3}`,
);

/** The sandbox sets these itself, or they describe the desktop, the terminal or the agent, which a command cannot reach. */
const NOT_FOR_COMMANDS = anyOf(
  String.raw`_|PATH|HOME|(OLD)?PWD|SHLVL|TMP(DIR)?|TEMP|HOST(NAME)?|MAIL|VISUAL|BROWSER|PS\d|LS_?COLORS|LESS\w*|(MAN|INFO)PATH`,
  String.raw`(WAYLAND_)?DISPLAY|XAUTHORITY|(XDG|DBUS|SSH|GPG|GTK|QT|GNOME|TERM|VSCODE|ZED|WSL|NVM|HOMEBREW|CONDA|GIT)_\w+|TMUX\w*`,
  String.raw`(ACP_BROKER|CLAUDE|CODEX|OPENCODE|QWEN|COPILOT)_\w+|\w+_(PROXY|proxy)|(MAVEN|GRADLE|SBT)_OPTS|(npm|BASH)_.*|INIT_CWD|NODE(_COMPILE_CACHE)?`,
);

export function isHarmless(name: string, value: string): boolean {
  if (KNOWN.test(name)) return true;
  if (NOT_FOR_COMMANDS.test(name) || !holdsNoSecret(name) || /(^|_)(PIN|OTP|PASS|PWD)(_|$)/i.test(name)) return false;
  return PLAIN_VALUE.test(value) || (PUBLIC.test(name) && holdsNoSecret(value));
}

/** Whether a variable that a command does not get could make a difference to it. */
export function mayBeNeeded(name: string): boolean {
  return /^[A-Za-z]\w{2,}$/.test(name) && !NOT_FOR_COMMANDS.test(name) && !MIRRORS.test(name);
}
