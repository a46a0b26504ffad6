# shellcheck shell=bash
# The launcher's set-up: packages, the choice of back end, and CMake. It expects $root.

backend=''
build_dir=''

fail() {
  echo "error: $1" >&2
  exit 2
}

# Installs Debian packages as root, or through sudo after asking. Returns 1 if it could not.
install_packages() {
  local as_root=() answer
  echo "Missing packages. This installs them:  sudo apt-get install -y $*" >&2
  command -v apt-get >/dev/null || return 1
  if ((EUID != 0)); then
    command -v sudo >/dev/null && [[ -t 0 ]] || return 1
    read -r -p "Run it now? [Y/n] " answer
    [[ $answer != [nN]* ]] || return 1
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=1
    -o Acquire::http::Timeout=15 -o Dpkg::Use-Pty=0)
  "${apt[@]}" update >/dev/null 2>&1 || true
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# packages NEED: prints each package with that need, and what it is known by.
packages() { awk -v need="$1" '!/^#/ && $2 == need { print $1, $3 }' "$root/cmake/packages.txt"; }

has_command() { command -v "${1/#c++/${CXX:-c++}}" >/dev/null; }

has_header() {
  local folders=() prefix prefixes
  IFS=: read -r -a prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do folders+=(-I "$prefix/include"); done
  [[ $(printf '#if __has_include(<%s>)\nyes\n#endif\n' "$1" | "${CXX:-c++}" -E -P -x c++ "${folders[@]}" -) == *yes* ]]
}

# absent NEED TEST: prints the packages with that need for which TEST finds nothing.
absent() {
  local package signs sign
  while read -r package signs; do
    for sign in ${signs//|/ }; do "$2" "$sign" && continue 2; done
    echo "$package"
  done < <(packages "$1")
}

without_root='without root, see "Clusters" in docs/platforms.md'

require_tools() {
  local missing
  mapfile -t missing < <(absent tool has_command)
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}" ||
    fail "${missing[*]} must be installed; $without_root"
}

# Sets $backend, unless it is set already, and $build_dir.
choose_backend() {
  require_tools
  if [[ -z $backend ]]; then
    local reason
    read -r backend reason < <(cmake -P "$root/cmake/ChooseBackend.cmake" 2>&1)
    [[ $backend == gpu || $backend == sim ]] || fail "$reason"
    why="Using the $backend build, because $reason."
  fi
  build_dir=$root/build/$backend
}

wheels=$root/build/nvcc
wheels_offer="NVIDIA's compiler, nvcc, tells whether your code is valid CUDA, and needs no GPU and no root.
Its wheels from PyPI take about 270 MB in build/nvcc, under NVIDIA's proprietary licence:
https://docs.nvidia.com/cuda/eula"

# install_nvcc [PATTERN]: of its wheels, only those that match.
install_nvcc() {
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip || return 1
  rm -rf "$wheels.part"
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --retries 1 --quiet --disable-pip-version-check --only-binary :all: --target "$wheels.part" \
    -r <(grep -e "${1:-.}" "$root/cmake/nvcc_wheels.txt") >&2 && rm -rf "$wheels" && mv "$wheels.part" "$wheels"
}

# Some toolkits leave out nvdisasm. It is small, and under their own licence, so it is fetched: once.
complete_toolkit() {
  [[ -z ${COURSE_NVDISASM+set} && ! -e $wheels.declined && ! -e $wheels.tried ]] || return 0
  [[ ! -x $(dirname "$(readlink -f "$COURSE_NVCC")")/nvdisasm && ! -x $wheels/nvidia/cu13/bin/nvdisasm ]] || return 0
  ! command -v nvdisasm >/dev/null && mkdir -p "$root/build" && touch "$wheels.tried" || return 0
  echo "Your CUDA Toolkit has no nvdisasm. Fetching NVIDIA's wheel of it (5 MB) into build/nvcc ..." >&2
  if [[ $COURSE_NVCC == "$wheels"/* ]]; then install_nvcc; else install_nvcc nvdisasm; fi ||
    echo "Going on without it, so estimates are rougher. ./course nvcc tries again." >&2
}

# find_nvcc [quietly]: exports COURSE_NVCC, unless the user has. It is empty if there is none, and
# then, unless quietly, the wheels are on offer.
find_nvcc() {
  [[ -z ${COURSE_NVCC+set} ]] || return 0
  local candidate answer installed=$wheels/nvidia/cu13/bin/nvcc
  export COURSE_NVCC
  for candidate in "${CUDACXX:-}" nvcc {"${CUDA_HOME:-}","${CUDA_PATH:-}",/usr/local/cuda}/bin/nvcc "$installed"; do
    COURSE_NVCC=$(command -v "$candidate") && complete_toolkit && return
  done
  [[ ! -e $wheels.declined && -z ${1:-} ]] || return 0
  printf '%s\nThis installs them:  ./course nvcc\n' "$wheels_offer" >&2
  [[ -t 0 ]] && read -r -p "Run it now? [y/N] " answer || return 0
  if [[ $answer != [yY]* ]]; then
    mkdir -p "$root/build" && touch "$wheels.declined"
  elif install_nvcc; then
    COURSE_NVCC=$installed
  else
    echo "Going on without nvcc." >&2
  fi
}

configure() {
  local needed optional generator=()
  mapfile -t needed < <(absent library has_header)
  mapfile -t optional < <(absent optional has_header)
  if ((${#needed[@]} + ${#optional[@]})) && ! install_packages "${needed[@]}" "${optional[@]}"; then
    ((${#needed[@]} == 0)) || fail "${needed[*]} must be installed; $without_root"
    echo "Going on without them. cmake/packages.txt says what each is for." >&2
  fi
  rm -rf "$build_dir/CMakeCache.txt" "$build_dir/CMakeFiles" # Of an attempt that failed.
  if command -v ninja >/dev/null; then generator=(-G Ninja); fi
  echo "Configuring $build_dir ..." >&2
  cmake -S "$root" --preset "$backend" "${generator[@]}" >"$build_dir/configure.log" ||
    fail "CMake could not configure; see above, and $build_dir/configure.log"
}

# Passes on the compiler's messages. Progress stays on one line, and only on a terminal.
show_build() {
  local line wipe=''
  [[ ! -t 2 ]] || wipe=$'\r\033[K'
  while IFS= read -r line; do
    case $line in
      '['*) [[ -z $wipe ]] || printf '%s%.78s' "$wipe" "$line" ;;
      'ninja: no work'* | '-- '* | Consolidate* | Scanning*) ;;
      *) printf '%s%s\n' "$wipe" "$line" ;;
    esac
  done >&2
  printf %s "$wipe" >&2
}

# build TARGET...
build() {
  mkdir -p "$build_dir"
  (
    flock 9 2>/dev/null || true # Two terminals must not build in one folder at once.
    if [[ ! -e $build_dir/build.ninja && ! -e $build_dir/Makefile ]]; then
      [[ -z ${why:-} ]] || echo "$why" >&2
      configure
      echo "Building. Chapter 01 takes under a minute, and all eight a few ..." >&2
    elif [[ $# -gt 1 || $1 == all ]]; then
      [[ -z ${why:-} ]] || echo "$why" >&2
    fi
    cmake --build "$build_dir" -j "$(nproc)" --target "$@" </dev/null 2>&1 | show_build ||
      fail "the build failed; see above"
  ) 9>"$build_dir/lock"
}
