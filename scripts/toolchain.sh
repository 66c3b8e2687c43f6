# Sourced by the other scripts: moves to the checkout, and puts Node, pnpm and the build tools in place.

cd "$(dirname "${BASH_SOURCE[0]}")/.."

fail() {
  echo "$1" >&2
  exit 1
}

node_is_usable() {
  node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a >= 24 || (a == 22 && b >= 19) ? 0 : 1)' 2>/dev/null &&
    [[ $(pnpm --version 2>/dev/null) =~ ^[1-9][0-9]\. ]]
}

command -v cargo >/dev/null || fail "Install Rust (https://rustup.rs), then run this again."

if ! node_is_usable; then
  export PATH="$PWD/.tools/node/bin:$PATH"
  if ! node_is_usable; then
    command -v micromamba >/dev/null ||
      fail "Install Node 22.19 or later and pnpm 10 (or micromamba, which fetches both), then run this again."
    micromamba create --yes --quiet --prefix "$PWD/.tools/node" --channel conda-forge 'nodejs=24' 'pnpm=10' >&2
    hash -r
  fi
fi

install_packages() {
  pnpm --dir "$1" install --frozen-lockfile --ignore-scripts --config.confirm-modules-purge=false --loglevel error >&2
}

# Installs both versions that the tests run on: rc.8 from npm, and the current one as .tools/dsh/dsh.
install_dsh() {
  install_packages tests/dsh-host
  local pinned=tests/dsh-host/requirements.txt folder=.tools/dsh python=python3 version
  version=$(sed -n 's/.*==\([^ ]*\).*/\1/p' $pinned)
  [[ -x $folder/dsh && -d $folder/deepseek_harness_runtime_bin-$version.dist-info ]] && return
  if ! $python -c 'import pip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
    command -v micromamba >/dev/null ||
      fail "Install Python 3.10 or later with pip (or micromamba, which fetches both), then run this again."
    micromamba create --yes --quiet --prefix "$PWD/.tools/python" --channel conda-forge 'python=3.12' pip >&2
    python=.tools/python/bin/python
  fi
  rm -rf $folder
  PIP_ROOT_USER_ACTION=ignore $python -m pip install --quiet --disable-pip-version-check \
    --no-deps --only-binary :all: --require-hashes --requirement $pinned --target $folder >&2
  # The wheel's own `dsh` only starts this executable, by way of Python.
  (cd $folder && ln -s "$(find deepseek_harness_runtime/runtime -name 'deepseek-harness-sdk-runtime-*' ! -name '*-rg' ! -name '*-helper')" dsh)
}

# Installs the pinned Claude Code and Codex as .tools/agents/bin/claude and codex.
install_agents() {
  local folder=.tools/agents
  mkdir -p $folder/bin
  cp tests/agents/programs/{package.json,pnpm-lock.yaml} $folder
  install_packages $folder
  # The packages' own commands only start these executables.
  (
    cd $folder/bin
    ln -sf ../node_modules/.pnpm/node_modules/@anthropic-ai/claude-code-*/claude claude
    ln -sf "$(realpath ../node_modules/@openai/codex)"/../codex-*/vendor/*/bin/codex codex
  )
}

# Installs a program from the Debian package of the same name.
install_program() {
  command -v "$1" >/dev/null && return
  command -v apt-get >/dev/null || fail "The tests need $1 on PATH."
  local root
  root=$([[ $EUID == 0 ]] || echo sudo)
  $root apt-get update -qq
  $root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1"
}

install_packages .
