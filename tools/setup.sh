# Sourced by ./dev. Puts the tools on PATH, installing them into a cache outside the checkout.

cache="${COUNTERSIGN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/countersign}"
mkdir -p "$cache"
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$cache/target}"

has() { command -v "$1" >/dev/null 2>&1; }
fail() { printf '%s\n' "$@" >&2 && exit 1; }
pinned() { sed -n "s/^  - $1=//p" tools/environment.yml; }
checksum() { cksum <"$1" | cut -d' ' -f1; }

from_conda() {
  local prefix="$cache/tools-$(checksum tools/environment.yml)"
  if [ ! -e "$prefix/.complete" ]; then
    echo "Installing the toolchain from conda-forge into $prefix"
    rm -rf "$prefix"
    "$1" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      $(sed -n 's/^  - \(.*=.*\)/\1/p' tools/environment.yml) || return 1
    touch "$prefix/.complete"
  fi
  export PATH="$prefix/bin:$PATH"
  # Native code is built with the system's compiler, or else with the one that conda-forge's Rust brings.
  has cc || export CC="$(ls "$prefix"/bin/*-conda-*-cc | head -n 1)"
}

from_rustup() {
  has rustup && has clang || return 1
  clang --print-targets | grep -q wasm32 || return 1
  has node && [ "$(node -p 'parseInt(process.versions.node)')" -ge "$(pinned nodejs)" ] || return 1
  export RUSTUP_TOOLCHAIN="$(pinned rust)"
  if ! rustup target list --installed 2>/dev/null | grep -q wasm32-unknown-unknown; then
    rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt \
      --target wasm32-unknown-unknown || return 1
  fi
  # Trunk fetches wasm-opt for itself.
  from_crate trunk "$(pinned trunk)" trunk
}

from_crate() {
  local root="$cache/$3-$2"
  if [ ! -x "$root/bin/$3" ]; then
    echo "Building $3 $2, which takes a few minutes once"
    CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_TARGET_DIR="$root/build" \
      cargo install --quiet --locked --root "$root" --version "$2" --bin "$3" "$1" || return 1
    rm -rf "$root/build"
  fi
  export PATH="$root/bin:$PATH"
}

need_toolchain() {
  for conda in micromamba mamba conda; do
    has "$conda" && from_conda "$conda" && return
  done
  from_rustup || fail "Countersign could not set up its tools. Install one of these, then run this again:" \
    "  - micromamba (or mamba, or conda), with access to conda-forge; or" \
    "  - rustup, a clang that can target wasm32, and Node.js $(pinned nodejs) or later."
}

need_site_tools() {
  from_crate wasm-bindgen-cli "$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | sed -n 's/^version = "\(.*\)"/\1/p')" wasm-bindgen
}

need_packages() {
  local stamp="$1/node_modules/.installed-$(checksum "$1/package-lock.json")"
  [ -e "$stamp" ] || { (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund) && touch "$stamp"; }
}

need_formatters() {
  from_crate leptosfmt 0.1.33 leptosfmt
  need_packages .
}

need_browser_tools() {
  need_packages .
  if [ -z "${CHROMIUM:-}" ] && ! has chromium && [ "$(id -u)" = 0 ] && has apt-get; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
  fi
  export CHROMIUM="${CHROMIUM:-$(command -v chromium || command -v google-chrome || command -v chromium-browser || true)}"
  [ -n "$CHROMIUM" ] || npx playwright install chromium ||
    fail "The browser tests need Chromium. Install it, or set CHROMIUM to its path."
}

need_toolchain
export CC_wasm32_unknown_unknown=clang
if has llvm-ar; then export AR_wasm32_unknown_unknown=llvm-ar; fi
